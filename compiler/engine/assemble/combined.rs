//! The files that several modules share: the instructions, and lists of what loads on demand.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::{Artifact, Compilation};
use crate::diagnostic::Span;
use crate::emit::combined::{Combined, added_to, in_block};
use crate::emit::editor::Slot;
use crate::emit::settings::Entry;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::graph::unit::Unit;
use crate::engine::plan::WantedEntry;
use crate::files::{Fingerprint, RelPath};
use crate::passes::Record;
use crate::passes::select::{InstructionsFile, Placement, PlacementForm, TargetSet};
use crate::source::module::{Header, Kind, Role};
use crate::source::target_id::TargetId;
use crate::text::{Text, marked};

#[derive(Default)]
pub struct Shared<'s> {
    pub files: Vec<Artifact<'s>>,
    /// What goes in kfc's block of a source in place.
    pub blocks: Vec<WantedEntry>,
}

type Drafts<'a> = BTreeMap<RelPath, Draft<'a>>;

/// Of the placements that are `wanted`.
pub fn files<'s>(compilation: &Compilation<'s>, wanted: &dyn Fn(&Placement) -> bool) -> Shared<'s> {
    let site = &compilation.site;
    let mut placed: Vec<_> = compilation
        .placed()
        .filter(|(_, placement, unit)| {
            wanted(placement)
                && (placement.is_combined || unit.index_entries.iter().any(Option::is_some))
        })
        .collect();
    placed.sort_by_key(|(_, placement, _)| {
        (site.candidates[placement.module].header.order, placement.role != Role::Instructions)
    });
    let mut drafts = Drafts::new();
    for (_, placement, unit) in placed {
        add_part(site, placement, unit, &mut drafts);
        add_index_entries(site, placement, unit, &mut drafts);
    }
    add_stubs(site, &mut drafts);

    let always_on = site.layout.instructions.files.iter();
    let always_on: BTreeMap<_, _> = always_on.map(|file| (&file.path, file)).collect();
    let mut shared = Shared::default();
    for (path, draft) in drafts {
        draft.finish(&path, always_on.get(&path).copied(), site, &mut shared);
    }
    shared
}

fn add_part<'a>(
    site: &'a FolderLayout<'_>,
    placement: &Placement,
    unit: &'a Unit,
    drafts: &mut Drafts<'a>,
) {
    let Some(text) = unit.text.as_ref().filter(|_| placement.is_combined) else { return };
    if text.is_empty() && placement.form != PlacementForm::AsWritten {
        return;
    }
    let draft = drafts.entry(placement.path.clone()).or_default();
    match placement.form {
        PlacementForm::AsWritten => draft.base = Some(unit),
        _ => draft.file.parts.push(text),
    }
    draft.kind.get_or_insert(placement.role.kind());
    draft.record.merge(&unit.compiled.provenance);
    draft.note(text, placement.readers, site.candidates[placement.module].header);
}

fn add_index_entries<'a>(
    site: &'a FolderLayout<'_>,
    placement: &Placement,
    unit: &'a Unit,
    drafts: &mut Drafts<'a>,
) {
    let header = site.candidates[placement.module].header;
    let owners = placement.owners.ids().zip(site.outputs(placement));
    for ((owner, (target, output)), entry) in owners.zip(&unit.index_entries) {
        let (Some(index), Some(entry), Some(seat)) =
            (&output.index, entry, site.layout.instructions.root_file_for(owner))
        else {
            continue;
        };
        let own_file = index.file.as_ref().and_then(|file| target.in_own_terms(file));
        let (path, readers) = match &own_file {
            Some(file) => (file, TargetSet::only(owner)),
            None if seat.is_read_only => continue,
            None => (&seat.path, seat.readers),
        };
        let draft = drafts.entry(path.clone()).or_default();
        // A module that lands in two places is listed once.
        if draft.note(entry, readers, header) {
            draft.file.lists.entry(&index.heading).or_default().push(entry);
        }
        if let Some(pointer) = index.pointer.as_ref().filter(|_| !seat.is_read_only) {
            let draft = drafts.entry(seat.path.clone()).or_default();
            draft.targets |= seat.readers;
            if draft.pointed.insert(placement.role) {
                let file =
                    format!("{}{}", target.binding.path_prefix, own_file.unwrap_or_default());
                draft
                    .file
                    .pointers
                    .push(Text::derived(pointer.trim().replace("{file}", &file), &pointer.span));
            }
        }
    }
}

