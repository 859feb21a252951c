//! The files that several modules share: the instructions, and indexes of what loads on demand.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::compilation::PlacedUnit;
use super::{Artifact, Compilation};
use crate::diagnostic::Span;
use crate::emit::combined::{Combined, added_to, in_block};
use crate::emit::editor::Slot;
use crate::emit::settings::SettingsEntry;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::graph::unit::Unit;
use crate::engine::plan::WantedEntry;
use crate::files::{Fingerprint, RelPath};
use crate::passes::TextProvenance;
use crate::passes::select::{InstructionsFile, Placement, PlacementForm, TargetSet, output_for};
use crate::source::module::{Header, Kind, Role};
use crate::source::target_id::TargetId;
use crate::text::{Text, marked};

#[derive(Default)]
pub struct CombinedFiles<'s> {
    /// The files that kfc owns whole.
    pub files: Vec<Artifact<'s>>,
    /// What goes in kfc's block of each source in place.
    pub blocks: Vec<WantedEntry>,
}

/// Makes the combined files from those placements that pass `is_wanted`.
pub fn files<'s>(
    compilation: &Compilation<'s>,
    is_wanted: &dyn Fn(&Placement) -> bool,
) -> CombinedFiles<'s> {
    let layout = &compilation.layout;
    let mut combiner = Combiner { layout, drafts: BTreeMap::new() };
    for PlacedUnit { placement, unit, .. } in contributors(compilation, is_wanted) {
        combiner.add_part(placement, unit);
        for (owner, line) in placement.owners.ids().zip(&unit.index_entries) {
            if let Some(line) = line {
                combiner.add_index_line(placement, owner, line);
            }
        }
    }
    combiner.prevent_fallbacks();

    let instructions = layout.placements.instructions.files.iter();
    let instructions: BTreeMap<_, _> = instructions.map(|file| (&file.path, file)).collect();
    let mut combined = CombinedFiles::default();
    for (path, draft) in combiner.drafts {
        draft.finish(&path, instructions.get(&path).copied(), layout, &mut combined);
    }
    combined
}

/// The units that have a part or a line in a combined file, in the order of their text: by
/// `kf.order`, then instructions before all else, and then in the order of the modules.
fn contributors<'a>(
    compilation: &'a Compilation<'_>,
    is_wanted: &dyn Fn(&Placement) -> bool,
) -> Vec<PlacedUnit<'a>> {
    let contributes = |PlacedUnit { placement, unit, .. }: &PlacedUnit<'_>| {
        is_wanted(placement)
            && (placement.is_combined || unit.index_entries.iter().any(Option::is_some))
    };
    let mut units: Vec<_> = compilation.placed_units().filter(contributes).collect();
    units.sort_by_key(|PlacedUnit { placement, .. }| {
        let header = compilation.layout.candidates[placement.module].header;
        (header.order, placement.role != Role::Instructions)
    });
    units
}

struct Combiner<'a> {
    layout: &'a FolderLayout<'a>,
    drafts: BTreeMap<RelPath, CombinedDraft<'a>>,
}

impl<'a> Combiner<'a> {
    fn add_part(&mut self, placement: &Placement, unit: &'a Unit) {
        let Some(text) = &unit.text else { return };
        let is_base = placement.form == PlacementForm::AsWritten;
        // A module that compiles to nothing makes no file, but a client's own empty file is kept.
        if !placement.is_combined || (text.is_empty() && !is_base) {
            return;
        }
        let header = self.layout.candidates[placement.module].header;
        let draft = self.draft_at(&placement.path);
        if is_base {
            draft.base = Some(unit);
        } else {
            draft.added.parts.push(text);
        }
        draft.kind.get_or_insert(placement.role.kind());
        draft.provenance.merge(&unit.compiled.provenance);
        draft.add_source(header, text, placement.readers);
    }

    /// Tells one owner of a module that its client does not load by itself. The line goes in the
    /// owner's instructions, or else in a file of its own to which the instructions point.
    fn add_index_line(&mut self, placement: &Placement, owner: TargetId, line: &'a Text) {
        let layout = self.layout;
        let target = layout.targets[owner];
        let output = output_for(target, placement.role);
        let Some(index) = output.and_then(|output| output.index.as_ref()) else { return };
        let Some(instructions) = layout.placements.instructions.root_file_for(owner) else {
            return;
        };

        let index_file = index.file.as_ref().and_then(|file| target.in_own_terms(file));
        let (path, readers) = match &index_file {
            Some(file) => (file, TargetSet::only(owner)),
            // `select` has noted that the target is not given this module.
            None if instructions.is_read_only => return,
            None => (&instructions.path, instructions.readers),
        };
        let header = layout.candidates[placement.module].header;
        let draft = self.draft_at(path);
        // A module that lands in two places is listed once.
        if !draft.sources.contains(&header.span.file) {
            draft.added.lists.entry(&index.heading).or_default().push(line);
        }
        draft.add_source(header, line, readers);

        if let Some(pointer) = &index.pointer
            && !instructions.is_read_only
        {
            let draft = self.draft_at(&instructions.path);
            draft.targets |= instructions.readers;
            if draft.pointed_roles.insert(placement.role) {
                let file = index_file.as_ref().map_or("", RelPath::as_str);
                let file = format!("{}{file}", target.binding.path_prefix);
                let sentence = pointer.trim().replace("{file}", &file);
                draft.added.pointers.push(Text::derived(sentence, &pointer.span));
            }
        }
    }

