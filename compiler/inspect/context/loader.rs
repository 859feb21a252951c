//! Loads files as a client would: always, by name in a listing, or on demand, within its limits.

use std::collections::BTreeSet;

use super::places::Repeats;
use super::report::{ClientContext, LoadedFile, Truncation};
use crate::diagnostic::{Diagnostics, Span};
use crate::files::encoding::SavedStyle;
use crate::files::{RelPath, Tree, TreeEntry};
use crate::lint::listing_budget;
use crate::source::binding::Output;
use crate::source::discover::{ModuleFile, SKILL_FILE, SourceInPlace};
use crate::source::module::{self, Kind, Module, Role};
use crate::source::native::Clients;
use crate::source::target::Target;
use crate::text::{Text, markdown};

pub struct ContextLoader<'a> {
    tree: &'a Tree,
    target: &'a Target,
    clients: &'a Clients,
    context: ClientContext,
    seen: BTreeSet<RelPath>,
    /// The length of the listing of skills and commands so far.
    listing_characters: usize,
}

/// Where a client stops reading a file.
struct CutOff {
    /// The offset in the text.
    at: usize,
    limit: usize,
    unit: &'static str,
}

impl<'a> ContextLoader<'a> {
    pub fn new(tree: &'a Tree, target: &'a Target, clients: &'a Clients) -> Self {
        let context = ClientContext::empty(&target.name);
        Self { tree, target, clients, context, seen: BTreeSet::new(), listing_characters: 0 }
    }

    pub fn finish(self) -> ClientContext {
        self.context
    }

    /// Loads the file at `path`, if there is one and it is not loaded yet. `role` is that of its
    /// place. Faults in the file are not reported, since that is for `kfc check`.
    pub fn load(&mut self, path: &RelPath, role: Role, repeats: Repeats) {
        if !self.seen.insert(path.clone()) {
            return;
        }
        let Ok(text) = Text::read(self.tree, path, &mut Diagnostics::default()) else { return };
        let module = self.parse(path, role.kind(), text.clone());
        let output = self.target.binding.outputs.get(&role);
        // If kfc has to list such files in an index, the client has no feature for them.
        let client_knows_role = output.is_none_or(|output| output.index.is_none());

        // A rule's keys make its role more exact than that of its place.
        match module.header.role {
            Role::Instructions => self.load_always(path, &text, &module, repeats),
            Role::AlwaysRule if client_knows_role => {
                self.load_always(path, &text, &module, Repeats::Loaded);
            }
            _ if repeats == Repeats::Skipped && self.is_listed(&module.header.name) => {}
            exact_role => {
                let is_listed = output.is_some_and(|output| output.listed)
                    || matches!(exact_role, Role::Agent | Role::ModelRule);
                if client_knows_role && is_listed && !self.is_marked_as_hidden(path) {
                    self.list(path, &text, &module, output);
                }
                let file = LoadedFile::whole(path, exact_role, text.as_str().into());
                self.context.on_demand.push(file);
            }
        }
    }

    fn parse(&self, path: &RelPath, kind: Kind, text: Text) -> Module {
        let name = if path.name() == SKILL_FILE {
            path.parent().name().into()
        } else {
            path.name().split('.').next().unwrap_or_default().into()
        };
        // When a rule applies is said in the terms of the client whose folder it is in.
        let spot = if kind == Kind::Rule { self.clients.spot(path) } else { None };
        let entry = TreeEntry { path: path.clone(), stamp: None };
        let mut file = ModuleFile::new(entry, &RelPath::default(), Some(kind), name);
        if spot.is_some() {
            file.in_place = Some(SourceInPlace { seen_at: path.clone(), rank: 0 });
        }
        let mut unreported = Diagnostics::default();
        module::parse(&file, text, SavedStyle::default(), &|_| spot.clone(), &mut unreported)
    }

    fn load_always(&mut self, path: &RelPath, file: &Text, module: &Module, repeats: Repeats) {
        let binding = &self.target.binding;
        let mut text = if binding.client.strips_comments {
            body_without_comments(module)
        } else {
            file.as_str().to_owned()
        };
        if repeats == Repeats::Skipped && self.is_sent_already(&text) {
            return;
        }

        let output = binding.outputs.get(&module.header.role);
        if let Some(CutOff { at, limit, unit }) = output.and_then(|output| cut_off(&text, output)) {
            // Once comments are stripped, the offset no longer matches the file.
            let span =
                if binding.client.strips_comments { Span::whole(path) } else { file.span(at..at) };
            self.note_cut(span, format!("all after its first {limit} {unit}"));
            text.truncate(at);
        }

        let imports = if binding.client.imports { imported_paths(&text, path) } else { Vec::new() };
        self.context.always.push(LoadedFile::whole(path, module.header.role, text));
        for import in imports {
            if import != *path && self.loads_again_if_imported(&import) {
                self.seen.remove(&import);
            }
            self.load(&import, Role::Instructions, Repeats::Loaded);
        }
    }

