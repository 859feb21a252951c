//! Turns a file's text into a module.

use std::sync::Arc;

use super::document::{self, Part};
use super::location::ModuleLocation;
use super::native::{self, Native, NativeSource};
use super::parsed::TargetName;
use super::{Body, Header, Module, ModuleOptions, Written, keys, name, role};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::files::encoding::SavedStyle;
use crate::source::binding::Spot;
use crate::source::discover::ModuleFile;
use crate::source::kind::Kind;
use crate::text::front_matter::{self, KeysAndBody};
use crate::text::yaml::{self, Node, Pair, Spanned, Value};
use crate::text::{Text, slug};

/// Reads as much of a module as it can, and reports the rest. `spot_at` says which client, if any,
/// loads a given path.
pub fn parse(
    file: &ModuleFile,
    text: Text,
    saved: SavedStyle,
    spot_at: &dyn Fn(&RelPath) -> Option<Spot>,
    diagnostics: &mut Diagnostics,
) -> Module {
    let mut parts = match &file.in_place {
        Some(source) => split_in_place(file, text, spot_at(&source.seen_at), diagnostics),
        None if file.is_third_party => split_third_party(&text, diagnostics),
        None => split_module(&text, spot_at, diagnostics),
    };
    let mut header = read_header(file, &mut parts, diagnostics);
    complete_native(&mut header, &mut parts, saved);

    let ModuleParts { mut keys, platforms, options, body, native } = parts;
    keys::normalise(&mut keys, diagnostics);
    let body = Arc::new(parse_body(body, &options, diagnostics));
    Module { header, keys, platforms, options, body, written: native.map(|source| source.written) }
}

/// A file, taken apart but not yet interpreted.
struct ModuleParts {
    /// The front matter, without `kf`.
    keys: Node,
    /// `kf.platforms`, with its spans.
    platforms: Node,
    options: ModuleOptions,
    body: Text,
    /// Present if it is a client's own file, or a copy of one.
    native: Option<NativeSource>,
}

impl ModuleParts {
    fn new(mut keys: Node, body: Text, diagnostics: &mut Diagnostics) -> Self {
        diagnostics.extend(unindented_options(&keys));
        let kf = keys.remove("kf").unwrap_or_default();
        let platforms = kf.get("platforms").cloned().unwrap_or_default();
        // A fault has been reported, and the defaults let the rest of the module be checked.
        let options = yaml::typed(&kf, diagnostics).unwrap_or_default();
        Self { keys, platforms, options, body, native: None }
    }
}

/// Catches keys that were meant to be under `kf:`, but are not indented, or not with plain spaces.
fn unindented_options(keys: &Node) -> Option<Diagnostic> {
    let pairs = keys.pairs();
    let empty =
        pairs.iter().position(|(key, node)| key.value == "kf" && node.items().is_empty())?;
    let (next, _) = pairs.get(empty + 1)?;
    let error = rules::SYNTAX
        .says(format!("`kf:` is empty, so `{}` is not one of its keys", next.trim()))
        .at(&next.span);
    Some(error.hint("indent it with plain spaces, or remove `kf:`"))
}

/// Splits a file under `modules/`. With `kf.from`, it is a copy of a client's own file.
fn split_module(
    text: &Text,
    spot_at: &dyn Fn(&RelPath) -> Option<Spot>,
    diagnostics: &mut Diagnostics,
) -> ModuleParts {
    let KeysAndBody { keys, body } = front_matter::parse(text, diagnostics);
    let parts = ModuleParts::new(keys, body, diagnostics);
    let Some(origin) = parts.options.from.first() else { return parts };
    let Some(spot) = spot_at(origin).filter(Spot::is_markdown) else {
        let error = rules::INVALID_VALUE
            .says(format!("no client loads a module from {origin}"))
            .at(&origin.span);
        diagnostics.push(error.hint("correct `from`, or remove it and let kfc choose the place"));
        return parts;
    };

    let split = Written::split_markdown(text);
    let homes = parts.options.from.iter().map(|path| path.value.clone()).collect();
    let source = NativeSource { homes, spot: Some(spot), written: split.written };
    ModuleParts { body: split.body, native: Some(source), ..parts }
}

/// Through `kf`, someone else's skill could make itself always on, or choose a path to write.
fn split_third_party(text: &Text, diagnostics: &mut Diagnostics) -> ModuleParts {
    let KeysAndBody { mut keys, body } = front_matter::parse(text, diagnostics);
    keys.remove("kf");
    let mut parts = ModuleParts::new(keys, body, diagnostics);
    parts.options.literal = true;
    parts
}

