use crate::diagnostic::{Diagnostic, Level, Rule};
use crate::source::binding::{Expansion, Output};
use crate::source::module::Module;
use crate::source::target::Target;
use crate::text::Text;

pub static RULE: Rule = Rule {
    name: "client-expansion",
    level: Level::Warn,
    summary: "The client treats part of a skill's text as a placeholder or a command",
    explanation: "Claude Code replaces `$1` in a skill with an argument, even inside a code block, and \
        runs a code span that follows an exclamation mark. Write `\\$1` or `${1}` to keep the first, \
        and put a space after the mark to keep the second. A skill that declares `argument-hint` is \
        taken to mean its placeholders, and one that declares `allowed-tools` its commands.",
};

pub fn check(module: &Module, body: &Text, target: &Target, output: &Output) -> Vec<Diagnostic> {
    let declares = |key| module.keys.get(key).is_some();
    let text = body.as_str();
    let check = |expansion: &Expansion| {
        let (start, effect, hint) = match expansion {
            Expansion::NumberedArguments
                if !declares("argument-hint") && !declares("arguments") =>
            {
                let start = text
                    .match_indices('$')
                    .map(|(start, _)| start)
                    .find(|&start| is_argument(text, start))?;
                (
                    start,
                    "replace this with an argument",
                    "put a backslash before it, or braces round the number",
                )
            }
            Expansion::ShellCommands if !declares("allowed-tools") => {
                let start = text
                    .match_indices("!`")
                    .map(|(start, _)| start)
                    .find(|&start| is_command(text, start))?;
                (start, "run this as a command", "put a space after the `!`")
            }
            _ => return None,
        };
        let warning = RULE.says(format!("{} will {effect}", target.binding.title));
        Some(warning.at(&body.span(start..start + 2)).hint(hint).for_target(&target.name))
    };
    output.expands.iter().filter_map(check).collect()
}

fn is_argument(text: &str, dollar: usize) -> bool {
    let after = &text[dollar + 1..];
    let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_price = rest
        .strip_prefix(['.', ','])
        .is_some_and(|cents| cents.starts_with(|c: char| c.is_ascii_digit()));
    rest.len() < after.len()
        && !is_price
        && !rest.starts_with(char::is_alphanumeric)
        && !text[..dollar].ends_with('\\')
}

fn is_command(text: &str, mark: usize) -> bool {
    let line = text[mark + 2..].lines().next().unwrap_or_default();
    let starts_a_word = text[..mark].chars().next_back().is_none_or(char::is_whitespace);
    starts_a_word && line.find('`').is_some_and(|end| end > 0)
}
