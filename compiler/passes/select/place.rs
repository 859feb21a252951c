//! Where a target's binding puts a module.

use super::chosen::ChosenModules;
use super::instructions::{Instructions, InstructionsFile};
use super::placement::has_rule_files;
use super::withheld::{self, WithheldBecause};
use super::{ModuleId, Placement, TargetSet, output_for};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, listed, rules};
use crate::files::RelPath;
use crate::source::module::{Header, Role, unprefixed};
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::slug;

#[derive(Clone, Copy)]
pub struct Placer<'a> {
    pub chosen: ChosenModules<'a>,
    pub instructions: &'a Instructions,
}

impl<'a> Placer<'a> {
    /// The placements of an ordinary module, for all the targets that want it.
    pub fn place_ordinary(self, module: ModuleId, diagnostics: &mut Diagnostics) -> Vec<Placement> {
        let mut placements: Vec<Placement> = Vec::new();
        let mut blocked = Vec::new();
        for target in self.chosen.wanted_by[module].ids() {
            let role = self.role_for(module, target, diagnostics);
            let Some(own) = self.place(module, target, role, diagnostics) else { continue };
            if let Some(file) = self.read_only_file_in_the_way(&own, target) {
                blocked.push((target, file));
                // A file of its own can still be written. Only its line in the index is lost.
                if own.is_combined {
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

        // A blocked target may yet load the module from where another target put it.
        let reach = self.chosen.reach;
        for (target, file) in blocked {
            if !placements.iter().any(|other| reach.loaders(&other.path).all.contains(target)) {
                let reason = WithheldBecause::ReadOnlyFile(file.path.clone());
                diagnostics.push(withheld::note(self.chosen, module, target, reason));
            }
        }
        placements
    }

    /// The usual placement of a module for one target, or `None` if the target does not emit it.
    pub fn place(
        self,
        id: ModuleId,
        target_id: TargetId,
        role: Role,
        diagnostics: &mut Diagnostics,
    ) -> Option<Placement> {
        let module = self.chosen.candidates[id];
        let header = module.header;
        let target = self.chosen.target(target_id);
        let placed_at = |path| Placement::new(id, role, path, TargetSet::only(target_id));
        match role {
            Role::Partial => return None,
            Role::Scaffold if target.binding.is_in_project() => {
                return Some(placed_at(header.place.clone()));
            }
            // No warning: a pack's author cannot know that it will be built into a bundle.
            Role::Scaffold if module.file.pack.is_some() => return None,
            _ => {}
        }
        if !target.binding.outputs.contains_key(&header.role) {
            diagnostics.push(unsupported_kind(header, target));
        }

        let output = output_for(target, role)?;
        let pattern = &output.path.as_ref()?.value;
        let is_combined = output.is_combined();
        let mut placement = if is_combined && Some(pattern) == target.binding.instructions() {
            let file = self.instructions_file(id, target_id)?;
            Placement { readers: file.readers, ..placed_at(file.path.clone()) }
        } else {
            placed_at(self.resolve(pattern, header, target))
        };
        placement.is_combined = is_combined;

        if !module.file.files.is_empty() {
            let is_skill_file = placement.path.name().eq_ignore_ascii_case("SKILL.md");
            placement.files_folder = Some(match &output.files {
                Some(folder) => self.resolve(folder, header, target),
                None if is_skill_file => placement.path.parent(),
                None => placement.path.parent().child(&header.name),
            });
        }
        placement.joined_files.clone_from(&output.joined_files);
        Some(placement)
    }

    /// Instructions become an always-on rule if they cannot go in the target's instructions file,
    /// because that is read-only, or is shared with targets or people that they are not meant for.
    fn role_for(self, module: ModuleId, id: TargetId, diagnostics: &mut Diagnostics) -> Role {
        let header = self.chosen.candidates[module].header;
        if header.role != Role::Instructions {
            return header.role;
        }
        let Some(file) = self.instructions_file(module, id) else { return header.role };

        let target = self.chosen.target(id);
        let unintended = file.readers - self.chosen.wanted_by[module];
        let can_be_rule = header.place.is_root() && has_rule_files(target);
        let has_block = file.base.is_some_and(|base| self.chosen.candidates[base].has_kfc_block());
        let would_reach_team = has_block && self.chosen.candidates[module].file.is_personal;
        if can_be_rule && (file.is_read_only || would_reach_team || !unintended.is_empty()) {
            return Role::AlwaysRule;
        }
        if !unintended.is_empty()
            && let Some(named) = header.target_names.first()
        {
            diagnostics.push(self.reaches_others(target, unintended, &named.span));
        }
        header.role
    }

    /// A bundle has none of the project's folders, so all its instructions go in the root's file.
    fn instructions_file(self, module: ModuleId, target: TargetId) -> Option<&'a InstructionsFile> {
        let scope = &self.chosen.candidates[module].header.place;
        let in_scope = self.instructions.file_for(scope, target);
        in_scope.or_else(|| self.instructions.root_file_for(target))
    }

    /// The target's instructions file, if it is read-only and would have to hold either the
    /// module's text or its line in an index.
    fn read_only_file_in_the_way(
        self,
        placement: &Placement,
        target: TargetId,
    ) -> Option<&'a InstructionsFile> {
        let file = self.instructions_file(placement.module, target)?;
        let output = output_for(self.chosen.target(target), placement.role);
        let is_indexed = output.is_some_and(|output| output.index.is_some());
        let is_needed = file.path == placement.path || is_indexed;
        (file.is_read_only && is_needed).then_some(file)
    }

    /// From a binding's path to the file's real path in the output folder.
    fn resolve(self, pattern: &RelPath, header: &Header, target: &Target) -> RelPath {
        let mut path = fill_pattern(pattern, header, target);
        if target.binding.is_in_project() {
            path = header.place.join(&path);
        }
        self.chosen.reach.through_links(&path)
    }

    fn reaches_others(self, target: &Target, others: TargetSet, span: &Span) -> Diagnostic {
        let name = &target.name;
        let others = listed(others.ids().map(|other| &self.chosen.target(other).name));
        rules::SHARED_CONDITION
            .says(format!("this is for {name}, but reaches {others} too, since they share a file"))
            .at(span)
            .hint(format!(
                "merge it with their text and drop `targets`, or give {name} an `output` of its own"
            ))
    }
}

fn unsupported_kind(header: &Header, target: &Target) -> Diagnostic {
    let title = &target.binding.title;
    let kind = header.role.kind();
    let warning = rules::UNSUPPORTED
        .says(format!("{title} has no place for the {kind} `{}`", header.name))
        .because(format!("{title} has no {kind}"))
        .at(&header.span)
        .for_target(&target.name)
        .hint(format!("leave it out with `kf: {{targets: [\"!{}\"]}}`", target.name));
    if header.native.is_some() { warning.into_note() } else { warning }
}

/// One of a binding's paths, with its placeholders filled in.
pub fn fill_pattern(pattern: &RelPath, header: &Header, target: &Target) -> RelPath {
    let slugged = || header.file.clone().unwrap_or_else(|| slug(&header.name));
    let mut path = String::new();
    let mut rest = pattern.as_str();
    while let Some((before, after)) = rest.split_once('{')
        && let Some((placeholder, after)) = after.split_once('}')
    {
        path.push_str(before);
        match placeholder {
            "name" => path.push_str(header.file.as_ref().unwrap_or(&header.name)),
            "slug" => path.push_str(&slugged()),
            "label" => path.push_str(unprefixed(&slugged())),
            "model" => path.push_str(&target.profile.id),
            other => path.extend(["{", other, "}"]),
        }
        rest = after;
    }
    path.push_str(rest);
    RelPath::default().child(&path)
}
