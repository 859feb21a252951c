//! Carries hand edits in generated files back to their sources, through the source map.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use similar::{DiffTag, TextDiff};

use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, Span, listed, rules};
use crate::engine::manifest::{FileRecord, Manifest};
use crate::engine::{
    Artifact, Compilation, Margin, Marked, Session, claim, lock_project, owned_in,
};
use crate::files::atomic::{self, Mode};
use crate::files::{Fingerprint, RelPath, Tree, encoding};
use crate::source::text::{Text, lines};
use crate::source::unstyled::Unstyled;

/// For each source, and each line by its index: what goes before it, and whether it goes itself.
type Edits = BTreeMap<RelPath, BTreeMap<usize, (String, bool)>>;

/// Adopts every edited file, or only `only`, or else nothing. Gives the sources that changed.
pub fn adopt(
    session: &Session,
    only: Option<&Path>,
    dry_run: bool,
) -> Result<Vec<RelPath>, Diagnostics> {
    let (build, tree) = (session.compile(), &session.project.tree);
    let _lock = (!dry_run).then(|| lock_project(tree.root())).transpose()?;
    let mut errors: Diagnostics =
        build.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
    let (mut edits, mut copies, mut claims, mut is_known) =
        (Edits::new(), BTreeMap::new(), Vec::new(), only.is_none());
    for compilation in &build.compilations {
        let dir = &compilation.site.folder.dir;
        let (mut claimed, history) = (Manifest::default(), compilation.history());
        // A manifest that is damaged or in conflict cannot say what was edited.
        owned_in(dir)?;
        for record in (compilation.site.ledger.owned.files.iter())
            .filter(|record| only.is_none_or(|file| file == record.path.under(dir)))
            .cloned()
        {
            is_known = true;
            if compilation.site.surroundings.is_source(&record.path) {
                continue;
            }
            let Some(bytes) = Some(record.path.under(dir))
                .filter(|file| !file.is_symlink())
                .and_then(|file| fs::read(file).ok())
            else {
                continue;
            };
            let artifact = compilation.artifact(&record.path);
            let bytes = own_part(compilation, artifact, &record, bytes);
            let now = Fingerprint::of(&bytes).portable;
            let unstyled = Unstyled::of(&record.path, &bytes).map(|found| found.loose);
            if record.hash.is_none_or(|hash| hash == now)
                || artifact.is_some_and(|artifact| artifact.fingerprint.portable == now)
                || (unstyled.is_some() && unstyled == record.unstyled)
                || history.holds(now)
            {
                continue;
            }
            let span = compilation.site.folder.span(&record.path);
            let carried = match artifact
                .filter(|artifact| Some(artifact.fingerprint.portable) == record.hash)
            {
                Some(artifact) => {
                    carry(compilation, artifact, bytes, tree, &mut edits, &mut copies)
                }
                None if artifact.is_none() => {
                    Err(conflict(format!("{} is no longer built there", record.path)))
                }
                None => Err(conflict(format!(
                    "the sources of {} have changed too: {}",
                    record.path,
                    listed(&record.sources)
                ))),
            };
            errors.take(
                carried.map_err(|error| Diagnostic { span: error.span.clone().or(span), ..error }),
            );
            claimed.files.push(FileRecord { hash: Some(now), unstyled, ..record });
        }
        claims.push((dir, claimed));
    }
    if let Some(file) = only.filter(|_| !is_known) {
        errors.push(
            rules::USAGE
                .says(format!("{} is not a file that kfc generated", file.display()))
                .hint("settings belong in kf.yaml; `kfc import` takes in other files"),
        );
    }
    if errors.has_errors() {
        return Err(errors);
    }
    for (source, edits) in &edits {
        copies.insert(source.clone(), edited(tree, source, edits)?);
    }
    if !dry_run {
        for (source, bytes) in &copies {
            let on_disk =
                tree.writable(source).map_err(|error| Diagnostic::unreadable(source, error))?;
            atomic::write(&on_disk, bytes, Mode::Kept)
                .map_err(|error| Diagnostic::io("write", source, error))?;
        }
        claims.into_iter().try_for_each(|(dir, claimed)| claim(dir, claimed))?;
    }
    Ok(copies.into_keys().collect())
}

/// A generated file without the blocks that other tools have marked in it. They are no edit.
fn own_part(
    compilation: &Compilation<'_>,
    artifact: Option<&Artifact<'_>>,
    record: &FileRecord,
    bytes: Vec<u8>,
) -> Vec<u8> {
    let is_recorded = |found: Fingerprint| Some(found.portable) == record.hash;
    let Some(artifact) =
        artifact.filter(|artifact| !artifact.is_copy() && !is_recorded(Fingerprint::of(&bytes)))
    else {
        return bytes;
    };
    let wanted = compilation.bytes(artifact).unwrap_or_default();
    let (Ok(found), Ok(wanted)) = (str::from_utf8(&bytes), str::from_utf8(&wanted)) else {
        return bytes;
    };
    let marked = Marked::find(found, wanted, |own| is_recorded(Fingerprint::of(own.as_bytes())))
        .or_else(|| Marked::split(found, wanted, Margin::Before));
    marked.map_or(bytes, |marked| marked.own.into())
}

fn conflict(message: String) -> Diagnostic {
    rules::CANNOT_ADOPT.says(message).hint(
        "`kfc diff` shows the edit; make it in the source by hand, then run `kfc build --force`",
    )
}

