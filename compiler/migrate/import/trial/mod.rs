//! The first build, tried in memory, until it would harm nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::json;

use super::config::{config_bytes, config_text};
use super::destination::ImportDestination;
use super::proposal::ImportProposal;
use super::settings::slot;
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Locator, Span, rules};
use crate::engine::manifest::{FileRecord, Manifest};
use crate::engine::{Action, Build, Compilation, Plan, Session, bytes_after};
use crate::files::{Drafts, File, Fingerprint, RelPath};
use crate::source::config;
use crate::source::module::Kind;
use crate::source::target::Request;

/// A proposal that has passed its trial.
pub struct TestedImport {
    /// All that is to be written but kf.yaml.
    pub drafts: Drafts,
    /// `None` if it needs no change.
    pub config: Option<Vec<u8>>,
    pub claimed: Manifest,
    /// The files that the first build will create, and those that it will add to.
    pub created: Vec<String>,
    pub extended: Vec<String>,
}

pub fn settle(
    proposal: &mut ImportProposal<'_>,
    destination: &ImportDestination,
) -> Result<TestedImport, Diagnostics> {
    // A round that does not end it takes something back for good, so this is never reached in earnest.
    const MOST_ROUNDS: usize = 12;
    let mut faults = Diagnostics::default();
    for _ in 0..MOST_ROUNDS {
        let mut drafts = proposal.drafts();
        refuse_to_overwrite(&mut drafts, destination)?;
        let claimed = proposal.claimed(&proposal.first_target());
        let request = Request {
            config: Some(config_text(proposal)?),
            drafts: Arc::new(drafts),
            ..Request::default()
        };
        let session = Session::trial(destination.tree.root(), &request, claimed.clone())?;
        let build = session.compile();
        let (plans, found) = build.plan_for_trial();
        let mut trial = TrialRound {
            proposal,
            session: &session,
            build: &build,
            plans: &plans,
            took_back: false,
        };
        faults = trial.judge(found);
        if trial.took_back {
            continue;
        }
        if faults.has_errors() {
            break;
        }
        let changed = |action| {
            let changes =
                plans.iter().flat_map(|plan| plan.changes.iter().map(move |change| (plan, change)));
            let of_action = changes.filter(|(_, change)| change.action == action);
            of_action.map(|(plan, change)| plan.folder.show(&change.path)).collect()
        };
        return Ok(TestedImport {
            config: config_bytes(proposal)?,
            claimed: as_the_build_would_record(claimed, &plans),
            created: changed(Action::Create),
            extended: changed(Action::Update),
            drafts: request.drafts,
        });
    }
    let error = rules::CANNOT_IMPORT.says("the first build would fail, so nothing was imported");
    faults.push(error.hint("mend what is named above, or leave it out with `--exclude`"));
    Err(faults)
}

/// Drops the drafts that are there already, as after an import that was killed.
fn refuse_to_overwrite(
    drafts: &mut BTreeMap<RelPath, File>,
    destination: &ImportDestination,
) -> Result<(), Diagnostics> {
    let tree = &destination.tree;
    let mut errors = Diagnostics::default();
    drafts.retain(|path, draft| match std::fs::read(tree.on_disk(path)) {
        Ok(bytes) if bytes == draft.bytes => false,
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => true,
        _ => {
            let error = rules::NOT_OWNED
                .says(format!("{path} exists, and differs from what would be imported"));
            errors.push(error.at(&Span::whole(path)).hint("move it aside, and import again"));
            true
        }
    });
    errors.or_errors()
}

/// Gives the claims the targets and sources that a build would, so that `check` passes at once.
fn as_the_build_would_record(mut claimed: Manifest, plans: &[Plan]) -> Manifest {
    let Some(plan) = plans.iter().find(|plan| plan.folder.is_projects_own()) else {
        return claimed;
    };
    let planned = plan.owned();
    let files: HashMap<_, _> = planned.files.iter().map(|record| (&record.path, record)).collect();
    for claim in &mut claimed.files {
        if let Some(&record) = files.get(&claim.path) {
            *claim = FileRecord { hash: claim.hash, unstyled: claim.unstyled, ..record.clone() };
        }
    }
    for claim in &mut claimed.entries {
        let mut records = planned.entries.iter();
        let same = records.find(|record| {
            (&record.path, &record.slot, record.hash) == (&claim.path, &claim.slot, claim.hash)
        });
        same.into_iter().for_each(|record| *claim = record.clone());
    }
    if !claimed.is_empty() {
        claimed.targets.clone_from(&plan.manifest.targets);
    }
    claimed
}

struct TrialRound<'t, 'a> {
    proposal: &'t mut ImportProposal<'a>,
    session: &'t Session,
    build: &'t Build<'t>,
    plans: &'t [Plan],
    took_back: bool,
}

