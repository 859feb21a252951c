//! Explains a rule, or traces a generated file to the sources and the passes that made it.
//!
//! Compiled text carries its own history, so this compiles again and looks the answer up. It never
//! guesses a source from what a line says.

mod artifact;
mod explanation;
mod settings;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Rule, nearest, rules};
use crate::engine::{Access, Build, Session, manifest, owned_in};
use crate::files::{RelPath, normalise, real_path};
use crate::lint::all_rules;
use crate::source::project::Project;
use crate::source::target::LoadRequest;
pub use explanation::{Explanation, Passage};

/// The answer about a file, with the project in which it was found.
pub struct TracedFile {
    pub session: Session,
    pub trace: Result<FileTrace, Diagnostics>,
}

/// Where a file comes from, or what it goes into.
#[derive(Serialize)]
#[serde(untagged)]
pub enum FileTrace {
    Generated(Explanation),
    /// The file is a source, and has a part in these.
    Source {
        outputs: Vec<String>,
    },
}

pub fn find_rule(name: &str) -> Option<&'static Rule> {
    all_rules().into_iter().find(|rule| rule.name == name)
}

/// Traces the file that is at `name` from `dir`, or one line of it.
pub fn trace_file(
    dir: &Path,
    name: &str,
    line: Option<usize>,
    request: &LoadRequest,
) -> Result<TracedFile, Diagnostics> {
    let file = real_path(&normalise(&dir.join(name)));
    if !file.exists()
        && let Some(rule) = nearest(name, all_rules().into_iter().map(|rule| rule.name))
    {
        return Err(unknown(name).hint(format!("did you mean `{rule}`?")).into());
    }

    let root = Project::find(dir)?;
    if let Some(traced) = trace_in_project(&root, request, &file, line)? {
        return Ok(traced);
    }
    // A file that kf.yaml does not account for may have been built with options of its own.
    if let Some(request) = request_that_built(&file, request)
        && let Some(traced) = trace_in_project(&root, &request, &file, line)?
    {
        return Ok(traced);
    }
    let hint = "give a path from the working folder, or a rule from `kfc list rules`; \
                for a contract's rule, use `kfc memory recall --rule`";
    Err(unknown(name).hint(hint).into())
}

fn unknown(name: &str) -> Diagnostic {
    rules::USAGE.says(format!("`{name}` is neither a rule nor a file that kfc reads or writes"))
}

/// `None` if the build for `request` neither reads nor writes `file`, which is absolute.
fn trace_in_project(
    root: &Path,
    request: &LoadRequest,
    file: &Path,
    line: Option<usize>,
) -> Result<Option<TracedFile>, Diagnostics> {
    let session = Session::open(root, request, Access::Trace, Arc::default())?;
    let trace = find_trace(&session, file, line).transpose();
    Ok(trace.map(|trace| TracedFile { session, trace }))
}

fn find_trace(
    session: &Session,
    file: &Path,
    line: Option<usize>,
) -> Result<Option<FileTrace>, Diagnostics> {
    let tree = &session.project.tree;
    let build = session.compile();
    build.diagnostics().or_errors()?;

    let on_disk = read_as_compiled(file);
    let mut locator = Locator::new(Some(tree));
    for compilation in &build.compilations {
        let Some(path) = RelPath::below(&compilation.layout.folder.dir, file) else { continue };
        let on_disk = on_disk.as_deref();
        let explanation = match compilation.artifact(&path) {
            Some(found) => {
                Some(artifact::explain(compilation, found, on_disk, line, &mut locator)?)
            }
            None => settings::explain(compilation, &path, on_disk, line, &mut locator)?,
        };
        if let Some(explanation) = explanation {
            return Ok(Some(FileTrace::Generated(explanation)));
        }
    }

    let Some(source) = RelPath::below(tree.root(), file) else { return Ok(None) };
    let outputs = outputs_of(&build, &source);
    Ok(if outputs.is_empty() { None } else { Some(FileTrace::Source { outputs }) })
}

/// The file without the byte order mark and line ends that a checkout may have given it. `None` if
/// it has not been built yet.
fn read_as_compiled(file: &Path) -> Option<String> {
    let bytes = fs::read(file).ok()?;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// The files that `source` has a part in, as messages show them.
fn outputs_of(build: &Build<'_>, source: &RelPath) -> Vec<String> {
    let mut outputs = BTreeSet::new();
    for compilation in &build.compilations {
        let folder = &compilation.layout.folder;
        for artifact in &compilation.artifacts {
            if artifact.all_sources().contains(source) {
                outputs.insert(folder.show(&artifact.path));
            }
        }
        for entry in compilation.entries.iter().map(|wanted| &wanted.entry) {
            if entry.span.file == *source {
                outputs.insert(folder.show(&entry.file));
            }
        }
    }
    Vec::from_iter(outputs)
}

/// `request` with the targets, model and folder that the nearest manifest above `file` has for it.
fn request_that_built(file: &Path, request: &LoadRequest) -> Option<LoadRequest> {
    let dir = file.ancestors().find(|dir| dir.join(manifest::FILE).is_file())?;
    // A manifest that cannot be read tells nothing. A build into its folder reports it.
    let manifest = owned_in(dir).ok()?;
    let path = RelPath::below(dir, file)?;

    let targets = match manifest.files.iter().find(|record| record.path == path) {
        Some(record) => &record.targets,
        None => &manifest.entries.iter().find(|record| record.path == path)?.targets,
    };
    // A target has a record for each model that it was built for.
    let records: Vec<_> =
        manifest.targets.iter().filter(|record| targets.first() == Some(&record.name)).collect();
    let model = if let [only] = records[..] { &only.model } else { "all" };
    Some(LoadRequest {
        targets: targets.clone(),
        model: Some(model.into()),
        output: Some(dir.to_owned()),
        ..request.clone()
    })
}
