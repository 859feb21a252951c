//! Finds the globs of a path rule that match no file.

use super::past::PastFiles;
use super::present::PresentFiles;
use super::rule::{RULE, less_sure};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::source::module::{Module, Role};
use crate::text::front_matter::split_list;
use crate::text::yaml::{Node, Spanned};

pub fn check(module: &Module, present: &PresentFiles<'_>, past: &PastFiles<'_>) -> Diagnostics {
    let mut found = Diagnostics::default();
    if module.header.role != Role::PathRule {
        return found;
    }
    let Some(paths) = module.keys.get("paths") else { return found };

    let globs = paths.items().iter().filter_map(RuleGlob::read);
    let (live, dead): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.is_live(present));
    let is_rule_dead = live.is_empty();
    for glob in dead {
        // A rule may list every extension of a language, of which the project uses only some.
        if !is_rule_dead && glob.written.starts_with('*') {
            continue;
        }
        let effect = if is_rule_dead { ", so this rule never applies" } else { "" };
        found.push(glob.report(effect, present, past));
    }
    found
}

/// One item of a rule's `paths`.
struct RuleGlob<'a> {
    written: &'a str,
    span: &'a Span,
    matcher: FileGlobs,
}

impl<'a> RuleGlob<'a> {
    /// `None` for an exclusion, and for a glob that does not parse, which cannot be judged.
    fn read(node: &'a Node) -> Option<Self> {
        let written = node.text().filter(|glob| !glob.starts_with('!'))?;
        // Clients differ on where a glob starts, so it may start in any folder.
        let anywhere = format!("**/{}", written.trim_start_matches("./").trim_start_matches('/'));
        let matcher = FileGlobs::new(&[Spanned::new(anywhere, &node.span)]).ok()?;
        Some(Self { written, span: &node.span, matcher })
    }

    /// Whether it matches a file, or points into a place that a checkout may lack, such as `dist/`.
    fn is_live(&self, present: &PresentFiles<'_>) -> bool {
        let is_match = |path: &str| self.matcher.names_text(path);
        if present.has_one_that(&is_match, &required_names(self.written)) {
            return true;
        }
        let before_wildcard = self.written.split(['*', '{', '[', '?']).next();
        let start = before_wildcard.and_then(RelPath::new);
        start.is_some_and(|start| !start.is_root() && present.is_optional(&start))
    }

    fn report(&self, effect: &str, present: &PresentFiles<'_>, past: &PastFiles<'_>) -> Diagnostic {
        let once_matched =
            past.lost_files().any(|file| self.matcher.names(file) && !present.is_optional(file));
        let more = if once_matched { " any more" } else { "" };
        let message = format!("no file matches `{}`{more}{effect}", self.written);
        let finding = RULE.says(message).at(self.span);
        if once_matched {
            finding.hint("correct the glob, or remove it")
        } else {
            less_sure(finding)
        }
    }
}

/// The parts that a glob spells out before its first pattern. Every path that it matches has them.
fn required_names(glob: &str) -> Vec<&str> {
    // A list of globs has no name that all of its matches share.
    if split_list(glob) != [glob] {
        return Vec::new();
    }
    let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let parts = glob.split('/').filter(|part| !matches!(*part, "" | "." | "**"));
    parts.take_while(|part| part.chars().all(is_plain)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_before_any_special_character_are_required() {
        assert_eq!(required_names("./src/**/api/*.{ts,tsx}"), ["src", "api"]);
        assert_eq!(required_names("Makefile"), ["Makefile"]);
        assert_eq!(required_names("src/{a/b/c,d}/e"), ["src"]);
        assert!(required_names("**/*.py").is_empty());
        assert!(required_names("src/a/*.ts, lib/**").is_empty());
    }
}
