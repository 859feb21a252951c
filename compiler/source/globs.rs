//! Which of a workspace's files a rule or a tool applies to.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::diagnostic::{Result, rules};
use crate::files::RelPath;
use crate::source::target::negation;
use crate::text::front_matter::split_list;
use crate::text::yaml::Spanned;

/// Globs from the top of the workspace. A folder stands for all in it, and `!` leaves out.
#[derive(Clone, Debug, Default)]
pub struct FileGlobs {
    included: GlobSet,
    excluded: GlobSet,
}

impl FileGlobs {
    pub fn new(globs: &[Spanned<String>]) -> Result<Self> {
        let invalid = |error: globset::Error| {
            rules::INVALID_VALUE
                .says(error.to_string())
                .hint("write a glob such as `src/**/*.{ts,tsx}`")
        };
        let mut sets = [GlobSetBuilder::new(), GlobSetBuilder::new()];
        for (written, glob) in globs
            .iter()
            .flat_map(|written| split_list(written).into_iter().map(move |glob| (written, glob)))
        {
            let (is_excluded, glob) = negation(glob);
            let glob = tidy(glob);
            for glob in [format!("{glob}/**"), glob] {
                let glob =
                    GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build();
                sets[usize::from(is_excluded)]
                    .add(glob.map_err(|error| invalid(error).at(&written.span))?);
            }
        }
        let [included, excluded] = sets.map(|set| {
            set.build()
                .map_err(|error| invalid(error).at_some(globs.first().map(|glob| &glob.span)))
        });
        Ok(Self { included: included?, excluded: excluded? })
    }

    /// With no glob that includes, every file starts out included.
    pub fn holds(&self, file: &RelPath) -> bool {
        (self.included.is_empty() || self.included.is_match(file.as_str()))
            && !self.excluded.is_match(file.as_str())
    }

    /// As [`Self::holds`], but an empty list holds nothing.
    pub fn names(&self, file: &RelPath) -> bool {
        !self.included.is_empty() && self.holds(file)
    }
}

fn tidy(glob: &str) -> String {
    // Without a slash, backslashes are Windows's separators and not escapes.
    let glob = if glob.contains('/') { glob.into() } else { glob.replace('\\', "/") };
    match glob.trim_start_matches("./").trim_matches('/') {
        "" | "." => "**".into(),
        glob => glob.into(),
    }
}

/// Whether some file could match both. It errs towards yes, and ignores case as some systems do.
pub fn may_overlap(one: &str, other: &str) -> bool {
    const WILD: [char; 6] = ['*', '?', '[', ']', '{', '}'];
    let (one, other) = (tidy(one).to_lowercase(), tidy(other).to_lowercase());
    let ends = |part: &'_ str| {
        Some((part[..part.find(WILD)?].to_owned(), part[part.rfind(WILD)? + 1..].to_owned()))
    };
    let fits = |(start, end): &(String, String), name: &str| {
        name.starts_with(start) && name.ends_with(end)
    };
    let may_agree = |(one, other): (&str, &str)| match (ends(one), ends(other)) {
        (None, None) => one == other,
        (Some(glob), None) => fits(&glob, other),
        (None, Some(glob)) => fits(&glob, one),
        (Some(a), Some(b)) => {
            (a.0.starts_with(&b.0) || b.0.starts_with(&a.0))
                && (a.1.ends_with(&b.1) || b.1.ends_with(&a.1))
        }
    };
    let spans_folders =
        |part: &str| part.contains("**") || part.matches('{').count() != part.matches('}').count();
    one.split('/')
        .zip(other.split('/'))
        .take_while(|(one, other)| !spans_folders(one) && !spans_folders(other))
        .all(may_agree)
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
