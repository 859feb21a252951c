//! Examples of front matter that is repaired, and of front matter that is refused.

use serde_json::json;

use super::*;
use crate::files::RelPath;

fn parse_file(file: &str) -> (KeysAndBody, Vec<String>) {
    let mut diagnostics = Diagnostics::default();
    let parsed = parse(&Text::of_file(&RelPath::fixed("m.md"), file.into()), &mut diagnostics);
    (parsed, diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect())
}

/// The keys of front matter that must be read without complaint.
#[track_caller]
fn keys(front: &str) -> serde_json::Value {
    let (parsed, errors) = parse_file(&format!("---\n{front}\n---\nBody\n"));
    assert_eq!(errors, [""; 0], "{front}");
    assert_eq!(parsed.body.as_str(), "Body\n", "{front}");
    parsed.keys.to_json()
}

/// The message for front matter that must have exactly one error.
#[track_caller]
fn error(front: &str) -> String {
    let (_, mut errors) = parse_file(&format!("---\n{front}\n---\n"));
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors.remove(0)
}

#[test]
fn a_description_is_read_whole() {
    for text in [
        "Use when: releasing",
        "Fix issue #12 first",
        "C # and F",
        "[WIP] tidy",
        "[draft]",
        "\"a\" or \"b\"",
        "*Bold* start",
        "@team owns it",
        "!important",
        "a --- b",
        "`code` first",
        "#1 tool",
    ] {
        assert_eq!(
            keys(&format!("description: {text}\nx: 1")),
            json!({"description": text, "x": 1})
        );
    }
}

#[test]
fn a_wrapped_description_is_joined() {
    for front in [
        "description: one: two\n  three",
        "description:\n  one: two\n  three",
        "description: one: two\nthree",
        "Description:one: two three",
    ] {
        assert_eq!(keys(front), json!({"description": "one: two three"}), "{front}");
    }
}

#[test]
fn bare_globs_are_read() {
    assert_eq!(keys("globs: *.ts # why"), json!({"globs": "*.ts"}));
    assert_eq!(keys("globs: **/*.ts"), json!({"globs": "**/*.ts"}));
    assert_eq!(keys("globs: [**/*.{a,b}, \"c\"]"), json!({"globs": ["**/*.{a,b}", "c"]}));
    assert_eq!(keys("globs:\n  - **/*.ts\n  - 'b'"), json!({"globs": ["**/*.ts", "b"]}));
}

#[test]
fn comments_and_values_are_told_apart() {
    let expected = json!({"color": "#ff0000", "model": "opus", "on": "no"});
    assert_eq!(keys("# note\ncolor: #ff0000\nmodel: opus # cheap\non: no"), expected);
}

#[test]
fn one_mistake_leaves_the_other_keys_their_types() {
    let read = keys("globs: *.ts\nalwaysApply: false\nkf: {order: 2}");
    assert_eq!(read, json!({"globs": "*.ts", "alwaysApply": false, "kf": {"order": 2}}));
}

#[test]
fn only_a_known_key_may_lack_its_space() {
    let read = keys("name:a\ndescription: See\nhttps://example.com");
    assert_eq!(read, json!({"name": "a", "description": "See https://example.com"}));
}

#[test]
fn an_unindented_line_is_a_key_only_in_valid_yaml() {
    let valid = keys("description: Fix #12\nLast updated: today");
    assert_eq!(valid, json!({"description": "Fix #12", "Last updated": "today"}));
    let invalid = keys("description: Use: x\nLast updated: today");
    assert_eq!(invalid, json!({"description": "Use: x Last updated: today"}));
}

#[test]
fn nested_keys_and_kfcs_own_are_never_guessed_at() {
    assert!(error("hooks:\n  Stop: *.sh").starts_with("invalid YAML"));
    assert!(error("kf: {targets: [codex}").starts_with("invalid YAML"));
}

#[test]
fn a_key_indented_under_a_sentence_is_an_error_unless_the_sentence_is_marked() {
    assert!(error("description: Reviews.\n  tools: Read").starts_with("`tools` is indented"));
    assert_eq!(keys("description: >-\n  tools: Read"), json!({"description": "tools: Read"}));
}

#[test]
fn keys_that_differ_in_letter_case_are_duplicates() {
    assert_eq!(error("name: a\nName: b"), "`name` is given twice");
}

#[test]
fn a_comment_above_the_fence_moves_into_the_body() {
    let (parsed, _) = parse_file("<!-- MIT -->\n---\nname: a\n...\nBody\n");
    assert_eq!(parsed.keys.to_json(), json!({"name": "a"}));
    assert_eq!(parsed.body.as_str(), "<!-- MIT -->\n\nBody\n");
}

#[test]
fn a_horizontal_rule_is_not_front_matter() {
    let file = "---\n\nSome text.\n\n---\nMore.\n";
    let (parsed, _) = parse_file(file);
    assert_eq!(parsed.body.as_str(), file);
}

#[test]
fn a_list_is_split_outside_brackets() {
    assert_eq!(split_list("Bash(a, b), '*.{c,d}',\n e"), ["Bash(a, b)", "*.{c,d}", "e"]);
}
