//! Finds the sources in place: the files and folders listed under `sources` in kf.yaml.

use foldhash::{HashMap, HashSet};

use super::{Clients, Generated, SettingsFile};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::{FileError, Links, RelPath, Tree, TreeEntry, Unreadable};
use crate::source::binding::has_banner;
use crate::source::discover::{
    Inventory, ModuleFile, SKILL_FILE, SourceInPlace, without_extension,
};
use crate::source::kind::Kind;
use crate::source::negation::Negatable;
use crate::text::markdown;
use crate::text::yaml::Spanned;

#[derive(Default)]
pub struct FoundSources {
    pub in_place: InPlace,
    pub modules: Vec<ModuleFile>,
}

/// What is known of the sources in place, apart from the modules among them.
#[derive(Default)]
pub struct InPlace {
    /// Every file, by its real path, whether or not it is a module.
    pub files: HashSet<RelPath>,
    /// The paths that `!` excludes, and those that could not be read. They are still the user's,
    /// so kfc must not write there.
    pub left_out: Vec<RelPath>,
    pub settings: Vec<SettingsFile>,
    /// The links that were followed to reach them.
    pub links: Links,
    /// The files and folders at which the search started.
    pub roots: Vec<RelPath>,
}

impl InPlace {
    pub fn is_left_out(&self, path: &RelPath) -> bool {
        self.left_out.iter().any(|left| path.is_within(left))
    }
}

/// Finds the sources at the `listed` paths. kfc's own output is never among them.
pub fn read_sources(
    listed: &[Spanned<String>],
    tree: &Tree,
    clients: &Clients,
    generated: &dyn Generated,
    diagnostics: &mut Diagnostics,
) -> FoundSources {
    // Exclusions apply wherever they stand in the list, so they are gathered first.
    let mut in_place = InPlace::default();
    let mut included = Vec::new();
    for written in listed {
        let Negatable { is_negated, text } = Negatable::parse(written);
        match RelPath::new(text) {
            Some(path) if is_negated => in_place.left_out.push(path),
            Some(path) => included.push(Spanned::new(path, &written.span)),
            None => diagnostics.push(outside_project(text).at(&written.span)),
        }
    }

    let mut finder = SourceFinder {
        tree: tree.afresh(),
        clients,
        generated,
        diagnostics,
        rank: 0,
        in_place,
        modules: Vec::new(),
        positions: HashMap::default(),
        followed_text_links: HashSet::default(),
    };
    for path in &included {
        finder.add_listed(path);
        finder.rank += 1;
    }
    finder.add_stubs();
    FoundSources { in_place: finder.in_place, modules: finder.modules }
}

/// Because of links, a file has two paths: the one at which a client sees it, which decides what it
/// is, and the real one, which identifies it.
struct SourceFinder<'a> {
    tree: Tree,
    clients: &'a Clients,
    generated: &'a dyn Generated,
    diagnostics: &'a mut Diagnostics,
    /// The position in `sources` of the path that is being searched.
    rank: usize,
    in_place: InPlace,
    modules: Vec<ModuleFile>,
    /// From a module's real path to its position in `modules`.
    positions: HashMap<RelPath, usize>,
    /// Where git cannot make links, it checks each out as a text file that holds the target.
    followed_text_links: HashSet<RelPath>,
}

