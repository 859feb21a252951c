//! What is under `sources` in kf.yaml.

use foldhash::{HashMap, HashSet};

use super::{Clients, Generated, SettingsFile};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::{Entry, FileError, Links, RelPath, Tree};
use crate::source::binding::has_banner;
use crate::source::discover::{Inventory, ModuleFile, without_extension};
use crate::source::kind::Kind;
use crate::source::target::negation;
use crate::text::markdown;
use crate::text::yaml::Spanned;

/// The sources in place, but for the modules, which join the inventory.
#[derive(Default)]
pub struct InPlace {
    /// Every file, by its real path, whether or not it is a module.
    pub files: HashSet<RelPath>,
    /// The paths after a `!`, and those that could not be read. They are not kfc's to write either.
    pub left_out: Vec<RelPath>,
    pub settings: Vec<SettingsFile>,
    pub links: Links,
    /// The files and folders that were looked at.
    pub roots: Vec<RelPath>,
}

impl InPlace {
    pub fn read(
        listed: &[Spanned<String>],
        tree: &Tree,
        clients: &Clients,
        generated: &dyn Generated,
        diagnostics: &mut Diagnostics,
    ) -> (Self, Vec<ModuleFile>) {
        let mut reader = Reader {
            tree: tree.afresh(),
            clients,
            generated,
            found: Self::default(),
            modules: Vec::new(),
            positions: HashMap::default(),
            entered: HashSet::default(),
            diagnostics,
        };
        let mut included = Vec::new();
        for written in listed {
            let (is_excluded, path) = negation(written);
            match RelPath::new(path) {
                Some(path) if is_excluded => reader.found.left_out.push(path),
                Some(path) => included.push(Spanned::new(path, &written.span)),
                None => reader.diagnostics.push(
                    rules::UNSAFE_PATH
                        .says(format!("the source `{path}` is outside the project"))
                        .at(&written.span)
                        .hint("write a path from the folder of kf.yaml"),
                ),
            }
        }
        for (rank, path) in included.iter().enumerate() {
            reader.add(path, rank);
        }
        reader.add_stubs(included.len());
        (reader.found, reader.modules)
    }

    pub fn is_left_out(&self, path: &RelPath) -> bool {
        self.left_out.iter().any(|left| path.is_within(left))
    }
}

