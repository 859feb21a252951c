//! Finds the globs of a path rule that match no file.

use super::past::PastFiles;
use super::present::PresentFiles;
use super::rule::{RULE, less_sure};
use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::source::module::{Module, Role};
use crate::text::yaml::Spanned;

pub fn check(module: &Module, present: &PresentFiles<'_>, past: &PastFiles<'_>) -> Diagnostics {
    let mut found = Diagnostics::default();
    let Some(paths) = module.keys.get("paths").filter(|_| module.header.role == Role::PathRule)
    else {
        return found;
    };

    let mut is_rule_alive = false;
    let mut dead = Vec::new();
    for node in paths.items() {
        let Some(glob) = node.text().filter(|glob| !glob.starts_with('!')) else { continue };
        // Clients differ on where a glob starts, so it may start in any folder.
        let anywhere = format!("**/{}", glob.trim_start_matches("./").trim_start_matches('/'));
        let Ok(globs) = FileGlobs::new(&[Spanned::new(anywhere, &node.span)]) else { continue };
        let start = RelPath::new(glob.split(['*', '{', '[', '?']).next().unwrap_or(glob));
        if present.all().iter().any(|path| globs.names_text(path))
            || start.is_some_and(|start| !start.is_root() && present.is_optional(&start))
        {
            is_rule_alive = true;
        } else {
            dead.push((Spanned::new(glob, &node.span), globs));
        }
    }

    for (glob, globs) in dead {
        let once_matched =
            past.lost_files().any(|file| globs.names(file) && !present.is_optional(file));
        let more = if once_matched { " any more" } else { "" };
        let effect = if is_rule_alive { "" } else { ", so this rule never applies" };
        let finding = RULE.says(format!("no file matches `{glob}`{more}{effect}")).at(&glob.span);
        // A rule may list every extension of a language, of which the project uses some.
        let names_a_place = !glob.starts_with('*');
        if once_matched && (names_a_place || !is_rule_alive) {
            found.push(finding.hint("correct the glob, or remove it"));
        } else if names_a_place || !is_rule_alive {
            found.push(less_sure(finding));
        }
    }
    found
}
