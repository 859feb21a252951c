//! One round of the trial: looks at a planned build, and takes back from the proposal whatever
//! causes an error or changes an original.

use std::collections::BTreeSet;
use std::fs;

use foldhash::HashMap;

use super::lints::{Tolerance, tolerate_existing_faults};
use super::owners::CopyOwners;
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Locator, Span, rules};
use crate::engine::{
    Action, Build, Change, Compilation, Plan, PlannedFolder, Session, bytes_after,
};
use crate::files::{Fingerprint, RelPath, Tree};
use crate::migrate::import::copies::{CopyId, ModuleCopy};
use crate::migrate::import::proposal::ImportProposal;
use crate::migrate::import::settings::SettingGroup;
use crate::source::config;
use crate::source::module::Kind;

pub enum RoundResult {
    Harmless,
    /// The proposal has changed, and must be tried again. That may clear these errors too.
    Revised(Diagnostics),
    /// Nothing is left to take back that would clear these errors.
    Failed(Diagnostics),
}

/// `diagnostics` are those that came with the `plans`.
pub fn judge(
    proposal: &mut ImportProposal<'_>,
    session: &Session,
    build: &Build<'_>,
    plans: &[Plan],
    diagnostics: Diagnostics,
) -> RoundResult {
    let mut round = TrialRound {
        owners: CopyOwners::new(proposal),
        proposal,
        tree: &session.project.tree,
        is_revised: false,
        errors: Diagnostics::default(),
    };
    let (errors, lints): (Vec<_>, Vec<_>) =
        diagnostics.into_iter().partition(|diagnostic| diagnostic.level == Level::Error);
    for error in &errors {
        round.handle_error(error);
    }
    for PlannedFolder { compilation, plan } in build.folders_of(plans) {
        round.check_folder(compilation, plan);
    }

    if round.is_revised {
        return RoundResult::Revised(round.errors);
    }
    if round.errors.has_errors() {
        return RoundResult::Failed(round.errors);
    }
    // Only the final proposal's lints matter, so they come last.
    match tolerate_existing_faults(round.proposal, session, &round.owners, lints) {
        Tolerance::LevelsLowered => RoundResult::Harmless,
        Tolerance::SettingsKept => RoundResult::Revised(round.errors),
    }
}

struct TrialRound<'r, 'a> {
    proposal: &'r mut ImportProposal<'a>,
    /// The project, with the proposal's drafts in it.
    tree: &'r Tree,
    owners: CopyOwners,
    is_revised: bool,
    /// The errors for which nothing could be taken back.
    errors: Diagnostics,
}

impl TrialRound<'_, '_> {
    fn check_folder(&mut self, compilation: &Compilation<'_>, plan: &Plan) {
        if plan.folder.is_projects_own() {
            self.keep_originals_that_would_change(compilation, plan);
            self.keep_blocks_that_others_need(compilation);
            self.keep_settings_that_would_change(compilation);
            self.leave_out_repeats(compilation);
        }
        // The files in the way of an import from another folder are not the imported ones, and an
        // edited output would stop a build with or without this import.
        if self.proposal.is_same_folder() {
            for obstacle in &plan.obstacles {
                if obstacle.rule != rules::EDITED_OUTPUT.name {
                    self.handle_error(obstacle);
                }
            }
        }
    }

    fn handle_error(&mut self, error: &Diagnostic) {
        let Some(span) = &error.span else { return self.errors.push(error.clone()) };
        self.take_back_cause(error, span);
        // Several errors may have one cause, which the first of them has removed.
        if !self.is_revised {
            self.errors.push(error.clone());
        }
    }

    /// Takes back the part of the proposal that is at `span`, if there is one.
    fn take_back_cause(&mut self, error: &Diagnostic, span: &Span) {
        let file = &span.file;
        if let Some(copy) = self.owners.of(file) {
            return self.keep_in_place(copy, self.reason_from(error, span));
        }
        let within_root = file.after(&self.proposal.destination.root).and_then(RelPath::new);
        if let Some(module) = within_root.and_then(|path| self.proposal.foreign.take_module(&path))
        {
            let reason = self.reason_from(error, span);
            self.proposal.foreign.leave_until_fixed(&module.origin, &reason);
            self.is_revised = true;
            return;
        }

        let is_settings = file.as_str() == config::FILE
            || self.proposal.survey.clients.of_settings(file).is_some();
        if is_settings {
            self.is_revised |= self.proposal.moves_settings();
            self.proposal.keep_settings_in_place();
        } else if error.rule == rules::NOT_OWNED.name {
            self.avoid_or_replace(file);
        }
    }