    /// A client loads its own instructions unasked, and a second time if a file imports them.
    fn loads_again_if_imported(&self, path: &RelPath) -> bool {
        const MOST_FILES: usize = 200;
        let loaded = &self.context.always;
        self.target.binding.instructions() == Some(path)
            && loaded.iter().filter(|file| file.path == *path).count() == 1
            && loaded.len() < MOST_FILES
    }

    fn is_marked_as_hidden(&self, skill: &RelPath) -> bool {
        let Some(marker) = &self.target.binding.client.hides_skills_with else { return false };
        let text = Text::read_plain(self.tree, &skill.parent().join(&marker.file));
        text.is_ok_and(|text| text.as_str().contains(&marker.holds))
    }

    fn is_sent_already(&self, text: &str) -> bool {
        self.context.always.iter().any(|file| file.text() == text)
    }

    fn is_listed(&self, name: &str) -> bool {
        self.context.listed.iter().any(|file| file.name.as_deref() == Some(name))
    }

    fn list(&mut self, path: &RelPath, text: &Text, module: &Module, output: Option<&Output>) {
        let name = &module.header.name;
        let cost = listing_budget::cost(name, module.keys.pairs());
        // Only a skill that the model may not invoke costs nothing.
        if cost == 0 && self.target.binding.client.hides_manual_skills {
            return;
        }
        let mut description = description_of(module, text);
        // Agents have a listing of their own, without limits.
        if module.header.role.kind() != Kind::Agent {
            self.listing_characters += cost;
            let span = module.description().map_or_else(|| Span::whole(path), |it| it.span);
            description = self.fit_description(span, description, output);
        }
        self.context.listed.push(LoadedFile::listed(path, module.header.role, name, description));
    }

    /// The description if the client lists it, or else nothing.
    fn fit_description<'d>(
        &mut self,
        span: Span,
        description: &'d str,
        output: Option<&Output>,
    ) -> &'d str {
        if description.is_empty() || self.target.binding.client.omits_descriptions {
            return "";
        }
        let budget = listing_budget::budget(self.target);
        if budget.is_some_and(|budget| self.listing_characters > budget) {
            self.note_cut(span, "its description, or another's, since the listing is full".into());
            return "";
        }
        if let Some(limit) = output.and_then(|output| output.limits.description)
            && description.chars().count() > limit
        {
            self.note_cut(span, format!("its description, past {limit} characters"));
        }
        description
    }

    fn note_cut(&mut self, span: Span, reason: String) {
        self.context.cut.push(Truncation { path: span.file.clone(), reason, span });
    }
}

/// The earlier of the limits in bytes and in characters, if `text` passes one.
fn cut_off(text: &str, output: &Output) -> Option<CutOff> {
    let mut passed = Vec::new();
    if let Some(limit) = output.limits.total_bytes
        && text.len() > limit
    {
        passed.push(CutOff { at: text.floor_char_boundary(limit), limit, unit: "bytes" });
    }
    if let Some(limit) = output.limits.characters
        && let Some((at, _)) = text.char_indices().nth(limit)
    {
        passed.push(CutOff { at, limit, unit: "characters" });
    }
    passed.into_iter().min_by_key(|cut| (cut.at, cut.limit))
}

/// From the front matter, or else from the line that a TOML command or agent has for it.
fn description_of<'m>(module: &'m Module, text: &'m Text) -> &'m str {
    if let Some(description) = module.description() {
        return description.value;
    }
    text.as_str().lines().find_map(|line| line.strip_prefix("description = ")).unwrap_or_default()
}

/// The files that the `@path`s in `text` lead to.
fn imported_paths(text: &str, file: &RelPath) -> Vec<RelPath> {
    let ranges = markdown::imports(text).into_iter();
    ranges.filter_map(|range| file.parent().resolve(&text[range])).collect()
}

/// Without its front matter, and without the HTML comments that start a line.
fn body_without_comments(module: &Module) -> String {
    let mut body: String = module.body.texts().iter().map(|text| text.as_str()).collect();
    for comment in markdown::comment_blocks(&body).into_iter().rev() {
        body.replace_range(comment, "");
    }
    body.trim_start().into()
}
