//! Bad input gets an error that names the file, the line and the remedy.

use insta::assert_snapshot;

use crate::space::{Run, Space};

#[test]
fn one_run_reports_every_error() {
    let space = Space::with(
        "targets: [claude-code]\nmodle: gpt-5\nbudgets: {instructions: lots, skil: 5}\n\
         flags: {telemetry: true}\nlints: {dead-links: allow}\n",
    );
    space.write(
        "modules/a.md",
        "---\nkf:\n  knid: doc\n  order: first\n---\n<!-- kf:pach x -->\nText <!-- kf:end -->\n",
    );
    space.write(
        "modules/b.md",
        "<!-- kf:if can.hoks or telemetry -->\n\
         <!-- kf:patch hypothesis-skiping -->\n\
         <!-- kf:end -->\n\
         <!-- kf:end -->\n\
         [[M99]]\n\
         <!-- kf:include gone.md -->\n\
         <!-- kf:detail -->\n",
    );
    space.write("modules/c.md", "---\nkf: {template: true}\n---\n\n${{ secrets.X }}\n");
    assert_snapshot!(space.kfc("build").exits(1).stderr);
}

#[test]
fn each_kind_of_file_is_reported_by_its_line() {
    let cases = [
        ("kf.yaml", "name: x\n", "invalid-value kf.yaml:1"),
        ("kf.yaml", "", "invalid-value kf.yaml:1"),
        ("kf.yaml", "name: x\ntargets: []\n", "invalid-value kf.yaml:2"),
        ("kf.yaml", "targets:\n\t- codex\n", "syntax kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\ntargets: [codex]\n", "syntax kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\nformat: 2\nnew: key\n", "wrong-version kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\nrequires: '9'\nnew: key\n", "wrong-version kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\nroot: nowhere\n", "missing-file kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\npacks: [reasonin]\n", "unknown-name kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\nmodel: olmo-3-7b\n", "router-only kf.yaml:2"),
        ("kf.yaml", "targets: [codex]\nlints: {syntax: allow}\n", "invalid-value kf.yaml:2"),
        (
            "kf.yaml",
            "targets: [codex]\nmcp:\n  db: {comand: x}\nlints: {unsupported: allow}\n",
            "invalid-value kf.yaml:3",
        ),
        ("kf.yaml", "targets: [codex]\npermissions:\n  denny: [x]\n", "unknown-key kf.yaml:3"),
        ("modules/a.md", "---\nname: a\nText\n", "syntax modules/a.md:1"),
        ("modules/a.md", "---\nname: a\nname: b\n---\n", "syntax modules/a.md:3"),
        ("modules/a.md", "---\nkf: {kind: skil}\n---\n", "invalid-value modules/a.md:2"),
        ("modules/a.md", "---\nkf: {activation: paths}\n---\n", "invalid-value modules/a.md:2"),
        ("modules/a.md", "---\nkf:\n  targets: !codex\n---\n", "syntax modules/a.md:3"),
        ("modules/a.md", "---\ndescription: d\n tools: Read\n---\n", "syntax modules/a.md:3"),
        ("modules/SKILL.md", "---\ndescription: d\n---\n", "invalid-value modules/SKILL.md"),
        ("kf.yaml", "targets: [codex]\nflags: {model: true}\n", "invalid-value kf.yaml"),
        ("modules/a.md", "a\0b", "encoding modules/a.md"),
        (
            "model-profiles/generic.yaml",
            "id: generic\nweaknesses: [nope]\n",
            "unknown-name model-profiles/generic.yaml:2",
        ),
        (
            "platform-bindings/claude-code.yaml",
            "extends: claude-code\noutputs:\n  skill: {pth: x}\n",
            "unknown-key platform-bindings/claude-code.yaml:3",
        ),
        (
            "platform-bindings/claude-code.yaml",
            "extends: claude-code\nlisting_budget: 1 +\n",
            "invalid-value platform-bindings/claude-code.yaml:2",
        ),
        (".kf-manifest.json", "{\"format\": 2, \"files\": 7}", "wrong-version .kf-manifest.json"),
    ];
    for (file, text, finding) in cases {
        let space = Space::claude();
        assert_eq!(space.write(file, text).findings("build"), [finding], "{text}");
        space.kfc("build").exits(1).says("help: ");
    }
}

#[test]
fn an_include_cycle_is_shown() {
    let space = Space::claude();
    space
        .write("modules/a.md", "<!-- kf:include b.md -->")
        .write("modules/b.md", "<!-- kf:include a.md -->");
    space.refuses("build", "cycle").says("modules/a.md → modules/b.md → modules/a.md");
}

#[test]
fn past_a_limit_kfc_refuses() {
    let template = |body: &str| format!("---\nkf: {{template: true}}\n---\n{body}");
    let aliases: String = (1..10)
        .map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(",")))
        .collect();
    let cases = [
        "x".repeat(5 << 20),
        format!("---\na: {}{}\n---\n", "[".repeat(100), "]".repeat(100)),
        format!("---\na0: &a0 x\n{aliases}---\n"),
        "<!-- kf:detail -->\n".repeat(10_000),
        template("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"),
        template("{% for a in range(9999) %}{{ 'x' * 99999 }}{% endfor %}"),
    ];
    for text in cases {
        Space::claude().write("modules/a.md", text).refuses("build", "limit");
    }
}

#[test]
fn includes_that_are_too_deep_or_too_many_are_refused() {
    for (depth, fan_out) in [(20, 1), (12, 9)] {
        let space = Space::claude();
        space.write("modules/a.md", "<!-- kf:include ../p0.md -->");
        for level in 0..depth {
            let include = format!("<!-- kf:include p{}.md -->\n", level + 1);
            space.write(&format!("p{level}.md"), include.repeat(fan_out));
        }
        space.write(&format!("p{depth}.md"), "End.");
        space.refuses("build", "limit");
    }
}

