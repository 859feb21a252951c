//! Work is proportional to the edit, and the result equals a clean build.

use fastrand::Rng;

use crate::space::{Space, assert_same, column};

fn project() -> Space {
    let space =
        Space::with("targets: [claude-code]\nmodel: mine\nflags: {fast: true, other: true}");
    space.write("model-profiles/mine.yaml", "weaknesses: [gap-blindness]");
    space.write("modules/one.md", "One.").write("modules/two.md", "Two.");
    space.write("modules/part.md", "---\nkf: {kind: partial}\n---\nShared.");
    space.skill("plain", "Plain.").write("modules/plain/data.txt", "data");
    space.skill("includer", "<!-- kf:include part.md -->").skill("linker", "[[plain]]");
    space.skill("flagged", "<!-- kf:if fast -->\nFast.\n<!-- kf:end -->");
    space.skill("patched", "<!-- kf:patch gap-blindness -->\nLook.\n<!-- kf:end -->");
    space.ok("build");
    space
}

/// The modules that were parsed, those that were compiled, and the files that were written.
fn work(space: &Space) -> [String; 3] {
    let report = space.build();
    let parsed = report["parsed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| path.as_str().unwrap().to_owned())
        .collect();
    let short = |paths: Vec<String>| {
        paths
            .join(" ")
            .replace("modules/", "")
            .replace(".claude/skills/", "")
            .replace("/SKILL.md", "")
    };
    [parsed, column(&report["compiled"], "source"), column(&report["changes"], "path")].map(short)
}

#[test]
fn an_edit_recomputes_only_what_depends_on_it() {
    let space = project();
    assert_eq!(work(&space), ["", "", ""]);
    assert_eq!(work(space.skill("plain", "Plain.")), ["", "", ""]);
    assert_eq!(work(space.skill("plain", "Edited.")), ["plain", "plain", "plain"]);
    assert_eq!(work(space.write("modules/one.md", "Edited.")), ["one.md", "one.md", "CLAUDE.md"]);
    assert_eq!(work(space.write("modules/plain/data.txt", "new")), ["", "", "plain/data.txt"]);
    assert_eq!(
        work(space.edit("modules/part.md", "Shared", "New")),
        ["includer part.md", "includer", "includer"]
    );
    assert_eq!(
        work(space.skill("plain", "# Retitled")),
        ["linker plain", "linker plain", "linker plain"]
    );
    assert_eq!(work(space.skill("new", "New.")), ["new", "new", "new"]);
    assert_eq!(work(space.remove(".claude/skills/new")), ["new", "", "new"]);
}

#[test]
fn a_flag_profile_or_binding_recomputes_only_what_asked_about_it() {
    let space = project();
    assert_eq!(
        work(space.edit("kf.yaml", "other: true}", "other: false} # comment")),
        ["", "", ""]
    );
    assert_eq!(work(space.edit("kf.yaml", "fast: true", "fast: false")), ["flagged"; 3]);
    assert_eq!(work(space.edit("model-profiles/mine.yaml", "[", "[sycophancy, ")), ["", "", ""]);
    assert_eq!(work(space.edit("model-profiles/mine.yaml", ", gap-blindness", "")), ["patched"; 3]);
    space.write(
        "platform-bindings/claude-code.yaml",
        "extends: claude-code\noutputs: {instructions: {template: t.j2}}",
    );
    for text in ["A {{ body }}", "B {{ body }}"] {
        assert_eq!(work(space.write("platform-bindings/t.j2", text))[2], "CLAUDE.md");
    }
}

#[test]
fn why_names_the_cause() {
    let space = project();
    space
        .edit("kf.yaml", "fast: true", "fast: false")
        .edit("modules/part.md", "Shared", "New")
        .remove("modules/patched");
    insta::assert_snapshot!(space.ok("build --why").stdout);
}

#[test]
fn after_any_edits_the_output_equals_a_clean_builds() {
    for seed in 0..8 {
        let space = Space::with(&config(&mut Rng::with_seed(seed)));
        let mut random = Rng::with_seed(seed);
        let mut successes = 0;
        for step in 0..25 {
            for _ in 0..random.usize(1..4) {
                mutate(&space, &mut random);
            }
            let clean = space.copy(is_source);
            let incremental = space.kfc("build");
            let fresh = clean.kfc("build");
            assert_eq!(
                (incremental.code, &incremental.stderr),
                (fresh.code, &fresh.stderr),
                "seed {seed}, step {step}"
            );
            if fresh.code == Some(0) {
                successes += 1;
                assert_same(&space.files(), &clean.files());
            }
        }
        assert!(successes > 10, "seed {seed} built only {successes} times");
    }
}

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn is_source(path: &str) -> bool {
    let folders = ["modules/", "notes/", "model-profiles/"];
    path == "kf.yaml" || folders.iter().any(|folder| path.starts_with(folder))
}

/// A random kf.yaml.
fn config(random: &mut Rng) -> String {
    const TARGETS: &[&str] = &["claude-code", "claude-code, codex", "codex, claude-projects"];
    const HOOKS: &[&str] = &[
        "",
        "hooks: {Stop: [{command: x}]}",
        "hooks: {PreToolUse: [{command: y}], Stop: [{command: x}]}",
    ];
    const SERVERS: &[&str] = &[
        "",
        "mcp: {a: {command: a}}",
        "mcp: {b: {command: b}, a: {command: c}}",
        "mcp: {a: {command: c}, b: {command: b}}",
    ];
    let mut rules = ["A", "B", "C"];
    random.shuffle(&mut rules);
    let targets = pick(random, TARGETS);
    let model = pick(random, &["generic", "claude-sonnet-4"]);
    let fast = random.bool();
    let denied = rules[..random.usize(..4)].join(", ");
    let hooks = pick(random, HOOKS);
    let servers = pick(random, SERVERS);
    format!(
        "targets: [{targets}]\nmodel: {model}\nflags: {{fast: {fast}}}\n\
         lints: {{lost-guard: allow}}\npermissions: {{deny: [{denied}]}}\n{hooks}\n{servers}"
    )
}

/// In this and in [`module`], `@` stands for a random name.
fn source_path(random: &mut Rng) -> String {
    let shapes = [
        "modules/@.md",
        "modules/@/SKILL.md",
        "modules/@/SKILL.md",
        "modules/@/data.txt",
        "modules/rules/@.md",
        "modules/docs/@.md",
        "modules/agents/@.md",
        "modules/files/@.sh",
        "notes/@.md",
    ];
    pick(random, &shapes).replace('@', pick(random, &NAMES))
}

fn module(random: &mut Rng) -> String {
    let front = pick(
        random,
        &[
            "",
            "description: One.",
            "description: Two.\npaths: [src/**]",
            "kf: {order: -1}",
            "kf: {targets: [codex]}",
        ],
    );
    let lines = [
        "# Title @",
        "Text @.",
        "[[@]]",
        "[note](../../notes/@.md)",
        "[skill](../@/SKILL.md)",
        "[made](../../.claude/rules/@.md)",
        "[always](../CLAUDE.md)",
        "<!-- kf:if fast -->\nFast.\n<!-- kf:end -->",
        "<!-- kf:patch gap-blindness -->\nLook.\n<!-- kf:end -->",
        "<!-- kf:include shared.txt -->",
    ];
    let body: Vec<_> = (0..random.usize(1..4))
        .map(|_| pick(random, &lines).replace('@', pick(random, &NAMES)))
        .collect();
    format!("---\n{front}\n---\n{}\n", body.join("\n"))
}

/// Makes one random change: a new kf.yaml, or a source that is removed, moved, edited or added.
fn mutate(space: &Space, random: &mut Rng) {
    let existing: Vec<_> = space
        .files()
        .into_keys()
        .filter(|path| {
            path.starts_with("modules/") && !path.ends_with("shared.txt")
                || path.starts_with("notes/")
        })
        .collect();
    match (random.usize(..10), random.choice(&existing)) {
        (0, _) => space.write("kf.yaml", config(random)),
        (1 | 2, Some(path)) => space.remove(path),
        (3, Some(path)) => space.write(&source_path(random), space.read(path)).remove(path),
        (4, Some(path)) => space.write(path, module(random)),
        _ => space.write(&source_path(random), module(random)),
    };
    if !space.has("modules/shared.txt") || random.usize(..5) == 0 {
        space.write("modules/shared.txt", format!("Shared {}.", random.u8(..)));
    }
}
