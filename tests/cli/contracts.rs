//! The rule engine, and the compliance hook.

use serde_json::json;

use crate::space::{REPO, Space, as_people_save_it, column, files_under};

const CONTRACT: &str = "docs/contracts/feature_auth.yml";
const AUTH: &str = r#"contract_meta: {id: auth, version: 1, owner: anyone}
compliance_checklist: {before_editing_files: []}
rules:
  non_negotiable:
    - id: AUTH-001
      scope: ["src/**/*.{ts,js}", "!src/**/*.test.*"]
      behavior:
        forbidden_patterns:
          - pattern: /router\.get\('\/api\/(?!health)\w+', (?!auth)/i
            message: This route has no auth.
    - id: AUTH-002
      scope: src
      behavior:
        forbidden_patterns: [/localStorage/]
      auto_fix: {strategy: replace_with, find: localStorage.setItem, replace: cookies.set}
    - id: AUTH-003
      scope: [src/routes/*.ts]
      behavior:
        required_patterns: [{pattern: /import.*auth/, message: Import auth.}]
      auto_fix: {strategy: add_import, import_line: "import auth from 'auth';"}
  soft:
    - id: AUTH-010
      severity: error
      behavior: {forbidden_patterns: ['/console\.log\(.*\)/']}
      auto_fix: {strategy: remove_pattern}
    - {id: AUTH-011, suggestion: Keep sessions short.}
"#;
const ROUTES: &str = "// Routes.
'use strict';
router.get('/api/health', h);
Router.get('/api/users', h);
  console.log(x);
localStorage.setItem(t);
";

fn contracted() -> Space {
    let space = Space::empty();
    space
        .write(CONTRACT, AUTH)
        .write("src/routes/a.ts", ROUTES)
        .write("src/a.test.ts", "router.get('/api/x', h)");
    space
}

/// As `severity rule file:line`.
pub fn found(space: &Space, args: &str) -> Vec<String> {
    let packet = space.ok(&format!("verify {args} --format json")).json();
    let each =
        packet["findings"].as_array().unwrap().iter().filter(|found| found["rule"] != "idle-rule");
    each.map(|found| {
        format!("{} {} {}:{}", found["severity"], found["rule"], found["file"], found["line"])
            .replace('"', "")
    })
    .collect()
}

#[test]
fn a_specflow_contract_is_enforced_however_it_and_the_code_were_saved() {
    let expected = [
        "error AUTH-003 src/routes/a.ts:null",
        "error AUTH-001 src/routes/a.ts:4",
        "error AUTH-002 src/routes/a.ts:6",
        "warning AUTH-010 src/routes/a.ts:5",
    ];
    for (contract, code) in as_people_save_it(AUTH).into_iter().zip(as_people_save_it(ROUTES)) {
        assert_eq!(
            found(
                contracted().write(CONTRACT, contract).write("src/routes/a.ts", code),
                "--only contracts"
            ),
            expected
        );
    }
    let space = contracted();
    space
        .write("src/routes/b.ts", "import auth")
        .write("node_modules/x/a.js", ROUTES)
        .write("out/a.js", ROUTES)
        .write(".gitignore", "out");
    assert_eq!(found(&space, "--only contracts"), expected[1..]);
    assert_eq!(found(&space, "src/routes/a.ts --only contracts"), expected[1..]);
    space.edit(CONTRACT, "Import auth.", "Import auth., every_file: true");
    assert_eq!(found(&space, "--only contracts"), expected);
    space.edit(CONTRACT, "rules:", "llm_policy: {enforce: false}\nrules:");
    assert_eq!(found(&space, "--only contracts"), [""; 0]);
}

#[test]
fn fixes_keep_the_files_form_and_are_learned() {
    let space = contracted();
    for _ in 0..3 {
        space.write("src/routes/a.ts", ROUTES.replace('\n', "\r\n"));
        assert_eq!(found(&space, "--fix --only contracts"), ["error AUTH-001 src/routes/a.ts:5"]);
    }
    let mended = ROUTES
        .replace("strict';\n", "strict';\nimport auth from 'auth';\n")
        .replace("  console.log(x);\nlocalStorage.setItem", "cookies.set");
    assert_eq!(space.read("src/routes/a.ts"), mended.replace('\n', "\r\n"));
    let learned = space.ok("memory recall --rule AUTH-002 --format json").json();
    assert_eq!(
        learned["fixes"],
        json!([{
            "fix": "replace `localStorage.setItem` with `cookies.set`",
            "successes": 3,
            "failures": 0,
            "confidence": 0.8,
            "learned": true,
        }])
    );

    space
        .edit(CONTRACT, "cookies.set", "localStorage.put")
        .write("src/b.js", "localStorage.setItem(t)");
    space.ok("verify --fix --only contracts");
    assert_eq!(space.read("src/b.js"), "localStorage.setItem(t)");
}

#[test]
fn a_rule_can_be_deferred_for_a_while_or_excused_on_a_line() {
    let space = contracted();
    space.edit("src/routes/a.ts", "  console", "// kf:allow AUTH-010\nconsole").edit(
        "src/routes/a.ts",
        "(t);",
        "(t); // kf:allow AUTH-002\nlocalStorage",
    );
    space.write(
        ".specflow/deferrals.yml",
        "deferrals:\n\
         - {rule: AUTH-001, scope: src/routes, reason: Soon.}\n\
         - {rule: AUTH-003, reason: Old., until: 2020-01-31}\n",
    );
    assert_eq!(
        found(&space, "--only contracts"),
        [
            "error AUTH-003 src/routes/a.ts:null",
            "error AUTH-002 src/routes/a.ts:8",
            "warning stale-deferral .specflow/deferrals.yml:3"
        ]
    );
    assert_eq!(
        column(&space.ok("verify --only contracts --format json").json()["deferred"], "reason"),
        ["Soon."]
    );
}

#[test]
fn a_broken_contract_never_passes() {
    let cases = [
        ("/localStorage/", "/local(/", "error invalid-value", 14),
        ("severity: error", "severity: dire", "error invalid-value", 23),
        ("scope: src", "scope: 'src/{a'", "error invalid-value", 12),
        ("scope: src", "scope: [src", "error syntax", 13),
        ("/localStorage/", "'/^(a|aa)+\\1(?=b)/'", "error limit", 14),
        ("forbidden_patterns: [/local", "forbiden_patterns: [/local", "warning misspelt-key", 14),
        (
            "[/localStorage/]",
            "[/localStorage/]\n        example_violation: sessionStorage",
            "warning contract-example",
            15,
        ),
    ];
    for (from, to, finding, line) in cases {
        let space = Space::empty();
        space.write(CONTRACT, AUTH.replace(from, to)).write("src/a.js", "a".repeat(60));
        assert_eq!(found(&space, "--only contracts"), [format!("{finding} {CONTRACT}:{line}")]);
    }
}

#[test]
fn the_default_rules_apply_anywhere_and_can_be_replaced() {
    let space = Space::empty();
    space
        .write("db.py", "cursor.execute(f\"SELECT * FROM users WHERE name = '{name}'\")\n")
        .write("a.js", "\neval(req.body.x)\n");
    let errors = |space: &Space| {
        found(space, "--only contracts")
            .into_iter()
            .filter(|found| found.starts_with("error"))
            .collect::<Vec<_>>()
    };
    assert_eq!(errors(&space), ["error SEC-JS-002 a.js:2", "error SEC-PY-001 db.py:1"]);

    space.write("kf.yaml", "targets: [claude-code]\npacks: [contracts]\n").build();
    space.write(CONTRACT, "rules: [{id: SEC-JS-002}]");
    assert_eq!(errors(&space), ["error SEC-PY-001 db.py:1"]);
    space.edit("kf.yaml", "packs", "verify: {default_rules: false}\npacks");
    assert_eq!(found(&space, "--only contracts"), [""; 0]);
}

#[test]
fn each_default_rule_has_examples_and_gets_them_right() {
    let space = Space::empty();
    for (name, (bytes, _)) in
        files_under(format!("{REPO}/modules/contracts/files/.specflow/contracts").as_ref())
    {
        let text = String::from_utf8(bytes).unwrap();
        assert_eq!(
            [
                text.matches("example_violation:").count(),
                text.matches("example_compliant:").count()
            ],
            [text.matches("- id: SEC").count(); 2]
        );
        space.write(&format!("docs/contracts/own_{name}"), text);
    }
    assert_eq!(found(&space, "--only contracts"), [""; 0]);
}

const JOURNEYS: &str = "journey_id,journey_name,step,user_does,system_shows,critical,owner,notes
J-PAY,Pay,1,Clicks \"Pay\",\"A form, with\nfields\",yes,ops,
J-PAY,Pay,2,\"Confirm\" is pressed,Done,yes,ops,
J-JOIN,Join,1,Signs up,Welcome,no,ops,
";

#[test]
fn orphans_and_uncompiled_journeys_are_warned_of_once_and_block_nothing() {
    let space = Space::with("targets: [claude-code]\npacks: [contracts]\n");
    space.build();
    let hook = |file: &str| {
        let payload = json!({
            "session_id": "s",
            "hook_event_name": "PostToolUse",
            "tool_name": "Write",
            "tool_input": {"file_path": space.path(file)},
        });
        Space::piped(space.command("hook compliance"), payload.to_string()).exits(0)
    };
    space.write("tests/security-go.test.ts", "");
    assert_eq!(hook("tests/security-go.test.ts").stdout, "");
    space.write("tests/a.test.ts", "");
    hook("tests/a.test.ts").says("tests/a.test.ts matches no contract");
    space.remove("tests/a.test.ts");
    space
        .write(CONTRACT, AUTH)
        .write("tests/search.test.ts", "")
        .write("tests/test_unit.py", "")
        .write("j.csv", JOURNEYS);
    space
        .write(".specflow/contracts/journey_pay.yml", "journey_meta: {id: J-PAY}")
        .write("prices.csv", "a,b\n1,2\n");
    assert_eq!(hook("src/a.ts").stdout, "");
    insta::assert_snapshot!(
        hook("j.csv").json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap()
    );
    assert_eq!(hook("j.csv").stdout, "");
    space.remove(".claude").ok("hook compliance").says("orphan-test");

    space.write("tests/AuthTest.java", "").write("e2e/journey_pay.spec.ts", "");
    space.write(
        "docs/contracts/x.yml",
        "journey_meta: {id: j-join}\ntest_hooks: {e2e_test_file: tests/search.test.ts}",
    );
    assert_eq!(space.ok("hook compliance").stdout, "");
}

#[test]
fn a_journey_table_is_read_as_spreadsheets_save_it() {
    let saved = [
        JOURNEYS.replace(',', ";"),
        JOURNEYS.replace(',', "\t").replace("journey_id", " Journey ID "),
        format!("sep=,\nOur journeys,,,\n\n{JOURNEYS},,,,,,,\n\nTotal: 2\n"),
        JOURNEYS.replace("\"Confirm\" is", "\"Confirm is"),
        JOURNEYS
            .lines()
            .map(|line| {
                if line.starts_with("fields") { format!("{line}\n") } else { format!("x,{line}\n") }
            })
            .collect(),
    ];
    for table in as_people_save_it(JOURNEYS).into_iter().chain(saved.map(Into::into)) {
        let packet = Space::empty()
            .write("J.CSV", &table)
            .ok("verify --only compliance --format json")
            .json();
        let expected = ["PAY", "JOIN"]
            .map(|id| format!("the journey J-{id} in J.CSV has no contract and no test stub"));
        assert_eq!(
            column(&packet["findings"], "message"),
            expected,
            "{}",
            String::from_utf8_lossy(&table)
        );
    }
}

#[test]
fn a_rule_as_people_really_write_it_still_bites() {
    let rule = "rules:
  non_negotiable:
  - {id: A, scope: [src/*.ts], behavior: {forbidden_patterns: [/eval/]}}
";
    let respelt = [
        ("[src/*.ts]", "'lib/**, src/*.ts'"),
        ("src/*.ts", "“src/*.ts”"),
        ("/eval/", "\"/\\beval/\""),
        ("/eval/", "‘/eval/’"),
        ("behavior", "behaviour"),
        ("rules:\n  non_", "Rules:\n  Non-"),
    ];
    let space = Space::empty();
    space.write("src/a.ts", "x = eval");
    for (from, to) in respelt {
        assert_eq!(
            found(space.write(CONTRACT, rule.replace(from, to)), "--only contracts"),
            ["error A src/a.ts:1"],
            "{to}"
        );
    }
    space
        .write(CONTRACT, rule.replace("src", "scr"))
        .ok("verify --only contracts")
        .says("no file is in the scope of A");
}

#[test]
fn a_fix_changes_nothing_but_the_breach() {
    let space = contracted();
    space.edit(CONTRACT, "replace: cookies.set", "replace: '$$safe($&)'");
    let untouched: [&[u8]; 2] =
        [b"// \xc3\xa9 \xe9\nlocalStorage.setItem\n", b"a\r\nb\nlocalStorage.setItem\n"];
    space.write("src/0.js", untouched[0]).write("src/1.js", untouched[1]);
    space.write("src/2.js", "a\r\nlocalStorage.setItem").edit(
        CONTRACT,
        "[/localStorage/]",
        "['/^localStorage/m']",
    );
    space.ok("verify --fix --only contracts").says("src/0.js:2").says("src/1.js:3");
    let files = space.files();
    assert_eq!([&files["src/0.js"].0, &files["src/1.js"].0], untouched);
    assert_eq!(space.read("src/2.js"), "a\r\n$safe(localStorage.setItem)");
}

#[test]
fn a_folder_is_checked_whatever_an_outer_gitignore_says() {
    let space = contracted();
    std::fs::write(space.outside(".gitignore"), "*\n").unwrap();
    space.kfc("verify src --strict --only contracts").exits(1).says("AUTH-001");
    space.write(".gitignore", "src/\n").kfc("verify src/routes --only contracts").says("AUTH-001");
}
