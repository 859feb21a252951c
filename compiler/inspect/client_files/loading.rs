//! Reports what a client cuts, what it sends twice, and always-on text that is too large.

use super::client::SurveyedClient;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::files::{RelPath, Tree};
use crate::inspect::context::{DuplicateText, LoadedFile, Truncation};
use crate::lint::{client_limit, loaded_twice, token_budget};
use crate::source::discover::SKILL_FILE;
use crate::source::module::Kind;
use crate::source::project::Project;
use crate::text::Text;

/// Two files that follow one template often share a few lines.
const FEWEST_REPEATED_TOKENS: usize = 150;

pub fn check(project: &Project, client: &SurveyedClient<'_>, diagnostics: &mut Diagnostics) {
    let title = client.title();
    let context = &client.context;
    // Once a listing is full, every later skill is cut for the same reason. One warning is enough.
    for cuts in context.cut.chunk_by(|a, b| a.reason == b.reason) {
        diagnostics.push(cut_off(&cuts[0], cuts.len() - 1, title));
    }
    for duplicate in &context.duplicates {
        diagnostics.extend(match &duplicate.first_line {
            Some(line) => sent_twice(duplicate, line, title, &project.tree),
            None => listed_twice(duplicate, title),
        });
    }
    if let Some(&budget) = client.target.binding.budgets.get(&Kind::Instructions) {
        let large_files = context.always.iter().filter(|file| file.tokens() > budget);
        diagnostics.extend(large_files.map(too_large));
    }
}

fn cut_off(cut: &Truncation, others: usize, title: &str) -> Diagnostic {
    let mut message = format!("{title} drops {}", cut.reason);
    if others > 0 {
        message += &format!(" (and so for {others} more)");
    }
    let hint = "shorten it, or move part of it to where it loads on demand";
    client_limit::RULE.says(message).at(&cut.span).hint(hint)
}

fn sent_twice(
    duplicate: &DuplicateText,
    line: &str,
    title: &str,
    tree: &Tree,
) -> Option<Diagnostic> {
    let DuplicateText { paths: [first, later], tokens, .. } = duplicate;
    if *tokens < FEWEST_REPEATED_TOKENS {
        return None;
    }
    let how = if first == later {
        format!("it loads {first} by itself, and through an import")
    } else {
        format!("from {first} and from {later}")
    };
    let message = format!("{title} sends {tokens} tokens twice in every request: {how}");
    let warning = loaded_twice::RULE.says(message).at(&span_of(line, later, tree));
    Some(warning.hint("keep one of the two"))
}

fn listed_twice(duplicate: &DuplicateText, title: &str) -> Option<Diagnostic> {
    let [first, later] = &duplicate.paths;
    // Commands in two folders may have one file name, and are told apart by their folders.
    if later.name() != SKILL_FILE {
        return None;
    }
    let message = format!("{title} lists this skill twice: from {first} and from {later}");
    let warning = loaded_twice::RULE.says(message).at(&Span::whole(later)).because(title);
    Some(warning.hint("keep one of the two"))
}

fn too_large(file: &LoadedFile) -> Diagnostic {
    let message =
        format!("{} adds an estimated {} tokens to every request", file.path, file.tokens());
    let warning = token_budget::LARGE_FILE.says(message).at(&Span::whole(&file.path));
    warning.hint("move what is only sometimes needed into skills or path rules")
}

/// The span of `line`, or of the whole file if it is not found there.
fn span_of(line: &str, path: &RelPath, tree: &Tree) -> Span {
    if let Ok(text) = Text::read_plain(tree, path)
        && let Some(start) = text.as_str().find(line)
    {
        return text.span(start..start + line.len());
    }
    Span::whole(path)
}
