//! Finds a paragraph that has been copied from one module into another.

use foldhash::HashMap;

use super::stage::{AllSources, Lint, LintCheck};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Rule, Span};
use crate::source::module::Header;
use crate::text::markdown;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::AllSources(check)] };

static RULE: Rule = Rule {
    name: "repeated-paragraph",
    level: Level::Warn,
    summary: "The same paragraph is written in two modules",
    explanation: "When one copy is edited, the other is easily forgotten. Move the paragraph into \
        a partial, and `kf:include` that in both modules. The rule compares paragraphs of 25 \
        words or more, ignoring case and line breaks. Only `kfc check` runs it.",
};

const FEWEST_WORDS: usize = 25;

fn check(sources: &AllSources<'_>, diagnostics: &mut Diagnostics) {
    let mut first_seen: HashMap<String, Span> = HashMap::default();
    let compared = (sources.modules.iter())
        .filter(|parsed| !parsed.file.is_third_party && !may_be_a_twin(&parsed.module.header));
    for text in compared.flat_map(|parsed| parsed.module.body.texts()) {
        for range in markdown::paragraphs(text.as_str()) {
            let words: Vec<_> = text.as_str()[range.clone()].split_whitespace().collect();
            if words.len() < FEWEST_WORDS {
                continue;
            }
            let span = text.span(range);
            let key = words.join(" ").to_lowercase();
            let first = first_seen.entry(key).or_insert_with(|| span.clone());
            if first.file != span.file {
                diagnostics.push(repeated(first, &span));
            }
        }
    }
}

/// An override, a module for only some targets and a client's own file often repeat another
/// module on purpose.
fn may_be_a_twin(header: &Header) -> bool {
    header.overrides || !header.target_names.is_empty() || header.native.is_some()
}

fn repeated(first: &Span, again: &Span) -> Diagnostic {
    RULE.says(format!("this paragraph is also in {}", first.file))
        .at(again)
        .also(first, "first written here")
        .hint("move it into a partial, and `kf:include` that in both")
}
