//! A source builds the same whatever its encoding, line ends and style of front matter.

use crate::space::{Space, assert_same};

/// What Claude Code gets for one source.
#[track_caller]
fn emitted(source: &str, text: &str, output: &str) -> String {
    let space = Space::claude();
    space.write(source, text).ok("build");
    space.read(output)
}

/// The keys that Claude Code gets for a skill with this front matter, but for its name.
#[track_caller]
fn skill_keys(front: &str) -> String {
    let text = emitted(
        "modules/a/SKILL.md",
        &format!("---\n{front}\n---\nGo.\n"),
        ".claude/skills/a/SKILL.md",
    );
    text.strip_prefix("---\nname: a\n").unwrap().strip_suffix("\n---\n\nGo.\n").unwrap().into()
}

/// The file that Claude Code gets for a Cursor rule with this front matter.
#[track_caller]
fn rule(front: &str) -> String {
    emitted("modules/a.mdc", &format!("---\n{front}\n---\nGo.\n"), ".claude/rules/a.md")
}

#[test]
fn every_way_of_saving_gives_the_same_output() {
    let sources = [
        ("kf.yaml", "targets:\n  - claude-code\nmodel: mine\n"),
        ("model-profiles/mine.yaml", "weaknesses:\n  - gap-blindness\n"),
        (
            "modules/a/SKILL.md",
            "---\ndescription: Café.\n---\n\
             <!-- kf:patch gap-blindness -->\nGo.\n<!-- kf:end -->\n",
        ),
    ];
    let build = |save: fn(&str) -> Vec<u8>| {
        let space = Space::empty();
        for (path, text) in sources {
            space.write(path, save(text));
        }
        space.ok("build");
        space.copy(|path| path.starts_with('.')).files()
    };
    let clean = build(|text| text.into());
    assert!(clean[".claude/skills/a/SKILL.md"].0.ends_with(b"Go.\n"));
    let ways: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', " \n").replace("Go. ", "Go.").into(),
        |text| text.trim_end().into(),
        |text| format!("\n\n{text}\n\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        // Windows-1252.
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    for way in ways {
        assert_same(&build(way), &clean);
    }
}

#[test]
fn a_description_is_read_whole_and_written_on_one_safe_line() {
    assert_eq!(
        skill_keys("description: Use when: releasing"),
        r#"description: "Use when: releasing""#
    );
    assert_eq!(
        skill_keys("description: Fix issue #12 first"),
        r#"description: "Fix issue #12 first""#
    );
    assert_eq!(skill_keys("description: >-\n  One\n  two"), "description: One two");
    assert_eq!(skill_keys("description: One\n  two"), "description: One two");
    assert_eq!(
        skill_keys("description: |\n  One\n  ---\n  two"),
        r#"description: "One --\u002d two""#
    );
}

#[test]
fn globs_are_read_in_every_form() {
    assert_eq!(rule("globs: **/*.ts"), "---\npaths:\n  - \"**/*.ts\"\n---\n\nGo.\n");
    let two = "---\npaths:\n  - a/**\n  - \"**/*.{ts,tsx}\"\n---\n\nGo.\n";
    for front in [
        "globs: a/**, **/*.{ts,tsx}",
        "paths: [a/**, '**/*.{ts,tsx}']",
        "paths: \"a/**,**/*.{ts,tsx}\"",
        "applyTo: 'a/**,**/*.{ts,tsx}'",
    ] {
        assert_eq!(rule(front), two, "{front}");
    }
    assert_eq!(rule("alwaysApply: true\nglobs:"), "Go.\n");
    assert_eq!(rule("alwaysApply: true\nglobs: a/**"), "Go.\n");
}

#[test]
fn a_rule_that_is_not_always_on_does_not_become_so() {
    let space = Space::claude();
    space.write("modules/chosen.mdc", "---\ndescription: For SQL.\nalwaysApply: false\n---\nGo.\n");
    space.write("modules/asked.mdc", "---\nglobs:\nalwaysApply: false\n---\nGo.\n").ok("build");
    assert!(space.read("CLAUDE.md").ends_with("- `.claude/docs/rules/chosen.md`: For SQL.\n"));
    assert!(space.read(".claude/commands/asked.md").contains("disable-model-invocation: true"));
    assert!(!space.has(".claude/rules"));
}

#[test]
fn tools_may_be_a_string_or_a_list() {
    let agent = |tools: &str| {
        emitted(
            "modules/agents/a.md",
            &format!("---\ndescription: D.\ntools: {tools}\n---\nGo.\n"),
            ".claude/agents/a.md",
        )
    };
    assert_eq!(
        agent("Read, Bash(a, b)"),
        "---\nname: a\ndescription: D.\ntools: Read, Bash(a, b)\n---\n\nGo.\n"
    );
    assert_eq!(agent("[Read, 'Bash(a, b)']"), agent("Read, Bash(a, b)"));
    assert!(agent("[]").contains("tools: []"));
}

#[test]
fn unknown_keys_are_kept_and_kfcs_own_are_not() {
    let front = "description: D.\nversion: 1.10\nargument-hint: [file]\n\
        metadata: {team: core, on: no}\n\
        kf: {changelog: secret, platforms: {claude-code: {model: opus}, codex: {x: 1}}}";
    assert_eq!(
        skill_keys(front),
        "description: D.\nversion: 1.10\nargument-hint: \"[file]\"\n\
         metadata:\n  team: core\n  \"on\": \"no\"\nmodel: opus"
    );
}

#[test]
fn a_body_is_literal() {
    let body = "{{ x }} ${{ secrets.X }} {% raw %} {#id}  \n[[ -f x ]] [[Some note]] [[note]]\n\n\n\
        <!-- a comment -->\n\ttab\n";
    assert_eq!(emitted("modules/rules/a.md", body, ".claude/rules/a.md"), body);
}

#[test]
fn a_skills_files_keep_their_bytes_and_mode() {
    let space = Space::claude();
    space
        .skill("a", "Go.")
        .write("modules/a/.DS_Store", "litter")
        .write("modules/a/SKILL.md~", "litter");
    let files: [(&str, &[u8]); 6] = [
        ("x.jpg", b"\xff\xd8\0\r\n\xff"),
        ("x.csv", b"a,b\r\n"),
        ("empty", b""),
        ("bin/run", b"#!/bin/sh\n"),
        ("README.md", b"{{ x }}"),
        (".env.example", b"A="),
    ];
    for (name, bytes) in files {
        space.write(&format!("modules/a/{name}"), bytes);
    }
    #[cfg(unix)]
    space.chmod("modules/a/bin/run", 0o755);
    space.ok("build").says("7 written");
    let all = space.files();
    for (name, _) in files {
        assert_eq!(all[&format!(".claude/skills/a/{name}")], all[&format!("modules/a/{name}")]);
    }
}

#[test]
fn links_lead_to_the_same_thing_from_where_they_land() {
    let space = Space::claude();
    space
        .write("docs/my guide.md", "")
        .skill("b", "B")
        .write("modules/b/ref/x.md", "")
        .write("modules/docs/d.md", "---\nkf: {id: M7}\n---\n# The doc\n");
    let body = "[g](../../docs/my%20guide.md#top) ![i](<../../docs/my guide.md>) \
        [s](../b/SKILL.md) [f](../b/ref/) [d][d] [[M7]] [[M7|it]]\n\
        [u](https://example.com/a.md) [h](#here) `[c](../b/SKILL.md)` \
        [dead](no.md) [out](../../../x.md)\n\n[d]: ../docs/d.md \"Title\"";
    space.skill("a", body);
    assert_eq!(space.findings("build"), ["dead-link modules/a/SKILL.md:5"; 2]);
    insta::assert_snapshot!(space.read(".claude/skills/a/SKILL.md"));
}

#[test]
fn names_become_slugs_and_no_skill_is_dropped() {
    let space = Space::claude();
    space.write(
        "modules/x/SKILL.md",
        "---\nname: Senior Reviewer\ndescription: D.\n---\nSee [inner](inner/SKILL.md).\n",
    );
    space.skill("x/inner", "Inner.").write("modules/x/inner/data.txt", "");
    space
        .write("modules/agents/Code Owner.md", "---\ndescription: D.\n---\n")
        .write("modules/commands/git/my_sync.md", "Sync.");
    for ignored in ["README.md", "LICENSE.md", ".hidden.md", ".cache/a.md", "notes.txt", "#a.md#"] {
        space.write(&format!("modules/{ignored}"), "Not a module.");
    }
    space.ok("build");
    let emitted: Vec<_> =
        space.files().into_keys().filter(|path| !path.starts_with("modules/")).collect();
    let expected = [
        ".claude/agents/code-owner.md",
        ".claude/commands/git/my_sync.md",
        ".claude/skills/inner/SKILL.md",
        ".claude/skills/inner/data.txt",
        ".claude/skills/senior-reviewer/SKILL.md",
        ".kf-manifest.json",
        "kf.yaml",
    ];
    assert_eq!(emitted, expected);
    assert_eq!(
        space.read(expected[4]),
        "---\nname: senior-reviewer\ndescription: D.\n---\n\nSee [inner](../inner/SKILL.md).\n"
    );
}

#[test]
fn a_key_with_a_space_is_not_part_of_the_description_above_it() {
    let space = Space::claude();
    space
        .write("modules/a/SKILL.md", "---\ndescription: Does A.\nLast updated: today\n---\nA.\n")
        .ok("build");
    assert!(space.read(".claude/skills/a/SKILL.md").contains("description: Does A.\n"));
}
