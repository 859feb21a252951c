//! Traces kfc's entries in a settings file that it shares with the user.

use super::explanation::{Explanation, Passage, between_select_and_render};
use crate::diagnostic::{Locator, Result, rules};
use crate::emit::editor;
use crate::engine::Compilation;
use crate::files::RelPath;
use crate::text::Step;

/// `None` if kfc has no entry for the file at `path`.
pub fn explain(
    compilation: &Compilation<'_>,
    path: &RelPath,
    on_disk: Option<&str>,
    line: Option<usize>,
    locator: &mut Locator<'_>,
) -> Result<Option<Explanation>> {
    let entries = compilation.entries.iter().filter(|wanted| wanted.entry.file == *path);
    let Some(targets) = entries.clone().map(|wanted| wanted.targets).reduce(|all, next| all | next)
    else {
        return Ok(None);
    };

    let text = on_disk.unwrap_or_default();
    let mut passages = Vec::new();
    for entry in entries.map(|wanted| &wanted.entry) {
        // An entry that is not in the file yet has no lines to explain.
        let Some(lines) = editor::lines_of(path, text, &entry.slot, &entry.value) else { continue };
        if line.is_none_or(|line| lines.contains(&line)) {
            passages.push(Passage {
                first_line: *lines.start(),
                last_line: *lines.end(),
                source: locator.locate(&entry.span),
                passes: between_select_and_render(vec![Step::new("lower", entry.slot.to_string())]),
            });
        }
    }
    passages.sort_by_key(|passage| passage.first_line);

    if let Some(line) = line
        && passages.is_empty()
    {
        return Err(rules::NOT_OWNED
            .says(format!("line {line} is not part of an entry that kfc wrote"))
            .hint("leave out the line number to see the entries that it did write"));
    }
    let targets = compilation.layout.names(targets);
    Ok(Some(Explanation { targets, passages, ..Explanation::default() }))
}
