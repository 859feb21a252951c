//! Files a finding, if it is finished, new, and described in the shared vocabulary.

use super::{Wiki, date, today};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result, Span, rules, suggest};
use crate::files::atomic::{self, Mode};
use crate::files::{Digest, RelPath};
use crate::lint::{self, wiki_entry};
use crate::source::discover::WIKI;
use crate::source::module::{items, may_hold_directives};
use crate::source::wiki::Filing;
use crate::text::front_matter::split;
use crate::text::markdown::{Code, anchor, headings};
use crate::text::yaml::front_matter;
use crate::text::yaml::{Node, Value};
use crate::text::{Text, slug, squeezed};

const FINGERPRINT: &str = "source_fingerprint";

pub struct Draft {
    /// Markdown, with or without front matter.
    pub text: Vec<u8>,
    /// A map, laid over the text's own front matter. A null in it says nothing.
    pub keys: serde_json::Value,
}

/// An entry that is fit to be filed.
pub struct Finished {
    pub title: String,
    pub fingerprint: String,
    pub text: String,
    domain: String,
}

pub fn finish(wiki: &Wiki<'_>, mut draft: Draft) -> Result<Finished, Diagnostics> {
    let project = &wiki.session.project;
    let mut found = Diagnostics::default();
    let text = Text::decode(&RelPath::fixed("the entry"), draft.text, &mut found)?;
    lint::source_text(&text, &mut found);
    let (mut keys, mut body) = split(&text, &mut found);
    draft
        .keys
        .as_object_mut()
        .into_iter()
        .for_each(|keys| keys.retain(|_, value| !value.is_null()));
    keys.overlay(Node::from_json(draft.keys, &Span::default()));
    complete(&mut keys, &body);
    keep_as_text(&mut keys, &body);

    let filing = Filing::of(&keys);
    found.extend(wiki_entry::check(&filing, &project.library.taxonomy, None));
    found.extend(missing(wiki, &keys, &filing, &body));
    found.extend(
        unfinished(&keys, body.as_str())
            .into_iter()
            .chain(repeated(wiki, &keys))
            .chain(out_of_range(&keys)),
    );
    // What is only a warning in a hand-written entry is a reason to refuse a new one.
    let refusals: Diagnostics = found
        .into_iter()
        .map(|found| Diagnostic { level: Level::Error, span: None, ..found })
        .collect();
    if refusals.has_errors() {
        return Err(refusals);
    }

    let title = keys.get("title").and_then(Node::text).unwrap_or_default().to_owned();
    if !body.as_str().starts_with("# ") {
        let mut titled = Text::derived(format!("# {title}\n"), &Span::default());
        titled.push_paragraph(&body);
        body = titled;
    }
    let mut entry = front_matter(keys.pairs(), &[]);
    entry.push_paragraph(&body);
    let fingerprint = keys.get(FINGERPRINT).and_then(Node::text).unwrap_or_default().into();
    Ok(Finished {
        title,
        fingerprint,
        text: entry.as_str().into(),
        domain: filing.domain.unwrap_or_default(),
    })
}

/// Gives the new entry's path. The caller holds the project's lock.
pub fn add(wiki: &Wiki<'_>, draft: Draft) -> Result<RelPath, Diagnostics> {
    let (project, Finished { title, text, domain, .. }) =
        (&wiki.session.project, finish(wiki, draft)?);
    let folder = project.config.root.child(WIKI).child(&slug(&domain));
    let name: String = slug(&title).chars().take(60).collect();
    let numbered = (1..).map(|number| {
        folder.child(&format!(
            "{}{}.md",
            name.trim_end_matches('-'),
            if number == 1 { String::new() } else { format!("-{number}") }
        ))
    });
    let path = numbered.into_iter().find(|path| !project.tree.exists(path)).unwrap_or_default();
    let on_disk =
        project.tree.writable(&path).map_err(|error| Diagnostic::unreadable(&path, error))?;
    atomic::write(&on_disk, text.as_bytes(), Mode::Plain)
        .map_err(|error| Diagnostic::io("write", &path, error))?;
    Ok(path)
}

/// Fills in what can be worked out.
fn complete(keys: &mut Node, body: &Text) {
    let text = |key| keys.get(key).and_then(Node::text);
    let heading = body.as_str().lines().next().and_then(|line| line.strip_prefix("# "));
    let fingerprint =
        || Digest::of(squeezed(text("source").unwrap_or(body.as_str())).to_lowercase()).to_string();
    let mut completed = serde_json::json!({
        "title": text("title").or(heading).map(squeezed),
        "created": text("created").map_or_else(|| today().to_string(), Into::into),
        FINGERPRINT: text(FINGERPRINT).map_or_else(fingerprint, Into::into),
    });
    for list in ["tags", "related_entries"] {
        completed[list] = keys.get(list).map(items).into();
    }
    keys.overlay(Node::from_json(completed, &Span::default()));
    if let Value::Map(pairs) = &mut keys.value {
        pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
        pairs.sort_by_key(|(key, _)| key.value != "title");
    }
}