/// Splits a file that is listed under `sources`.
fn split_in_place(
    file: &ModuleFile,
    text: Text,
    spot: Option<Spot>,
    diagnostics: &mut Diagnostics,
) -> ModuleParts {
    let split = match spot.as_ref().and_then(Spot::body_key) {
        // A file that does not parse is reported, and goes on as an empty module.
        Some(key) => diagnostics.ok_or_report(Written::split_toml(&text, key)).unwrap_or_default(),
        None => {
            let text = native::without_own_block(text);
            let mut split = Written::split_markdown(&text);
            split.keys = front_matter::parse(&text, diagnostics).keys;
            split
        }
    };
    let mut parts = ModuleParts::new(split.keys, split.body, diagnostics);
    // Its own client reads the file as it is, so directives would work only for the others.
    parts.options.literal = true;
    let homes = vec![file.entry.path.clone()];
    parts.native = Some(NativeSource { homes, spot, written: split.written });
    parts
}

/// Works out the role and the name. The keys that state a rule's activation are consumed.
fn read_header(
    file: &ModuleFile,
    parts: &mut ModuleParts,
    diagnostics: &mut Diagnostics,
) -> Header {
    let ModuleParts { keys, options, body, native, .. } = parts;
    let path = &file.entry.path;
    let mut location = ModuleLocation { path, kind: file.implied, name: &file.name };
    if let Some(NativeSource { spot: Some(spot), .. }) = native {
        location = ModuleLocation { path, kind: Some(spot.place.kind), name: &spot.name };
        if spot.place.kind == Kind::Rule {
            native::translate_activation(&spot.binding.import, keys, options, diagnostics);
        }
    }

    let role = role::infer(&location, keys, options, diagnostics);
    let Spanned { value: name, span } = name::infer(&location, role.kind(), keys, diagnostics);
    let place = diagnostics.ok_or_report(options.place(role, &span)).unwrap_or_default();
    let file_name = options.file.as_ref().filter(|file| !file.is_root());
    let mut target_names = Vec::new();
    for Spanned { value, span } in &options.targets {
        target_names.push(TargetName { name: value.clone(), span: span.clone() });
    }
    Header {
        role,
        title: title(keys, body, &name),
        name,
        span,
        id: options.id.clone(),
        file: file_name.map(|file| file.name().into()),
        order: options.order,
        target_names,
        overrides: options.overrides,
        place,
        native: None,
    }
}

fn title(keys: &Node, body: &Text, name: &str) -> String {
    let stated = keys.get("title").and_then(Node::text);
    let heading = body.as_str().lines().next().and_then(|line| line.strip_prefix("# "));
    stated.or(heading).unwrap_or(name).trim().into()
}

/// For a client's own file: completes the header, and keeps that client's keys from the others.
fn complete_native(header: &mut Header, parts: &mut ModuleParts, saved: SavedStyle) {
    let Some(source) = &mut parts.native else { return };
    let kind = header.role.kind();
    let mut native = Native::new(source, header.role, &parts.keys, &parts.body, saved);
    if kind == Kind::Instructions {
        // No client reads front matter in its instructions.
        parts.keys.value = Value::Map(Vec::new());
    }

    let client_keys = match &source.spot {
        Some(spot) => native::take_client_keys(spot, &mut parts.keys),
        None => Vec::new(),
    };
    native.stays = native::reason_not_to_share(source, kind, &parts.keys, &client_keys);
    header.native = Some(Box::new(native));

    let Some(spot) = &source.spot else { return };
    header.place = spot.scope.clone();
    // Other files may refer to a skill by its folder, and to an agent by its file, so those stay.
    if matches!(kind, Kind::Skill | Kind::Agent) && header.file.is_none() {
        header.file = spot.name.rsplit('/').next().map(slug).filter(|name| !name.is_empty());
    }
    // A rule's own keys say when it applies, and its role has taken that over.
    if kind != Kind::Rule && !client_keys.is_empty() {
        add_platform_keys(&mut parts.platforms, &spot.binding.name, client_keys, &header.span);
    }
    source.written.forms = spot.placeholder_forms();
    source.written.replacements = spot.reversed_replacements();
}

/// Puts `keys` under `kf.platforms.PLATFORM`. What the module itself states there wins.
fn add_platform_keys(platforms: &mut Node, platform: &str, keys: Vec<Pair>, span: &Span) {
    let pair = (Spanned::new(platform.into(), span), Node::new(Value::Map(keys), span));
    let stated = std::mem::replace(platforms, Node::new(Value::Map(vec![pair]), span));
    if !stated.pairs().is_empty() {
        platforms.overlay(stated);
    }
}

fn parse_body(body: Text, options: &ModuleOptions, diagnostics: &mut Diagnostics) -> Body {
    if options.literal {
        Body::Literal(vec![Part::Text(body)])
    } else if options.template {
        Body::Template(body)
    } else {
        Body::Literal(document::parse(&body, diagnostics))
    }
}
