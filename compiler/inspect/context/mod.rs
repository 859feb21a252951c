//! What a client will really load from the files on disk, whoever wrote them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::emit::tokens;
use crate::files::encoding::Saved;
use crate::files::{Entry, RelPath, Tree, files_below};
use crate::lint::listing_budget;
use crate::source::binding::Output;
use crate::source::discover::{ModuleFile, SourceInPlace};
use crate::source::globs::FileGlobs;
use crate::source::module::{self, Kind, Module, Role};
use crate::source::native::{Clients, named_instructions};
use crate::source::target::Target;
use crate::text::yaml::Spanned;
use crate::text::{Text, markdown};

#[derive(Default, Serialize)]
pub struct Loaded {
    pub target: String,
    /// In every request.
    pub always: Vec<Item>,
    /// By name and description, in every request.
    pub listed: Vec<Item>,
    pub on_demand: Vec<Item>,
    pub duplicates: Vec<Duplicate>,
    pub cut: Vec<Cut>,
}

#[derive(Serialize)]
pub struct Item {
    pub path: RelPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// An estimate, for any model but OpenAI's.
    pub tokens: usize,
    /// What the model is sent.
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
pub struct Duplicate {
    pub paths: [RelPath; 2],
    pub tokens: usize,
}

#[derive(Serialize)]
pub struct Cut {
    pub path: RelPath,
    pub reason: String,
}

pub fn loaded(target: &Target, clients: &Clients) -> Loaded {
    let mut survey = Survey {
        target,
        clients,
        loaded: Loaded { target: target.name.clone(), ..Loaded::default() },
        seen: BTreeSet::new(),
        listing: 0,
    };
    let Ok(tree) = Tree::new(&target.output) else { return survey.loaded };
    let binding = &target.binding;
    let own = binding
        .outputs
        .iter()
        .filter_map(|(role, output)| Some((*role, &output.path.as_ref()?.value, false)));
    // Any of its own instruction files keeps a client from falling back on another's.
    let has_own = binding.reads.iter().any(|read| {
        read.role == Some(Role::Instructions) && read.unless.is_none() && tree.exists(&read.path)
    });
    let foreign = binding
        .reads
        .iter()
        .filter(|read| !read.unless.as_ref().is_some_and(|path| has_own || tree.exists(path)));
    let mut sources: Vec<_> =
        own.chain(foreign.filter_map(|read| Some((read.role?, &read.path, read.once)))).collect();
    // Several roles may share a folder, and the plainest of them says how the client treats it.
    sources.sort_by_key(|(role, ..)| {
        !matches!(role, Role::Instructions | Role::Skill | Role::Command)
    });
    for (role, pattern, once) in sources {
        for path in target
            .in_own_terms(pattern)
            .map(|pattern| matching(&tree, &pattern))
            .unwrap_or_default()
        {
            survey.add(&tree, &path, role, once);
        }
    }
    for pattern in named_instructions(&tree, binding) {
        for path in globbed(&tree, &pattern) {
            survey.add(&tree, &path, Role::Instructions, false);
        }
    }
    if let Some(name) = binding.instructions().filter(|_| binding.is_in_project()) {
        for path in files_below(tree.root(), &[name.name()], &|_| true) {
            survey.add(&tree, &path, Role::Doc, false);
        }
    }
    survey.find_duplicates();
    survey.loaded
}

struct Survey<'a> {
    target: &'a Target,
    clients: &'a Clients,
    loaded: Loaded,
    seen: BTreeSet<RelPath>,
    /// The characters of the listing so far.
    listing: usize,
}