#[test]
fn no_mangled_source_causes_a_panic() {
    let module = "---\nname: a\ndescription: >-\n  One: é\nglobs: **/*.{a,b}\n\
        kf: {kind: mode, template: true, loads: [a]}\n---\n# T\n\
        <!-- kf:if can.hooks -->\n[é](../x.md \"t\") [[a|b]] {{ model }}\n<!-- kf:else -->\n\
        <!-- kf:include #t -->\n<!-- kf:end -->\n```\n$1 !`x`\n```\n[r]: <y>\n";
    let space = Space::with("targets: [claude-code, codex]");
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<char> = "\n\n\t -:#[]()<>{}\"'`|&*!é\u{202e}\\".chars().collect();
    for index in 0..400 {
        let mut text: Vec<char> =
            module.replace("name: a", &format!("name: a{index}")).chars().collect();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..text.len());
            text.splice(at..(at + random.usize(..4)).min(text.len()), random.choice(noise.clone()));
        }
        space.write(&format!("modules/m{index}.md"), String::from_iter(text));
    }
    space.kfc("check").exits(1);
    space.kfc("check --format sarif").exits(1).json();
}

#[cfg(target_os = "linux")]
#[test]
fn odd_files_and_a_closed_pipe_cause_no_panic() {
    use std::os::unix::ffi::OsStrExt;
    let space = Space::with("targets: [claude-code]\npacks: [reasoning]");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Run::from(space.command("diff").stdout(writer).output().unwrap());
    assert_eq!(closed.exits(1).stderr, "");

    space.link("modules/loop", ".").link("modules/gone.md", "nowhere");
    std::fs::write(space.path("modules").join(std::ffi::OsStr::from_bytes(b"\xff.md")), "x")
        .unwrap();
    assert_eq!(
        space.findings("build"),
        [
            "missing-file modules/gone.md",
            "unsafe-path modules/loop",
            "unsafe-path modules/\u{fffd}.md"
        ]
    );
}

#[test]
fn what_a_word_processor_does_to_a_source_is_undone_or_refused() {
    let space = Space::with(
        "targets: [claude-code]\nflags: {a: “false”, b: false\u{a0}}\n\
         permissions: {deny: [“Read(.env)”]}\n",
    );
    space
        .write(
            "modules/a.md",
            "Kept.\n<!--\u{a0}kf:if a or\u{a0}b -->\u{a0}\nDropped.\n<!-- kf:end -->\n",
        )
        .build();
    assert!(space.read("CLAUDE.md").ends_with("Kept.\n"));
    assert_eq!(space.json(".claude/settings.json")["permissions"]["deny"][0], "Read(.env)");

    for indent in ["", "\u{a0}\u{a0}"] {
        space
            .write("modules/b.md", format!("---\nkf:\n{indent}targets: [codex]\n---\nText."))
            .refuses("build", "syntax")
            .says("b.md:3");
    }
}

#[test]
fn what_would_overflow_the_stack_is_refused_and_what_is_within_a_limit_is_not() {
    let chain = |terms| "1+".repeat(terms) + "1";
    let modules = |terms| {
        [
            format!("<!-- kf:if {} -->\n<!-- kf:end -->", chain(terms)),
            format!("---\nkf: {{template: true}}\n---\n{{{{{}}}}}", chain(terms)),
        ]
    };
    for (within, past) in modules(995).into_iter().zip(modules(50_000)) {
        let space = Space::claude();
        space.write("modules/a.md", within).build();
        space.write("modules/a.md", past).kfc("build").exits(1).says("2000 bytes");
    }
    let space = Space::with(&format!(
        "targets: [claude-code]\npermissions: {{deny: [Bash]}}\nvars: {{a: &a 1, b: [{}]}}\n",
        "*a, ".repeat(200)
    ));
    space.build();
    space
        .write(".claude/settings.json", format!("{{\"a\": {}", "[".repeat(100_000)))
        .refuses("build", "syntax")
        .says("nested");
}

#[test]
fn a_huge_expression_or_glob_is_refused_however_it_starts() {
    for start in ["\"}}\"", "'\\'}}'", "{1: {2: 3}}"] {
        let module = format!(
            "---\nkf: {{template: true}}\n---\n{{{{ {start}{} }}}}\n",
            " ~ 1".repeat(200_000)
        );
        Space::claude().write("modules/a.md", module).refuses("build", "limit");
    }
    let harmless = format!(
        "---\nkf: {{template: true}}\n---\n{{# it's {{{{ #}}{{{{ '{{' }}}}{}",
        "Text. ".repeat(999)
    );
    Space::claude().write("modules/a.md", harmless).ok("build");
    Space::with(&format!("targets: {{codex: {{modules: ['{}']}}}}", "a?".repeat(200_000)))
        .refuses("build", "invalid-value");
}

#[cfg(unix)]
#[test]
fn a_name_that_reads_as_a_drive_is_refused_before_it_reaches_the_manifest() {
    Space::claude().write("modules/files/a:b.txt", "A.").refuses("build", "unsafe-path");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let run = Space::empty().command("schema").stdout(full).output().unwrap();
    Run::from(run).exits(1).says("cannot write its output");
}

#[test]
fn a_long_chain_of_elifs_is_refused_and_one_at_the_limit_is_not() {
    let chain = |count| {
        let elifs = "{% elif false %}\n".repeat(count);
        format!("---\nkf: {{template: true}}\n---\n{{% if false %}}\n{elifs}{{% endif %}}\nText.\n")
    };
    Space::claude().write("modules/a.md", chain(200)).ok("build");
    Space::claude().write("modules/a.md", chain(20_000)).refuses("build", "limit");
}
