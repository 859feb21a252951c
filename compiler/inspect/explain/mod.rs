//! Where an emitted file or line came from.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;
use similar::{DiffOp, TextDiff};

use crate::diagnostic::{Diagnostic, Location, Locator, Result, rules};
use crate::emit::editor;
use crate::emit::settings::Entry;
use crate::engine::{Artifact, Build, Compilation, manifest, owned_in};
use crate::files::{RelPath, Tree};
use crate::source::target::Request;
use crate::text::{Step, Text, lines};

#[derive(Default, Serialize)]
pub struct Explanation {
    pub targets: Vec<String>,
    pub models: BTreeSet<String>,
    pub patched: BTreeSet<String>,
    pub stripped: BTreeSet<String>,
    /// For one line, a single passage.
    pub passages: Vec<Passage>,
}

/// Lines in a row that have one history.
#[derive(Serialize)]
pub struct Passage {
    pub first_line: usize,
    pub last_line: usize,
    /// Of the first line.
    pub source: Location,
    pub passes: Vec<Step>,
}

/// `None` if no target emits anything at `file`, which is absolute.
pub fn explain(
    build: &Build<'_>,
    tree: &Tree,
    file: &Path,
    line: Option<usize>,
) -> Option<Result<Explanation>> {
    build.compilations.iter().find_map(|compilation| {
        let path = RelPath::below(&compilation.site.folder.dir, file)?;
        let on_disk = fs::read(file).ok().map(|bytes| {
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
        });
        let mut locator = Locator::new(Some(tree));
        let explanation = match compilation.artifact(&path) {
            Some(artifact) => {
                of_artifact(compilation, artifact, on_disk.as_deref(), line, &mut locator)
            }
            None => {
                of_settings(compilation, &path, &on_disk.unwrap_or_default(), line, &mut locator)?
            }
        };
        Some(explanation)
    })
}

/// The request that built `file`, as the nearest manifest above it tells.
pub fn request_for(file: &Path, request: Request) -> Option<Request> {
    let dir = file.ancestors().find(|dir| dir.join(manifest::FILE).is_file())?;
    let manifest = owned_in(dir).ok()?;
    let path = RelPath::below(dir, file)?;
    let of_files = manifest.files.iter().map(|record| (&record.path, &record.targets));
    let mut records =
        of_files.chain(manifest.entries.iter().map(|record| (&record.path, &record.targets)));
    let targets = records.find(|(recorded, _)| **recorded == path)?.1.clone();
    let models: Vec<_> =
        manifest.targets.iter().filter(|target| targets.first() == Some(&target.name)).collect();
    let model = if let [only] = models[..] { &only.model } else { "all" };
    Some(Request { targets, model: Some(model.into()), output: Some(dir.to_owned()), ..request })
}

/// The files that `source` has a part in.
pub fn outputs_of(build: &Build<'_>, source: &RelPath) -> Vec<String> {
    let outputs = build.compilations.iter().flat_map(|compilation| {
        let artifacts = compilation
            .artifacts
            .iter()
            .filter(|artifact| artifact.all_sources().contains(source))
            .map(|artifact| &artifact.path);
        let entries = compilation
            .entries
            .iter()
            .filter(|wanted| wanted.entry.span.file == *source)
            .map(|wanted| &wanted.entry.file);
        artifacts.chain(entries).map(|path| compilation.site.folder.show(path))
    });
    outputs.collect::<BTreeSet<_>>().into_iter().collect()
}

fn of_artifact(
    compilation: &Compilation<'_>,
    artifact: &Artifact<'_>,
    on_disk: Option<&str>,
    line: Option<usize>,
    locator: &mut Locator<'_>,
) -> Result<Explanation> {
    let site = &compilation.site;
    let passages = match compilation.text(artifact)? {
        None => {
            let last_line = on_disk.map_or(1, |text| text.lines().count().max(1));
            let source = Location { file: artifact.span.file.clone(), line, column: None };
            let copy = Passage {
                first_line: line.unwrap_or(1),
                last_line: line.unwrap_or(last_line),
                source,
                passes: history("copy", Vec::new()),
            };
            if line.is_some_and(|line| line > last_line) {
                return Err(no_such_line(last_line));
            }
            vec![copy]
        }
        Some(text) => match line {
            None => merged(lines(text.as_str()).enumerate().map(|(index, (start, line))| {
                trace(&text, start..start + line.len(), index + 1, locator)
            })),
            Some(number) => {
                let index = compiled_line(on_disk.unwrap_or(text.as_str()), text.as_str(), number)?;
                let range = lines(text.as_str())
                    .nth(index)
                    .map_or(0..0, |(start, line)| start..start + line.len());
                vec![trace(&text, range, number, locator)]
            }
        },
    };
    Ok(Explanation {
        targets: site.names(artifact.targets),
        models: site
            .members(artifact.targets)
            .map(|target| target.profile.id.value.clone())
            .collect(),
        patched: artifact.record.patched.clone(),
        stripped: artifact.record.stripped.clone(),
        passages,
    })
}

