//! Decides whether a path that a module names is missing, and how sure that is.

use super::mention::{PathForm, has_extension};
use super::past::PastFiles;
use super::present::PresentFiles;
use super::rule::{RULE, less_sure};
use super::wording::{Stance, is_placeholder};
use crate::diagnostic::{Diagnostic, Span};
use crate::files::RelPath;
use crate::passes::encode_link;
use crate::source::module::{Kind, Module};

const REMEDY: &str = "correct the path, or remove the mention";

pub struct PathJudge<'a> {
    module: &'a Module,
    present: &'a PresentFiles<'a>,
    past: &'a PastFiles<'a>,
    /// The folders that the module's paths may be relative to, the likeliest first.
    bases: Vec<RelPath>,
}

/// What a written path means if it is relative to `base`.
struct PathReading<'a> {
    base: &'a RelPath,
    path: RelPath,
}

/// A path that leads to nothing, whichever way it is read.
struct MissingPath<'a> {
    form: PathForm,
    written: &'a str,
    readings: Vec<PathReading<'a>>,
    /// See [`last_parts`].
    end: RelPath,
    /// Some other path in the repository has the same `end`.
    is_elsewhere: bool,
}

impl<'a> PathJudge<'a> {
    pub fn new(module: &'a Module, present: &'a PresentFiles<'a>, past: &'a PastFiles<'a>) -> Self {
        let header = &module.header;
        let homes = header.native.iter().flat_map(|native| &native.homes);
        let mut bases: Vec<_> = homes.chain([&header.span.file]).map(RelPath::parent).collect();
        bases.extend([header.place.clone(), RelPath::default()]);
        bases.dedup();
        Self { module, present, past, bases }
    }

    /// `stance` is slow, so it is called only for a path that is missing.
    pub fn judge(
        &self,
        form: PathForm,
        written: &str,
        stance: &dyn Fn() -> Stance,
        span: &Span,
    ) -> Option<Diagnostic> {
        // The build itself reports the dead links of kfc's own modules.
        if form == PathForm::Link && self.module.header.native.is_none() {
            return None;
        }
        let missing = self.find_missing(form, written)?;
        let stance = stance();
        if stance == Stance::KnownToBeAbsent {
            return None;
        }

        let is_taken_to_exist = stance == Stance::Plain;
        let finding = match self.report_lost(&missing) {
            Some(finding) if is_taken_to_exist && missing.names_one_file() => finding,
            Some(finding) => less_sure(finding),
            None if is_taken_to_exist => self.report_never_seen(&missing)?,
            None => return None,
        };
        Some(finding.at(span))
    }

    /// `None` if the path exists, or if there is an innocent reason why it does not.
    fn find_missing<'m>(&'m self, form: PathForm, written: &'m str) -> Option<MissingPath<'m>> {
        let readings = self.readings(form, written);
        if readings.iter().any(|reading| self.present.has(&reading.path)) {
            return None;
        }
        let end = last_parts(form, written)?;
        let is_optional = |reading: &PathReading<'_>| self.present.is_optional(&reading.path);
        if self.present.has_above(&end) || readings.iter().any(is_optional) {
            return None;
        }
        let is_elsewhere = self.present.has_one_ending_in(&end);
        if is_elsewhere && !form.must_be_exact() {
            return None;
        }
        Some(MissingPath { form, written, readings, end, is_elsewhere })
    }

