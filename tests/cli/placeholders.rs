//! Placeholders in commands and skills, and `@` imports in instructions, in each client's terms.

use crate::space::{Space, column};

const COMMAND: &str = "---\narguments: [issue]\n---\n\
    All: $ARGUMENTS. First: $ARGUMENTS[0], $0 or $issue. Tenth: $9. Price: $1.50.\n\
    Status: !`git status`\n\
    Log: !`git log $ARGUMENTS` and !`git show $1` and !`echo }`\n\
    See @docs/style.md. Not @acme/ui.\n";

#[test]
fn a_commands_placeholders_are_printed_for_each_client_or_put_into_words() {
    let space = Space::with("targets: [codex, gemini, opencode]\nlints: {unsupported-key: allow}");
    space.write("modules/commands/c.md", COMMAND).write("docs/style.md", "Style.");
    let report = space.build();
    let mut shown = column(&report["diagnostics"], "message").join("\n");
    for path in column(&report["changes"], "path") {
        shown += &format!("\n== {path}\n{}", space.read(&path));
    }
    insta::assert_snapshot!(shown);
    space.ok("check --strict");
}

#[test]
fn another_clients_placeholders_reach_claude_code() {
    let space =
        Space::with("targets: [claude-code]\nsources: [.gemini/commands, .opencode/commands]");
    space.write(".gemini/commands/g.toml", "prompt = 'Diff: !{git diff {{args}}} and @{a.md}'");
    space.write(".opencode/commands/o.md", "Move $1 to $12, given $ARGUMENTS.\n");
    space.write("a.md", "A.").build();
    assert_eq!(space.read(".claude/commands/g.md"), "Diff: !`git diff $ARGUMENTS` and @a.md\n");
    let moved = "Move $ARGUMENTS[0] to $ARGUMENTS[11], given $ARGUMENTS.\n";
    assert_eq!(space.read(".claude/commands/o.md"), moved);
}

#[test]
fn a_skills_folder_is_filled_in_and_its_code_is_left_alone() {
    let code = "```sh\nawk '{print $1}' # $ARGUMENTS, !`date`\n```";
    let space = Space::with("targets: [codex]");
    space.skill("a", &format!("Run ${{CLAUDE_SKILL_DIR:-.}}/x on $ARGUMENTS.\n\n{code}")).build();
    let expected = format!("Run .agents/skills/a/x on (what the user asked for).\n\n{code}\n");
    assert!(space.read(".agents/skills/a/SKILL.md").ends_with(&expected));
}

#[test]
fn a_bindings_own_replacement_wins() {
    let space = Space::with("targets: [acme]");
    let binding = "extends: opencode\noutputs: {command: {replace: {$1: SECOND}}}";
    space.write("platform-bindings/acme.yaml", binding).write("modules/commands/c.md", "$0 $1");
    space.build();
    assert_eq!(space.read(".opencode/commands/c.md"), "$1 SECOND\n");
}

fn instructions_for(target: &str, file: &str) -> String {
    let space = Space::with(&format!("targets: [{target}]"));
    space.write("modules/a.md", "Follow @docs/style.md. Take buttons from @acme/ui, not `@old`.");
    space.write("docs/style.md", "Style.").build();
    space.read(file).lines().last().unwrap().into()
}

#[test]
fn an_import_is_pointed_to_where_it_would_not_load_and_a_mere_word_is_kept_whole() {
    assert_eq!(
        instructions_for("claude-code", "CLAUDE.md"),
        "Follow @docs/style.md. Take buttons from @acme/ui, not `@old`."
    );
    assert_eq!(
        instructions_for("codex", "AGENTS.md"),
        "Follow @docs/style.md (read this file now, unless you already have its text). \
         Take buttons from @acme/ui, not `@old`."
    );
    assert_eq!(
        instructions_for("gemini", "GEMINI.md"),
        "Follow @docs/style.md. Take buttons from `@acme/ui`, not `@old`."
    );
}

#[test]
fn files_that_must_stay_equal_get_the_same_remedies() {
    let all = "claude-code, codex, gemini, copilot";
    assert_eq!(instructions_for(all, "CLAUDE.md"), instructions_for(all, "GEMINI.md"));
    assert_eq!(instructions_for(all, "CLAUDE.md"), instructions_for(all, "AGENTS.md"));
}

#[test]
fn a_clients_own_file_keeps_its_bytes_and_gets_a_note() {
    let space = Space::with("targets: [gemini]\nsources: [GEMINI.md]");
    space.write("GEMINI.md", "Take buttons from @acme/ui.\n");
    assert_eq!(space.findings("check --strict"), ["unsupported GEMINI.md:1"]);
}
