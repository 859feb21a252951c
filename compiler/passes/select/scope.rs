//! Plans the always-on files of each scope: which there are, who reads each, and how each starts.

use std::collections::BTreeMap;

use super::chosen::ChosenModules;
use super::instructions::{Instructions, InstructionsFile, SeparateInstructions};
use super::loaded_text::LoadedText;
use super::placement::has_rule_files;
use super::reach::Loaders;
use super::withheld::{self, WithheldBecause};
use super::{ModuleId, TargetSet};
use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::source::module::Role;
use crate::source::target_id::TargetId;

/// `loaded_text` has the rules that the targets already load, and gains the root's instructions.
pub fn plan_instructions<'a>(
    chosen: ChosenModules<'a>,
    loaded_text: &mut LoadedText<'a>,
    diagnostics: &mut Diagnostics,
) -> Instructions {
    let root = RelPath::default();
    let mut natives_by_scope = BTreeMap::from([(&root, Vec::new())]);
    for (id, module) in ModuleId::enumerate(chosen.candidates) {
        if module.header.role == Role::Instructions {
            let natives = natives_by_scope.entry(&module.header.place).or_default();
            if module.native().is_some() {
                natives.push(id);
            }
        }
    }

    let mut instructions = Instructions::default();
    for (scope, mut natives) in natives_by_scope {
        natives.sort_by_key(|&id| chosen.candidates[id].precedence());
        let mut planner =
            ScopePlanner { chosen, scope, natives, files: Vec::new(), separate: Vec::new() };
        if scope.is_root() {
            planner.run(loaded_text, diagnostics);
        } else {
            // A nested folder's instructions are compared only with each other.
            planner.run(&mut LoadedText::new(chosen.candidates), diagnostics);
        }
        instructions.separate.append(&mut planner.separate);
        for file in planner.files {
            instructions.add(scope, file);
        }
    }
    instructions
}

struct ScopePlanner<'a> {
    chosen: ChosenModules<'a>,
    scope: &'a RelPath,
    /// The clients' own instructions for this scope, in order of precedence.
    natives: Vec<ModuleId>,
    files: Vec<InstructionsFile>,
    separate: Vec<SeparateInstructions>,
}

