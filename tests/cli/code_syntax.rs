//! The check `syntax`: broken code fails, and code that nothing parsed does not pass.

use crate::contracts::found;
use crate::space::{Space, as_people_save_it};

/// A file's name, its sound text, and the old and new text of an edit that breaks its second line.
const PROGRAMS: [[&str; 4]; 15] = [
    ["a.py", "def café():\n    return 1\n", "    return", "return"],
    ["a.js", "let a;\nfunction f() { return <p>a & b</p>; }\n", "f()", "("],
    ["a.ts", "export type * from 'a';\nlet n: number = <number>1;\n", ": number", ":"],
    ["a.tsx", "let a;\nconst p = <p>{1}</p>;\n", "</p>", "</b>"],
    [
        "a.vue",
        "<script setup lang=\"ts\">\nlet n: number = 1;\n</script>\n<p>(</p>\n",
        "= 1",
        "= ;",
    ],
    ["a.go", "package a\nconst n = 1 + 2", "1 + 2", "1 2"],
    ["b.go", "package a\nvar n = []int{1,\n}\n", "1,", "1"],
    ["a.rs", "fn a() {}\nfn b() { let n = 1; n }\n", "1;", "1"],
    ["A.java", "class A {\n  int n = 1;\n}\n", "1;", "1"],
    ["a.c", "int f(void) {\n  g(1);\n  return 0;\n}\n", "(1)", "(1"],
    ["b.c", "int f(void) {\n  n = 1 + g(2);\n  return 0;\n}\n", "(2);", "(2)"],
    ["a.sh", "n=$((10#$1))\nif a; then b; fi\nfor a do :; done\n", "then b;", "then"],
    ["b.sh", "a\nb\n", "b", "fi"],
    ["run", "#!/usr/bin/env python3\nprint(1)\n", "(1)", " 1"],
    ["b.py", "a = 1\nb = 2\n", "b = 2", "<<<<<<< HEAD"],
];

fn verdict(space: &Space, options: &str) -> String {
    let packet = space.ok(&format!("verify {options} --format json")).json();
    packet["verdict"].as_str().unwrap().into()
}

#[test]
fn sound_code_passes_and_broken_code_fails_however_it_was_saved() {
    for form in 0..as_people_save_it("").len() {
        let space = Space::empty();
        for [file, text, ..] in PROGRAMS {
            space.write(file, &as_people_save_it(text)[form]);
        }
        assert!(found(&space, "--only syntax").is_empty());
        assert_eq!(verdict(&space, "--only syntax"), "pass");

        for [file, text, old, new] in PROGRAMS {
            space.write(file, &as_people_save_it(&text.replacen(old, new, 1))[form]);
        }
        let mut expected = PROGRAMS.map(|[file, ..]| format!("error syntax-error {file}:2"));
        expected.sort();
        assert_eq!(found(&space, "--only syntax"), expected);
        assert_eq!(verdict(&space, "--only syntax"), "fail");
    }
}

#[test]
fn code_that_nothing_parsed_is_incomplete() {
    let deep = "[\n".repeat(20_000);
    for (file, text, reason) in [
        ("a.rb", "puts 1\n", "kfc has no parser for Ruby"),
        ("run", "#!/usr/bin/perl -w\n", "kfc has no parser for Perl"),
        ("a.js", "// @flow\nlet n: ?number;\n", "kfc has no parser for Flow"),
        ("a.c", "static int WINAPI f(void) { return 0; }\n", "does not expand macros"),
        ("templates/a.py", "import {{ name }}\n", "it is a template"),
        ("a.py", "a = 1\0\n", "NUL"),
        ("a.js", &deep, "levels deep"),
    ] {
        let space = Space::empty();
        space
            .write(file, text)
            .kfc("verify --only syntax --strict")
            .exits(1)
            .says(file)
            .says(reason);
        assert_eq!(verdict(&space, "--only syntax"), "incomplete", "{file}");
    }
}

#[cfg(unix)]
#[test]
fn a_tool_for_a_language_completes_the_verdict_if_it_runs() {
    let config = "targets: [codex]\nverify: {tools: {ruby: {command: 'true', files: '*.rb'}}}\n";
    let space = Space::with(config);
    space.write("a.rb", "puts 1\n");
    assert_eq!(verdict(&space, ""), "pass");
    assert_eq!(verdict(&space, "--skip ruby"), "incomplete");
}

#[cfg(unix)]
#[test]
fn a_tool_named_syntax_replaces_that_check() {
    let space = Space::with("targets: [codex]\nverify: {tools: {syntax: {command: 'true'}}}\n");
    space.write("a.js", "function ( {");
    assert_eq!(verdict(&space, ""), "pass");
    space.write("kf.yaml", "targets: [codex]\n");
    assert_eq!(verdict(&space, ""), "fail");
}

#[test]
fn a_broken_fixture_is_a_note_and_data_is_not_code() {
    let space = Space::empty();
    space.write("tests/fixtures/a.js", "(").write("tiles.tsx", "<?xml version=\"1.0\"?>\n");
    assert_eq!(found(&space, "--only syntax"), ["info syntax-error tests/fixtures/a.js:1"]);
    assert_eq!(verdict(&space, "--only syntax"), "pass");
}

#[test]
fn deep_nesting_within_the_limit_does_not_overflow_the_stack() {
    let space = Space::empty();
    let nested = format!("{}1{}", "(\n".repeat(3_000), ")".repeat(3_000));
    space.write("a.js", format!("eval({nested});")).write("a.py", format!("eval({nested})"));
    space.write("a.rs", format!("const N: u8 = {nested};")).write("b.js", "!".repeat(9_000));
    assert_eq!(found(&space, "--only syntax,contracts"), ["error syntax-error b.js:1"]);
}