impl Survey<'_> {
    fn add(&mut self, tree: &Tree, path: &RelPath, role: Role, once: bool) {
        let ignored = &mut Diagnostics::default();
        let Some(text) =
            self.seen.insert(path.clone()).then(|| Text::read(tree, path, ignored).ok()).flatten()
        else {
            return;
        };
        let output = self.target.binding.outputs.get(&role);
        let name = if path.name() == "SKILL.md" {
            path.parent().name().into()
        } else {
            path.name().split('.').next().unwrap_or_default().into()
        };
        // When a rule applies is said in the terms of the client whose folder it is in.
        let spot = (role.kind() == Kind::Rule).then(|| self.clients.spot(path)).flatten();
        let file = ModuleFile {
            entry: Entry { path: path.clone(), stamp: None },
            pack: None,
            base: RelPath::default(),
            implied: Some(role.kind()),
            name,
            files: Vec::new(),
            in_place: spot.as_ref().map(|_| SourceInPlace { seen_at: path.clone(), rank: 0 }),
        };
        let module =
            module::parse(&file, text.clone(), Saved::default(), &|_| spot.clone(), ignored);
        let is_native = output.is_none_or(|output| output.index.is_none());
        match module.header.role {
            Role::Instructions => self.always(tree, path, &text, &module, once),
            Role::AlwaysRule if is_native => self.always(tree, path, &text, &module, false),
            _ if once
                && self
                    .loaded
                    .listed
                    .iter()
                    .any(|item| item.name.as_ref() == Some(&module.header.name)) => {}
            kind => {
                if is_native
                    && (output.is_some_and(|output| output.listed)
                        || matches!(kind, Role::Agent | Role::ModelRule))
                {
                    self.list(path, &module, text.as_str(), output);
                }
                self.loaded.on_demand.push(Item::new(path, None, text.as_str().into()));
            }
        }
    }

    fn always(&mut self, tree: &Tree, path: &RelPath, file: &Text, module: &Module, once: bool) {
        const MOST_IMPORTS: usize = 200;
        let binding = &self.target.binding;
        let mut text = match binding.client.strips_comments {
            true => without_comments(
                &module.body.texts().iter().map(|text| text.as_str()).collect::<String>(),
            ),
            false => file.as_str().to_owned(),
        };
        if once && self.loaded.always.iter().any(|item| item.text == text) {
            return;
        }
        let limits = binding.outputs.get(&module.header.role).map(|output| &output.limits);
        let by_bytes =
            limits.and_then(|limits| limits.total_bytes).filter(|&most| text.len() > most);
        let by_bytes = by_bytes.map(|most| (text.floor_char_boundary(most), most, "bytes"));
        let by_characters = limits
            .and_then(|limits| limits.characters)
            .and_then(|most| Some((text.char_indices().nth(most)?.0, most, "characters")));
        if let Some((end, most, unit)) = by_bytes.into_iter().chain(by_characters).min() {
            let reason = format!("all after its first {most} {unit}");
            self.loaded.cut.push(Cut { path: path.clone(), reason });
            text.truncate(end);
        }
        let imported = if binding.client.imports { imports(&text, path) } else { Vec::new() };
        self.loaded.always.push(Item::new(path, None, text));
        for import in imported {
            // A file that the client loads anyway comes a second time by way of an import.
            let is_own = binding.instructions() == Some(&import)
                && self.loaded.always.iter().filter(|item| item.path == import).count() == 1;
            if is_own && self.loaded.always.len() < MOST_IMPORTS && import != *path {
                self.seen.remove(&import);
            }
            self.add(tree, &import, Role::Instructions, false);
        }
    }

    fn list(&mut self, path: &RelPath, module: &Module, text: &str, output: Option<&Output>) {
        let (binding, name) = (&self.target.binding, &module.header.name);
        let is_agent = module.header.role.kind() == Kind::Agent;
        let cost = listing_budget::cost(name, module.keys.pairs());
        if cost == 0 && binding.client.hides_manual_skills {
            return;
        }
        let stated = || text.lines().find_map(|line| line.strip_prefix("description = "));
        let mut description = module
            .description()
            .map(|description| description.value)
            .or_else(stated)
            .unwrap_or_default();
        self.listing += if is_agent { 0 } else { cost };
        let reason = if is_agent || description.is_empty() {
            None
        } else if binding.client.omits_descriptions {
            description = "";
            None
        } else if listing_budget::budget(self.target).is_some_and(|budget| self.listing > budget) {
            description = "";
            Some("its description, or another's, since the listing is full".into())
        } else {
            let limit = output
                .and_then(|output| output.limits.description)
                .filter(|&limit| description.chars().count() > limit);
            limit.map(|limit| format!("its description, past {limit} characters"))
        };
        self.loaded.cut.extend(reason.map(|reason| Cut { path: path.clone(), reason }));
        self.loaded.listed.push(Item::new(
            path,
            Some(name.clone()),
            format!("- {name}: {description}\n"),
        ));
    }

    fn find_duplicates(&mut self) {
        const SHORTEST: usize = 20;
        let mut first: BTreeMap<&str, usize> = BTreeMap::new();
        let mut repeated: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        let items: Vec<_> = self.loaded.always.iter().chain(&self.loaded.listed).collect();
        for (index, item) in items.iter().enumerate() {
            let pieces = if item.name.is_some() {
                vec![item.text.as_str()]
            } else {
                item.text
                    .lines()
                    .map(str::trim)
                    .filter(|line| line.len() >= SHORTEST && !line.starts_with("<!--"))
                    .collect()
            };
            for piece in pieces {
                let earlier = *first.entry(piece).or_insert(index);
                if earlier != index {
                    *repeated.entry((earlier, index)).or_default() += tokens::count(piece);
                }
            }
        }
        self.loaded.duplicates = repeated
            .into_iter()
            .map(|((a, b), tokens)| Duplicate {
                paths: [items[a].path.clone(), items[b].path.clone()],
                tokens,
            })
            .collect();
    }
}

