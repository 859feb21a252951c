//! Finds text in a skill that its client would take for a placeholder or a command.

use std::ops::Range;

use super::stage::{Lint, LintCheck, RenderedForTarget};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::source::binding::Expansion;

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Rendered(check)] };

pub static RULE: Rule = Rule {
    name: "client-expansion",
    level: Level::Warn,
    summary: "The client treats part of a skill's text as a placeholder or a command",
    explanation: "Claude Code changes a skill's text before the model sees it. It replaces `$1` \
        with an argument, even inside a code block, and it runs a code span that directly follows \
        an exclamation mark as a shell command. To keep `$1` as text, write `\\$1` or `${1}`. To \
        keep a code span as text, put a space after the exclamation mark. kfc assumes that the \
        placeholders are intended if the skill declares `argument-hint` or `arguments`, and that \
        the commands are if it declares `allowed-tools`.",
};

fn check(rendered: &RenderedForTarget<'_>, diagnostics: &mut Diagnostics) {
    let RenderedForTarget { module, target, output, body, .. } = rendered;
    let declares = |key| module.keys.get(key).is_some();
    let mut report = |range, effect: &str, hint: &str| {
        let warning = RULE.says(format!("{} will {effect}", target.binding.title));
        diagnostics.push(warning.at(&body.span(range)).hint(hint).for_target(&target.name));
    };
    for expansion in &output.expands {
        match expansion {
            Expansion::NumberedArguments => {
                let is_intended = declares("argument-hint") || declares("arguments");
                if !is_intended && let Some(range) = first_argument(body.as_str()) {
                    let hint = "put a backslash before it, or braces around the number";
                    report(range, "replace this with an argument", hint);
                }
            }
            Expansion::ShellCommands => {
                let is_intended = declares("allowed-tools");
                if !is_intended && let Some(range) = first_command(body.as_str()) {
                    report(range, "run this as a command", "put a space after the `!`");
                }
            }
        }
    }
}

/// The `$` and the first digit.
fn first_argument(text: &str) -> Option<Range<usize>> {
    let (start, _) = text.match_indices('$').find(|&(start, _)| is_argument(text, start))?;
    Some(start..start + 2)
}

fn is_argument(text: &str, dollar: usize) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_dollar = &text[dollar + 1..];
    let after_number = after_dollar.trim_start_matches(is_digit);
    let is_price =
        after_number.strip_prefix(['.', ',']).is_some_and(|cents| cents.starts_with(is_digit));
    after_dollar.starts_with(is_digit)
        && !is_price
        && !after_number.starts_with(char::is_alphanumeric)
        && !text[..dollar].ends_with('\\')
}

/// The `!` and the opening backtick.
fn first_command(text: &str) -> Option<Range<usize>> {
    let (start, _) = text.match_indices("!`").find(|&(start, _)| is_command(text, start))?;
    Some(start..start + 2)
}

/// The commands that a client runs as it loads the text: code spans that follow a `!`, and fenced
/// blocks that start with one.
pub fn commands_in(text: &str) -> impl Iterator<Item = &str> {
    let marks = text.match_indices("!`").filter(|&(mark, _)| is_command(text, mark));
    let in_spans = marks.filter_map(|(mark, _)| text[mark + 2..].split('`').next());
    let in_blocks = text.split("```!").skip(1).filter_map(|rest| rest.split("```").next());
    in_spans.chain(in_blocks).map(str::trim)
}

fn is_command(text: &str, mark: usize) -> bool {
    let line = text[mark + 2..].lines().next().unwrap_or_default();
    let starts_a_word = text[..mark].chars().next_back().is_none_or(char::is_whitespace);
    starts_a_word && line.find('`').is_some_and(|end| end > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_after_a_dollar_is_an_argument_unless_it_reads_as_money() {
        assert_eq!(first_argument("awk '{print $1}'"), Some(12..14));
        assert_eq!(first_argument(r"$1.50, $2,000, $5k, ${1} and \$1"), None);
    }

    #[test]
    fn a_code_span_is_a_command_only_if_its_mark_starts_a_word() {
        assert_eq!(first_command("See !`git status`"), Some(4..6));
        assert_eq!(first_command("Use `assert!`, or ! `this`"), None);
    }
}