    fn reason_from(&self, error: &Diagnostic, span: &Span) -> String {
        let Some(line) = Locator::new(Some(self.tree)).locate(span).line else {
            return error.message.clone();
        };
        // The user is told of the original, which lacks the module's line for `kf`.
        format!("at line {}, {}", line.saturating_sub(1).max(1), error.message)
    }

    fn keep_in_place(&mut self, copy: CopyId, reason: String) {
        self.proposal.copies[copy].keep_in_place(reason);
        self.is_revised = true;
    }

    /// A file is where the build would write. It stays, unless the tool that kfc replaces made it.
    fn avoid_or_replace(&mut self, path: &RelPath) {
        if self.proposal.foreign.replaces_output
            && let Ok(bytes) = fs::read(self.tree.on_disk(path))
        {
            let earlier = self.proposal.superseded.insert(path.clone(), Fingerprint::of(&bytes));
            self.is_revised |= earlier.is_none();
            return;
        }
        let skill = path.ancestors().find(|folder| self.tree.exists(&folder.child("SKILL.md")));
        self.is_revised |= self.proposal.left_out.insert(skill.unwrap_or_else(|| path.clone()));
    }

    fn keep_originals_that_would_change(&mut self, compilation: &Compilation<'_>, plan: &Plan) {
        if !self.proposal.is_same_folder() {
            return;
        }
        for change in &plan.changes {
            if let Some(copy) = self.owners.of(&change.path)
                && !self.is_harmless(change, &self.proposal.copies[copy], compilation)
            {
                self.keep_in_place(copy, "a build from a module would change it".into());
            }
        }
    }

    /// An original must come back as it was. But one that has a `kf` key was written to be
    /// compiled, and instructions may gain other modules' text at their end.
    fn is_harmless(
        &self,
        change: &Change,
        copy: &ModuleCopy,
        compilation: &Compilation<'_>,
    ) -> bool {
        match change.action {
            Action::Create => true,
            Action::Remove => false,
            Action::Update if copy.has_own_kf_key() => true,
            Action::Update => {
                copy.kind == Kind::Instructions && self.only_appends(change, compilation)
            }
        }
    }

    fn only_appends(&self, change: &Change, compilation: &Compilation<'_>) -> bool {
        let Ok(before) = fs::read(self.tree.on_disk(&change.path)) else { return false };
        bytes_after(compilation, change).is_ok_and(|after| after.starts_with(&before))
    }

    /// Another tool's block is in no module, so a file that kfc makes for another client would lack
    /// it. From a source in place, that client gets the whole file.
    fn keep_blocks_that_others_need(&mut self, compilation: &Compilation<'_>) {
        let layout = &compilation.layout;
        for file in &layout.placements.instructions.files {
            let Some(base) = file.base else { continue };
            let Some(id) = self.owners.of(&layout.candidates[base].file.entry.path) else {
                continue;
            };
            let copy = &self.proposal.copies[id];
            let mut outputs = file.copies.iter().chain([&file.path]);
            if copy.has_foreign_blocks && outputs.any(|path| !copy.homes.contains(path)) {
                self.keep_in_place(
                    id,
                    "other clients need another tool's marked block in it".into(),
                );
            }
        }
    }

    /// A setting moves to kf.yaml only if the build gives each client just what it had.
    fn keep_settings_that_would_change(&mut self, compilation: &Compilation<'_>) {
        let mut built: HashMap<_, Vec<_>> = HashMap::default();
        for entry in compilation.entries.iter().map(|wanted| &wanted.entry) {
            built.entry((&entry.file, &entry.slot)).or_default().push(&entry.value);
        }
        for group in self.proposal.settings.iter_mut().filter(|group| !group.stays) {
            let comes_back = group.items.iter().all(|found| {
                let slot = found.slot();
                built
                    .get(&(found.path, &slot))
                    .is_some_and(|all| all.contains(&&found.item.written))
            });
            if !comes_back || repeats_an_item(group) {
                group.stays = true;
                self.is_revised = true;
            }
        }
    }

    /// A new file for one client is not made if another client would then load its text twice.
    fn leave_out_repeats(&mut self, compilation: &Compilation<'_>) {
        if !self.proposal.destination.is_new() {
            return;
        }
        let files = &compilation.layout.placements.instructions.files;
        for file in files.iter().filter(|file| !file.repeats_for.is_empty()) {
            for path in file.copies.iter().chain([&file.path]) {
                if !self.tree.exists(path) {
                    self.is_revised |= self.proposal.left_out.insert(path.clone());
                }
            }
        }
    }
}

/// A build writes each item of a list once, so it would drop the second of two equal ones.
fn repeats_an_item(group: &SettingGroup<'_>) -> bool {
    let items = group.items.iter();
    let distinct: BTreeSet<_> =
        items.map(|found| (found.path, &found.item.at, found.item.written.to_string())).collect();
    distinct.len() < group.items.len()
}