    fn readings(&self, form: PathForm, written: &str) -> Vec<PathReading<'_>> {
        let mut spellings = vec![written.trim_start_matches('/')];
        // A drawing is often headed by the repository's own name.
        if form == PathForm::Diagram {
            spellings.extend(written.split_once('/').map(|(_, rest)| rest));
        }
        let mut readings = Vec::new();
        for spelling in spellings {
            for base in &self.bases {
                readings.extend(base.resolve(spelling).map(|path| PathReading { base, path }));
            }
        }
        readings
    }

    /// Reports a path that git shows to have been deleted or renamed. `None` for any other.
    fn report_lost(&self, missing: &MissingPath<'_>) -> Option<Diagnostic> {
        let MissingPath { form, written, ref readings, ref end, .. } = *missing;
        let was_there = |path| self.past.had(path) || self.present.is_still_tracked(path);
        let exact = readings.iter().find(|reading| was_there(&reading.path));
        let lost = match exact {
            Some(reading) => &reading.path,
            None if has_extension(written) || written.ends_with('/') => {
                self.past.last_ending_in(end)?
            }
            None => return None,
        };
        if self.present.is_optional(lost) || self.present.has(lost) {
            return None;
        }

        let Some(now) = self.past.new_place_of(lost, self.present) else {
            return Some(RULE.says(format!("`{written}` no longer exists")).hint(REMEDY));
        };
        let finding = RULE.says(format!("`{written}` has been renamed to `{now}`"));
        // A fix needs to know the base. In a diagram it would have to move the entry as well.
        Some(match exact {
            Some(reading) if form != PathForm::Diagram => {
                let fixed = spelt_like(written, &now.seen_from(reading.base), form);
                finding.fixed_by(&fixed).hint("`kfc check --fix` corrects it")
            }
            _ => finding.hint(REMEDY),
        })
    }

    /// Without a history the path may well be an example, so only a few forms are reported.
    fn report_never_seen(&self, missing: &MissingPath<'_>) -> Option<Diagnostic> {
        let written = missing.written;
        if is_placeholder(written) || !has_extension(written) {
            return None;
        }
        let finding = RULE.says(format!("there is no `{written}`")).hint(REMEDY);
        match missing.form {
            PathForm::Link if !missing.is_elsewhere && !written.starts_with('/') => Some(finding),
            PathForm::Import if self.is_always_on() && written.ends_with(".md") => Some(finding),
            PathForm::Diagram => None,
            _ if self.is_always_on() && self.has_folder_of(missing) => Some(less_sure(finding)),
            _ => None,
        }
    }

    fn is_always_on(&self) -> bool {
        matches!(self.module.header.role.kind(), Kind::Instructions | Kind::Rule)
    }

    /// Whether the path names a folder that exists, which suggests that it is about this project.
    fn has_folder_of(&self, missing: &MissingPath<'_>) -> bool {
        missing.readings.iter().any(|reading| {
            let folder = reading.path.parent();
            folder != *reading.base && self.present.has(&folder)
        })
    }
}

impl MissingPath<'_> {
    /// A name alone, such as `config.json`, may be any file that a program reads or makes.
    fn names_one_file(&self) -> bool {
        let has_folder = self.written.starts_with("./") || self.end.parts().count() > 1;
        self.form.must_be_exact() || (has_folder && !is_placeholder(self.written))
    }
}

/// The path without what leads up to it: `a/b` for `../a/b`. `None` if that leaves nothing.
fn last_parts(form: PathForm, written: &str) -> Option<RelPath> {
    // `/review` is a slash command, and `/api/users` a route.
    let is_command_or_route = form != PathForm::Link
        && written.starts_with('/')
        && !written.ends_with('/')
        && !has_extension(written);
    if is_command_or_route {
        return None;
    }
    let end = written.trim_start_matches('/').trim_start_matches("./").trim_start_matches("../");
    RelPath::new(end).filter(|end| !end.is_root())
}

/// `path`, with the `./` or `/` that `written` starts and ends with.
fn spelt_like(written: &str, path: &str, form: PathForm) -> String {
    let start = match ["./", "/"].into_iter().find(|start| written.starts_with(start)) {
        Some(start) if !path.starts_with("..") => start,
        _ => "",
    };
    let end = if written.ends_with('/') { "/" } else { "" };
    let path = if form == PathForm::Link { encode_link(path) } else { path.into() };
    format!("{start}{path}{end}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_is_a_path_only_in_a_link() {
        assert_eq!(last_parts(PathForm::Code, "../a/b"), Some(RelPath::fixed("a/b")));
        assert_eq!(last_parts(PathForm::Code, "/api/users"), None);
        assert_eq!(last_parts(PathForm::Link, "/api/users"), Some(RelPath::fixed("api/users")));
    }

    #[test]
    fn a_fix_keeps_the_writers_spelling() {
        assert_eq!(spelt_like("./lib/", "tools", PathForm::Code), "./tools/");
        assert_eq!(spelt_like("./a.md", "../b.md", PathForm::Code), "../b.md");
        assert_eq!(spelt_like("a.md", "b c.md", PathForm::Link), "b%20c.md");
    }
}