impl SourceFinder<'_> {
    fn add_listed(&mut self, listed: &Spanned<RelPath>) {
        let path = &listed.value;
        self.in_place.roots.push(path.clone());
        let real = self.in_place.links.follow(self.tree.root(), path);
        let Some(real) = real.filter(|real| self.tree.exists(real)) else {
            self.add_missing(listed);
            return;
        };
        self.in_place.roots.push(real.clone());

        if let Ok(entry) = self.tree.find(&real) {
            self.add_listed_file(path, entry);
        } else if let Some(roots) = self.client_roots_in(path) {
            for root in &roots {
                self.add_client_files(root);
            }
        } else {
            self.add_other_folder(path);
        }
    }

    fn add_missing(&mut self, listed: &Spanned<RelPath>) {
        let path = &listed.value;
        let is_link = self.in_place.links.contains(path);
        let problem = if is_link { "is a link to nothing here" } else { "does not exist" };
        let note = rules::MISSING_SOURCE
            .says(format!("the source {path} {problem}"))
            .at(&listed.span)
            .hint("if it is gone for good, take it out of `sources`");
        self.diagnostics.push(note);

        // A missing file may come back, so kfc must not write in its place. Writing into a missing
        // folder does no harm.
        if is_text(path) {
            self.in_place.left_out.push(path.clone());
        }
    }

    /// A stub is an instructions file that imports a source, as a CLAUDE.md with `@AGENTS.md` does.
    /// It already gives its client the right text, so it counts as a source, listed or not.
    fn add_stubs(&mut self) {
        if self.modules.is_empty() {
            return;
        }
        for binding in self.clients.used() {
            if binding.client.imports
                && let Some(path) = binding.instructions()
                && let Some(entry) = self.unlisted_stub(path)
            {
                self.in_place.roots.push(path.clone());
                self.add_listed_file(path, entry);
            }
        }
    }

    fn unlisted_stub(&self, path: &RelPath) -> Option<TreeEntry> {
        const MAX_BYTES: u64 = 2048;
        if self.in_place.files.contains(path)
            || self.in_place.is_left_out(path)
            || self.tree.on_disk(path).is_symlink()
        {
            return None;
        }
        // A file that is missing, unreadable or too large is no stub.
        let entry = self.tree.find(path).ok()?;
        let bytes = self.tree.read(&entry, MAX_BYTES).ok()?;
        if self.generated.has_text(path, &bytes) || has_banner(&bytes) {
            return None;
        }
        self.imports_instructions(&String::from_utf8_lossy(&bytes)).then_some(entry)
    }

    fn imports_instructions(&self, text: &str) -> bool {
        markdown::imports(text)
            .into_iter()
            .filter_map(|range| self.positions.get(&RelPath::new(&text[range])?))
            .any(|&position| is_instructions(&self.modules[position]))
    }

    /// The files and folders in `folder` that some client loads. `None` if there is none.
    fn client_roots_in(&self, folder: &RelPath) -> Option<Vec<RelPath>> {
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
        if roots.is_empty() { None } else { Some(roots) }
    }

    /// A file that is listed by name is a source, even if kfc once wrote it.
    fn add_listed_file(&mut self, seen_at: &RelPath, real: TreeEntry) {
        if self.tree.ignored.file(&real.path) {
            return;
        }
        self.in_place.files.insert(real.path.clone());
        if self.try_add_client_file(seen_at, &real) || !is_text(seen_at) {
            return;
        }
        // No client loads it, so its folder says what it is. A listed file in the project's
        // `docs/` is meant as instructions, though.
        let implied = seen_at.parts().find_map(Kind::of_folder).filter(|kind| *kind != Kind::Doc);
        self.add_module(seen_at, real, implied, without_extension(seen_at.name()).into());
    }

    fn add_client_files(&mut self, root: &RelPath) {
        let entries = self.walk(root);
        let skills = entries.iter().filter(|entry| self.is_client_skill(&entry.path));
        let skill_folders: HashSet<RelPath> = skills.map(|entry| entry.path.parent()).collect();

        let mut skill_files: HashMap<RelPath, Vec<TreeEntry>> = HashMap::default();
        for entry in entries {
            // What is in a skill belongs to it, even another skill.
            let outermost = entry.path.ancestors().filter(|up| skill_folders.contains(up)).last();
            match outermost {
                Some(skill) if entry.path != skill.child(SKILL_FILE) => {
                    skill_files.entry(skill).or_default().push(entry);
                }
                _ => {
                    self.try_add_client_file(&entry.path, &self.resolved(&entry));
                }
            }
        }
        for (folder, files) in skill_files {
            self.add_skill_files(&folder, &files);
        }
    }

    fn is_client_skill(&self, path: &RelPath) -> bool {
        path.name() == SKILL_FILE
            && self.clients.spot(path).is_some_and(|spot| spot.place.kind == Kind::Skill)
    }

    /// A folder that is no client's is read as if it were under `modules/`.
    fn add_other_folder(&mut self, folder: &RelPath) {
        let entries = self.walk(folder);
        let mut inventory = Inventory::default();
        // The diagnostics are about the layout of `modules/`, which this folder need not follow.
        inventory.add(&folder.parent(), None, entries, &mut Diagnostics::default());
        for ModuleFile { entry, implied, name, files, .. } in inventory.modules {
            self.add_module(&entry.path, self.resolved(&entry), implied, name);
            self.add_skill_files(&entry.path.parent(), &files);
        }
    }

    /// Adds a module or settings file that a client loads from `seen_at`. False if none does.
    fn try_add_client_file(&mut self, seen_at: &RelPath, real: &TreeEntry) -> bool {
        if let Some(spot) = self.clients.spot(seen_at) {
            self.add_module(seen_at, real.clone(), Some(spot.place.kind), spot.name);
            return true;
        }
        let Some(binding) = self.clients.of_settings(seen_at) else { return false };
        if self.in_place.settings.iter().any(|file| file.path == real.path) {
            return true;
        }
        match SettingsFile::read(&self.tree, &real.path, seen_at, binding, self.generated) {
            Ok(file) => self.in_place.settings.push(file),
            // Other clients may have guards from this file, which a build without it would remove.
            Err(fault) if self.generated.comes_from(&real.path) => self.diagnostics.push(fault),
            Err(fault) => self.diagnostics.push(stays(fault)),
        }
        true
    }

    /// A file that is reached under several names is one module.
    fn add_module(
        &mut self,
        seen_at: &RelPath,
        real: TreeEntry,
        implied: Option<Kind>,
        name: String,
    ) {
        let module = ModuleFile {
            in_place: Some(SourceInPlace { seen_at: seen_at.clone(), rank: self.rank }),
            ..ModuleFile::new(real, &RelPath::default(), implied, name)
        };
        let Some(&position) = self.positions.get(&module.entry.path) else {
            self.positions.insert(module.entry.path.clone(), self.modules.len());
            self.modules.push(module);
            return;
        };
        // If AGENTS.md is a link to a rule, that rule is always on, whatever its keys say.
        if is_instructions(&module) && !is_instructions(&self.modules[position]) {
            self.modules[position] = module;
        }
    }

    /// Gives a skill its other files. Both they and `folder` are named as the client sees them.
    fn add_skill_files(&mut self, folder: &RelPath, files: &[TreeEntry]) {
        let Some(real) = self.in_place.links.resolve(folder) else { return };
        let Some(&position) = self.positions.get(&real.child(SKILL_FILE)) else { return };
        let files = files.iter().filter_map(|file| rebased(file, folder, &real));
        self.modules[position].files = files.collect();
    }

    /// The sources at or under `root`, by the paths through which they were reached.
    fn walk(&mut self, root: &RelPath) -> Vec<TreeEntry> {
        // A fresh tree, so that the links that it has passed are those of this walk alone.
        let walker = self.tree.afresh();
        let found = walker.entries_at(root);
        for link in walker.linked_paths() {
            if !self.generated.covers(&link.path) {
                self.in_place.links.follow(self.tree.root(), &link.path);
            }
        }

        let mut entries = Vec::new();
        for found in found {
            match found {
                Ok(entry) if self.is_excluded(&entry.path) => {}
                Ok(entry) => entries.extend(self.sources_behind(entry)),
                Err(Unreadable { path, error }) => {
                    if !self.is_excluded(&path) && !self.tree.ignored.file(&path) {
                        self.diagnostics.push(unreadable(&path, error));
                        self.in_place.left_out.push(path);
                    }
                }
            }
        }
        entries
    }

    fn is_excluded(&self, path: &RelPath) -> bool {
        self.generated.covers(path)
            || self.in_place.is_left_out(path)
            || self.is_in_generated_skill(path)
    }

    /// A file added to a generated skill is an edit of that skill, for `adopt` to carry back.
    fn is_in_generated_skill(&self, path: &RelPath) -> bool {
        path.ancestors().any(|folder| self.generated.has_file(&folder.child(SKILL_FILE)))
    }

    /// Records and gives the sources that a found file stands for: usually the file itself.
    fn sources_behind(&mut self, entry: TreeEntry) -> Vec<TreeEntry> {
        let Some(real) = self.in_place.links.follow_if_small(self.tree.root(), &entry) else {
            return Vec::new();
        };
        if self.in_place.links.flattened.contains(&entry.path) {
            return self.walk_text_link(&entry.path, &real);
        }
        // What git ignores is one person's, and must not reach files that others share.
        if self.generated.has_file(&real) || self.tree.ignored.file(&real) {
            return Vec::new();
        }
        self.in_place.files.insert(real);
        vec![entry]
    }

    fn walk_text_link(&mut self, link: &RelPath, target: &RelPath) -> Vec<TreeEntry> {
        // Each is followed only once, or two that name each other's folders would never end.
        if !self.followed_text_links.insert(link.clone()) {
            return Vec::new();
        }
        self.walk(target).iter().filter_map(|file| rebased(file, target, link)).collect()
    }

    /// The same file, under its real path.
    fn resolved(&self, entry: &TreeEntry) -> TreeEntry {
        let path = self.in_place.links.resolve(&entry.path).unwrap_or_else(|| entry.path.clone());
        TreeEntry { path, stamp: entry.stamp }
    }
}

/// The same file, named as if it were under `to` and not under `from`.
fn rebased(file: &TreeEntry, from: &RelPath, to: &RelPath) -> Option<TreeEntry> {
    Some(TreeEntry { path: to.child(file.path.after(from)?), stamp: file.stamp })
}

fn is_instructions(module: &ModuleFile) -> bool {
    module.implied == Some(Kind::Instructions)
}

fn is_text(path: &RelPath) -> bool {
    ["md", "mdc", "txt"].iter().any(|extension| path.has_extension(extension))
}

fn outside_project(path: &str) -> Diagnostic {
    rules::UNSAFE_PATH
        .says(format!("the source `{path}` is outside the project"))
        .hint("write a path from the folder of kf.yaml")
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

/// Turns a fault in a client's own file into a note that the file is not shared. The file may work
/// well in that client, so it must not stop the build.
pub fn stays(fault: Diagnostic) -> Diagnostic {
    let message = format!("this is not shared with other clients: {}", fault.message);
    Diagnostic { span: fault.span, hint: fault.hint, ..rules::NOT_SHARED.says(message) }
}