struct Reader<'a> {
    tree: Tree,
    clients: &'a Clients,
    generated: &'a dyn Generated,
    found: InPlace,
    modules: Vec<ModuleFile>,
    /// From a module's real path to its position.
    positions: HashMap<RelPath, usize>,
    /// The links in the form of text files that have been followed.
    entered: HashSet<RelPath>,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    fn add(&mut self, listed: &Spanned<RelPath>, rank: usize) {
        let path = &listed.value;
        self.found.roots.push(path.clone());
        let real = self.found.links.follow(self.tree.root(), path);
        let Some(real) = real.filter(|real| self.tree.exists(real)) else {
            let what = if self.found.links.contains(path) {
                "is a link to nothing here"
            } else {
                "does not exist"
            };
            let note = rules::MISSING_SOURCE.says(format!("the source {path} {what}"));
            self.diagnostics.push(
                note.at(&listed.span).hint("if it is gone for good, take it out of `sources`"),
            );
            // A missing file's place is kept for it, while a missing folder may be added to.
            if is_text(path) {
                self.found.left_out.push(path.clone());
            }
            return;
        };
        self.found.roots.push(real.clone());
        if let Ok(entry) = self.tree.find(&real) {
            return self.add_listed_file(path, entry, rank);
        }
        match self.clients_roots(path) {
            Some(roots) => roots.iter().for_each(|root| self.add_clients_files(root, rank)),
            None => self.add_other_folder(path, rank),
        }
    }

    /// A stub such as `@AGENTS.md` gives its client the right text, so it stays, listed or not.
    fn add_stubs(&mut self, rank: usize) {
        const LARGEST: u64 = 2048;
        if self.modules.is_empty() {
            return;
        }
        let importers = self.clients.used().iter().filter(|binding| binding.client.imports);
        for path in importers.filter_map(|binding| binding.instructions()) {
            let is_settled = self.found.files.contains(path)
                || self.found.is_left_out(path)
                || self.tree.on_disk(path).is_symlink();
            let Some(entry) = self.tree.find(path).ok().filter(|_| !is_settled) else { continue };
            let Ok(bytes) = self.tree.read(&entry, LARGEST) else { continue };
            let is_output = self.generated.has_text(path, &bytes) || has_banner(&bytes);
            if !is_output && self.imports_instructions(&String::from_utf8_lossy(&bytes)) {
                self.found.roots.push(path.clone());
                self.add_listed_file(path, entry, rank);
            }
        }
    }

    fn imports_instructions(&self, text: &str) -> bool {
        let imported = markdown::imports(text).into_iter();
        let mut modules = imported.filter_map(|at| self.positions.get(&RelPath::new(&text[at])?));
        modules.any(|&module| self.modules[module].implied == Some(Kind::Instructions))
    }

    /// The parts of a folder that clients load. `None` if it is no client's.
    fn clients_roots(&self, folder: &RelPath) -> Option<Vec<RelPath>> {
        let mut roots = Vec::new();
        for binding in self.clients.near(folder) {
            let places = binding.own_places().map(|place| place.root());
            for root in places.chain(binding.all_settings_files().cloned()) {
                if folder.is_within(&root) {
                    return Some(vec![folder.clone()]);
                }
                if root.is_within(folder) && !roots.contains(&root) {
                    roots.push(root);
                }
            }
        }
        (!roots.is_empty()).then_some(roots)
    }

    /// A file that is listed by itself is a source, even if kfc once wrote it.
    fn add_listed_file(&mut self, path: &RelPath, entry: Entry, rank: usize) {
        if self.tree.ignored.file(&entry.path) {
            return;
        }
        self.found.files.insert(entry.path.clone());
        if !self.add_if_clients(path, &entry, rank) && is_text(path) {
            let implied = path.parts().find_map(Kind::of_folder).filter(|kind| *kind != Kind::Doc);
            let name = without_extension(path.name()).into();
            self.add_module(ModuleFile::in_place(entry, implied, name, path, rank));
        }
    }

    fn add_clients_files(&mut self, root: &RelPath, rank: usize) {
        let entries = self.walk(root);
        let is_skill = |path: &RelPath| {
            path.name() == "SKILL.md"
                && self.clients.spot(path).is_some_and(|spot| spot.place.kind == Kind::Skill)
        };
        let skills = entries.iter().map(|entry| &entry.path).filter(|path| is_skill(path));
        let skills: HashSet<RelPath> = skills.map(RelPath::parent).collect();
        let mut skill_files: HashMap<RelPath, Vec<&Entry>> = HashMap::default();
        for entry in &entries {
            // What is in a skill belongs to it, even another skill.
            match entry.path.ancestors().filter(|folder| skills.contains(folder)).last() {
                Some(skill) if entry.path != skill.child("SKILL.md") => {
                    skill_files.entry(skill).or_default().push(entry)
                }
                _ => drop(self.add_if_clients(&entry.path, &self.real(entry), rank)),
            }
        }
        for (folder, files) in skill_files {
            self.add_skill_files(&folder, &files);
        }
    }

    /// A folder that is no client's is read as one under `modules/` would be.
    fn add_other_folder(&mut self, folder: &RelPath, rank: usize) {
        let mut sorted = Inventory::default();
        let entries = self.walk(folder);
        sorted.add(&folder.parent(), None, entries, &mut Diagnostics::default());
        for ModuleFile { entry, implied, name, files, .. } in sorted.modules {
            self.add_module(ModuleFile::in_place(
                self.real(&entry),
                implied,
                name,
                &entry.path,
                rank,
            ));
            self.add_skill_files(&entry.path.parent(), &files.iter().collect::<Vec<_>>());
        }
    }

    /// Adds the file if a client loads it from `seen_at`, and says whether one does.
    fn add_if_clients(&mut self, seen_at: &RelPath, entry: &Entry, rank: usize) -> bool {
        if let Some(spot) = self.clients.spot(seen_at) {
            let kind = Some(spot.place.kind);
            self.add_module(ModuleFile::in_place(entry.clone(), kind, spot.name, seen_at, rank));
            return true;
        }
        let Some(binding) = self.clients.of_settings(seen_at) else { return false };
        if self.found.settings.iter().all(|file| file.path != entry.path) {
            let file =
                SettingsFile::read(&self.tree, &entry.path, seen_at, binding, self.generated);
            // To go on without it would take from the other clients the guards that came from it.
            let is_relied_on = self.generated.comes_from(&entry.path);
            let file = file.map_err(|fault| if is_relied_on { fault } else { stays(fault) });
            self.found.settings.extend(self.diagnostics.ok_or_report(file));
        }
        true
    }

    /// A file that is reached under several names is one module.
    fn add_module(&mut self, module: ModuleFile) {
        match self.positions.get(&module.entry.path) {
            // A rule that AGENTS.md links to is always on, whatever it says.
            Some(&position) if module.implied == Some(Kind::Instructions) => {
                if self.modules[position].implied != Some(Kind::Instructions) {
                    self.modules[position] = module;
                }
            }
            Some(_) => {}
            None => {
                self.positions.insert(module.entry.path.clone(), self.modules.len());
                self.modules.push(module);
            }
        }
    }

    /// `files` are named as they were found, under `folder`.
    fn add_skill_files(&mut self, folder: &RelPath, files: &[&Entry]) {
        let Some(real) = self.found.links.resolve(folder) else { return };
        let Some(&skill) = self.positions.get(&real.child("SKILL.md")) else { return };
        let moved = |entry: &&Entry| {
            Some(Entry { path: real.child(entry.path.after(folder)?), stamp: entry.stamp })
        };
        self.modules[skill].files = files.iter().filter_map(moved).collect();
    }

    /// The files at or under `root` that are sources, under the names by which they were reached.
    fn walk(&mut self, root: &RelPath) -> Vec<Entry> {
        let walker = self.tree.afresh();
        let found = match walker.find(root) {
            Ok(entry) => vec![Ok(entry)],
            Err(_) => walker.walk(root),
        };
        for (link, _) in walker.linked() {
            if !self.generated.covers(&link) {
                self.found.links.follow(self.tree.root(), &link);
            }
        }
        let mut entries = Vec::new();
        for found in found {
            let path = found.as_ref().map_or_else(|(path, _)| path, |entry| &entry.path).clone();
            if self.generated.covers(&path)
                || self.found.is_left_out(&path)
                || self.is_in_generated_skill(&path)
            {
                continue;
            }
            match found {
                Ok(entry) => entries.extend(self.keep(entry)),
                Err(_) if self.tree.ignored.file(&path) => {}
                Err((_, error)) => {
                    self.diagnostics.push(unreadable(&path, error));
                    self.found.left_out.push(path);
                }
            }
        }
        entries
    }

    /// Such a file is an edit of that skill, for `adopt` to carry back.
    fn is_in_generated_skill(&self, path: &RelPath) -> bool {
        path.ancestors().any(|folder| self.generated.has_file(&folder.child("SKILL.md")))
    }

    /// The entry, or what it stands for if it is a link that a checkout has made a text file of.
    fn keep(&mut self, entry: Entry) -> Vec<Entry> {
        let Some(real) = self.found.links.follow_if_small(self.tree.root(), &entry) else {
            return Vec::new();
        };
        if self.found.links.flattened.contains(&entry.path) {
            // Each is entered once, or two that name each other's folders would never end.
            if !self.entered.insert(entry.path.clone()) {
                return Vec::new();
            }
            let behind = self.walk(&real).into_iter();
            let renamed = |file: Entry| {
                Some(Entry { path: entry.path.child(file.path.after(&real)?), stamp: file.stamp })
            };
            return behind.filter_map(renamed).collect();
        }
        // What git ignores is one person's, and must not reach files that others share.
        if self.generated.has_file(&real) || self.tree.ignored.file(&real) {
            return Vec::new();
        }
        self.found.files.insert(real);
        vec![entry]
    }

    fn real(&self, entry: &Entry) -> Entry {
        let path = self.found.links.resolve(&entry.path).unwrap_or_else(|| entry.path.clone());
        Entry { path, stamp: entry.stamp }
    }
}

fn is_text(path: &RelPath) -> bool {
    ["md", "mdc", "txt"].iter().any(|extension| path.has_extension(extension))
}

fn unreadable(path: &RelPath, error: FileError) -> Diagnostic {
    match error {
        FileError::Missing | FileError::Outside => rules::MISSING_SOURCE
            .says(format!("{path} is a link to something that is not in the project"))
            .because("a link leads nowhere")
            .at(&Span::whole(path)),
        error => stays(Diagnostic::unreadable(path, error)),
    }
}

/// A source in place is its client's first, so what kfc cannot read of it stops no build.
pub fn stays(fault: Diagnostic) -> Diagnostic {
    let note = rules::NOT_SHARED.says(format!("this stays with its own client: {}", fault.message));
    Diagnostic { span: fault.span, hint: fault.hint, ..note }
}
