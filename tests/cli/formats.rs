//! Every file that an earlier release stored can still be read by this one.

use std::path::Path;

use serde_json::{Value, json};

use crate::mock::{Mock, text};
use crate::server::Server;
use crate::space::{REPO, Space, column, files_under};
use crate::team::{SECRETS, Team};

/// A copy of a project as version 1 of the formats stored it.
pub fn stored() -> Space {
    copy_of("tests/formats/1")
}

/// A copy of a project with all that 0.1.1 added to the formats, and version 2 of the server's.
fn stored_by_0_1_1() -> Space {
    copy_of("tests/formats/2")
}

fn copy_of(folder: &str) -> Space {
    let space = Space::empty();
    let folder = Path::new(REPO).join(folder);
    for part in ["", ".kf/"] {
        for (path, (bytes, _)) in files_under(&folder.join(part)) {
            space.write(&format!("{part}{path}"), bytes);
        }
    }
    space
}

#[test]
fn stored_sources_lock_file_and_checks_still_build() {
    let space = stored();
    space.remove("CLAUDE.md").ok("build");
    space.ok("check");
    let instructions = space.read("CLAUDE.md");
    for line in ["Run `make test`", "Do not mock", "Treat warnings", "Keep commits small"] {
        assert!(instructions.contains(line), "{line}");
    }
    space.ok("wiki search gateway").says("Retry only idempotent calls");
    space.edit("kf/modules/release.md", "Sign a tag on", "Tag").ok("build");
    space.refuses("check", "failed-check");
}

#[test]
fn stored_manifests_still_tell_kfcs_output_from_the_users_files() {
    let space = stored();
    space.ok("clean");
    assert_eq!(space.json(".claude/settings.json"), json!({"model": "opus"}));
    for path in ["CLAUDE.md", ".mcp.json", ".claude/kf", "handbook"] {
        assert!(!space.has(path), "{path}");
    }
    stored().edit("CLAUDE.md", "make test", "make mine").refuses("build", "edited-output");
}

#[test]
fn stored_hooks_work_before_any_rebuild() {
    let space = stored();
    let hook =
        |name: &str, payload: &str| Space::piped(space.command(&format!("hook {name}")), payload);
    space.ok("stats").says("route");
    hook("stop", r#"{"session_id": "one", "last_assistant_message": "Done."}"#).says("Changelog");
    hook("session-start", r#"{"session_id": "one", "source": "compact"}"#).says("billing tables");
    assert_eq!(space.remove("kf.yaml").ok("route ship a new version").json()["mode"], "release");
}

#[test]
fn a_stored_plan_proposal_and_deferral_still_apply() {
    let space = stored();
    space.ok("plan mark P2 done");
    assert_eq!(
        column(&space.ok("plan status --format json").json()["phases"], "state"),
        ["done"; 2]
    );
    space.edit("proposals/tags.yaml", "approved: false", "approved: true").ok("research apply");
    assert!(space.read("CLAUDE.md").contains("Check each signature."));
    let packet = space.ok("verify --only contracts --strict --format json").json();
    assert_eq!(column(&packet["deferred"], "rule"), ["AUTH-001"]);
}

#[test]
fn stored_databases_keep_their_rows_and_take_more() {
    let mut space = stored();
    space.ok("memory observe --description other --model bee-1 --outcome fail");
    space.ok("memory recall --description login").says("ant-1");
    space.ok("memory recall --rule AUTH-001").says("use a cookie");

    let mock = Mock::script([text("Changelog: none.")]);
    space.env.push(("KF_BASE_URL", mock.url.clone()));
    let server = Server::start(&space, "");
    assert_eq!(server.get("/sessions/one")["mode"], "release");
    server.post(
        "/orchestrate",
        json!({"prompt": "Cut 1.1.", "mode": "release", "session": "one"}),
        200,
    );
    assert_eq!(column(&server.get("/sessions/one")["turns"], "prompt"), ["Cut 1.0.", "Cut 1.1."]);
    assert_eq!(column(&server.get("/findings")["findings"], "title"), ["Tags are signed"]);
}

#[test]
fn what_the_server_stored_is_the_default_tenants() {
    let space = stored();
    let file = space.path(".kf/serve.db");
    assert_stored_rows_are_the_default_tenants(&format!("--database {}", file.display()));
}

pub fn assert_stored_rows_are_the_default_tenants(store: &str) {
    let team = Team::new("tenants: {default: {key_env: KEY_A}, acme: {key_env: KEY_B}}\n");
    let [default, acme] = ["default", "acme"].map(|tenant| team.key("viewer", tenant));
    let server = team.start(store);

    let session = server.call_ok(&default, "/sessions/one", Value::Null);
    assert_eq!(session["mode"], "release");
    assert_eq!(column(&session["turns"], "prompt"), ["Cut 1.0."]);
    let titles = |key| column(&server.call_ok(key, "/findings", Value::Null)["findings"], "title");
    assert_eq!(titles(&default), ["Tags are signed"]);

    assert_eq!(server.status_of(&acme, "/sessions/one", Value::Null), 404);
    assert!(titles(&acme).is_empty());
}

#[test]
fn stored_sources_in_place_pinned_skills_and_personal_output_stay_apart() {
    let space = stored_by_0_1_1();
    space.git("init");
    space.edit("AGENTS.md", "make test", "make check").edit("local/me.md", "Dutch", "Frisian");
    space.ok("build");
    assert!(space.read("CLAUDE.md").contains("make check"));
    assert!(space.read("CLAUDE.local.md").contains("Frisian"));
    assert!(space.read(".claude/skills/pdf/scripts/read.py").contains("api.acme.org"));

    space.ok("clean");
    for path in ["CLAUDE.md", "CLAUDE.local.md", ".agents/skills/pdf", ".codex"] {
        assert!(!space.has(path), "{path}");
    }
    assert!(space.has("AGENTS.md") && space.has(".agents/skills/release/SKILL.md"));
}

#[test]
fn a_stored_guard_holds_before_any_rebuild() {
    let space = stored_by_0_1_1();
    let reply = |command: &str| {
        let payload = json!({"tool_name": "Bash", "tool_input": {"command": command}});
        let guard = space.command("hook guard --from .codex/kf/portable.json");
        Space::piped(guard, payload.to_string()).exits(0)
    };
    reply("git push origin").says("deny");
    assert_eq!(reply("git status").json(), json!({}));
}

#[test]
fn a_stored_key_policy_audit_log_and_tenants_rows_still_serve() {
    const KEY: &str = "kfc_4WqY8U79Ttbo-mIO8E1ibPdyizpo1MqusLKKWGOajy4";
    let mut space = stored_by_0_1_1();
    space.env.extend(SECRETS.map(|(name, value)| (name, value.into())));
    space.ok("admin policy verify");
    space.ok("admin audit verify").says("3 records");

    let server = Server::start(&space, "--access access.yaml");
    let session = server.call_ok(KEY, "/sessions/two", Value::Null);
    assert_eq!(column(&session["turns"], "prompt"), ["Cut 2.0."]);
    let findings = server.call_ok(KEY, "/findings", Value::Null);
    assert_eq!(column(&findings["findings"], "title"), ["Tags are signed"]);
}
