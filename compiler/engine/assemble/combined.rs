//! The files that several modules share: the instructions, and lists of what loads on demand.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::{Artifact, Compilation};
use crate::diagnostic::Span;
use crate::emit::combined::Combined;
use crate::engine::graph::site::Site;
use crate::files::RelPath;
use crate::passes::Record;
use crate::passes::select::TargetSet;
use crate::source::module::{Header, Kind, Role};
use crate::source::text::Text;

pub fn files<'s>(compilation: &Compilation<'s>) -> Vec<Artifact<'s>> {
    let (site, instructions) = (&compilation.site, &compilation.site.layout.instructions);
    let mut shared: Vec<_> = compilation
        .placed()
        .filter(|(_, placement, unit)| {
            placement.combined || unit.index_entries.iter().any(Option::is_some)
        })
        .collect();
    shared.sort_by_key(|(_, placement, _)| {
        (site.candidates[placement.module].header.order, placement.role != Role::Instructions)
    });

    let mut drafts: BTreeMap<RelPath, Draft<'_>> = BTreeMap::new();
    for (_, placement, unit) in shared {
        let header = site.candidates[placement.module].header;
        if let Some(text) = unit.text.as_ref().filter(|text| placement.combined && !text.is_empty())
        {
            let draft = drafts.entry(placement.path.clone()).or_default();
            draft.file.parts.push(text);
            draft.kind.get_or_insert(placement.role.kind());
            draft.record.absorb(&unit.compiled.record);
            draft.note(text, placement.readers, header);
        }
        for ((owner, (target, output)), entry) in
            placement.owners.indices().zip(site.outputs(placement)).zip(&unit.index_entries)
        {
            let (Some(index), Some(entry), Some(always_on)) =
                (&output.index, entry, instructions.path(owner))
            else {
                continue;
            };
            let own_file = index.file.as_ref().and_then(|file| target.in_own_terms(file));
            let readers = if own_file.is_some() {
                TargetSet::only(owner)
            } else {
                instructions.readers(owner)
            };
            let draft = drafts.entry(own_file.unwrap_or_else(|| always_on.clone())).or_default();
            // A module that lands in two places is listed once.
            if draft.note(entry, readers, header) {
                draft.file.lists.entry(&index.heading).or_default().push(entry);
            }
            if let Some(pointer) = &index.pointer {
                let draft = drafts.entry(always_on.clone()).or_default();
                draft.targets |= instructions.readers(owner);
                if draft.pointed.insert(placement.role) {
                    let path = index
                        .file
                        .as_ref()
                        .and_then(|file| target.in_own_terms(file))
                        .unwrap_or_default();
                    draft.file.pointers.push(Text::derived(
                        pointer
                            .trim()
                            .replace("{file}", &format!("{}{path}", target.binding.path_prefix)),
                        &pointer.span,
                    ));
                }
            }
        }
    }
    add_stubs(site, &mut drafts);
    drafts.into_iter().flat_map(|(path, draft)| draft.finish(&path, site)).collect()
}

/// A client that has no file of its own may fall back on another's, and get its rules twice.
fn add_stubs(site: &Site<'_>, drafts: &mut BTreeMap<RelPath, Draft<'_>>) {
    for (index, target) in site.targets.iter().enumerate() {
        let Some(own) = site.layout.instructions.path(index) else { continue };
        let falls_back = target
            .binding
            .reads
            .iter()
            .any(|read| read.unless.as_ref() == Some(own) && drafts.contains_key(&read.path));
        if falls_back && (site.ledger.owns(own) || !own.under(&site.folder.dir).exists()) {
            drafts.entry(own.clone()).or_default().targets |=
                site.layout.instructions.readers(index);
        }
    }
}

/// A combined file, while its parts are gathered.
#[derive(Default)]
struct Draft<'a> {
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

    /// Instructions are written once under each name that one of their readers knows them by.
    fn finish<'s>(mut self, path: &RelPath, site: &'a Site<'_>) -> Vec<Artifact<'s>> {
        let first = self.targets.first();
        let binding = &site.targets[first].binding;
        let mut copies = BTreeMap::from([(path.clone(), self.targets)]);
        if site
            .layout
            .instructions
            .path(first)
            .is_some_and(|instructions| instructions.name() == path.name())
        {
            self.file.banner = binding.banner.as_ref();
            self.kind = Some(Kind::Instructions);
            let names =
                site.members(self.targets).filter_map(|target| target.binding.instructions());
            copies.extend(names.map(|own| (path.parent().child(own.name()), self.targets)));
        }
        let (text, span) =
            (self.file.render(), self.largest.map_or(&binding.span, |(_, span)| span));
        let copy = |(path, targets)| Artifact {
            kind: self.kind,
            sources: self.sources.iter().copied().cloned().collect(),
            record: self.record.clone(),
            ..Artifact::of_text(path, text.clone(), targets, span)
        };
        copies.into_iter().map(copy).collect()
    }
}
