//! Which modules each target wants, once overrides are applied and duplicates refused.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{CandidateModule, ModuleId, TargetSet};
use crate::diagnostic::{Diagnostic, Diagnostics, rules, suggest};
use crate::files::fold_case;
use crate::source::module::{Kind, Role};
use crate::source::negation::Negatable;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

pub struct ModuleChoices {
    /// For each module, the targets that want it.
    pub wanted_by: Vec<TargetSet>,
    /// From a pack's module to the project's module that replaces it.
    pub overridden: HashMap<ModuleId, ModuleId>,
}

pub fn for_targets(
    candidates: &[CandidateModule<'_>],
    targets: &[&Target],
    diagnostics: &mut Diagnostics,
) -> ModuleChoices {
    let mut wanted_by = vec![TargetSet::default(); candidates.len()];
    let mut overridden = HashMap::default();
    for (id, target) in TargetId::enumerate(targets) {
        let modules = admitted_by(target, candidates, &mut overridden, diagnostics);
        check_ids(&modules, candidates, diagnostics);
        check_patterns(target, candidates, diagnostics);
        for module in modules {
            wanted_by[module].insert(id);
        }
    }
    ModuleChoices { wanted_by, overridden }
}

/// The modules that one target gets. Its overrides are added to `all_overridden`.
fn admitted_by(
    target: &Target,
    candidates: &[CandidateModule<'_>],
    all_overridden: &mut HashMap<ModuleId, ModuleId>,
    diagnostics: &mut Diagnostics,
) -> Vec<ModuleId> {
    let mut by_name = HashMap::with_capacity_and_hasher(candidates.len(), Default::default());
    let mut overridden = HashMap::default();
    let mut admitted = Vec::with_capacity(candidates.len());
    for (id, &module) in ModuleId::enumerate(candidates) {
        let header = module.header;
        if !target.has_pack(module.file.pack) || !target.admits(module.file, header) {
            continue;
        }
        // Two clients may each have a file of one name, and a partial is known only by its path.
        let kind = header.role.kind();
        if header.native.is_some() || kind == Kind::Partial {
            admitted.push(id);
            continue;
        }

        // The folder is part of the name, since each folder may have its own `AGENTS`.
        let folder = (!header.place.is_root()).then_some(&header.place);
        match by_name.entry((kind, fold_case(&header.name), folder)) {
            Entry::Vacant(entry) => {
                entry.insert(id);
            }
            Entry::Occupied(mut entry) => {
                let earlier = *entry.get();
                if !overrides(module, candidates[earlier]) {
                    let what = format!("the {kind} `{}`", header.name);
                    diagnostics.push(duplicate(candidates[earlier], module, &what));
                    continue;
                }
                entry.insert(id);
                overridden.insert(earlier, id);
            }
        }
        admitted.push(id);
    }

    admitted.retain(|id| !overridden.contains_key(id));
    all_overridden.extend(overridden);
    admitted
}

/// Packs come first among the candidates, so a module of the project is always the later one.
fn overrides(later: CandidateModule<'_>, earlier: CandidateModule<'_>) -> bool {
    later.header.overrides && later.file.pack.is_none() && earlier.file.pack.is_some()
}

fn check_ids(
    modules: &[ModuleId],
    candidates: &[CandidateModule<'_>],
    diagnostics: &mut Diagnostics,
) {
    let mut by_id = HashMap::default();
    for module in modules.iter().map(|&module| candidates[module]) {
        if let Some(id) = &module.header.id
            && let Some(first) = by_id.insert(id, module)
        {
            diagnostics.push(duplicate(first, module, &format!("`{id}`")));
        }
    }
}

/// A name under `modules` that matches nothing is a typo, and would silently leave a module out.
fn check_patterns(
    target: &Target,
    candidates: &[CandidateModule<'_>],
    diagnostics: &mut Diagnostics,
) {
    for pattern in target.selections.iter().flat_map(|selection| selection.patterns()) {
        if candidates.iter().any(|module| pattern.matches(module.file, module.header)) {
            continue;
        }
        let name = Negatable::parse(&pattern.written).text;
        let known = candidates.iter().map(|module| &module.header.name);
        let error = rules::UNKNOWN_NAME.says(format!("no module matches `{name}`"));
        diagnostics.push(error.at(&pattern.written.span).hint(suggest(name, known)));
    }
}

fn duplicate(first: CandidateModule<'_>, second: CandidateModule<'_>, what: &str) -> Diagnostic {
    let hint = if first.file.pack.is_some() && second.file.pack.is_none() {
        "rename yours, or replace the pack's with `kf: {overrides: true}`"
    } else if second.header.role == Role::Instructions {
        "rename one, or say which folder each is for with `kf: {scope: FOLDER}`"
    } else {
        "rename one of them"
    };
    rules::DUPLICATE_MODULE
        .says(format!("{} and {} are both {what}", first.path(), second.path()))
        .at(&second.header.span)
        .also(&first.header.span, "the other one")
        .hint(hint)
}
