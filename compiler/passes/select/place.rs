//! Where one target's binding puts one module.

use super::{Instructions, ModuleId, Placement, Selected, TargetSet, output, withheld};
use crate::diagnostic::{Diagnostic, Diagnostics, listed, rules};
use crate::files::RelPath;
use crate::source::module::{Header, Role, unprefixed};
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::slug;

#[derive(Clone, Copy)]
pub struct Placing<'a> {
    pub selected: Selected<'a>,
    pub instructions: &'a Instructions,
}

impl Placing<'_> {
    /// The placements of a module that is no client's own file, for all the targets that want it.
    pub fn ordinary(self, module: ModuleId, diagnostics: &mut Diagnostics) -> Vec<Placement> {
        let mut placements: Vec<Placement> = Vec::new();
        let mut shut_out = Vec::new();
        for target in self.selected.wanted_by[module].ids() {
            let role = self.role_for(module, target, diagnostics);
            let Some(own) = self.place(module, target, role, diagnostics) else { continue };
            let seat = self.seat(module, target).filter(|seat| seat.is_closed);
            let index = output(self.selected.reach.targets[target], role)
                .and_then(|output| output.index.as_ref());
            if let Some(seat) = seat.filter(|seat| seat.path == own.path || index.is_some()) {
                shut_out.push((target, &seat.path));
                if own.combined {
                    continue;
                }
            }
            match placements.iter_mut().find(|placement| placement.path == own.path) {
                Some(shared) => {
                    shared.owners |= own.owners;
                    shared.readers |= own.readers;
                }
                None => placements.push(own),
            }
        }
        for (target, path) in shut_out {
            let loads = |placement: &Placement| {
                self.selected.reach.loaders(&placement.path).all.contains(target)
            };
            if !placements.iter().any(loads) {
                diagnostics.push(withheld::note(
                    self.selected,
                    module,
                    target,
                    withheld::Reason::Closed(path),
                ));
            }
        }
        placements
    }

    fn seat(&self, module: ModuleId, target: TargetId) -> Option<&super::AlwaysOn> {
        // Without the project's folders, instructions for one of them go with the rest.
        let scope = &self.selected.candidates[module].header.place;
        self.instructions.seat(scope, target).or_else(|| self.instructions.top(target))
    }

    /// Instructions that cannot go in the always-on file go in a rule, where there is such a thing.
    fn role_for(self, module: ModuleId, target: TargetId, diagnostics: &mut Diagnostics) -> Role {
        let (header, targets) =
            (self.selected.candidates[module].header, self.selected.reach.targets);
        let Some(seat) = self.seat(module, target).filter(|_| header.role == Role::Instructions)
        else {
            return header.role;
        };
        let unmeant = seat.readers - self.selected.wanted_by[module];
        let has_rules =
            output(targets[target], Role::AlwaysRule).is_some_and(|rule| !rule.is_combined());
        if (seat.is_closed || !unmeant.is_empty()) && header.place.is_root() && has_rules {
            return Role::AlwaysRule;
        }
        if let Some((_, span)) = header.targets.first().filter(|_| !unmeant.is_empty()) {
            let others = listed(unmeant.ids().map(|other| &targets[other].name));
            let name = &targets[target].name;
            let warning = rules::SHARED_CONDITION.says(format!(
                "this is for {name}, but reaches {others} too, by the file that they share"
            ));
            diagnostics.push(warning.at(span).hint(format!(
                "merge it with their text and drop `targets`, or give {name} an `output` of its own"
            )));
        }
        header.role
    }

    pub fn place(
        self,
        id: ModuleId,
        index: TargetId,
        role: Role,
        diagnostics: &mut Diagnostics,
    ) -> Option<Placement> {
        let (module, reach) = (self.selected.candidates[id], self.selected.reach);
        let (header, target) = (module.header, reach.targets[index]);
        let mut placement = Placement::new(id, role, header.place.clone(), TargetSet::only(index));
        match role {
            Role::Partial => return None,
            Role::Scaffold if target.binding.is_in_project() => return Some(placement),
            // A pack's author cannot know that it will be built where there is no project.
            Role::Scaffold if module.file.pack.is_some() => return None,
            _ => {}
        }
        if !target.binding.outputs.contains_key(&header.role) {
            diagnostics.push(no_place(header, target));
        }
        let output = output(target, role)?;
        let pattern = &output.path.as_ref()?.value;
        placement.combined = output.is_combined();
        let scope =
            if target.binding.is_in_project() { &header.place } else { &RelPath::default() };
        let real = |pattern: &RelPath| reach.real(&scope.join(&fill(pattern, header, target)));
        if Some(pattern) == target.binding.instructions() && placement.combined {
            let seat = self.seat(id, index)?;
            (placement.path, placement.readers) = (seat.path.clone(), seat.readers);
        } else {
            placement.path = real(pattern);
        }
        placement.files = (!module.file.files.is_empty()).then(|| match &output.files {
            Some(folder) => real(folder),
            None if placement.path.name().eq_ignore_ascii_case("SKILL.md") => {
                placement.path.parent()
            }
            None => placement.path.parent().child(&header.name),
        });
        placement.joined_files.clone_from(&output.joined_files);
        Some(placement)
    }
}

fn no_place(header: &Header, target: &Target) -> Diagnostic {
    let (title, kind, name) = (&target.binding.title, header.role.kind(), &header.name);
    let warning = rules::UNSUPPORTED
        .says(format!("{title} has no place for the {kind} `{name}`"))
        .because(format!("{title} has no {kind}"))
        .at(&header.span)
        .for_target(&target.name)
        .hint(format!("leave it out with `kf: {{targets: [\"!{}\"]}}`", target.name));
    if header.native.is_some() { warning.into_note() } else { warning }
}

/// One of a binding's paths, with its placeholders filled in.
pub fn fill(pattern: &RelPath, header: &Header, target: &Target) -> RelPath {
    let mut path = pattern.as_str().replace("{name}", header.file.as_ref().unwrap_or(&header.name));
    if path.contains('{') {
        let slug = header.file.clone().unwrap_or_else(|| slug(&header.name));
        path = path
            .replace("{slug}", &slug)
            .replace("{label}", unprefixed(&slug))
            .replace("{model}", &target.profile.id);
    }
    RelPath::default().child(&path)
}
