use minijinja::context;

use crate::diagnostic::{Diagnostic, Level, Rule, Span};
use crate::source::target::Target;
use crate::text::yaml::{Pair, as_bool};

pub static RULE: Rule = Rule {
    name: "listing-budget",
    level: Level::Warn,
    summary: "The skills' descriptions do not all fit in the client's listing",
    explanation: "Claude Code gives the list of skills a share of the context window, and its own \
        skills use most of that on a 200K model. Skills past the budget are listed by name alone, so \
        the model has little reason to choose them. Shorten the descriptions, set \
        `disable-model-invocation: true` on skills that only people call, or build for a model with \
        a larger context.",
};

/// The characters that a module with these keys takes in the listing.
pub fn cost(name: &str, keys: &[Pair]) -> usize {
    const PUNCTUATION: usize = "- : \n".len();
    let text = |key: &str| {
        keys.iter().find(|(name, _)| name.value == key).and_then(|(_, node)| node.text())
    };
    if text("disable-model-invocation").and_then(as_bool) == Some(true) {
        return 0;
    }
    let shown = [Some(name), text("description"), text("when_to_use")];
    PUNCTUATION + shown.into_iter().flatten().map(|text| text.chars().count()).sum::<usize>()
}

/// The characters that the client has for them, if it has a limit.
pub fn budget(target: &Target) -> Option<usize> {
    let context = context!(context_window => target.profile.context_window());
    Some(target.binding.listing_budget.as_ref()?.evaluate(&context).ok()?.as_i64()?.max(0) as usize)
}

/// `listed` holds the cost of each module that the client lists, and its place.
pub fn check(target: &Target, listed: &[(usize, &Span)]) -> Option<Diagnostic> {
    let budget = budget(target)?;
    let total: usize = listed.iter().map(|(cost, _)| cost).sum();
    let (_, longest) = listed.iter().max_by_key(|(cost, _)| cost).filter(|_| total > budget)?;
    let message = format!(
        "{} skills and commands take {total} characters to list, and {} has about {budget} for them with {}",
        listed.len(),
        target.binding.title,
        target.profile.id,
    );
    let hint = if budget == 0 {
        "the client's own skills fill the listing at this context window; allow this rule"
    } else {
        "shorten the descriptions, of which this is the longest"
    };
    Some(RULE.says(message).at(longest).hint(hint).for_target(&target.name))
}
