//! From a file's text to a module.

use std::sync::Arc;

use super::document::{self, Part};
use super::implied::Implied;
use super::keys::tidy;
use super::native::{self, Native};
use super::{Body, Header, Kind, Module, Options, Role, Written, name, role};
use crate::diagnostic::{Diagnostics, rules};
use crate::files::RelPath;
use crate::files::encoding::Saved;
use crate::source::binding::Spot;
use crate::source::discover::ModuleFile;
use crate::text::yaml::{self, Node, Spanned, Value};
use crate::text::{Text, front_matter, slug};

/// Reads as much as it can; what it cannot is in `diagnostics`. `spot_at` says which client loads a path.
pub fn parse(
    file: &ModuleFile,
    text: Text,
    saved: Saved,
    spot_at: &dyn Fn(&RelPath) -> Option<Spot>,
    diagnostics: &mut Diagnostics,
) -> Module {
    let mut parts = match &file.in_place {
        Some(source) => Parts::in_place(file, text, spot_at(&source.seen_at), diagnostics),
        None => Parts::among_modules(text, spot_at, diagnostics),
    };
    let implied = match &parts.spot {
        Some(spot) => {
            Implied { path: &file.entry.path, kind: Some(spot.place.kind), name: &spot.name }
        }
        None => Implied { path: &file.entry.path, kind: file.implied, name: &file.name },
    };
    if let Some(spot) = parts.spot.as_ref().filter(|spot| spot.place.kind == Kind::Rule) {
        native::read_activation(spot, &mut parts.keys, &mut parts.options, diagnostics);
    }
    let role = role::role(&implied, &mut parts.keys, &parts.options, diagnostics);
    let Spanned { value: name, span } = name::name(&implied, role.kind(), &parts.keys, diagnostics);
    let place = diagnostics.ok_or_report(parts.options.place(role, &span)).unwrap_or_default();
    let mut header = Header {
        role,
        title: title(&parts.keys, &parts.body, &name),
        name,
        span,
        id: parts.options.id.clone(),
        file: parts
            .options
            .file
            .as_ref()
            .filter(|file| !file.is_root())
            .map(|file| file.name().into()),
        order: parts.options.order,
        targets: (parts.options.targets.iter())
            .map(|name| (name.value.clone(), name.span.clone()))
            .collect(),
        overrides: parts.options.overrides,
        place,
        native: None,
    };
    if parts.written.is_some() {
        parts.describe_native(&mut header, saved);
    }
    tidy(&mut parts.keys, diagnostics);

    let Parts { keys, platforms, options, body, written, .. } = parts;
    let body = if options.literal {
        Body::Literal(vec![Part::Text(body)])
    } else if options.template {
        Body::Template(body)
    } else {
        Body::Literal(document::parse(&body, diagnostics))
    };
    Module { header, keys, platforms, options, body: Arc::new(body), written }
}

/// A file, taken apart.
struct Parts {
    keys: Node,
    platforms: Node,
    options: Options,
    body: Text,
    /// These three are for a client's own file.
    homes: Vec<RelPath>,
    spot: Option<Spot>,
    written: Option<Written>,
}

impl Parts {
    fn new(mut keys: Node, body: Text, diagnostics: &mut Diagnostics) -> Self {
        let is_empty_own_key =
            |pairs: &&[yaml::Pair]| pairs[0].0.value == "kf" && pairs[0].1.items().is_empty();
        if let Some([_, (next, _)]) = keys.pairs().windows(2).find(is_empty_own_key) {
            let error = rules::SYNTAX
                .says(format!("`kf:` is empty, so `{}` is not one of its keys", next.trim()));
            diagnostics
                .push(error.at(&next.span).hint("indent it with plain spaces, or remove `kf:`"));
        }
        let own = keys.remove("kf").unwrap_or_default();
        let platforms = own.get("platforms").cloned().unwrap_or_default();
        let options = yaml::typed(own, diagnostics).unwrap_or_default();
        Self { keys, platforms, options, body, homes: Vec::new(), spot: None, written: None }
    }