impl ScopePlanner<'_> {
    fn run(&mut self, loaded_text: &mut LoadedText<'_>, diagnostics: &mut Diagnostics) {
        self.add_existing_files();
        self.follow_imports();
        for target in self.chosen.target_ids() {
            self.assign_file(target);
        }
        self.files.retain(|file| !file.loaders.all.is_empty() || !file.readers.is_empty());

        self.choose_bases(loaded_text, diagnostics);
        let full_texts: Vec<_> = self.natives_without_stubs().collect();
        diagnostics.extend(withheld::note_on_differing(self.chosen, &full_texts));
        self.merge_equal_files();
    }

    /// Starts with a file at each home of each client's own instructions.
    fn add_existing_files(&mut self) {
        for &id in &self.natives {
            let module = self.chosen.candidates[id];
            for home in module.homes() {
                let is_source = self.chosen.reach.surroundings.is_source(home);
                self.files.push(InstructionsFile {
                    path: home.clone(),
                    loaders: self.chosen.loaders_at_home(id, home),
                    base: Some(id),
                    is_home: true,
                    is_read_only: is_source && !module.has_kfc_block(),
                    ..InstructionsFile::default()
                });
            }
        }
    }

    /// A client that follows `@path` also loads the files that its own file names.
    fn follow_imports(&mut self) {
        let importers = self.chosen.targets_that_import();
        // Each round goes one import deeper, and no chain is longer than the list of files.
        for _ in 0..self.files.len() {
            for index in 0..self.files.len() {
                let Some(base) = self.files[index].base else { continue };
                let followers = self.files[index].loaders.all & importers;
                for path in self.imports_of(base) {
                    if let Some(imported) = self.position(&path) {
                        self.files[imported].loaders.all |= followers;
                    }
                }
            }
        }
    }

    /// Makes the target a reader of one file, which is added if it does not exist yet.
    fn assign_file(&mut self, target: TargetId) {
        let binding = &self.chosen.target(target).binding;
        // A bundle is outside the project, and so loads none of the files there. A subfolder's
        // files reach only a client whose instructions nest.
        let looks_in_this_folder =
            binding.is_in_project() && (self.scope.is_root() || binding.nests_instructions());
        if !looks_in_this_folder && let Some(module) = self.best_native_for(TargetSet::only(target))
        {
            self.separate.push(SeparateInstructions { module, target, role: Role::Instructions });
        }

        let Some(path) = self.path_for(target) else { return };
        let index = self.position(&path).unwrap_or_else(|| self.add_new_file(path));
        self.files[index].readers.insert(target);
        self.files[index].loaders.all.insert(target);
    }

    fn add_new_file(&mut self, path: RelPath) -> usize {
        let reach = self.chosen.reach;
        let is_link = reach.surroundings.links.contains(&path);
        self.files.push(InstructionsFile {
            loaders: reach.loaders(&path),
            is_read_only: reach.surroundings.is_taken(&path) && !is_link,
            path,
            ..InstructionsFile::default()
        });
        self.files.len() - 1
    }

    /// Where the target's always-on text should go: in a file that it loads already, if any.
    fn path_for(&self, target: TargetId) -> Option<RelPath> {
        let usual = self.usual_path(target)?;
        let loaded =
            || self.files.iter().filter(|file| file.is_home && file.loaders.all.contains(target));
        if let Some(file) = loaded().find(|file| file.path == usual).or_else(|| loaded().next()) {
            return Some(self.follow_stubs(file, target));
        }

        // The client's own settings may send it to the file of another.
        let surroundings = self.chosen.reach.surroundings;
        let named = self.usual_paths().find(|path| surroundings.is_named_for(target, path));
        Some(named.unwrap_or(usual))
    }

    /// A stub such as a CLAUDE.md that says `@AGENTS.md` can be left as it is, since whatever is
    /// added to the file that it imports reaches its client too. This gives the end of that chain.
    fn follow_stubs(&self, start: &InstructionsFile, target: TargetId) -> RelPath {
        if !self.chosen.target(target).binding.client.imports {
            return start.path.clone();
        }
        let mut file = start;
        // Bounded, because files may import each other.
        for _ in 0..self.files.len() {
            let Some(base) = file.base else { break };
            // A block for kfc asks for the text to go in this very file.
            if self.chosen.candidates[base].has_kfc_block() {
                break;
            }
            let Some(imported) = self.imports_of(base).into_iter().next() else { break };
            match self.position(&imported) {
                Some(next) => file = &self.files[next],
                None => return imported,
            }
        }
        file.path.clone()
    }

    /// Gives each file that kfc makes some client's own instructions to start with.
    fn choose_bases(&mut self, loaded_text: &mut LoadedText<'_>, diagnostics: &mut Diagnostics) {
        for file in &self.files {
            if let Some(base) = file.base {
                loaded_text.add(base, file.loaders.all);
            }
        }
        // By path, so that AGENTS.md, which most clients read, is settled first.
        self.files.sort_by_cached_key(|file| (!file.is_home, file.path.clone()));
        for index in 0..self.files.len() {
            if !self.files[index].is_home {
                self.choose_base(index, loaded_text, diagnostics);
            }
        }
    }

    /// The file gets a base unless some client would then have that text twice. In that case each
    /// reader that lacks the text is given it in another way. If one has no other way, the file
    /// gets its base after all, since a repeat does less harm than missing instructions.
    fn choose_base(
        &mut self,
        index: usize,
        loaded_text: &mut LoadedText<'_>,
        diagnostics: &mut Diagnostics,
    ) {
        let file = &self.files[index];
        let readers = file.readers & self.chosen.targets_in_project();
        let Some(base) = self.best_native_for(readers) else { return };

        let is_link = self.chosen.reach.surroundings.links.contains(&file.path);
        let is_writable = !file.is_read_only && !is_link;
        let repeats_for = self.would_get_twice(base, file.loaders, loaded_text);
        let lacking = readers - repeats_for;
        let has_no_other_way =
            |target| self.fallback_with(base, target).is_none() && !self.can_take_rule(target);
        if is_writable && (repeats_for.is_empty() || lacking.ids().any(has_no_other_way)) {
            loaded_text.add(base, file.loaders.all);
            self.files[index].base = Some(base);
            self.files[index].repeats_for = repeats_for;
            return;
        }

        for target in lacking.ids() {
            // A client falls back only while its own file is absent, and the user's file stays.
            if is_writable && let Some(fallback) = self.fallback_with(base, target) {
                self.files[index].readers.remove(target);
                self.files[fallback].readers.insert(target);
                loaded_text.add(base, TargetSet::only(target));
            } else if self.can_take_rule(target) {
                let role = Role::AlwaysRule;
                self.separate.push(SeparateInstructions { module: base, target, role });
            } else {
                let reason = WithheldBecause::PathTaken(self.files[index].path.clone());
                diagnostics.push(withheld::note(self.chosen, base, target, reason));
            }
        }
    }

    /// Those of a new file's loaders that would get text twice if it started with `base`.
    fn would_get_twice(
        &self,
        base: ModuleId,
        loaders: Loaders,
        loaded_text: &LoadedText<'_>,
    ) -> TargetSet {
        let mut twice = loaded_text.targets_with(base) & loaders.all;
        for equal in self.files.iter().filter(|other| other.base == Some(base)) {
            twice = twice - equal.loaders.unharmed_by_copy(loaders);
        }
        twice
    }

    /// The instructions to give to targets that have none. Best are those that they would fall
    /// back on or that were written for them; otherwise it is the first by precedence.
    fn best_native_for(&self, targets: TargetSet) -> Option<ModuleId> {
        let shareable =
            || self.natives_without_stubs().filter(|&id| self.chosen.can_share(id, targets));
        let suits_one = |id: &ModuleId| targets.ids().any(|target| self.suits(*id, target));
        shareable().find(suits_one).or_else(|| shareable().next())
    }

    fn suits(&self, module: ModuleId, target: TargetId) -> bool {
        let Some(native) = self.chosen.candidates[module].native() else { return false };
        native.homes.iter().any(|home| self.chosen.reach.falls_back_on(target, home))
            || native.platform.as_ref() == Some(&self.chosen.target(target).binding.name)
    }

    /// A file with this base that the target loads for as long as it has no file of its own.
    fn fallback_with(&self, base: ModuleId, target: TargetId) -> Option<usize> {
        self.files.iter().position(|file| {
            file.base == Some(base) && self.chosen.reach.falls_back_on(target, &file.path)
        })
    }

    /// An always-on rule applies to the whole project, so it cannot replace a nested file.
    fn can_take_rule(&self, target: TargetId) -> bool {
        self.scope.is_root() && has_rule_files(self.chosen.target(target))
    }

    /// Joins the files that must stay equal for some client to send them only once.
    fn merge_equal_files(&mut self) {
        let mut index = 0;
        while index < self.files.len() {
            let mut later = index + 1..self.files.len();
            match later.find(|&other| self.must_stay_equal(index, other)) {
                Some(other) => {
                    // The merged file has more loaders, so it is compared with the rest again.
                    let copy = self.files.remove(other);
                    self.files[index].add_copy(copy);
                }
                None => index += 1,
            }
        }
    }

    fn must_stay_equal(&self, first: usize, second: usize) -> bool {
        let (a, b) = (&self.files[first], &self.files[second]);
        // kfc knows nothing of the text in a user's file that is not one of these modules.
        let is_unknown = |file: &InstructionsFile| file.is_read_only && !file.is_home;
        if a.base != b.base || is_unknown(a) || is_unknown(b) {
            return false;
        }

        let sends_them_once = a.loaders.unharmed_by_copy(b.loaders) & b.loaders.all;
        // Text that is compiled for two models would not be equal anyway.
        let readers = a.readers | b.readers;
        sends_them_once
            .ids()
            .any(|target| (readers - self.chosen.targets_with_model_of(target)).is_empty())
    }

    /// A stub's own lines are meant for its client alone, so a stub is never shared.
    fn natives_without_stubs(&self) -> impl Iterator<Item = ModuleId> {
        self.natives.iter().copied().filter(|&id| self.imports_of(id).is_empty())
    }

    /// The other always-on files of this scope that a module names after an `@`.
    fn imports_of(&self, module: ModuleId) -> Vec<RelPath> {
        let Some(native) = self.chosen.candidates[module].native() else { return Vec::new() };
        let imports = native.imports.iter().map(|path| self.chosen.reach.through_links(path));
        imports.filter(|path| !native.homes.contains(path) && self.is_always_on(path)).collect()
    }

    fn is_always_on(&self, path: &RelPath) -> bool {
        self.natives.iter().any(|&id| self.chosen.candidates[id].homes().contains(path))
            || self.usual_paths().any(|usual| usual == *path)
    }

    /// Where the target's binding would put its file for this scope.
    fn usual_path(&self, target: TargetId) -> Option<RelPath> {
        let target = self.chosen.target(target);
        if !self.scope.is_root() && !target.binding.nests_instructions() {
            return None;
        }
        let name = target.in_own_terms(target.binding.instructions()?)?;
        Some(self.chosen.reach.through_links(&self.scope.join(&name)))
    }

    fn usual_paths(&self) -> impl Iterator<Item = RelPath> {
        self.chosen.target_ids().filter_map(|target| self.usual_path(target))
    }

    fn position(&self, path: &RelPath) -> Option<usize> {
        self.files.iter().position(|file| file.path == *path)
    }
}
