//! Checks that the skills' descriptions fit in the list that a client shows to its model.

use minijinja::context;

use super::stage::{BuiltTarget, Lint, LintCheck};
use crate::diagnostic::{Diagnostics, Level, Rule};
use crate::source::target::Target;
use crate::text::yaml::{Pair, as_bool};

pub static LINT: Lint = Lint { rules: &[&RULE], checks: &[LintCheck::Target(check)] };

static RULE: Rule = Rule {
    name: "listing-budget",
    level: Level::Warn,
    summary: "The skills' descriptions do not all fit in the client's listing",
    explanation: "Claude Code shows the model a list of skills with their descriptions, and \
        limits that list to a share of the context window. On a model with 200K tokens of \
        context, its built-in skills use most of that share. A skill that does not fit is listed \
        by name alone, so the model has little reason to choose it. Shorten the descriptions, \
        set `disable-model-invocation: true` on skills that only people call, or build for a \
        model with a larger context.",
};

fn check(output: &BuiltTarget<'_>, diagnostics: &mut Diagnostics) {
    let BuiltTarget { target, listed, .. } = output;
    let Some(budget) = budget(target) else { return };
    let Some(longest) = listed.iter().max_by_key(|module| module.cost) else { return };
    let total: usize = listed.iter().map(|module| module.cost).sum();
    if total <= budget {
        return;
    }

    let message = format!(
        "{} skills and commands take {total} characters to list, and {} has about {budget} for \
         them with {}",
        listed.len(),
        target.binding.title,
        target.profile.id,
    );
    let hint = if budget == 0 {
        "the client's own skills fill the listing at this context window; allow this rule"
    } else {
        "shorten the descriptions, of which this is the longest"
    };
    diagnostics.push(RULE.says(message).at(longest.span).hint(hint).for_target(&target.name));
}

/// The characters that a module with these keys takes in the listing.
pub fn cost(name: &str, keys: &[Pair]) -> usize {
    const PUNCTUATION: usize = "- : \n".len();
    let text = |key: &str| {
        keys.iter().find(|(name, _)| name.value == key).and_then(|(_, node)| node.text())
    };
    if text("disable-model-invocation").and_then(as_bool) == Some(true) {
        return 0;
    }
    let length = |key| text(key).map_or(0, |text| text.chars().count());
    PUNCTUATION + name.chars().count() + length("description") + length("when_to_use")
}

/// The characters that the client has for the listing, if it has a limit.
pub fn budget(target: &Target) -> Option<usize> {
    let formula = target.binding.listing_budget.as_ref()?;
    let variables = context!(context_window => target.profile.context_window());
    // A formula that gives no number sets no limit.
    let characters = formula.evaluate(&variables).ok()?.as_i64()?;
    Some(characters.max(0) as usize)
}