    fn among_modules(
        text: Text,
        spot_at: &dyn Fn(&RelPath) -> Option<Spot>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let (keys, body) = front_matter::split(&text, diagnostics);
        let mut parts = Self::new(keys, body, diagnostics);
        let Some(first) = parts.options.from.first() else { return parts };
        parts.spot = spot_at(first).filter(Spot::is_markdown);
        if parts.spot.is_none() {
            diagnostics.push(native::no_such_place(first, &first.span));
            return parts;
        }
        let (written, body) = Written::of_markdown(&text);
        let homes = parts.options.from.iter().map(|path| path.value.clone()).collect();
        Self { body, homes, written: Some(written), ..parts }
    }

    fn in_place(
        file: &ModuleFile,
        text: Text,
        spot: Option<Spot>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let (written, keys, body) = match spot.as_ref().and_then(Spot::body_key) {
            Some(key) => diagnostics.ok_or_report(Written::of_toml(&text, key)).unwrap_or_default(),
            None => {
                let text = native::without_own_block(text);
                let (written, body) = Written::of_markdown(&text);
                (written, front_matter::split(&text, diagnostics).0, body)
            }
        };
        let mut parts = Self::new(keys, body, diagnostics);
        // Its own client reads it raw, so directives could not mean the same to the others.
        parts.options.literal = true;
        Self { homes: vec![file.entry.path.clone()], spot, written: Some(written), ..parts }
    }

    /// Completes the header of a client's own file, and keeps that client's keys for it alone.
    fn describe_native(&mut self, header: &mut Header, saved: Saved) {
        let (kind, spot) = (header.role.kind(), self.spot.as_ref());
        // A rule for every file is as good as always on, and may well repeat the instructions.
        let globs = self.keys.get("paths").map(Node::items).unwrap_or_default();
        let is_for_all = globs.iter().any(|glob| matches!(glob.text(), Some("**" | "**/*")));
        let role = if header.role == Role::PathRule && is_for_all {
            Role::AlwaysRule
        } else {
            header.role
        };
        let mut native = Native::new(self.homes.clone(), spot, role, &self.body, saved);
        if kind == Kind::Instructions {
            // No client reads keys there.
            self.keys.value = Value::Map(Vec::new());
        }
        if let Some(spot) = spot {
            header.place = spot.scope.clone();
            // Others may refer to a skill by its folder, and to an agent by its file.
            if matches!(kind, Kind::Skill | Kind::Agent) && header.file.is_none() {
                header.file =
                    spot.name.rsplit('/').next().map(slug).filter(|name| !name.is_empty());
            }
            let own = native::take_own_keys(spot, &mut self.keys);
            let restriction =
                own.iter().find(|(key, _)| spot.binding.import.restrictions.contains(key));
            if let Some((key, _)) = restriction.filter(|_| kind == Kind::Agent) {
                native.stays = Some(format!("its `{key}` cannot be carried to another client"));
            }
            if kind != Kind::Rule && !own.is_empty() {
                let name = Spanned::new(spot.binding.name.clone(), &header.span);
                let own = Node::new(Value::Map(own), &header.span);
                let mut platforms = Node::new(Value::Map(vec![(name, own)]), &header.span);
                if !self.platforms.pairs().is_empty() {
                    platforms.overlay(std::mem::take(&mut self.platforms));
                }
                self.platforms = platforms;
            }
            if let Some(written) = &mut self.written {
                written.placeholders = spot.placeholders();
            }
        }
        if kind == Kind::Agent && self.keys.get("description").is_none() {
            native.stays = Some("it has no description, so it may not be an agent at all".into());
        }
        // People do write a `/readme` command, but a README.md is about its folder.
        if self.homes.iter().any(|home| home.stem() == "README") {
            native.stays = Some("it is about the folder that it is in".into());
        }
        header.native = Some(Box::new(native));
    }
}

fn title(keys: &Node, body: &Text, name: &str) -> String {
    let heading = body.as_str().lines().next().and_then(|line| line.strip_prefix("# "));
    keys.get("title").and_then(Node::text).or(heading).unwrap_or(name).trim().into()
}