    /// A client with no instructions of its own may fall back on another client's, which hold the
    /// rules that it also has as files. An instructions file with nothing in it prevents that.
    fn prevent_fallbacks(&mut self) {
        let layout = self.layout;
        for (id, target) in TargetId::enumerate(&layout.targets) {
            let Some(own) = layout.placements.instructions.root_file_for(id) else { continue };
            // A file with a base has instructions that the client needs, so it may fall back on it.
            let would_fall_back = target.binding.reads.iter().any(|read| {
                read.unless.as_ref() == Some(&own.path)
                    && self.drafts.get(&read.path).is_some_and(|other| other.base.is_none())
            });
            if !would_fall_back || own.is_read_only {
                continue;
            }
            // A file of the user's at that path does the job already.
            if layout.ledger.owns(&own.path) || !own.path.under(&layout.folder.dir).exists() {
                self.draft_at(&own.path).targets |= own.readers;
            }
        }
    }

    fn draft_at(&mut self, path: &RelPath) -> &mut CombinedDraft<'a> {
        self.drafts.entry(path.clone()).or_default()
    }
}

/// A combined file, while its parts are gathered.
#[derive(Default)]
struct CombinedDraft<'a> {
    /// A client's own instructions, which the file starts with.
    base: Option<&'a Unit>,
    /// All the rest.
    added: Combined<'a>,
    targets: TargetSet,
    kind: Option<Kind>,
    sources: IndexSet<&'a RelPath>,
    /// The roles whose indexes it already points to.
    pointed_roles: BTreeSet<Role>,
    provenance: TextProvenance,
    /// The module with the longest part. A warning about the file's size points there.
    largest: Option<&'a Span>,
    largest_size: usize,
}

impl<'a> CombinedDraft<'a> {
    fn add_source(&mut self, header: &'a Header, text: &Text, readers: TargetSet) {
        self.sources.insert(&header.span.file);
        self.targets |= readers;
        if self.largest.is_none() || text.len() > self.largest_size {
            self.largest = Some(&header.span);
            self.largest_size = text.len();
        }
    }

    /// `instructions` is what `select` planned at `path`, if this is an always-on file.
    fn finish(
        mut self,
        path: &RelPath,
        instructions: Option<&InstructionsFile>,
        layout: &'a FolderLayout<'_>,
        combined: &mut CombinedFiles<'_>,
    ) {
        let binding = &layout.targets[self.targets.first()].binding;
        if instructions.is_some() {
            self.kind = Some(Kind::Instructions);
            // A file that people wrote does not say that it is generated, and nor do its copies.
            if self.base.is_none() {
                self.added.banner = binding.banner.as_ref();
            }
        }
        let added = self.added.render();

        // kfc owns only its block in a source in place, but it owns each copy of that file whole.
        let mut whole_paths = Vec::new();
        if !layout.surroundings.is_source(path) {
            whole_paths.push(path);
        } else if !added.is_empty() {
            combined.blocks.push(block_in(path, &added, self.targets));
        }
        if let Some(instructions) = instructions {
            whole_paths.extend(&instructions.copies);
        }

        let text = match self.base.and_then(|base| base.text.as_ref()) {
            Some(base) => added_to(base, &added),
            None => added,
        };
        let span = self.largest.unwrap_or(&binding.span);
        combined.files.extend(whole_paths.into_iter().map(|path| self.artifact(path, &text, span)));
    }

    fn artifact<'s>(&self, path: &RelPath, text: &Text, span: &Span) -> Artifact<'s> {
        // The base's encoding and line ends are those of the whole file.
        let saved = self.base.map(|base| base.compiled.saved).unwrap_or_default();
        Artifact {
            kind: self.kind,
            sources: self.sources.iter().map(|&source| source.clone()).collect(),
            record: self.provenance.clone(),
            fingerprint: Fingerprint::of(&saved.encode(text.as_str())),
            saved,
            is_native: self.base.is_some(),
            ..Artifact::of_text(path.clone(), text.clone(), self.targets, span)
        }
    }
}

fn block_in(source: &RelPath, text: &Text, targets: TargetSet) -> WantedEntry {
    let content = in_block(text).as_str().into();
    let entry = SettingsEntry::new(source, Slot::key(&[], marked::OWN), content, &text.span(0..0));
    WantedEntry { entry, targets }
}
