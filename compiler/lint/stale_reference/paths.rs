//! Decides whether a path that a module names is missing, and how sure that is.

use super::mention::{PathForm, has_extension};
use super::past::PastFiles;
use super::present::PresentFiles;
use super::rule::RULE;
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
    /// The folders from which its paths may start, the likeliest first.
    bases: Vec<RelPath>,
}

/// One way to read a path.
struct PathReading<'a> {
    base: &'a RelPath,
    path: RelPath,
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
        let readings = self.readings(form, written);
        if readings.iter().any(|reading| self.present.has(&reading.path)) {
            return None;
        }
        let end = last_parts(form, written)?;
        if self.present.has_above(&end)
            || readings.iter().any(|it| self.present.is_optional(&it.path))
        {
            return None;
        }
        // A link or an import has to be exact.
        let is_exact = matches!(form, PathForm::Link | PathForm::Import);
        let is_elsewhere = self.present.has_one_ending_in(&end);
        if is_elsewhere && !is_exact {
            return None;
        }

        let stance = stance();
        if stance == Stance::KnownToBeAbsent {
            return None;
        }
        if let Some(finding) = self.once_existed(form, written, &readings, &end) {
            // A name alone, such as `config.json`, may be any file that a program reads or makes.
            let is_specific = is_exact || written.starts_with("./") || end.parts().count() > 1;
            let is_sure =
                stance == Stance::Plain && is_specific && (is_exact || !is_placeholder(written));
            return Some(if is_sure { finding.at(span) } else { less_sure(finding.at(span)) });
        }
        if stance != Stance::Plain || is_placeholder(written) || !has_extension(written) {
            return None;
        }

        let finding = RULE.says(format!("there is no `{written}`")).at(span).hint(REMEDY);
        let has_its_folder = readings.iter().any(|reading| {
            let folder = reading.path.parent();
            folder != *reading.base && self.present.has(&folder)
        });
        match form {
            PathForm::Link if !is_elsewhere && !written.starts_with('/') => Some(finding),
            PathForm::Import if self.is_always_on() && written.ends_with(".md") => Some(finding),
            PathForm::Diagram => None,
            _ if has_its_folder && self.is_always_on() => Some(less_sure(finding)),
            _ => None,
        }
    }

    fn is_always_on(&self) -> bool {
        matches!(self.module.header.role.kind(), Kind::Instructions | Kind::Rule)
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

    fn once_existed(
        &self,
        form: PathForm,
        written: &str,
        readings: &[PathReading<'_>],
        end: &RelPath,
    ) -> Option<Diagnostic> {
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
        Some(match exact {
            Some(reading) if form != PathForm::Diagram => {
                let fixed = spelt_like(written, &now.seen_from(reading.base), form);
                finding.fixed_by(&fixed).hint("`kfc check --fix` corrects it")
            }
            _ => finding.hint(REMEDY),
        })
    }
}

pub fn less_sure(finding: Diagnostic) -> Diagnostic {
    let hint = Some("if it is no example, correct or remove it".into());
    Diagnostic { replacement: None, hint, ..finding.into_note().because("less sure") }
}

/// The path without what leads up to it: `a/b` for `../a/b`. `None` if that leaves nothing.
fn last_parts(form: PathForm, written: &str) -> Option<RelPath> {
    let end = written.trim_start_matches(['/']).trim_start_matches("./").trim_start_matches("../");
    // `/review` is a slash command, and `/api/users` a route.
    if written.starts_with('/')
        && form != PathForm::Link
        && !has_extension(written)
        && !written.ends_with('/')
    {
        return None;
    }
    RelPath::new(end).filter(|end| !end.is_root())
}

/// `path`, with the `./` or `/` that `written` starts and ends with.
fn spelt_like(written: &str, path: &str, form: PathForm) -> String {
    let start =
        ["./", "/"].into_iter().find(|start| written.starts_with(start) && !path.starts_with(".."));
    let end = if written.ends_with('/') { "/" } else { "" };
    let path = if form == PathForm::Link { encode_link(path) } else { path.into() };
    format!("{}{path}{end}", start.unwrap_or_default())
}
