//! Which modules one target gets, once overrides are applied and duplicates refused.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{Candidate, ModuleId};
use crate::diagnostic::{Diagnostic, Diagnostics, rules, suggest};
use crate::files::fold_case;
use crate::source::module::{Kind, Role};
use crate::source::target::{Target, negation};

pub struct Chosen {
    pub modules: Vec<ModuleId>,
    /// From a pack's module to the project's, which stands in for it.
    pub overridden: HashMap<ModuleId, ModuleId>,
}

pub fn choose(
    candidates: &[Candidate<'_>],
    target: &Target,
    diagnostics: &mut Diagnostics,
) -> Chosen {
    let mut named = HashMap::with_capacity_and_hasher(candidates.len(), Default::default());
    let mut overridden = HashMap::default();
    let mut admitted = Vec::with_capacity(candidates.len());
    for (id, module) in ModuleId::enumerate(candidates) {
        if !target.has_pack(module.file.pack) || !target.admits(module.file, module.header) {
            continue;
        }
        let header = module.header;
        // Clients do have files of one name, and each keeps its own.
        if header.native.is_some() {
            admitted.push(id);
            continue;
        }
        // Each folder may have its own `AGENTS`, and a partial is known by its path alone.
        let place = (!header.place.is_root()).then_some(&header.place);
        let partial = (header.role.kind() == Kind::Partial).then_some(id);
        match named.entry((header.role.kind(), fold_case(&header.name), place, partial)) {
            Entry::Vacant(entry) => drop(entry.insert(id)),
            // Packs come first among the candidates, so the project's module is the later one.
            Entry::Occupied(mut entry)
                if header.overrides
                    && module.file.pack.is_none()
                    && candidates[*entry.get()].file.pack.is_some() =>
            {
                overridden.insert(entry.insert(id), id);
            }
            Entry::Occupied(entry) => {
                diagnostics.push(duplicate(
                    &candidates[*entry.get()],
                    module,
                    &format!("the {} `{}`", header.role.kind(), header.name),
                ));
                continue;
            }
        }
        admitted.push(id);
    }
    admitted.retain(|id| !overridden.contains_key(id));

    let mut ids = HashMap::default();
    for module in admitted.iter().map(|&id| &candidates[id]) {
        if let Some(id) = &module.header.id
            && let Some(first) = ids.insert(id, module)
        {
            diagnostics.push(duplicate(first, module, &format!("`{id}`")));
        }
    }
    check_patterns(candidates, target, diagnostics);
    Chosen { modules: admitted, overridden }
}

fn duplicate(first: &Candidate<'_>, second: &Candidate<'_>, what: &str) -> Diagnostic {
    let message =
        format!("{} and {} are both {what}", first.file.entry.path, second.file.entry.path);
    let hint = match (first.file.pack, second.file.pack) {
        (Some(_), None) => "rename yours, or replace the pack's with `kf: {overrides: true}`",
        _ if second.header.role == Role::Instructions => {
            "rename one, or say which folder each is for with `kf: {scope: FOLDER}`"
        }
        _ => "rename one of them",
    };
    rules::DUPLICATE_MODULE
        .says(message)
        .at(&second.header.span)
        .also(&first.header.span, "the other one")
        .hint(hint)
}

/// A name in `modules` that matches nothing is a slip, and would silently leave a module out.
fn check_patterns(candidates: &[Candidate<'_>], target: &Target, diagnostics: &mut Diagnostics) {
    for pattern in target.selections.iter().flat_map(|selection| &selection.0) {
        if !candidates.iter().any(|module| pattern.matches(module.file, module.header)) {
            let name = negation(&pattern.written).1;
            let error = rules::UNKNOWN_NAME
                .says(format!("no module matches `{name}`"))
                .at(&pattern.written.span);
            diagnostics.push(
                error.hint(suggest(name, candidates.iter().map(|module| &module.header.name))),
            );
        }
    }
}
