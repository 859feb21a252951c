use crate::diagnostic::{Diagnostic, Level, Rule};
use crate::text::markdown::Code;
use crate::text::{Text, lines};

pub static RULE: Rule = Rule {
    name: "conflict-marker",
    level: Level::Deny,
    summary: "A source holds an unresolved merge conflict",
    explanation: "git has left both sides of a merge in this file, and a model would be given both, \
        with the markers. Resolve the conflict. To show a model what a conflict looks like, put the \
        example in a code block.",
};

pub fn check(text: &Text) -> Option<Diagnostic> {
    const MARKERS: [&str; 3] = ["<<<<<<< ", "=======", ">>>>>>> "];
    let content = text.as_str();
    if !content.contains(MARKERS[0]) {
        return None;
    }
    let code = Code::of(content);
    let mut rest = lines(content);
    let (start, _) = rest.find(|(at, line)| line.starts_with(MARKERS[0]) && !code.holds(*at))?;
    rest.find(|(_, line)| line.trim_end() == MARKERS[1])?;
    rest.find(|(_, line)| line.starts_with(MARKERS[2]))?;
    let error = RULE.says("this is an unresolved merge conflict");
    Some(error.at(&text.span(start..start + MARKERS[0].len())).hint("resolve it, and then build"))
}
