//! `POST /verify` and `POST /run`, which check a request's files in the sandbox.

use std::fs;

use serde_json::{Value, json};

use crate::mock::{MODELS, Mock, text};
use crate::server::Server;
use crate::space::{Space, column};
use crate::team::Team;

/// Puts a program that runs `script` on the server's `PATH`, in the place of ShellCheck.
fn with_linter(space: &mut Space, script: &str) {
    space.write("bin/shellcheck", format!("#!/bin/sh\n{script}\n")).chmod("bin/shellcheck", 0o755);
    let path = format!("{}:{}", space.path("bin").display(), std::env::var("PATH").unwrap());
    space.env.push(("PATH", path));
}

fn linter_check(packet: &Value) -> &Value {
    let checks = packet["checks"].as_array().unwrap();
    checks.iter().find(|check| check["name"] == "shellcheck").unwrap()
}

#[test]
fn each_request_is_checked_in_a_workspace_of_its_own() {
    let mut space = Space::empty();
    fs::create_dir(space.outside("temporary")).unwrap();
    space.env.push(("TMPDIR", space.outside("temporary").display().to_string()));
    let server = Server::start(&space, "");
    let verify = |files: Value| server.post("/verify", json!({"files": files}), 200);

    let importer = "import './b.js';\n";
    assert_eq!(verify(json!({"a.js": importer, "b.js": ""}))["verdict"], "pass");
    assert_eq!(column(&verify(json!({"a.js": importer}))["findings"], "rule"), ["broken-import"]);
    let hidden = verify(json!({".gitignore": "*", "src/a.js": "function ( {"}));
    assert_eq!(column(&hidden["findings"], "file"), ["src/a.js"]);
    assert_eq!(fs::read_dir(space.outside("temporary")).unwrap().count(), 0);
}

#[test]
fn a_requests_files_cannot_leave_the_workspace_or_name_a_command() {
    let space = Space::empty();
    let server = Server::start(&space, "");
    for path in [
        "../a.js",
        "/a.js",
        "",
        "a\n.js",
        "kf.yaml",
        "sub/KF.yaml",
        "node_modules/.bin/tsc",
        ".venv/bin/ruff",
        ".cargo/config.toml",
        ".git/config",
        "rust-toolchain.toml",
    ] {
        server.post("/verify", json!({"files": {path: ""}}), 400);
    }
    server.post("/verify", json!({"files": {"a": "", "a/b": ""}}), 400);
    let many: serde_json::Map<_, _> = (0..501).map(|name| (name.to_string(), json!(""))).collect();
    server.post("/verify", json!({"files": many}), 413);
}

#[test]
fn the_servers_linters_are_always_confined() {
    let mut space = Space::empty();
    let private = space.path("private");
    with_linter(&mut space, &format!("cat {} || printenv TENANT_KEY", private.display()));
    space.env.push(("TENANT_KEY", "secret".into()));
    space.write("private", "secret").write("a.sh", "true\n");
    assert_eq!(linter_check(&space.ok("verify --format json").json())["status"], "passed");

    let packet =
        Server::start(&space, "").post("/verify", json!({"files": {"a.sh": "true\n"}}), 200);
    assert_eq!(linter_check(&packet)["status"], "failed");
    assert!(packet.to_string().contains("Permission denied"), "{packet}");
}

#[test]
fn without_a_sandbox_no_file_is_checked_and_no_model_is_paid() {
    let mock = Mock::script([]);
    let mut space = mock.project(MODELS);
    space.env.extend([("KF_SANDBOX_IMAGE", "any".into()), ("PATH", String::new())]);
    let server = Server::start(&space, "");
    assert_eq!(server.post("/verify", json!({"files": {}}), 501)["error"]["code"], "no-sandbox");
    server.post("/run", json!({"prompt": "write it"}), 501);
    assert!(mock.asked().is_empty());
}

#[test]
fn the_policy_decides_which_paths_are_taken_and_which_programs_run() {
    for (commands, status) in [("[shellcheck]", "passed"), ("[ruff]", "not-run"), ("[]", "not-run")]
    {
        let mut team = Team::new("");
        with_linter(&mut team.space, "true");
        team.sign_policy(&format!("commands: {commands}\npaths: ['src/**']\nhosts: [127.0.0.1]\n"));
        let key = team.key("developer", "default");
        let server = team.start("");
        let packet = server.call_ok(&key, "/verify", json!({"files": {"src/a.sh": "true\n"}}));
        assert_eq!(linter_check(&packet)["status"], status);
        assert_eq!(server.status_of(&key, "/verify", json!({"files": {"a.sh": ""}})), 403);
        // The model writes note.txt.
        assert_eq!(server.error_code_of(&key, "/run", json!({"prompt": "a note"})), "policy");
    }
}

#[test]
fn run_corrects_its_code_and_returns_the_files() {
    let write = |content| text(format!("**File:** `a.js`\n```js\n{content}```"));
    let mock = Mock::script([write("import './gone.js';\n"), write("import './b.js';\n")]);
    let space = mock.project(MODELS);
    let before = space.files();
    let request = json!({"prompt": "use b.js", "files": {"b.js": "// GIVEN\n"}});
    let reply = Server::start(&space, "").post("/run", request, 200);

    assert_eq!(reply["files"], json!({"a.js": "import './b.js';\n", "b.js": "// GIVEN\n"}));
    assert_eq!([&reply["corrections"], &reply["packet"]["verdict"]], [&json!(1), &json!("pass")]);
    let asked = mock.asked();
    assert!(asked[0].last().contains("// GIVEN") && asked[1].last().contains("broken-import"));
    assert_eq!(space.files(), before);
}
