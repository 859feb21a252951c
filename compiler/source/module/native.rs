//! A module that is a client's own file: a source in place, or a copy that remembers its place.

use std::ops::Range;

use indexmap::IndexMap;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};

use super::{Activation, Kind, Options, Role};
use crate::diagnostic::{Diagnostics, Result, Span, rules};
use crate::files::encoding::Saved;
use crate::files::{Digest, RelPath};
use crate::source::native::Spot;
use crate::text::front_matter::{Fence, find_fence};
use crate::text::jinja::{Expression, diagnose};
use crate::text::yaml::{self, Node, Spanned, Value};
use crate::text::{Text, lines, markdown, marked, squeezed, toml};

/// What the layout needs to know of a client's own file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Native {
    /// Where it is, or the places that it was imported from. There is at least one.
    pub homes: Vec<RelPath>,
    /// The binding in whose format it is written, if it is in a client's place.
    pub platform: Option<String>,
    pub saved: Saved,
    pub is_markdown: bool,
    /// Why no other client can be given it.
    pub stays: Option<String>,
    /// The files that it names after an `@`.
    pub imports: Vec<RelPath>,
    /// Of its body.
    pub digest: Digest,
    /// If it is always on, the digests of its longer paragraphs, by which repeated text is found.
    pub paragraphs: Vec<Digest>,
    /// It has the lines between which kfc may write.
    pub has_block: bool,
}

/// How a client's own file is written, so that it can be given back in the same bytes.
#[derive(Debug, Default)]
pub struct Written {
    /// All before the body, without the `kf` key.
    head: Text,
    /// The blank lines after the body. `None` if the head is the whole file.
    tail: Option<Text>,
    /// The front matter as a strict client reads it. `None` if such a client cannot.
    data: Option<serde_json::Value>,
    /// From the client's placeholders to Claude Code's.
    pub placeholders: IndexMap<String, String>,
}

impl Written {
    /// Takes a Markdown file apart, and gives its body.
    pub(super) fn of_markdown(file: &Text) -> (Self, Text) {
        let fence = find_fence(file).ok().flatten();
        let after = fence.as_ref().map_or(0, |fence| fence.outer.end);
        let start = after + file.slice(after..file.len()).blank_prefix();
        let body = file.slice(start..file.len()).trimmed_end();
        let mut head = Text::default();
        let cut = fence.map_or(0..0, |fence| own_key(file.as_str(), &fence));
        head.push_slice(file, 0..cut.start);
        head.push_slice(file, cut.end..start);
        let tail = Some(file.slice((start + body.len()).min(file.len())..file.len()));
        (Self { data: strict_data(&head), head, tail, ..Self::default() }, body)
    }

    /// Takes apart a TOML file that has its body under `body_key`. Gives its other keys, and the body.
    pub(super) fn of_toml(file: &Text, body_key: &str) -> Result<(Self, Node, Text)> {
        let start = file.span(0..0);
        let table = toml::parse(file.as_str()).map_err(|error| {
            let fault = rules::SYNTAX.says(format!("invalid TOML: {}", error.message));
            fault.at(&file.span(error.range)).hint("correct it")
        })?;
        let mut keys = Node::from_json(toml::to_json(table.as_item()), &start);
        let body = keys.remove(body_key).unwrap_or_default();
        let body = body.text().unwrap_or_default();
        // A literal string is in the file as it stands, so its lines can be traced.
        let body = match file.as_str().find(body) {
            Some(at) => file.slice(at..at + body.len()),
            None => Text::derived(body, &start),
        };
        Ok((Self { head: file.clone(), ..Self::default() }, keys, body.trimmed()))
    }

    /// The file as it was written, around a body that has been through the passes.
    pub fn around(&self, body: &Text) -> Text {
        let mut text = self.head.clone();
        if let Some(tail) = &self.tail {
            text.push(body);
            text.push(tail);
        }
        text
    }

    /// Whether the front matter says just this already, so that it needs no translation.
    pub fn says(&self, keys: &serde_json::Value) -> bool {
        self.data.as_ref() == Some(keys)
    }
}

/// The `kf` key with the lines below it, or the whole front matter if it has no other.
fn own_key(text: &str, fence: &Fence) -> Range<usize> {
    let inside = lines(&text[fence.inner.clone()]).map(|(at, line)| (fence.inner.start + at, line));
    let mut from_key = inside.skip_while(|(_, line)| !line.starts_with("kf:"));
    let Some((start, _)) = from_key.next() else { return 0..0 };
    let next = from_key.find(|(_, line)| !line.starts_with([' ', '\t']));
    let key = start..next.map_or(fence.inner.end, |(at, _)| at);
    if key == fence.inner { fence.outer.clone() } else { key }
}

