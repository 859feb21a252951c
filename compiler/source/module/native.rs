//! Interprets a client's own file: a source in place, or a copy that names its origin in `kf.from`.

use minijinja::value::Serde;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{ModuleOptions, Written};
use crate::diagnostic::Diagnostics;
use crate::files::encoding::SavedStyle;
use crate::files::{Digest, RelPath};
use crate::source::binding::{Import, Spot};
use crate::source::kind::{Activation, Kind, Role};
use crate::text::jinja::{Expression, diagnose};
use crate::text::yaml::{Node, Pair, Spanned, Value};
use crate::text::{Text, markdown, marked, squeezed};

/// What is needed to decide which clients have a client's own file, and which should be given it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Native {
    /// Where it is, or the paths that it was imported from. There is at least one.
    pub homes: Vec<RelPath>,
    /// The binding in whose format it is written, if it is in a client's place.
    pub platform: Option<String>,
    /// Its encoding and line ends.
    pub saved: SavedStyle,
    pub is_markdown: bool,
    /// Why no other client can be given it, if none can.
    pub stays: Option<String>,
    /// If it is always on, the files that it imports with `@path`.
    pub imports: Vec<RelPath>,
    /// The digest of its body.
    pub digest: Digest,
    /// If it is always on, the digests of its longer paragraphs, by which repeated text is found.
    pub paragraphs: Vec<Digest>,
    /// It has the pair of markers between which kfc may write.
    pub has_block: bool,
}

/// Where a client's own file comes from, while it is being parsed.
pub(super) struct NativeSource {
    pub homes: Vec<RelPath>,
    /// `None` for a file under `sources` that no client loads.
    pub spot: Option<Spot>,
    pub written: Written,
}

impl Native {
    pub(super) fn new(
        source: &NativeSource,
        role: Role,
        keys: &Node,
        body: &Text,
        saved: SavedStyle,
    ) -> Self {
        let text = body.as_str();
        let mut native = Self {
            homes: source.homes.clone(),
            platform: source.spot.as_ref().map(|spot| spot.binding.name.clone()),
            saved,
            is_markdown: source.spot.as_ref().is_none_or(Spot::is_markdown),
            stays: None,
            imports: Vec::new(),
            digest: Digest::of(text),
            paragraphs: Vec::new(),
            has_block: role == Role::Instructions && marked::own_block(text).is_some(),
        };
        if is_always_on(role, keys) {
            let folder = source.homes.first().map(RelPath::parent).unwrap_or_default();
            let imports = markdown::imports(text).into_iter();
            native.imports = imports.filter_map(|range| folder.resolve(&text[range])).collect();
            native.paragraphs = paragraph_digests(text);
        }
        native
    }
}

fn is_always_on(role: Role, keys: &Node) -> bool {
    match role {
        Role::Instructions | Role::AlwaysRule => true,
        // A rule for every file is as good as always on, and may well repeat the instructions.
        Role::PathRule => keys.get("paths").is_some_and(|globs| {
            globs.items().iter().any(|glob| matches!(glob.text(), Some("**" | "**/*")))
        }),
        _ => false,
    }
}

/// Short paragraphs repeat by chance, so only the long ones count, and the text as a whole.
fn paragraph_digests(text: &str) -> Vec<Digest> {
    const MIN_BYTES: usize = 80;
    let long = text.split("\n\n").map(squeezed).filter(|paragraph| paragraph.len() >= MIN_BYTES);
    let mut digests: Vec<Digest> = long.map(Digest::of).collect();
    let whole = squeezed(text);
    if !whole.is_empty() {
        digests.push(Digest::of(whole));
    }
    digests
}

/// The text without what kfc has written in its marked block, since output is never a source.
pub(super) fn without_own_block(file: Text) -> Text {
    let Some(block) = marked::own_block(file.as_str()) else { return file };
    let mut text = file.slice(0..block.start);
    text.push_slice(&file, block.end..file.len());
    text
}

/// Restates when a rule applies, from its client's keys, as `paths` and `kf.activation`.
pub(super) fn translate_activation(
    import: &Import,
    keys: &mut Node,
    options: &mut ModuleOptions,
    diagnostics: &mut Diagnostics,
) {
    let context = minijinja::Value::from(Serde(keys.to_json()));
    let span = keys.span.clone();
    if let Some(expression) = &import.paths
        && let Some(paths) = evaluate(expression, &context, diagnostics)
    {
        // The client's own key for the globs would mean nothing to the others.
        for own_key in &expression.reads {
            keys.remove(own_key);
        }
        keys.overlay(Node::from_json(json!({ "paths": paths }), &span));
    }
    // If the expression names no activation, that is inferred as for any other rule.
    if let Some(expression) = &import.activation
        && let Some(name) = evaluate(expression, &context, diagnostics)
        && let Ok(activation) = serde_json::from_value::<Activation>(name)
    {
        options.activation.get_or_insert(Spanned::new(activation, &span));
    }
}

/// `None` if the expression gives nothing, or fails.
fn evaluate(
    expression: &Spanned<Expression>,
    context: &minijinja::Value,
    diagnostics: &mut Diagnostics,
) -> Option<Json> {
    let value = expression.evaluate(context).map_err(|error| diagnose(&error, &expression.span));
    let value = serde_json::to_value(diagnostics.ok_or_report(value)?).ok()?;
    if value.is_null() { None } else { Some(value) }
}

/// Removes and returns the keys that mean something only to the module's own client.
pub(super) fn take_client_keys(spot: &Spot, keys: &mut Node) -> Vec<Pair> {
    // Skills have one format in every client.
    if spot.place.kind == Kind::Skill {
        return Vec::new();
    }
    let Some(shared) = &spot.binding.import.keys else { return Vec::new() };
    let Value::Map(pairs) = &mut keys.value else { return Vec::new() };
    pairs.extract_if(.., |(key, _)| key.value != "paths" && !shared.contains(key)).collect()
}

/// Why no other client can be given this file, if none can.
pub(super) fn reason_not_to_share(
    source: &NativeSource,
    kind: Kind,
    shared_keys: &Node,
    client_keys: &[Pair],
) -> Option<String> {
    // People do write a `/readme` command, but a README.md in capitals is no module.
    if source.homes.iter().any(|home| home.stem() == "README") {
        return Some("it is a README, which only describes its folder".into());
    }
    if kind != Kind::Agent {
        return None;
    }
    if shared_keys.get("description").is_none() {
        return Some("it has no description, so it may not be an agent at all".into());
    }
    let restrictions = &source.spot.as_ref()?.binding.import.restrictions;
    let (key, _) = client_keys.iter().find(|(key, _)| restrictions.contains(key))?;
    Some(format!("its `{key}` cannot be carried to another client"))
}
