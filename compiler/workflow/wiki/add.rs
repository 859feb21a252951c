//! Turns a draft into an entry of the wiki, and writes it.

use serde_json::json;

use super::contents::Wiki;
use super::entry::FINGERPRINT;
use super::refusals;
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, Span};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, RelPath};
use crate::lint::{self, wiki_entry};
use crate::source::discover::WIKI;
use crate::source::module::{items, may_hold_directives};
use crate::source::project::Project;
use crate::source::wiki::Filing;
use crate::text::front_matter::{self, KeysAndBody};
use crate::text::yaml::{self, Node, Value};
use crate::text::{Text, slug, squeezed};
use crate::workflow::clock::today;

/// In characters, without the number and the extension.
const LONGEST_FILE_NAME: usize = 60;

/// A finding that is offered to the wiki.
pub struct WikiDraft {
    /// Markdown, with or without front matter.
    pub text: Vec<u8>,
    /// A map that overrides the text's own front matter. A null in it overrides nothing.
    pub keys: serde_json::Value,
}

/// An entry that has passed every check.
pub struct FinishedEntry {
    pub title: String,
    pub fingerprint: String,
    /// The whole file, with its front matter.
    pub text: String,
    domain: String,
}

/// Writes a new entry, and returns its path. The caller must hold the project's lock.
pub fn add(wiki: &Wiki<'_>, draft: WikiDraft) -> Result<RelPath, Diagnostics> {
    let entry = finish(wiki, draft)?;
    let path = unused_path(wiki.project, &entry);
    let on_disk =
        wiki.project.tree.writable(&path).map_err(|error| Diagnostic::unreadable(&path, error))?;
    atomic::write(&on_disk, entry.text.as_bytes(), FileMode::Plain)
        .map_err(|error| Diagnostic::io("write", &path, error))?;
    Ok(path)
}

/// Completes and checks a draft, but writes nothing.
pub fn finish(wiki: &Wiki<'_>, draft: WikiDraft) -> Result<FinishedEntry, Diagnostics> {
    let mut problems = Diagnostics::default();
    let text = Text::decode(&RelPath::fixed("the entry"), draft.text, &mut problems)?;
    lint::check_text(&text, &mut problems);
    let KeysAndBody { mut keys, body } = front_matter::parse(&text, &mut problems);

    overlay(&mut keys, without_nulls(draft.keys));
    fill_in_defaults(&mut keys, body.as_str());
    disable_directives(&mut keys, body.as_str());

    let filing = Filing::of(&keys);
    problems.extend(wiki_entry::check(&filing, wiki.taxonomy(), None));
    problems.extend(refusals::check(wiki, &keys, &filing, body.as_str()));
    // What is only a warning in a hand-written entry is a reason to refuse a new one. The spans
    // are dropped because they point into no file.
    let errors: Diagnostics = problems
        .into_iter()
        .map(|problem| Diagnostic { level: Level::Error, span: None, ..problem })
        .collect();
    errors.or_errors()?;

    // The checks have made sure that there are a title, a fingerprint and a domain.
    let title = keys.get("title").and_then(Node::text).unwrap_or_default();
    let fingerprint = keys.get(FINGERPRINT).and_then(Node::text).unwrap_or_default();
    Ok(FinishedEntry {
        title: title.into(),
        fingerprint: fingerprint.into(),
        text: render(&keys, title, &body),
        domain: filing.domain.unwrap_or_default(),
    })
}

fn without_nulls(mut keys: serde_json::Value) -> serde_json::Value {
    if let Some(keys) = keys.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
    }
    keys
}

fn overlay(keys: &mut Node, overrides: serde_json::Value) {
    keys.overlay(Node::from_json(overrides, &Span::default()));
}

/// Supplies the title, the date and the fingerprint, and tidies the front matter.
fn fill_in_defaults(keys: &mut Node, body: &str) {
    let given = |key| keys.get(key).and_then(Node::text);
    let heading = body.lines().next().and_then(|line| line.strip_prefix("# "));
    let fingerprint = match given(FINGERPRINT) {
        Some(fingerprint) => fingerprint.into(),
        None => fingerprint_of(given("source").unwrap_or(body)),
    };
    let completed = json!({
        "title": given("title").or(heading).map(squeezed),
        "created": given("created").map_or_else(|| today().to_string(), Into::into),
        FINGERPRINT: fingerprint,
        // These become real lists, even if they were written as `a, b`.
        "tags": keys.get("tags").map(items),
        "related_entries": keys.get("related_entries").map(items),
    });
    overlay(keys, completed);

    if let Value::Map(pairs) = &mut keys.value {
        pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
        // The title goes first, and the rest keep their order.
        pairs.sort_by_key(|(key, _)| key.value != "title");
    }
}

/// The same for two texts that differ only in case and spacing.
fn fingerprint_of(source: &str) -> String {
    Digest::of(squeezed(source).to_lowercase()).to_string()
}

/// An entry comes from a model or a web page, so nothing in it may run as a directive.
fn disable_directives(keys: &mut Node, body: &str) {
    keys.remove("kf");
    if may_hold_directives(body) || may_hold_directives(&keys.to_json().to_string()) {
        overlay(keys, json!({ "kf": { "literal": true } }));
    }
}

fn render(keys: &Node, title: &str, body: &Text) -> String {
    let mut file = yaml::front_matter(keys.pairs(), &[]);
    if body.as_str().starts_with("# ") {
        file.push_paragraph(body);
    } else {
        let mut titled = Text::derived(format!("# {title}\n"), &Span::default());
        titled.push_paragraph(body);
        file.push_paragraph(&titled);
    }
    file.as_str().into()
}

/// `wiki/DOMAIN/TITLE.md`, or else `TITLE-2.md` and so on.
fn unused_path(project: &Project, entry: &FinishedEntry) -> RelPath {
    let folder = project.config.root.child(WIKI).child(&slug(&entry.domain));
    let name: String = slug(&entry.title).chars().take(LONGEST_FILE_NAME).collect();
    let name = name.trim_end_matches('-');

    let mut path = folder.child(&format!("{name}.md"));
    let mut number = 1;
    while project.tree.exists(&path) {
        number += 1;
        path = folder.child(&format!("{name}-{number}.md"));
    }
    path
}