fn trace(text: &Text, line: Range<usize>, number: usize, locator: &mut Locator<'_>) -> Passage {
    let mut steps: Vec<Step> = Vec::new();
    for step in text.origins(line.clone()).flat_map(|(_, origin)| origin.steps) {
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    Passage {
        first_line: number,
        last_line: number,
        source: locator.locate(&text.span(line)),
        passes: history("render", steps),
    }
}

fn history(last: &'static str, steps: Vec<Step>) -> Vec<Step> {
    [Step::new("select", "")].into_iter().chain(steps).chain([Step::new(last, "")]).collect()
}

fn merged(passages: impl Iterator<Item = Passage>) -> Vec<Passage> {
    let mut merged: Vec<Passage> = Vec::new();
    for mut next in passages {
        // A rewritten link is a detail of one line, and would cut a summary to pieces.
        next.passes.retain(|step| step.pass != "link");
        match merged.last_mut() {
            Some(last) if last.source.file == next.source.file && last.passes == next.passes => {
                last.last_line = next.last_line
            }
            _ => merged.push(next),
        }
    }
    merged
}

/// The index in the compiled text of a line on disk, which may be stale or edited.
fn compiled_line(on_disk: &str, compiled: &str, number: usize) -> Result<usize> {
    let count = on_disk.lines().count();
    let index =
        number.checked_sub(1).filter(|&index| index < count).ok_or_else(|| no_such_line(count))?;
    let moved = |op: &DiffOp| match *op {
        DiffOp::Equal { old_index, new_index, len }
            if (old_index..old_index + len).contains(&index) =>
        {
            Some(new_index + index - old_index)
        }
        _ => None,
    };
    TextDiff::from_lines(on_disk, compiled).ops().iter().find_map(moved).ok_or_else(|| {
        let error = rules::STALE_OUTPUT
            .says(format!("line {number} is not one that the sources compile to"));
        error.hint("it was edited by hand, or its source has changed; `kfc diff` shows which")
    })
}

fn no_such_line(count: usize) -> Diagnostic {
    rules::USAGE.says(format!("the file has {count} lines")).hint("lines count from 1")
}

fn of_settings(
    compilation: &Compilation<'_>,
    path: &RelPath,
    text: &str,
    line: Option<usize>,
    locator: &mut Locator<'_>,
) -> Option<Result<Explanation>> {
    let entries: Vec<_> =
        compilation.entries.iter().filter(|wanted| wanted.entry.file == *path).collect();
    let targets = entries.iter().map(|wanted| wanted.targets).reduce(|all, next| all | next)?;
    let passage = |entry: &Entry| {
        let lines = editor::lines_of(path, text, &entry.slot, &entry.value)
            .filter(|lines| line.is_none_or(|line| lines.contains(&line)))?;
        let passes = history("render", vec![Step::new("lower", entry.slot.to_string())]);
        Some(Passage {
            first_line: *lines.start(),
            last_line: *lines.end(),
            source: locator.locate(&entry.span),
            passes,
        })
    };
    let mut passages: Vec<_> =
        entries.iter().map(|wanted| &wanted.entry).filter_map(passage).collect();
    passages.sort_by_key(|passage| passage.first_line);
    if let (Some(line), true) = (line, passages.is_empty()) {
        let error =
            rules::NOT_OWNED.says(format!("line {line} is not part of an entry that kfc wrote"));
        return Some(Err(
            error.hint("leave out the line number to see the entries that it did write")
        ));
    }
    Some(Ok(Explanation {
        targets: compilation.site.names(targets),
        passages,
        ..Explanation::default()
    }))
}
