//! Worked examples of how the targets of one folder share files.

use std::fs;
use std::sync::Arc;

use crate::engine::{Access, Session};
use crate::source::target::LoadRequest;

const BLOCK: &str = "<!-- BEGIN:kfc -->\n<!-- END:kfc -->\n";

/// What a build would put in a project's folder.
struct Assembled {
    /// Each file that kfc would own, as `path for readers from sources`.
    files: Vec<String>,
    /// The user's files to which kfc would add.
    added_to: Vec<String>,
    messages: Vec<String>,
}

fn assemble(config: &str, files: &[(&str, &str)]) -> Assembled {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    for (path, text) in files.iter().chain([&("kf.yaml", config)]) {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let session =
        Session::open(&root, &LoadRequest::default(), Access::Read, Arc::default()).unwrap();
    let build = session.compile();
    let compilation = &build.compilations[0];

    let mut files = Vec::new();
    for file in &compilation.artifacts {
        let readers = compilation.layout.names(file.targets).join(" + ");
        let sources: Vec<_> = file.sources.iter().map(|source| source.as_str()).collect();
        files.push(format!("{} for {readers} from {}", file.path, sources.join(" + ")));
    }
    Assembled {
        files,
        added_to: compilation.entries.iter().map(|it| it.entry.file.to_string()).collect(),
        messages: build.diagnostics().into_iter().map(|found| found.message).collect(),
    }
}

fn skill(body: &str) -> String {
    format!("---\nname: ship\ndescription: Ships a release.\n---\n{body}\n")
}

#[test]
fn targets_whose_bindings_name_one_path_share_that_file() {
    let built =
        assemble("targets: [claude-code, codex, opencode]", &[("modules/AGENTS.md", "Be brief.")]);
    assert_eq!(
        built.files,
        [
            "AGENTS.md for codex + opencode from modules/AGENTS.md",
            "CLAUDE.md for claude-code from modules/AGENTS.md",
        ]
    );
}

#[test]
fn the_parts_of_a_combined_file_go_by_order_and_then_instructions_first() {
    let built = assemble(
        "targets: [codex]",
        &[
            ("modules/a.md", "---\nkf: {kind: rule}\n---\nA rule."),
            ("modules/b.md", "---\nkf: {kind: instructions}\n---\nInstructions."),
            ("modules/c.md", "---\nkf: {kind: rule, order: -1}\n---\nAn urgent rule."),
        ],
    );
    assert_eq!(
        built.files,
        ["AGENTS.md for codex from modules/c.md + modules/b.md + modules/a.md"]
    );
}

#[test]
fn instructions_for_one_reader_of_a_shared_file_reach_the_other_with_a_warning() {
    let built = assemble(
        "targets: [codex, opencode]",
        &[("modules/AGENTS.md", "---\nkf: {targets: [codex]}\n---\nBe brief.")],
    );
    assert_eq!(built.files, ["AGENTS.md for codex + opencode from modules/AGENTS.md"]);
    assert!(built.messages[0].starts_with("this is for codex, but reaches opencode too"));
}

#[test]
fn a_client_without_instructions_gets_a_copy_of_anothers() {
    let built = assemble(
        "targets: [claude-code, codex]\nsources: [AGENTS.md]",
        &[("AGENTS.md", "Be brief.\n")],
    );
    assert_eq!(built.files, ["CLAUDE.md for claude-code from AGENTS.md"]);
}

#[test]
fn text_for_the_client_of_a_stub_goes_in_the_file_that_the_stub_imports() {
    let built = assemble(
        "targets: [claude-code, codex]\nsources: [CLAUDE.md]",
        &[("CLAUDE.md", "@AGENTS.md\n"), ("modules/AGENTS.md", "Be brief.")],
    );
    assert_eq!(built.files, ["AGENTS.md for claude-code + codex from modules/AGENTS.md"]);
    assert!(built.added_to.is_empty());
}

#[test]
fn a_read_only_file_is_bypassed_by_a_rule_where_the_client_has_rules() {
    let built = assemble(
        "targets: [claude-code, codex]\nsources: [AGENTS.md, CLAUDE.md]",
        &[
            ("AGENTS.md", "Be brief.\n"),
            ("CLAUDE.md", "Be brief.\n"),
            ("modules/style.md", "---\nkf: {kind: instructions}\n---\nUse tabs."),
        ],
    );
    assert_eq!(built.files, [".claude/rules/style.md for claude-code from modules/style.md"]);
    assert!(built.messages[0].starts_with("Codex is not given modules/style.md"));
}

#[test]
fn a_file_with_a_block_for_kfc_is_added_to() {
    let built = assemble(
        "targets: [codex]\nsources: [AGENTS.md]",
        &[
            ("AGENTS.md", &format!("Be brief.\n\n{BLOCK}")),
            ("modules/style.md", "---\nkf: {kind: instructions}\n---\nUse tabs."),
        ],
    );
    assert!(built.files.is_empty() && built.messages.is_empty());
    assert_eq!(built.added_to, ["AGENTS.md"]);
}

#[test]
fn a_skill_is_copied_only_for_a_client_that_does_not_load_it_already() {
    let built = assemble(
        "targets: [claude-code, codex, opencode]\nsources: [.agents/skills]",
        &[(".agents/skills/ship/SKILL.md", &skill("Tag it."))],
    );
    let copy = ".claude/skills/ship/SKILL.md for claude-code + opencode";
    assert_eq!(built.files, [format!("{copy} from .agents/skills/ship/SKILL.md")]);
}

#[test]
fn skills_of_one_name_that_differ_each_stay_with_their_client() {
    let built = assemble(
        "targets: [claude-code, codex]\nsources: [.agents/skills, .claude/skills]",
        &[
            (".agents/skills/ship/SKILL.md", &skill("Tag it.")),
            (".claude/skills/ship/SKILL.md", &skill("Push it.")),
        ],
    );
    assert!(built.files.is_empty());
    assert!(built.messages[0].contains("differ, so each stays with its own client"));
}
