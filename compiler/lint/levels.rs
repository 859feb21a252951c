//! What `lints` in kf.yaml makes of each diagnostic.

use indexmap::IndexMap;

use super::all_rules;
use crate::diagnostic::{Diagnostic, Diagnostics, Level, rules, suggest};
use crate::source::config::Config;

/// Applies the configured levels, drops repeats and what is allowed, and sorts by place.
pub fn apply_lint_levels(diagnostics: Diagnostics, config: Option<&Config>) -> Diagnostics {
    let mut distinct: IndexMap<_, Diagnostic> = IndexMap::new();
    for mut diagnostic in diagnostics {
        if let Some(config) = config.filter(|_| diagnostic.level != Level::Error) {
            let target = diagnostic.target.as_deref().and_then(|name| config.targets.get(name));
            let mut layers = target.map(|target| &target.lints).into_iter().chain([&config.lints]);
            if let Some(&level) = layers.find_map(|lints| lints.get(&*diagnostic.rule)) {
                diagnostic.level = level.into();
                // Someone has accepted the whole rule, and needs to hear of it only once.
                if diagnostic.level == Level::Note {
                    diagnostic.cause = Some("accepted".into());
                    diagnostic.hint = None;
                }
            }
        }
        let key = (diagnostic.rule.clone(), diagnostic.span.clone(), diagnostic.message.clone());
        if diagnostic.level > distinct.get(&key).map_or(Level::Allow, |seen| seen.level) {
            distinct.insert(key, diagnostic);
        }
    }
    let mut settled: Vec<_> = distinct.into_values().collect();
    settled.sort_by_key(|diagnostic| {
        diagnostic.span.as_ref().map(|span| (span.file.clone(), span.start()))
    });
    settled.into_iter().collect()
}

pub fn check_names(config: &Config) -> impl Iterator<Item = Diagnostic> {
    let configured =
        config.targets.values().flat_map(|target| target.lints.keys()).chain(config.lints.keys());
    configured.filter_map(|name| {
        match all_rules().into_iter().find(|rule| rule.name == name.value) {
            Some(rule) if rule.level != Level::Error => None,
            Some(_) => {
                let error = rules::INVALID_VALUE.says(format!("`{name}` is always an error"));
                Some(
                    error.at(&name.span).hint(format!(
                        "remove this; `kfc explain {name}` says how to mend the fault"
                    )),
                )
            }
            None => {
                let adjustable = all_rules().into_iter().filter(|rule| rule.level != Level::Error);
                let error = rules::UNKNOWN_NAME.says(format!("there is no rule `{name}`"));
                Some(error.at(&name.span).hint(suggest(name, adjustable.map(|rule| rule.name))))
            }
        }
    })
}