/// An entry comes from a model or a web page, so nothing in it may run as a directive.
fn keep_as_text(keys: &mut Node, body: &Text) {
    keys.remove("kf");
    if may_hold_directives(body.as_str()) || may_hold_directives(&keys.to_json().to_string()) {
        keys.overlay(Node::from_json(
            serde_json::json!({"kf": {"literal": true}}),
            &Span::default(),
        ));
    }
}

fn missing(wiki: &Wiki<'_>, keys: &Node, filing: &Filing, body: &Text) -> Vec<Diagnostic> {
    let domains = &wiki.session.project.library.taxonomy.domains;
    let topics =
        filing.domain.as_ref().and_then(|domain| domains.get(domain)).map(|domain| &domain.topics);
    let has_title =
        keys.get("title").and_then(Node::text).is_some_and(|title| !slug(title).is_empty());
    let needs = [
        (!has_title, "title", "give `--title`, or open the text with a `# heading`".into()),
        (
            filing.domain.is_none(),
            "domain",
            format!("give `--domain`; {}", suggest("", domains.keys())),
        ),
        (
            filing.topic.is_none() && topics.is_some(),
            "topic",
            format!("give `--topic`; {}", suggest("", topics.into_iter().flatten())),
        ),
        (
            body.as_str().lines().all(|line| line.trim().is_empty() || line.starts_with('#')),
            "text",
            "give it as a file, on stdin or with `--body`".into(),
        ),
    ];
    let absent = needs.into_iter().filter(|(is_absent, ..)| *is_absent);
    let mut found: Vec<_> = absent
        .map(|(_, what, hint): (_, _, String)| {
            rules::WIKI_REFUSED.says(format!("the entry has no {what}")).hint(hint)
        })
        .collect();
    let related = keys.get("related_entries").map(items).unwrap_or_default();
    for name in
        related.iter().filter(|name| !wiki.entries.iter().any(|entry| entry.is_called(name)))
    {
        let known = wiki.entries.iter().map(|entry| &entry.module.header.name);
        found.push(
            rules::WIKI_REFUSED
                .says(format!("there is no entry `{name}` to be related to"))
                .hint(suggest(name, known)),
        );
    }
    found
}

fn unfinished(keys: &Node, body: &str) -> Option<Diagnostic> {
    let said = |key| keys.get(key).and_then(Node::text).map(str::to_lowercase);
    let is_open = |status: &String| {
        ["draft", "intermediate", "open", "wip", "non-terminal"].contains(&status.as_str())
            || status.contains("progress")
    };
    let state = said("state")
        .filter(|state| state != "terminal")
        .or_else(|| said("status").filter(is_open));
    let code = Code::of(body);
    let is_word = |at: usize, word: &str| {
        !body[..at].ends_with(char::is_alphanumeric)
            && !body[at + word.len()..].starts_with(char::is_alphanumeric)
    };
    let marker = ["TODO", "TBD", "FIXME"]
        .into_iter()
        .find(|word| body.match_indices(word).any(|(at, _)| is_word(at, word) && !code.holds(at)));
    let reason = if let Some(state) = state {
        format!("its state is `{state}`")
    } else if said("terminal").as_deref() == Some("false") {
        "it says so".into()
    } else if headings(body)
        .iter()
        .any(|heading| anchor(&heading.title).starts_with("open-question"))
        || keys.get("open_questions").is_some_and(|open| !open.items().is_empty())
    {
        "it has open questions".into()
    } else {
        format!("it has a {}", marker?)
    };
    Some(
        rules::WIKI_REFUSED
            .says(format!("the finding is not terminal: {reason}"))
            .hint("finish the work, or file only the part that is settled"),
    )
}

fn repeated(wiki: &Wiki<'_>, keys: &Node) -> Option<Diagnostic> {
    let fingerprint = keys.get(FINGERPRINT)?.text()?;
    let earlier = wiki.entries.iter().find(|entry| entry.key(FINGERPRINT) == Some(fingerprint))?;
    let error =
        rules::WIKI_REFUSED.says(format!("{} already has this {FINGERPRINT}", earlier.path));
    Some(error.hint("update that entry, or name this finding's source more exactly"))
}

fn out_of_range(keys: &Node) -> Vec<Diagnostic> {
    type Test = fn(&str) -> bool;
    let tests: [(&str, &str, Test); 4] = [
        ("grounding_score", "a number from 0 to 1", |text| {
            text.parse().is_ok_and(|score: f64| (0.0..=1.0).contains(&score))
        }),
        ("importance", "a whole number from 1 to 5", |text| {
            text.parse().is_ok_and(|rank: u8| (1..=5).contains(&rank))
        }),
        ("staleness_risk", "low, medium or high", |text| ["low", "medium", "high"].contains(&text)),
        ("created", "a date such as 2026-01-31", |text| date(text).is_some()),
    ];
    let wrong = tests.into_iter().filter(|(key, _, is_valid)| {
        keys.get(key).is_some_and(|node| !node.text().is_some_and(is_valid))
    });
    wrong
        .map(|(key, wanted, _)| {
            rules::WIKI_REFUSED
                .says(format!("`{key}` is not {wanted}"))
                .hint("correct it, or leave it out")
        })
        .collect()
}
