//! Reports what a client cuts, what it sends twice, and always-on text that is too large.

use super::client::SurveyedClient;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::files::{RelPath, Tree};
use crate::inspect::context::DuplicateText;
use crate::lint::{client_limit, loaded_twice, token_budget};
use crate::source::discover::SKILL_FILE;
use crate::source::module::Kind;
use crate::source::project::Project;
use crate::text::Text;

/// Two files that follow one template often share a few lines.
const FEWEST_REPEATED_TOKENS: usize = 150;

pub fn check(project: &Project, client: &SurveyedClient<'_>, diagnostics: &mut Diagnostics) {
    let title = client.title();
    // Once a listing is full, it is so for every later skill.
    for cuts in client.context.cut.chunk_by(|a, b| a.reason == b.reason) {
        let more = if cuts.len() > 1 {
            format!(" (and so for {} more)", cuts.len() - 1)
        } else {
            String::new()
        };
        let warning = client_limit::RULE.says(format!("{title} drops {}{more}", cuts[0].reason));
        let hint = "shorten it, or move part of it to where it loads on demand";
        diagnostics.push(warning.at(&cuts[0].span).hint(hint));
    }
    let repeats = client.context.duplicates.iter();
    diagnostics.extend(repeats.filter_map(|duplicate| repeated(duplicate, title, &project.tree)));

    let Some(&budget) = client.target.binding.budgets.get(&Kind::Instructions) else { return };
    for file in client.context.always.iter().filter(|file| file.tokens() > budget) {
        let message =
            format!("{} adds an estimated {} tokens to every request", file.path, file.tokens());
        let warning = token_budget::LARGE_FILE.says(message).at(&Span::whole(&file.path));
        diagnostics
            .push(warning.hint("move what is only sometimes needed into skills or path rules"));
    }
}

fn repeated(duplicate: &DuplicateText, title: &str, tree: &Tree) -> Option<Diagnostic> {
    let DuplicateText { paths: [first, later], tokens, first_line } = duplicate;
    let places = format!("from {first} and from {later}");
    let Some(line) = first_line else {
        // Commands in two folders may have one file name, and are told apart by their folders.
        let warning = loaded_twice::RULE.says(format!("{title} lists this skill twice: {places}"));
        let warning = warning.at(&Span::whole(later)).because(title).hint("keep one of the two");
        return (later.name() == SKILL_FILE).then_some(warning);
    };
    if *tokens < FEWEST_REPEATED_TOKENS {
        return None;
    }
    let how = if first == later {
        format!("it loads {first} by itself, and through an import")
    } else {
        places
    };
    let message = format!("{title} sends {tokens} tokens twice in every request: {how}");
    Some(
        loaded_twice::RULE
            .says(message)
            .at(&span_of(line, later, tree))
            .hint("keep one of the two"),
    )
}

fn span_of(line: &str, path: &RelPath, tree: &Tree) -> Span {
    let text = Text::read_plain(tree, path).unwrap_or_default();
    match text.as_str().find(line) {
        Some(start) => text.span(start..start + line.len()),
        None => Span::whole(path),
    }
}