impl Item {
    fn new(path: &RelPath, name: Option<String>, text: String) -> Self {
        Self { path: path.clone(), name, tokens: tokens::count(&text), text }
    }
}

/// The files that a binding's path stands for.
fn matching(tree: &Tree, pattern: &RelPath) -> Vec<RelPath> {
    let Some((before, after)) = pattern
        .as_str()
        .split_once('{')
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?.1)))
    else {
        return vec![pattern.clone()];
    };
    let folder = RelPath::default().child(before.rsplit_once('/').map_or("", |(folder, _)| folder));
    let is_match = |path: &RelPath| {
        let name = path.as_str().strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        name.is_some_and(|name| !name.contains('/') || pattern.as_str().contains("{name}"))
    };
    tree.walk(&folder).into_iter().flatten().map(|entry| entry.path).filter(is_match).collect()
}

/// The files that a path or glob in a client's settings stands for.
fn globbed(tree: &Tree, pattern: &str) -> Vec<RelPath> {
    let Some(wildcard) = pattern.find(['*', '?', '[', '{']) else {
        return Vec::from_iter(RelPath::new(pattern));
    };
    let folder =
        RelPath::new(pattern[..wildcard].rsplit_once('/').map_or("", |(folder, _)| folder));
    let Ok(scope) = FileGlobs::new(&[Spanned::new(pattern.into(), &Default::default())]) else {
        return Vec::new();
    };
    let files = folder.into_iter().flat_map(|folder| tree.walk(&folder)).flatten();
    files.map(|entry| entry.path).filter(|path| scope.names(path)).collect()
}

fn imports(text: &str, file: &RelPath) -> Vec<RelPath> {
    let paths = markdown::imports(text).into_iter();
    paths.filter_map(|path| file.parent().resolve(&text[path])).collect()
}

/// Without the comments that start a line.
fn without_comments(text: &str) -> String {
    let mut kept = text.to_owned();
    for range in markdown::comment_blocks(text).into_iter().rev() {
        kept.replace_range(range, "");
    }
    kept.trim_start().into()
}
