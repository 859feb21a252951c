//! A module that is a client's own file: a source in place, or a copy that remembers its place.

use minijinja::value::Serde;
use serde::{Deserialize, Serialize};

use super::Options;
use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::encoding::Saved;
use crate::files::{Digest, RelPath};
use crate::source::binding::Spot;
use crate::source::kind::{Activation, Kind, Role};
use crate::text::jinja::{Expression, diagnose};
use crate::text::yaml::{self, Node, Spanned, Value};
use crate::text::{Text, markdown, marked, squeezed};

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
