//! Finds brackets that do not pair in C, and stray signs, without expanding any macro.

use std::sync::LazyLock;

use regex::Regex;

use super::status::SyntaxStatus;
use crate::files::encoding::LineColumn;

/// Comments, strings and directives are matched so that the brackets in them are passed over.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let tokens = [
        r"/\*(?s:.*?)\*/|//(?:\\\n|.)*",
        r#"R"\((?s:.*?)\)"|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
        r"(?m:^)[ \t]*#[ \t]*(?<directive>(?:/\*(?s:.*?)\*/|\\\n|.)*)",
        r"(?<stray>`|(?m:^)(?:<<<<<<<|>>>>>>>))",
        r"(?<bracket>[(){}\[\]])",
    ];
    Regex::new(&tokens.join("|")).unwrap()
});

/// One `#if` that has not ended yet.
struct OpenConditional {
    /// The brackets that were open when it began, as offsets. Each of its branches starts from these.
    open_before: Vec<usize>,
    is_never_compiled: bool,
}

pub fn check_brackets(text: &str) -> Option<SyntaxStatus> {
    let broken = |offset, message: String| {
        Some(SyntaxStatus::Broken { place: LineColumn::at(text, offset), message })
    };
    let mut open: Vec<usize> = Vec::new();
    let mut conditionals: Vec<OpenConditional> = Vec::new();
    for token in TOKENS.captures_iter(text) {
        let offset = token.get_match().start();
        if let Some(directive) = token.name("directive") {
            follow_directive(directive.as_str(), &mut conditionals, &mut open)?;
        } else if conditionals.last().is_some_and(|inner| inner.is_never_compiled) {
            continue;
        } else if let Some(stray) = token.name("stray") {
            return broken(offset, format!("unexpected {}", stray.as_str()));
        } else if let Some(bracket) = token.name("bracket") {
            let opening = match bracket.as_str() {
                ")" => '(',
                "]" => '[',
                "}" => '{',
                _ => {
                    open.push(offset);
                    continue;
                }
            };
            match open.pop() {
                Some(last) if text[last..].starts_with(opening) => {}
                Some(last) => {
                    return broken(last, format!("this `{}` is not closed", &text[last..=last]));
                }
                None => return broken(offset, format!("unexpected `{}`", bracket.as_str())),
            }
        }
    }
    let last = open.pop()?;
    broken(last, format!("this `{}` is not closed", &text[last..=last]))
}

/// `None` if the brackets cannot be judged from here on.
fn follow_directive(
    directive: &str,
    conditionals: &mut Vec<OpenConditional>,
    open: &mut Vec<usize>,
) -> Option<()> {
    const DEEPEST: usize = 100;
    let is_skipping = conditionals.last().is_some_and(|inner| inner.is_never_compiled);
    if directive.starts_with("if") {
        if open.len() > DEEPEST {
            return None;
        }
        let is_never_compiled = is_skipping || directive.starts_with("if 0");
        conditionals.push(OpenConditional { open_before: open.clone(), is_never_compiled });
    } else if directive.starts_with("el") {
        let inner = conditionals.pop()?;
        open.clone_from(&inner.open_before);
        let is_never_compiled = conditionals.last().is_some_and(|outer| outer.is_never_compiled);
        conditionals.push(OpenConditional { is_never_compiled, ..inner });
    } else if directive.starts_with("endif") {
        conditionals.pop();
    } else if directive.starts_with("define") {
        // A macro may open a block that the code closes.
        let count = |bracket| directive.matches(bracket).count();
        if count('{') != count('}') {
            return None;
        }
    }
    Some(())
}
