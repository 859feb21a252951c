//! `kfc wiki`.

use insta::assert_snapshot;
use serde_json::json;

use crate::space::{Space, column};

const ADD: &str = "wiki add draft.md --domain tooling --topic build";

fn write_entry(space: &Space, name: &str, front: &str, body: &str) {
    space.write(
        &format!("wiki/agents/{name}.md"),
        format!("---\ntitle: {name}\n{front}\n---\n{body}\n"),
    );
}

#[test]
fn an_added_entry_is_filed_and_compiled() {
    let space = Space::claude();
    let known_tag = &space.ok("wiki vocabulary --format json").json()["tags"][0];
    space.write(
        "draft.md",
        format!(
            "---\ncreated: 2026-01-02\ntags: {known_tag}\nticket: 7\n---\n\
             # Cache: keys #1\n\nHash the lock file, not `TODO`.\n"
        ),
    );
    space
        .ok(&format!("{ADD} --source run-41 --grounding 0.9"))
        .says("wiki/tooling/cache-keys-1.md");
    assert_snapshot!(space.read("wiki/tooling/cache-keys-1.md"));
    space.ok(&format!("{ADD} --source run-42")).says("wiki/tooling/cache-keys-1-2.md");
    space.ok("build");
    assert!(space.read(".claude/wiki/INDEX.md").contains("Cache: keys #1 (2026-01-02)"));
    space.ok("check --strict");
}

#[test]
fn an_unknown_word_a_repeat_and_an_unfinished_finding_are_refused() {
    let space = Space::claude();
    space.write("draft.md", "# Title\n\nA finding.\n").ok(ADD);
    space
        .refuses(&format!("{ADD} --title Other"), "wiki-refused")
        .says("wiki/tooling/title.md already has this source_fingerprint");
    space
        .refuses("wiki add draft.md --source a --domain toolin --topic build", "wiki-vocabulary")
        .says("`tooling`?");
    space.refuses("wiki add draft.md --source a --domain tooling --topic zzz", "wiki-vocabulary");
    space.refuses(&format!("{ADD} --source a --tags zzz"), "wiki-vocabulary");
    space.write("taxonomy/ours.yaml", "tags: [zzz]").ok(&format!("{ADD} --source a --tags zzz"));
    space.refuses("wiki add draft.md --source b", "wiki-refused").says("no domain");
    space.refuses(&format!("{ADD} --source b --grounding 7"), "wiki-refused");
    space
        .refuses(&format!("{ADD} --source b --state intermediate"), "wiki-refused")
        .says("not terminal");
    for text in [
        "# T\n\nSo far.\n\n## Open Questions\n\nWhy?",
        "# T\n\nThe cause is TBD.",
        "---\nstatus: draft\n---\n# T\n\nText.",
    ] {
        space.write("draft.md", text).refuses(ADD, "wiki-refused").says("not terminal");
    }
}

#[test]
fn search_ranks_entries_then_transcripts_and_flags_what_has_aged() {
    let space = Space::claude();
    write_entry(&space, "caching", "created: 2001-01-01", "A content-hash cache.");
    write_entry(
        &space,
        "hooks",
        "created: 2001-01-01\nverified: 2999-01-01\ntags: [ci]",
        "Hooks are not cached, and much else is said here besides.",
    );
    write_entry(&space, "other", "", "Nothing of interest.");
    let content = json!([
        {"type": "text", "text": "never cache secrets"},
        {"type": "tool_result", "content": "zebra"},
    ]);
    let record = json!({"type": "user", "message": {"role": "user", "content": content}});
    space.write(".kf/transcripts/a.jsonl", format!("{{}}\n{record}\n"));

    let results = &space.ok("wiki search caches --format json").json()["results"];
    assert_eq!(
        column(results, "path"),
        ["wiki/agents/caching.md", "wiki/agents/hooks.md", ".kf/transcripts/a.jsonl"]
    );
    assert_eq!([&results[0]["stale"], &results[1]["stale"]], [true, false]);

    // The operators of SQLite's query language are searched for as plain words.
    space.ok("wiki search content-hash \"AND( NEAR*").says("stale: ");
    assert_eq!(
        space.ok("wiki search cache --transcripts").stdout,
        ".kf/transcripts/a.jsonl:2  user\n  never cache secrets\n"
    );
    assert_eq!(
        column(&space.ok("wiki search cache --tag ci --format json").json()["results"], "title"),
        ["hooks"]
    );

    // A tool's output is not searched.
    assert_eq!(space.ok("wiki search zebra").stdout, "");
}

#[test]
fn health_reports_stale_orphaned_and_near_duplicate_entries() {
    let space = Space::claude();
    let text = "The hook must exit with zero or else the client drops the prompt";
    write_entry(
        &space,
        "a",
        "created: 2999/1/1\nrelated_entries: [agents/b]",
        &format!("{text} entirely."),
    );
    write_entry(&space, "b", "created: 2999-01-01T10:00:00Z", "Something different.");
    space.ok("wiki health").says("0 problems");

    write_entry(
        &space,
        "c",
        "created: 2001-01-01\nrelated_entries: gone",
        &format!("{text} at once."),
    );
    write_entry(&space, "d", "created: 01/02/2024", "See [b](b.md).");
    let health = space.kfc("wiki health --format json").exits(1).json();
    assert_eq!(column(&health["stale"], "title"), ["c"]);
    assert_eq!(health["orphaned"], json!(["wiki/agents/c.md"]));
    assert_eq!(health["undated"], json!(["wiki/agents/d.md"]));
    assert_eq!(
        health["near_duplicates"][0]["paths"],
        json!(["wiki/agents/a.md", "wiki/agents/c.md"])
    );
    assert_eq!(column(&health["dead_relations"], "related"), ["gone"]);
}

#[test]
fn nothing_in_an_added_entry_runs_as_a_directive() {
    let body = "<!-- kf:include ../../.env -->\n\nSee [[M12]] and {{ x }}.\n";
    let space = Space::claude();
    space
        .write(".env", "SECRET=1\n")
        .write("draft.md", format!("---\nkf: {{template: true}}\n---\n# Title\n\n{body}"));
    space.ok(ADD);
    space.ok("build");
    assert!(space.read(".claude/wiki/entries/tooling/title.md").ends_with(body));
}
