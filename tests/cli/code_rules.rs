//! The built-in rules for code. Each rule's own examples are its test.

use std::path::Path;

use serde::Deserialize;

use crate::contracts::found;
use crate::space::{REPO, Space};

const CHECKS: &str = "--only contracts,rules,syntax";

#[derive(Deserialize)]
struct RuleFile {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
pub struct Rule {
    pub id: String,
    pub severity: String,
    pub message: String,
    pub only_in: Option<String>,
    bad: Vec<String>,
    good: Vec<String>,
}

pub struct Language {
    pub title: &'static str,
    file: &'static str,
    extensions: &'static [&'static str],
}

pub const LANGUAGES: [Language; 8] = [
    Language { title: "Every language", file: "common", extensions: &["py", "sh"] },
    Language { title: "Python", file: "python", extensions: &["py"] },
    Language { title: "JavaScript and TypeScript", file: "javascript", extensions: &["js", "tsx"] },
    Language { title: "Go", file: "go", extensions: &["go"] },
    Language { title: "Rust", file: "rust", extensions: &["rs"] },
    Language { title: "Java", file: "java", extensions: &["java"] },
    Language { title: "C", file: "c", extensions: &["c"] },
    Language { title: "Shell", file: "shell", extensions: &["sh"] },
];

impl Language {
    pub fn rules(&self) -> Vec<Rule> {
        let path = format!("compiler/workflow/code/rules/{}.yaml", self.file);
        let text = std::fs::read_to_string(Path::new(REPO).join(path)).unwrap();
        serde_saphyr::from_str::<RuleFile>(&text).unwrap().rules
    }
}

/// Writes each example as a file of its own, and returns the findings that they should give.
fn write_examples(space: &Space, rule: &Rule, extension: &str) -> Vec<String> {
    assert!(!rule.bad.is_empty() && !rule.good.is_empty(), "{} lacks an example", rule.id);
    let folder = if rule.only_in.as_deref() == Some("tests") { "tests" } else { "src" };
    let severity = rule.severity.replace("note", "info");
    let mut expected = Vec::new();
    for (number, code) in rule.good.iter().enumerate() {
        space.write(&format!("{folder}/{}/good{number}.{extension}", rule.id), code);
    }
    for (number, code) in rule.bad.iter().enumerate() {
        let file = format!("{folder}/{}/bad{number}.{extension}", rule.id);
        space.write(&file, code);
        expected.push(format!("{severity} {} {file}", rule.id));
    }
    expected
}

#[test]
fn each_rule_finds_its_bad_examples_once_and_leaves_its_good_ones() {
    let space = Space::empty();
    let rules: Vec<_> = LANGUAGES.iter().map(Language::rules).collect();
    assert!(rules.iter().flatten().count() >= 103);
    let mut expected = Vec::new();
    for (language, rules) in LANGUAGES.iter().zip(&rules) {
        for extension in language.extensions {
            expected.extend(rules.iter().flat_map(|rule| write_examples(&space, rule, extension)));
        }
    }

    // An example may break other rules than its own, but must parse.
    let mut actual = Vec::new();
    for finding in found(&space, CHECKS) {
        let rule = finding.split(' ').nth(1).unwrap();
        if rule == "syntax-error" || finding.contains(&format!("/{rule}/")) {
            let (without_line, _) = finding.rsplit_once(':').unwrap();
            actual.push(without_line.to_owned());
        }
    }
    actual.sort();
    expected.sort();
    assert_eq!(actual, expected);
}

#[test]
fn typescript_and_components_have_the_rules_of_javascript() {
    let space = Space::empty();
    space.write("a.ts", "const n = <number>1;\ndebugger;\n");
    space.write(
        "a.vue",
        "<template>\n  <p>debugger;</p>\n</template>\n<script>\ndebugger;\n</script>\n",
    );
    assert_eq!(
        found(&space, CHECKS),
        ["warning js-debugger a.ts:2", "warning js-debugger a.vue:5"]
    );
}

#[test]
fn a_finding_can_be_excused_deferred_or_turned_off() {
    let space = Space::with("targets: [codex]\n");
    space.write("a.py", "breakpoint()\nbreakpoint()  # kf:allow py-debugger\n");
    space.write("b.py", "# kf:allow SEC-PY-003\neval(text)\neval(text)\n");
    let both = ["warning py-debugger a.py:1", "warning SEC-PY-003 b.py:3"];
    assert_eq!(found(&space, CHECKS), both);

    let deferral = "deferrals: [{rule: py-debugger, reason: Until Monday.}]\n";
    space.write(".specflow/deferrals.yml", deferral);
    assert_eq!(found(&space, CHECKS), both[1..]);
    let packet = space.ok("verify --only rules --format json").json();
    assert_eq!(packet["deferred"][0]["check"], "rules");

    space
        .remove(".specflow")
        .write("kf.yaml", "targets: [codex]\nverify: {default_rules: false}\n");
    assert!(found(&space, CHECKS).is_empty());
}

#[test]
fn a_security_rule_is_reported_by_its_contract_and_can_be_replaced_there() {
    let space = Space::empty();
    space.write("a.py", "data = text\npickle.loads(data)\nload(data)\n");
    assert_eq!(found(&space, "--only contracts"), ["warning SEC-PY-008 a.py:2"]);
    assert!(found(&space, "--only rules").is_empty());

    let own = "rules:\n  soft:\n    - id: SEC-PY-008\n      scope: ['*.py']\n      \
        behavior: {forbidden_patterns: [{pattern: '/^load\\(/m'}]}\n";
    space.write(".specflow/contracts/own.yml", own);
    assert_eq!(found(&space, "--only contracts"), ["warning SEC-PY-008 a.py:3"]);
}

#[test]
fn code_that_nobody_here_edits_is_left_alone() {
    let space = Space::empty();
    for file in ["own.js", "dist/a.js", "a.min.js", "tests/fixtures/a.js"] {
        space.write(file, "debugger;\n");
    }
    space.write("client.js", "// Code generated by a tool. DO NOT EDIT.\ndebugger;\n");
    space.write("library.js", "/*!\n * Library v2.6.1\n */\ndebugger;\n");
    assert_eq!(found(&space, CHECKS), ["warning js-debugger own.js:1"]);
}
