//! Checks under `wiki/validation/`: text that must, or must not, be emitted. They are never code.

use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::source::discover::{VALIDATION, WIKI};
use crate::source::project::Project;
use crate::text::yaml::{self, Spanned};
use crate::text::{Text, front_matter};

/// A check's front matter.
#[derive(Deserialize)]
pub struct Validation {
    /// The module, wiki entry or profile, from the folder of kf.yaml.
    pub source: RelPath,
    /// The targets in whose output of that source to look. With none, the source itself is read.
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

/// Each with its path.
pub fn all(project: &Project, diagnostics: &mut Diagnostics) -> Vec<(RelPath, Validation)> {
    let mut read = |path: RelPath| {
        let text = Text::read(&project.tree, &path, diagnostics);
        let (keys, _) = front_matter::split(&diagnostics.ok_or_report(text)?, diagnostics);
        let check: Validation =
            yaml::typed(diagnostics.ok_or_report(yaml::without_format(keys))?, diagnostics)?;
        if check.must.is_empty() && check.must_not.is_empty() {
            diagnostics.push(nothing_to_check(&path));
        }
        Some((path, check))
    };
    let paths = project.tree.walk(&folder(project)).into_iter().flatten().map(|entry| entry.path);
    paths
        .filter(|path| path.has_extension("md") && !path.stem().eq_ignore_ascii_case("README"))
        .filter_map(&mut read)
        .collect()
}

fn nothing_to_check(path: &RelPath) -> Diagnostic {
    rules::INVALID_VALUE
        .says("this check cannot fail")
        .at(&Span::whole(path))
        .hint("give it `must` or `must_not`")
}
