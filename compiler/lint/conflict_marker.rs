//! Finds a merge conflict that git has left in a source.

use super::stage::{Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::text::markdown::CodeRanges;
use crate::text::{Text, lines};

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Text(check)] };

static RULE: Rule = Rule {
    name: "conflict-marker",
    level: Level::Deny,
    summary: "A source holds an unresolved merge conflict",
    explanation: "git has left both sides of a merge in this file, and the model would be given \
        both, markers and all. Resolve the conflict. If the markers are an example that is meant \
        for the model, put them in a code block.",
};

const OPENING: &str = "<<<<<<< ";
const DIVIDER: &str = "=======";
const CLOSING: &str = ">>>>>>> ";

fn check(text: &Text, diagnostics: &mut Diagnostics) {
    if let Some(start) = first_conflict(text.as_str()) {
        let error = RULE.says("this is an unresolved merge conflict");
        let span = text.span(start..start + OPENING.len());
        diagnostics.push(error.at(&span).hint("resolve it, and then build"));
    }
}

/// Where the first conflict outside code starts. It needs all three markers, in order.
fn first_conflict(content: &str) -> Option<usize> {
    // Most texts need not be parsed for their code blocks.
    if !content.contains(OPENING) {
        return None;
    }
    let code = CodeRanges::of(content);
    let mut rest = lines(content);
    let (start, _) = rest.find(|(at, line)| line.starts_with(OPENING) && !code.holds(*at))?;
    rest.find(|(_, line)| line.trim_end() == DIVIDER)?;
    rest.find(|(_, line)| line.starts_with(CLOSING))?;
    Some(start)
}
