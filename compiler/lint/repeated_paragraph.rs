use foldhash::HashMap;

use crate::diagnostic::{Diagnostic, Level, Rule, Span};
use crate::source::module::Module;
use crate::text::markdown;

pub static RULE: Rule = Rule {
    name: "repeated-paragraph",
    level: Level::Warn,
    summary: "The same paragraph is written in two modules",
    explanation: "Copies drift apart. Move the paragraph into a partial, and include that in both. Only \
        paragraphs of 25 words or more count, compared without regard to case or line breaks, and \
        only `kfc check` looks for them.",
};

const FEWEST_WORDS: usize = 25;

pub fn check(modules: &[&Module]) -> Vec<Diagnostic> {
    let mut seen: HashMap<String, Span> = HashMap::default();
    let mut found = Vec::new();
    // A module for some targets only is often another's twin on purpose, and so is a client's own file.
    let is_compared = |module: &&&Module| {
        let header = &module.header;
        !header.overrides && header.targets.is_empty() && header.native.is_none()
    };
    for module in modules.iter().filter(is_compared) {
        for text in module.body.texts() {
            for range in markdown::paragraphs(text.as_str()) {
                let words: Vec<_> = text.as_str()[range.clone()].split_whitespace().collect();
                if words.len() < FEWEST_WORDS {
                    continue;
                }
                let span = text.span(range);
                let first =
                    seen.entry(words.join(" ").to_lowercase()).or_insert_with(|| span.clone());
                if first.file != span.file {
                    let warning =
                        RULE.says(format!("this paragraph is also in {}", first.file)).at(&span);
                    found.push(
                        warning
                            .also(first, "first written here")
                            .hint("move it into a partial, and `kf:include` that in both"),
                    );
                }
            }
        }
    }
    found
}
