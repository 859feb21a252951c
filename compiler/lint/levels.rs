//! Settles the level of each finding, by `lints` in kf.yaml and by who wrote the text.

use indexmap::IndexMap;

use super::{all_rules, invisible_unicode, suspicious_instruction};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Rule, rules, suggest};
use crate::source::config::Config;
use crate::source::pack::Packs;

/// Applies the configured levels, drops repeats and what is allowed, and sorts by place.
pub fn apply_lint_levels(diagnostics: Diagnostics, config: Option<&Config>) -> Diagnostics {
    let mut distinct: IndexMap<_, Diagnostic> = IndexMap::new();
    for mut diagnostic in diagnostics {
        if let Some(config) = config {
            set_level(&mut diagnostic, config);
        }
        // Several targets may report the same thing at different levels. The gravest is kept.
        let key = (diagnostic.rule.clone(), diagnostic.span.clone(), diagnostic.message.clone());
        let level_to_beat = distinct.get(&key).map_or(Level::Allow, |seen| seen.level);
        if diagnostic.level > level_to_beat {
            distinct.insert(key, diagnostic);
        }
    }

    let mut sorted: Vec<_> = distinct.into_values().collect();
    sorted.sort_by_key(|diagnostic| {
        diagnostic.span.as_ref().map(|span| (span.file.clone(), span.start()))
    });
    sorted.into_iter().collect()
}

/// A team cannot edit someone else's skill, so only what may be an attack stays a warning.
pub fn soften_for_third_parties(diagnostics: Diagnostics, packs: &Packs) -> Diagnostics {
    let soften = |found: Diagnostic| {
        let is_theirs = found.span.as_ref().is_some_and(|span| packs.is_third_party(&span.file));
        if found.level != Level::Warn || !is_theirs || may_be_an_attack(&found) {
            return found;
        }
        Diagnostic { hint: None, ..found.into_note().because("someone else's skill") }
    };
    diagnostics.into_iter().map(soften).collect()
}

/// A finding that is only a note, as for a well-known installer, does not count.
pub fn may_be_an_attack(found: &Diagnostic) -> bool {
    let is_of = |rule: &Rule| found.rule == rule.name && found.level == Level::Warn;
    is_of(&suspicious_instruction::RULE) || is_of(&invisible_unicode::RULE)
}

fn set_level(diagnostic: &mut Diagnostic, config: &Config) {
    if diagnostic.level == Level::Error {
        return;
    }
    let rule = &*diagnostic.rule;
    let target = diagnostic.target.as_deref().and_then(|name| config.targets.get(name));
    let of_target = target.and_then(|target| target.lints.get(rule));
    let Some(&level) = of_target.or_else(|| config.lints.get(rule)) else { return };

    diagnostic.level = level.into();
    // Someone has accepted the whole rule, so its notes are printed as one, with no remedy.
    if diagnostic.level == Level::Note {
        diagnostic.cause = Some("accepted".into());
        diagnostic.hint = None;
    }
}

/// Each name under `lints` must be that of a rule whose level can be changed.
pub fn check_rule_names(config: &Config, diagnostics: &mut Diagnostics) {
    let of_targets = config.targets.values().flat_map(|target| target.lints.keys());
    for name in of_targets.chain(config.lints.keys()) {
        let known = all_rules();
        let error = match known.iter().find(|rule| rule.name == name.value) {
            Some(rule) if rule.level != Level::Error => continue,
            Some(_) => rules::INVALID_VALUE
                .says(format!("`{name}` is always an error"))
                .hint(format!("remove this; `kfc explain {name}` says how to fix the error")),
            None => {
                let adjustable = known.iter().filter(|rule| rule.level != Level::Error);
                rules::UNKNOWN_NAME
                    .says(format!("there is no rule `{name}`"))
                    .hint(suggest(name, adjustable.map(|rule| rule.name)))
            }
        };
        diagnostics.push(error.at(&name.span));
    }
}
