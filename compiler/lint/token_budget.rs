//! Holds each emitted file to the project's token budget, or else to the one its binding advises.

use super::stage::{Lint, LintCheck, OutputFile};
use crate::diagnostic::{Diagnostics, Level, Rule};

pub static LINT: Lint =
    Lint { rules: &[&OVER_BUDGET, &LARGE_FILE], checks: &[LintCheck::File(check)] };

static OVER_BUDGET: Rule = Rule {
    name: "over-budget",
    level: Level::Deny,
    summary: "A file has more tokens than `budgets` in kf.yaml allows",
    explanation: "`budgets` limits the tokens in each emitted file of a kind. Shorten the text, \
        move details into a `kf:detail` block or a document, or raise the budget. Tokens are \
        counted with OpenAI's o200k vocabulary, so for Claude and other models the count is an \
        estimate.",
};

pub static LARGE_FILE: Rule = Rule {
    name: "large-file",
    level: Level::Warn,
    summary: "A file has more tokens than its platform's binding advises",
    explanation: "A long file leaves less of the context for the task, and an always-on file is \
        sent with every request. Move what is only sometimes needed into skills or documents, or \
        set a limit of your own under `budgets` in kf.yaml.",
};

fn check(file: &OutputFile<'_>, diagnostics: &mut Diagnostics) {
    let OutputFile { config, target, path, kind, .. } = file;
    let configured = config.budgets.get(kind);
    let advised = target.binding.budgets.get(kind).copied();
    let Some(budget) = configured.map(|budget| budget.value).or(advised) else { return };

    // No token is shorter than a byte, which settles most files without the tokenizer.
    if file.bytes <= budget {
        return;
    }
    let tokens = (file.count_tokens)();
    if tokens <= budget {
        return;
    }

    let message =
        format!("{path} has an estimated {tokens} tokens, and the budget for {kind} is {budget}");
    let finding = match configured {
        Some(budget) => OVER_BUDGET.says(message).also(&budget.span, "the budget"),
        None => LARGE_FILE.says(message),
    };
    let hint = "shorten it, or move part of it into a skill or document";
    diagnostics.push(finding.at(file.span).hint(hint).for_target(&target.name));
}