/// A client that has no file of its own may fall back on another's, and get its rules twice.
fn add_stubs(site: &FolderLayout<'_>, drafts: &mut Drafts<'_>) {
    for (index, target) in TargetId::enumerate(&site.targets) {
        let Some(seat) = site.layout.instructions.root_file_for(index) else { continue };
        let own = &seat.path;
        let falls_back = target.binding.reads.iter().any(|read| {
            read.unless.as_ref() == Some(own)
                && drafts.get(&read.path).is_some_and(|other| other.base.is_none())
        });
        let is_free = site.ledger.owns(own) || !own.under(&site.folder.dir).exists();
        if falls_back && is_free && !seat.is_read_only {
            drafts.entry(own.clone()).or_default().targets |= seat.readers;
        }
    }
}

/// A combined file, while its parts are gathered.
#[derive(Default)]
struct Draft<'a> {
    /// A client's own instructions, to which the rest is added.
    base: Option<&'a Unit>,
    file: Combined<'a>,
    targets: TargetSet,
    kind: Option<Kind>,
    sources: IndexSet<&'a RelPath>,
    /// The roles whose lists it points to.
    pointed: BTreeSet<Role>,
    record: Record,
    largest: Option<(usize, &'a Span)>,
}

impl<'a> Draft<'a> {
    /// Whether the module is new to this file.
    fn note(&mut self, text: &Text, targets: TargetSet, header: &'a Header) -> bool {
        self.targets |= targets;
        if self.largest.is_none_or(|(size, _)| size < text.len()) {
            self.largest = Some((text.len(), &header.span));
        }
        self.sources.insert(&header.span.file)
    }

    fn finish(
        mut self,
        path: &RelPath,
        always_on: Option<&InstructionsFile>,
        site: &'a FolderLayout<'_>,
        shared: &mut Shared<'_>,
    ) {
        let binding = &site.targets[self.targets.first()].binding;
        if always_on.is_some() {
            self.kind = Some(Kind::Instructions);
            // A file that people wrote does not say that it is generated, and nor do its equals.
            self.file.banner = binding.banner.as_ref().filter(|_| self.base.is_none());
        }
        let span = self.largest.map_or(&binding.span, |(_, span)| span);
        let added = self.file.render();
        let is_source = site.surroundings.is_source(path);
        if is_source && !added.is_empty() {
            let content = in_block(&added).as_str().into();
            let entry = Entry::new(path, Slot::key(&[], marked::OWN), content, &added.span(0..0));
            shared.blocks.push(WantedEntry { entry, targets: self.targets });
        }
        let text = match self.base.and_then(|base| base.text.as_ref()) {
            Some(base) => added_to(base, &added),
            None => added,
        };
        let saved = self.base.map(|base| base.compiled.saved).unwrap_or_default();
        let copies = always_on.into_iter().flat_map(|file| &file.copies);
        for path in [path].into_iter().filter(|_| !is_source).chain(copies) {
            shared.files.push(Artifact {
                kind: self.kind,
                sources: self.sources.iter().copied().cloned().collect(),
                record: self.record.clone(),
                fingerprint: Fingerprint::of(&saved.encode(text.as_str())),
                saved,
                is_native: self.base.is_some(),
                ..Artifact::of_text(path.clone(), text.clone(), self.targets, span)
            });
        }
    }
}
