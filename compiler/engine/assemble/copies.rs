//! The files that no pass compiles: skills' other files, and those under `files/`.

use std::collections::BTreeMap;

use super::artifact::{Artifact, Content};
use crate::diagnostic::{Diagnostics, Result, Span};
use crate::engine::graph::context::BuildContext;
use crate::engine::graph::identify::identify;
use crate::engine::graph::layout::{FolderLayout, SkillFile};
use crate::files::encoding::SavedStyle;
use crate::files::{RelPath, TreeEntry, parallel};
use crate::passes::TextProvenance;
use crate::passes::select::TargetSet;
use crate::text::Text;
use crate::text::limits::FILE_BYTES;

struct WantedCopy<'s> {
    source: &'s TreeEntry,
    path: RelPath,
    targets: TargetSet,
    is_native: bool,
}

#[derive(Default)]
struct JoinedFile {
    text: Text,
    targets: TargetSet,
    sources: Vec<RelPath>,
}

/// The files that are copied byte for byte.
pub fn copied_files<'s>(
    layout: &FolderLayout<'s>,
    diagnostics: &mut Diagnostics,
) -> Vec<Artifact<'s>> {
    let mut wanted = Vec::new();
    for placement in &layout.placements.all {
        let is_native = layout.candidates[placement.module].native().is_some();
        for SkillFile { source, path } in layout.skill_files(placement) {
            if placement.joined_files.as_ref() != Some(&path) {
                wanted.push(WantedCopy { source, path, targets: placement.readers, is_native });
            }
        }
    }
    for file in &layout.context.project.inventory.shipped {
        wanted.push(WantedCopy {
            source: &file.entry,
            path: file.lands.clone(),
            targets: layout.receivers(file),
            is_native: false,
        });
    }
    wanted.retain(|copy| !copy.targets.is_empty());

    let copies = parallel::map(&wanted, |copy| to_artifact(copy, layout.context));
    copies.into_iter().filter_map(|copy| diagnostics.ok_or_report(copy)).collect()
}

fn to_artifact<'s>(copy: &WantedCopy<'s>, context: BuildContext<'_>) -> Result<Artifact<'s>> {
    let &WantedCopy { source, targets, is_native, .. } = copy;
    let identity =
        identify(&context.project.tree, &context.cache.stamps, source, FILE_BYTES)?.identity;
    Ok(Artifact {
        path: copy.path.clone(),
        content: Content::Copy { from: source, executable: identity.executable },
        fingerprint: identity.fingerprint,
        size: source.stamp.map_or(0, |stamp| stamp.size as usize),
        saved: SavedStyle::default(),
        is_native,
        targets,
        kind: None,
        sources: vec![source.path.clone()],
        record: TextProvenance::default(),
        span: Span::whole(&source.path),
    })
}

/// On a platform that takes few files, the skills' other text files are joined into one.
pub fn joined_files<'s>(
    layout: &FolderLayout<'s>,
    diagnostics: &mut Diagnostics,
) -> Vec<Artifact<'s>> {
    let tree = &layout.context.project.tree;
    let mut files: BTreeMap<RelPath, JoinedFile> = BTreeMap::new();
    for placement in &layout.placements.all {
        let Some(joined_path) = &placement.joined_files else { continue };
        let skill = layout.candidates[placement.module];
        for file in layout.skill_files(placement).filter(|file| file.path == *joined_path) {
            let source = &file.source.path;
            // Other platforms copy these files as they are, so their encoding draws no warning.
            let content = Text::read(tree, source, &mut Diagnostics::default());
            let Some(content) = diagnostics.ok_or_report(content) else { continue };

            let name = source.seen_from(&skill.path().parent());
            let heading = format!("===== {name}, of the skill {} =====", skill.header.name);
            let joined = files.entry(file.path).or_default();
            joined.text.push_paragraph(&Text::derived(heading, &Span::whole(source)));
            joined.text.push_paragraph(&content);
            joined.targets |= placement.readers;
            joined.sources.push(source.clone());
        }
    }

    let mut artifacts = Vec::new();
    for (path, JoinedFile { text, targets, sources }) in files {
        let span = text.span(0..0);
        artifacts.push(Artifact { sources, ..Artifact::of_text(path, text, targets, &span) });
    }
    artifacts
}