fn carry(
    compilation: &Compilation<'_>,
    artifact: &Artifact<'_>,
    bytes: Vec<u8>,
    tree: &Tree,
    edits: &mut Edits,
    copies: &mut BTreeMap<RelPath, Vec<u8>>,
) -> Result<()> {
    let disagreement = |source: &RelPath| {
        conflict(format!("{source} was edited in two different ways, through two generated files"))
    };
    let Some(compiled) = compilation.text(artifact)? else {
        let source = &artifact.span.file;
        if !artifact.is_copy() {
            return Err(conflict(format!("{} is made from many files", artifact.path)));
        }
        if tree.is_mounted(source) {
            return Err(conflict(format!("{source} is not one of the project's own files")));
        }
        return if copies.insert(source.clone(), bytes.clone()).is_some_and(|other| other != bytes) {
            Err(disagreement(source))
        } else {
            Ok(())
        };
    };
    let shown = compilation.site.folder.inside.as_ref().map(|folder| folder.join(&artifact.path));
    let now =
        Text::decode(shown.as_ref().unwrap_or(&artifact.path), bytes, &mut Diagnostics::default())?;
    let (old, new): (Vec<_>, Vec<_>) =
        (lines(compiled.as_str()).collect(), lines(now.as_str()).collect());
    let mut locator = Locator::new(Some(tree));
    let sources: Vec<_> = old
        .iter()
        .map(|&(start, line)| source_line(&compiled, start, line, tree, &mut locator))
        .collect();

    for (_, was, is) in TextDiff::from_lines(compiled.as_str(), now.as_str())
        .ops()
        .iter()
        .map(|op| op.as_tag_tuple())
        .filter(|(tag, ..)| *tag != DiffTag::Equal)
    {
        let at = new.get(is.start).map_or(now.len(), |(start, _)| *start);
        let refuse = || {
            conflict("this edit touches text that is generated, templated or built in".into())
                .at_some(shown.as_ref().map(|file| Span::new(file, at..at)).as_ref())
                .hint(match tree.is_mounted(&artifact.span.file) {
                    true => "to change a pack's module, write one of that name with `kf: {overrides: true}`".into(),
                    false => format!("make it in {} by hand, then run `kfc build --force`", listed(artifact.all_sources())),
                })
        };
        let removed: Vec<_> = was
            .clone()
            .filter(|&index| sources[index].is_some() || !old[index].1.trim().is_empty())
            .map(|index| sources[index].clone().ok_or_else(refuse))
            .collect::<Result<_>>()?;
        let mut added: String = new[is].iter().map(|(_, line)| *line).collect();
        // New lines go where the old ones were, or else after the line above, or before the one below.
        let above = (0..was.start)
            .rev()
            .find(|&index| sources[index].is_some() || !old[index].1.trim().is_empty());
        let after = above
            .and_then(|index| Some((index, sources[index].clone()?)))
            .filter(|_| removed.is_empty())
            .map(|(index, (file, line))| {
                added.insert_str(0, &"\n".repeat(was.start - index - 1));
                (file, line + 1)
            });
        let (file, line) = removed
            .first()
            .cloned()
            .or(after)
            .or_else(|| sources.get(was.end).cloned().flatten())
            .ok_or_else(refuse)?;
        if removed.iter().any(|(other, _)| *other != file) && !added.is_empty() {
            return Err(conflict(format!("this edit runs across {file} and another module")));
        }
        let slot = &mut edits.entry(file.clone()).or_default().entry(line).or_default().0;
        if !slot.is_empty() && *slot != added {
            return Err(disagreement(&file));
        }
        *slot = added;
        removed.into_iter().for_each(|(file, line)| {
            edits.entry(file).or_default().entry(line).or_default().1 = true
        });
    }
    Ok(())
}

/// The line of a source of the project's own that an emitted line is an exact copy of.
fn source_line(
    compiled: &Text,
    start: usize,
    line: &str,
    tree: &Tree,
    locator: &mut Locator<'_>,
) -> Option<(RelPath, usize)> {
    let mut steps =
        compiled.origins(start..start + line.len()).flat_map(|(_, origin)| origin.steps);
    let place = locator.locate(&compiled.span(start..start + line.len()));
    let index = place.line? - 1;
    let is_copy = locator.line(&place.file, index + 1) == Some(line);
    (is_copy
        && !tree.is_mounted(&place.file)
        && !steps.any(|step| step.note.starts_with("binding")))
    .then_some((place.file, index))
}

/// The source in its own encoding and line ends.
fn edited(
    tree: &Tree,
    source: &RelPath,
    edits: &BTreeMap<usize, (String, bool)>,
) -> Result<Vec<u8>> {
    let bytes =
        fs::read(tree.on_disk(source)).map_err(|error| Diagnostic::io("read", source, error))?;
    let text = Text::decode(source, bytes.clone(), &mut Diagnostics::default())?;
    let mut result = String::new();
    for (index, line) in text.as_str().split_inclusive('\n').chain([""]).enumerate() {
        let (before, is_removed) = edits
            .get(&index)
            .map_or(("", false), |(before, is_removed)| (before.as_str(), *is_removed));
        result.extend([before, if is_removed { "" } else { line }]);
    }
    encoding::encode_like(&bytes, &result).ok_or_else(|| Diagnostic::not_unicode(source))
}
