//! Checks that wiki entries are filed under words that the taxonomy has.

use super::stage::{AllSources, Lint, LintCheck};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Rule, Span, suggest};
use crate::source::module::Kind;
use crate::source::taxonomy::Taxonomy;
use crate::source::wiki::Filing;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::AllSources(check_entries)] };

static RULE: Rule = Rule {
    name: "wiki-vocabulary",
    level: Level::Warn,
    summary: "A wiki entry is filed under a domain, topic or tag that the taxonomy does not have",
    explanation: "People and agents search the wiki by the words of the taxonomy, so they will \
        miss an entry that is filed under any other word. Use a word that `kfc wiki vocabulary` \
        lists, or add yours to a file under `taxonomy/`. `kfc wiki add` refuses such an entry, \
        and `kfc check` warns about one that was written by hand.",
};

fn check_entries(sources: &AllSources<'_>, diagnostics: &mut Diagnostics) {
    let taxonomy = &sources.project.library.taxonomy;
    let modules = sources.modules.iter().map(|parsed| parsed.module);
    for entry in modules.filter(|module| module.header.role.kind() == Kind::Wiki) {
        let span = entry.keys.get("domain").map_or(&entry.header.span, |domain| &domain.span);
        diagnostics.extend(check(&Filing::of(&entry.keys), taxonomy, Some(span)));
    }
}

/// An entry that has not been written yet has no span.
pub fn check(filing: &Filing, taxonomy: &Taxonomy, span: Option<&Span>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut report = |what: &str, word: &str, hint: String| {
        let warning = RULE.says(format!("the taxonomy has no {what} `{word}`"));
        found.push(warning.at_some(span).hint(hint));
    };
    if let Some(name) = &filing.domain {
        match (taxonomy.domains.get(name), &filing.topic) {
            (None, _) => report("domain", name, suggest(name, taxonomy.domains.keys())),
            (Some(domain), Some(topic)) if !domain.topics.contains(topic) => {
                report(&format!("`{name}` topic"), topic, suggest(topic, &domain.topics));
            }
            _ => {}
        }
    }
    for tag in filing.tags.iter().filter(|tag| !taxonomy.tags.contains(*tag)) {
        report("tag", tag, suggest(tag, &taxonomy.tags));
    }
    found
}
