//! Lowers the levels of the lints that imported files break, so that what a repository lived with
//! before kfc does not fail its first commit.

use serde_json::json;

use super::owners::CopyOwners;
use crate::diagnostic::{Diagnostic, Level, rules};
use crate::engine::Session;
use crate::files::{RelPath, Tree};
use crate::migrate::import::proposal::ImportProposal;
use crate::source::config;

/// What was done about the lints.
pub enum Tolerance {
    /// Any that the import would bring are lowered. That changes no output.
    LevelsLowered,
    /// The settings are not moved after all, so the proposal must be tried again.
    SettingsKept,
}

/// `build_lints` are the build's own. Those that only `kfc check` runs are added here.
pub fn tolerate_existing_faults(
    proposal: &mut ImportProposal<'_>,
    session: &Session,
    owners: &CopyOwners,
    build_lints: Vec<Diagnostic>,
) -> Tolerance {
    let check_lints = session.apply_lint_levels(session.audit());
    for lint in build_lints.into_iter().chain(check_lints) {
        let lowered = match lint.level {
            Level::Warn => Level::Note,
            Level::Deny => Level::Warn,
            Level::Allow | Level::Note | Level::Error => continue,
        };
        let file = lint.span.as_ref().map(|span| &span.file);
        // A link that git checked out as text is a fault of this clone, and not of the repository.
        if lint.rule == rules::LINK_AS_TEXT.name
            || !comes_with_import(file, proposal, &session.project.tree, owners)
        {
            continue;
        }

        if lint.rule == rules::LOST_GUARD.name
            && let Some(target) = &lint.target
        {
            tolerate_lost_guard(proposal, target, file);
        } else if lint.level == Level::Deny
            && file.is_some_and(is_config)
            && proposal.moves_settings()
        {
            // A secret, or a guard that does nothing, stays in its client's file and is not spread.
            proposal.keep_settings_in_place();
            proposal.lints.clear();
            return Tolerance::SettingsKept;
        } else {
            proposal.lints.insert(lint.rule.into(), lowered);
        }
    }
    Tolerance::LevelsLowered
}

/// Whether a lint about `file` is one that the project does not get without this import.
fn comes_with_import(
    file: Option<&RelPath>,
    proposal: &ImportProposal<'_>,
    tree: &Tree,
    owners: &CopyOwners,
) -> bool {
    if proposal.destination.is_new() {
        return true;
    }
    let Some(file) = file else { return false };
    proposal.survey.in_place.files.contains(file)
        || tree.drafts.contains_key(file)
        || owners.of(file).is_some()
        || (is_config(file) && proposal.moves_settings())
}

/// A client that never had another's guard loses nothing, so the lint is lowered for it alone. One
/// that kfc has been giving the guard does lose it, and the build must still say so.
fn tolerate_lost_guard(
    proposal: &mut ImportProposal<'_>,
    target: &String,
    source: Option<&RelPath>,
) {
    let had_guard = proposal.survey.generated.owned.entries.iter().any(|record| {
        record.targets.contains(target) && source.is_some_and(|file| record.sources.contains(file))
    });
    if !had_guard {
        let options = proposal.targets.entry(target.clone()).or_default();
        options.insert("lints".into(), json!({ rules::LOST_GUARD.name: Level::Note }));
    }
}

fn is_config(file: &RelPath) -> bool {
    file.as_str() == config::FILE
}
