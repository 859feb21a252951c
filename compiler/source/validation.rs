//! Reads the checks under `wiki/validation/`: text that must, or must not, be emitted.

use serde::Deserialize;

use super::discover::{VALIDATION, WIKI};
use super::project::Project;
use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::{RelPath, Tree};
use crate::text::yaml::{self, Spanned};
use crate::text::{Text, front_matter};

/// A check's front matter. It only names text to look for, so a check can never run code.
#[derive(Deserialize)]
pub struct Validation {
    /// The check's own file.
    #[serde(skip)]
    pub path: RelPath,
    /// The module, wiki entry or profile to check, as a path from the folder of kf.yaml.
    pub source: RelPath,
    /// The targets whose output to search. With none, the source itself is searched.
    #[serde(default)]
    pub targets: Vec<String>,
    #[serde(default)]
    pub must: Vec<Spanned<String>>,
    #[serde(default)]
    pub must_not: Vec<Spanned<String>>,
}

pub fn folder(project: &Project) -> RelPath {
    project.config.root.child(WIKI).child(VALIDATION)
}

pub fn read_all(project: &Project, diagnostics: &mut Diagnostics) -> Vec<Validation> {
    let mut checks = Vec::new();
    // Loading the project walked the whole wiki, and has reported what cannot be listed.
    for entry in project.tree.walk(&folder(project)).into_iter().flatten() {
        let path = entry.path;
        if path.has_extension("md") && !path.stem().eq_ignore_ascii_case("README") {
            checks.extend(read(&project.tree, path, diagnostics));
        }
    }
    checks
}

fn read(tree: &Tree, path: RelPath, diagnostics: &mut Diagnostics) -> Option<Validation> {
    let text = Text::read(tree, &path, diagnostics);
    let text = diagnostics.ok_or_report(text)?;
    let keys = front_matter::parse(&text, diagnostics).keys;
    let keys = diagnostics.ok_or_report(yaml::without_format(keys))?;
    let check: Validation = yaml::typed(&keys, diagnostics)?;

    if check.must.is_empty() && check.must_not.is_empty() {
        let error = rules::INVALID_VALUE.says("this check cannot fail").at(&Span::whole(&path));
        diagnostics.push(error.hint("give it `must` or `must_not`"));
    }
    Some(Validation { path, ..check })
}
