//! Matches a workspace's files against the globs that a rule or a tool applies to.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use super::negation::Negatable;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::RelPath;
use crate::text::front_matter::split_list;
use crate::text::yaml::Spanned;

const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// Globs from the top of the workspace. A folder stands for everything in it, and `!` excludes.
#[derive(Clone, Default)]
pub struct FileGlobs {
    included: GlobSet,
    excluded: GlobSet,
}

impl FileGlobs {
    /// Each of `lists` is one glob, or several separated by commas.
    pub fn new(lists: &[Spanned<String>]) -> Result<Self> {
        let mut included = GlobSetBuilder::new();
        let mut excluded = GlobSetBuilder::new();
        for list in lists {
            for written in split_list(list) {
                let Negatable { is_negated, text } = Negatable::parse(written);
                let set = if is_negated { &mut excluded } else { &mut included };
                let itself = normalise(text);
                let contents = format!("{itself}/**");
                for glob in [contents, itself] {
                    set.add(compile(&glob).map_err(|error| invalid(&error).at(&list.span))?);
                }
            }
        }

        let first_span = lists.first().map(|list| &list.span);
        Ok(Self {
            included: included.build().map_err(|error| invalid(&error).at_some(first_span))?,
            excluded: excluded.build().map_err(|error| invalid(&error).at_some(first_span))?,
        })
    }

    /// Whether `file` is in scope. With no glob that includes, every file starts out included.
    pub fn holds(&self, file: &RelPath) -> bool {
        (self.included.is_empty() || self.included.is_match(file.as_str()))
            && !self.excluded.is_match(file.as_str())
    }

    /// As [`Self::holds`], but some glob must include the file.
    pub fn names(&self, file: &RelPath) -> bool {
        self.names_text(file.as_str())
    }

    pub fn names_text(&self, path: &str) -> bool {
        self.included.is_match(path) && !self.excluded.is_match(path)
    }
}

fn compile(glob: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(glob).literal_separator(true).empty_alternates(true).build()
}

fn invalid(error: &globset::Error) -> Diagnostic {
    rules::INVALID_VALUE.says(error.to_string()).hint("write a glob such as `src/**/*.{ts,tsx}`")
}

fn normalise(glob: &str) -> String {
    // Without a slash, backslashes are Windows's separators and not escapes.
    let glob = if glob.contains('/') { glob.into() } else { glob.replace('\\', "/") };
    match glob.trim_start_matches("./").trim_matches('/') {
        "" | "." => "**".into(),
        glob => glob.into(),
    }
}

/// Whether some file could match both globs. When in doubt it says yes. It ignores letter case, as
/// some file systems do.
pub fn may_overlap(one: &str, other: &str) -> bool {
    let one = normalise(one).to_lowercase();
    let other = normalise(other).to_lowercase();
    // If one glob ends first, it names a folder that may hold the other.
    for (one, other) in one.split('/').zip(other.split('/')) {
        if may_span_folders(one) || may_span_folders(other) {
            return true;
        }
        if !parts_may_overlap(one, other) {
            return false;
        }
    }
    true
}

/// After `**`, or a brace that closes in a later part, the parts of two globs no longer line up.
fn may_span_folders(part: &str) -> bool {
    part.contains("**") || part.matches('{').count() != part.matches('}').count()
}

fn parts_may_overlap(one: &str, other: &str) -> bool {
    match (LiteralEnds::of(one), LiteralEnds::of(other)) {
        (None, None) => one == other,
        (Some(ends), None) => ends.fit(other),
        (None, Some(ends)) => ends.fit(one),
        (Some(one), Some(other)) => {
            (one.prefix.starts_with(other.prefix) || other.prefix.starts_with(one.prefix))
                && (one.suffix.ends_with(other.suffix) || other.suffix.ends_with(one.suffix))
        }
    }
}

/// The text before the first wildcard and after the last, in one part of a glob.
struct LiteralEnds<'a> {
    prefix: &'a str,
    suffix: &'a str,
}

impl<'a> LiteralEnds<'a> {
    /// `None` if the part has no wildcard.
    fn of(part: &'a str) -> Option<Self> {
        let first = part.find(WILDCARDS)?;
        let last = part.rfind(WILDCARDS)?;
        Some(Self { prefix: &part[..first], suffix: &part[last + 1..] })
    }

    fn fit(&self, name: &str) -> bool {
        name.starts_with(self.prefix) && name.ends_with(self.suffix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlap_is_found_through_folders_and_globs() {
        for (one, other) in [
            ("src", "src/a.py"),
            ("./SRC/a.py", "src\\a.py"),
            ("src/*.py", "src/a.py"),
            ("src/a*", "src/*b"),
            ("**/x", "y/z"),
            ("{a/b,c}/d", "c/d"),
        ] {
            assert!(may_overlap(one, other) && may_overlap(other, one), "{one} {other}");
        }
        for (one, other) in [
            ("src/a", "src/ab"),
            ("src/*.py", "src/a.ts"),
            ("a/**", "b/**"),
            ("t/a_*", "t/b_*"),
            ("*.py", "*.ts"),
        ] {
            assert!(!may_overlap(one, other) && !may_overlap(other, one), "{one} {other}");
        }
    }
}