impl TrialRound<'_, '_> {
    /// Takes back what would do harm. Gives the errors that it has no answer to.
    fn judge(&mut self, found: Diagnostics) -> Diagnostics {
        let owners = self.owners();
        let mut faults = Diagnostics::default();
        let (errors, milder): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|found| found.level == Level::Error);
        for error in errors {
            if !self.answer(&error, &owners) {
                faults.push(error);
            }
        }
        for (compilation, plan) in self.build.with(self.plans) {
            if plan.folder.is_projects_own() {
                self.keep_originals(compilation, plan, &owners);
                self.keep_settings(compilation);
                self.avoid_repeats(compilation);
            }
            // A build would stop there with or without this import, or else the folder is another's.
            let is_imports_doing =
                |obstacle: &&Diagnostic| obstacle.rule != rules::EDITED_OUTPUT.name;
            for obstacle in plan.obstacles.iter().filter(is_imports_doing) {
                if self.proposal.is_same_folder() && !self.answer(obstacle, &owners) {
                    faults.push(obstacle.clone());
                }
            }
        }
        if !self.took_back && !faults.has_errors() {
            let audit = self.session.settle(self.session.audit());
            self.accept_what_was_there(milder.into_iter().chain(audit), &owners);
        }
        faults
    }

    /// From each path that a copy has, here or at its home, to that copy.
    fn owners(&self) -> HashMap<RelPath, usize> {
        let folder = self.proposal.modules_folder();
        let mut owners = HashMap::default();
        for (index, copy) in
            self.proposal.copies.iter().enumerate().filter(|(_, copy)| copy.stays.is_none())
        {
            owners.extend(
                [folder.join(&copy.path)]
                    .into_iter()
                    .chain(copy.extents())
                    .map(|path| (path, index)),
            );
            if copy.kind == Kind::Skill {
                owners.insert(folder.join(&copy.path).parent(), index);
            }
        }
        owners
    }

    fn keep_in_place(&mut self, copy: usize, reason: String) {
        self.proposal.copies[copy].stays.get_or_insert(reason);
        self.took_back = true;
    }

    /// Whether something could be taken back that the error is about.
    fn answer(&mut self, error: &Diagnostic, owners: &HashMap<RelPath, usize>) -> bool {
        let Some(span) = &error.span else { return false };
        let place = Locator::new(Some(&self.session.project.tree)).locate(span);
        let reason = match place.line {
            Some(line) => format!("at line {}, {}", line.saturating_sub(1).max(1), error.message),
            None => error.message.clone(),
        };
        if let Some(copy) = owner(owners, &span.file) {
            self.keep_in_place(copy, reason);
            return true;
        }
        let inside_root = span.file.after(&self.proposal.destination.root).and_then(RelPath::new);
        let is_settings = span.file.as_str() == config::FILE
            || self.proposal.survey.clients.of_settings(&span.file).is_some();
        let took_back = inside_root
            .and_then(|path| self.proposal.foreign.take_module(&path))
            .inspect(|module| self.proposal.foreign.leave_until_fixed(&module.origin, &reason))
            .is_some()
            || (is_settings && self.keep_all_settings())
            || (error.rule == rules::NOT_OWNED.name && !is_settings && self.make_way(&span.file));
        self.took_back |= took_back;
        // Several errors may have one cause, which the first of them has removed.
        took_back || self.took_back
    }

    fn keep_all_settings(&mut self) -> bool {
        let moving = self.proposal.settings.iter_mut().filter(|setting| !setting.stays);
        moving.map(|setting| setting.stays = true).count() > 0
    }

    /// A file is where the build would write. It stays, unless the tool that kfc replaces made it.
    fn make_way(&mut self, path: &RelPath) -> bool {
        let bytes = std::fs::read(self.session.project.tree.on_disk(path));
        if let Some(bytes) = bytes.ok().filter(|_| self.proposal.foreign.replaces_output) {
            return self
                .proposal
                .superseded
                .insert(path.clone(), Fingerprint::of(&bytes))
                .is_none();
        }
        let skill = path
            .ancestors()
            .find(|folder| self.session.project.tree.exists(&folder.child("SKILL.md")));
        self.proposal.left_out.insert(skill.unwrap_or_else(|| path.clone()))
    }

    /// A copy must come back as it was. Only instructions may gain lines, at their end.
    fn keep_originals(
        &mut self,
        compilation: &Compilation<'_>,
        plan: &Plan,
        owners: &HashMap<RelPath, usize>,
    ) {
        let tree = &self.session.project.tree;
        for change in plan.changes.iter().filter(|change| change.action != Action::Create) {
            let Some(index) =
                owner(owners, &change.path).filter(|_| self.proposal.is_same_folder())
            else {
                continue;
            };
            let copy = &self.proposal.copies[index];
            let only_grows = || {
                let before = std::fs::read(tree.on_disk(&change.path)).unwrap_or_default();
                bytes_after(compilation, change).is_ok_and(|after| after.starts_with(&before))
            };
            let is_harmless = change.action == Action::Update
                && (copy.has_options() || (copy.kind == Kind::Instructions && only_grows()));
            if !is_harmless {
                self.keep_in_place(index, "a module would not give it back as it is".into());
            }
        }
        // Another tool's block is in no module, so a copy that kfc makes of the file would lack it.
        for file in &compilation.site.layout.instructions.files {
            let base = file
                .base
                .and_then(|base| owner(owners, &compilation.site.candidates[base].file.entry.path));
            let Some(index) = base.filter(|&index| self.proposal.copies[index].has_blocks) else {
                continue;
            };
            let homes = &self.proposal.copies[index].homes;
            if file.copies.iter().chain([&file.path]).any(|path| !homes.contains(path)) {
                self.keep_in_place(
                    index,
                    "other clients need the block that another tool has in it".into(),
                );
            }
        }
    }

    /// An entry moves to kf.yaml only if the build gives each client just what that had.
    fn keep_settings(&mut self, compilation: &Compilation<'_>) {
        let mut wanted: HashMap<_, Vec<_>> = HashMap::default();
        for entry in compilation.entries.iter().map(|wanted| &wanted.entry) {
            wanted.entry((&entry.file, &entry.slot)).or_default().push(&entry.value);
        }
        for setting in self.proposal.settings.iter_mut().filter(|setting| !setting.stays) {
            let comes_back = setting.items.iter().all(|(file, item)| {
                wanted
                    .get(&(&file.path, &slot(item)))
                    .is_some_and(|values| values.contains(&&item.written))
            });
            // A list that holds one item twice would lose the second.
            let items = setting
                .items
                .iter()
                .map(|(file, item)| (&file.path, &item.at, item.written.to_string()));
            if !comes_back || items.collect::<BTreeSet<_>>().len() < setting.items.len() {
                setting.stays = true;
                self.took_back = true;
            }
        }
    }

    /// No client that the repository has is given text twice for the sake of another.
    fn avoid_repeats(&mut self, compilation: &Compilation<'_>) {
        let files = compilation.site.layout.instructions.files.iter();
        for file in
            files.filter(|file| !file.repeats_for.is_empty() && self.proposal.destination.is_new())
        {
            let made = file.copies.iter().chain([&file.path]);
            for path in made.filter(|path| !self.session.project.tree.exists(path)) {
                self.took_back |= self.proposal.left_out.insert(path.clone());
            }
        }
    }

    fn has_been_given(&self, target: &String, source: Option<&RelPath>) -> bool {
        self.proposal.survey.generated.owned.entries.iter().any(|record| {
            record.targets.contains(target)
                && source.is_some_and(|file| record.sources.contains(file))
        })
    }

    /// What the repository lived with before kfc does not fail its first commit.
    fn accept_what_was_there(
        &mut self,
        found: impl Iterator<Item = Diagnostic>,
        owners: &HashMap<RelPath, usize>,
    ) {
        let imported: HashSet<_> = self.proposal.survey.in_place.files.iter().collect();
        let drafts = &self.session.project.tree.drafts;
        let is_imports_doing = |path: &RelPath| {
            imported.contains(path) || drafts.contains_key(path) || owner(owners, path).is_some()
        };
        let moves_settings = self.proposal.settings.iter().any(|setting| !setting.stays);
        for finding in found.filter(|finding| (Level::Warn..=Level::Deny).contains(&finding.level))
        {
            let file = finding.span.as_ref().map(|span| &span.file);
            let is_in_config = file.is_some_and(|file| file.as_str() == config::FILE);
            let is_new = self.proposal.destination.is_new()
                || file.is_some_and(is_imports_doing)
                || (is_in_config && moves_settings);
            if !is_new || finding.rule == rules::LINK_AS_TEXT.name {
                continue;
            }
            match &finding.target {
                // A guard that it has been getting is not given up unasked: the build will say so.
                Some(target)
                    if self.has_been_given(target, file)
                        && finding.rule == rules::LOST_GUARD.name => {}
                Some(target) if finding.rule == rules::LOST_GUARD.name => {
                    let options = self.proposal.targets.entry(target.clone()).or_default();
                    options.insert("lints".into(), json!({ rules::LOST_GUARD.name: "note" }));
                }
                // A secret, or a guard that does nothing, is left in its client's file and not spread.
                _ if is_in_config && finding.level == Level::Deny && self.keep_all_settings() => {
                    self.took_back = true;
                    return self.proposal.lints.clear();
                }
                _ => {
                    let level = if finding.level == Level::Deny { "warn" } else { "note" };
                    self.proposal.lints.insert(finding.rule.into(), level);
                }
            }
        }
    }
}

fn owner(owners: &HashMap<RelPath, usize>, path: &RelPath) -> Option<usize> {
    [path.clone()].into_iter().chain(path.ancestors()).find_map(|path| owners.get(&path).copied())
}
