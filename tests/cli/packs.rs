//! The built-in packs build on every platform, and a pack from git is pinned only if it is whole.

use crate::space::{Space, column};

/// The names that `kfc list WHAT` shows.
fn listed(what: &str) -> Vec<String> {
    column(&Space::empty().ok(&format!("list {what} --format json")).json()[what], "name")
}

#[test]
fn each_pack_builds_everywhere_with_no_warning_alone_and_with_the_others() {
    let packs = listed("packs");
    for name in ["context", "contracts", "loop", "verify"] {
        assert!(packs.iter().any(|pack| pack == name), "{name}");
    }

    let platforms = listed("platforms").join(", ");
    let all_together = packs.join(", ");
    for packs in packs.iter().chain([&all_together]) {
        let space = Space::with(&format!(
            "packs: [{packs}]\ntargets: [{platforms}]\noutput: out/{{target}}\n"
        ));
        assert_eq!(space.findings("build"), [""; 0], "{packs}");
    }
}

#[test]
fn all_packs_share_a_folder_among_five_clients() {
    let space = Space::empty();
    space.ok(&format!(
        "init --pack {} --target claude-code,codex,gemini,opencode,copilot",
        listed("packs").join(",")
    ));
    space.build();
    assert_eq!(space.findings("check --strict"), [""; 0]);
    assert_eq!(space.json(".mcp.json")["mcpServers"]["kf"]["args"][0], "mcp");
    space.ok("plan check").says("0 tasks");
    assert_eq!(space.ok("verify --format json").json()["findings"], serde_json::json!([]));
}

#[test]
fn the_context_belongs_to_the_user_once_it_is_written() {
    let space = Space::with("packs: [context]\ntargets: [claude-code]\n");
    space.write("FORGE_SPEC.md", "Mine.").build();
    assert!(space.read(".forge/skills/testing/SKILL.md").starts_with("---\nname: testing\n"));
    space.write(".forge/state.md", "Half done.").build();
    space.ok("check --strict");
    space.ok("clean");
    assert_eq!(space.read("FORGE_SPEC.md"), "Mine.");
    assert_eq!(space.read(".forge/state.md"), "Half done.");
    assert_eq!(space.findings("build --user"), [""; 0]);
}

#[test]
fn where_files_are_few_a_skills_other_files_are_joined() {
    let space = Space::with("targets: [chatgpt]\n");
    space
        .skill("a", "See [it](notes/n.md).")
        .write("modules/a/notes/n.md", "Noted.")
        .write("modules/a/run.py", "pass")
        .build();
    assert!(space.read("targets/chatgpt/knowledge/skills.md").contains("[it](skill-files.md)"));
    assert_eq!(
        space.read("targets/chatgpt/knowledge/skill-files.md"),
        "===== notes/n.md, of the skill a =====\n\nNoted.\n"
    );
    assert!(space.has("targets/chatgpt/knowledge/a/run.py"));
}

#[test]
fn a_git_pack_that_cannot_be_hashed_is_not_pinned() {
    let origin = Space::empty();
    origin.write("pack.yaml", "name: team\n").write("huge.bin", vec![0; (64 << 20) + 1]).commit();
    let space = Space::with(&format!(
        "targets: [claude-code]\npacks: [{{git: '{}', rev: HEAD}}]",
        origin.path("").display()
    ));
    space.refuses("fetch", "limit").says("huge.bin is larger than 64 MiB");
    assert!(!space.has("kf.lock"));
}