fn strict_data(head: &Text) -> Option<serde_json::Value> {
    let Some(fence) = find_fence(head).ok()? else { return Some(serde_json::json!({})) };
    // Clients look for front matter on the first line only.
    if fence.outer.start > 0 {
        return None;
    }
    let mut data = yaml::parse(&head.slice(fence.inner)).ok()?.to_json();
    for key in ["description", "when_to_use"] {
        if let Some(serde_json::Value::String(sentence)) = data.get_mut(key) {
            *sentence = squeezed(sentence);
        }
    }
    Some(data)
}

/// The text without what kfc has written in it, which is never a source.
pub(super) fn without_own_block(file: Text) -> Text {
    let Some(block) = marked::own_block(file.as_str()) else { return file };
    let mut text = file.slice(0..block.start);
    text.push_slice(&file, block.end..file.len());
    text
}

/// Works out when a rule applies, as its own client does.
pub(super) fn read_activation(
    spot: &Spot,
    keys: &mut Node,
    options: &mut Options,
    diagnostics: &mut Diagnostics,
) {
    let context = minijinja::Value::from(Serde(keys.to_json()));
    let mut evaluate = |expression: &Option<Spanned<Expression>>| {
        let expression = expression.as_ref()?;
        let value =
            expression.evaluate(&context).map_err(|error| diagnose(&error, &expression.span));
        serde_json::to_value(diagnostics.ok_or_report(value)?).ok().filter(|value| !value.is_null())
    };
    let span = keys.span.clone();
    if let Some(paths) = evaluate(&spot.binding.import.paths) {
        keys.overlay(Node::from_json(serde_json::json!({ "paths": paths }), &span));
    }
    let activation = evaluate(&spot.binding.import.activation)
        .and_then(|name| serde_json::from_value::<Activation>(name).ok());
    if options.activation.is_none() {
        options.activation = activation.map(|activation| Spanned::new(activation, &span));
    }
}

/// Takes out the keys that mean something only to the module's own client, and gives them.
pub(super) fn take_own_keys(spot: &Spot, keys: &mut Node) -> Vec<yaml::Pair> {
    let (Value::Map(pairs), Some(shared)) = (&mut keys.value, &spot.binding.import.keys) else {
        return Vec::new();
    };
    // Skills have one format in every client.
    let is_shared = |key: &str| {
        spot.place.kind == Kind::Skill || key == "paths" || shared.iter().any(|name| name == key)
    };
    pairs.extract_if(.., |(key, _)| !is_shared(key)).collect()
}

impl Native {
    pub(super) fn new(
        homes: Vec<RelPath>,
        spot: Option<&Spot>,
        role: Role,
        body: &Text,
        saved: Saved,
    ) -> Self {
        let text = body.as_str();
        let is_always_on = matches!(role, Role::Instructions | Role::AlwaysRule);
        let folder = homes.first().map(RelPath::parent).unwrap_or_default();
        let imports = if is_always_on { markdown::imports(text) } else { Vec::new() };
        Self {
            homes,
            platform: spot.map(|spot| spot.binding.name.clone()),
            saved,
            is_markdown: spot.is_none_or(Spot::is_markdown),
            stays: None,
            imports: imports.into_iter().filter_map(|path| folder.resolve(&text[path])).collect(),
            digest: Digest::of(text),
            paragraphs: if is_always_on { paragraph_digests(text) } else { Vec::new() },
            has_block: role == Role::Instructions && marked::own_block(text).is_some(),
        }
    }
}

/// Short paragraphs repeat by chance, so only long ones count, and the whole text.
fn paragraph_digests(text: &str) -> Vec<Digest> {
    const SHORTEST: usize = 80;
    let paragraphs = text.split("\n\n").map(squeezed).filter(|words| words.len() >= SHORTEST);
    let whole = Some(squeezed(text)).filter(|words| !words.is_empty());
    paragraphs.chain(whole).map(Digest::of).collect()
}

pub(super) fn no_such_place(path: &RelPath, span: &Span) -> crate::diagnostic::Diagnostic {
    let error = rules::INVALID_VALUE.says(format!("no client loads a module from {path}"));
    error.at(span).hint("correct `from`, or remove it and let kfc choose the place")
}
