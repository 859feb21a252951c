//! Finds the text that a client sends twice in every request.

use std::collections::BTreeMap;

use super::report::{ClientContext, DuplicateText, LoadedFile};
use crate::emit::tokens;

/// Shorter lines, such as headings and fences, are equal by chance.
const SHORTEST_LINE: usize = 20;

/// Each pair of files that share text, with the tokens that the later one repeats.
pub fn find(context: &ClientContext) -> Vec<DuplicateText> {
    let files: Vec<_> = context.always.iter().chain(&context.listed).collect();
    let mut first_seen_in: BTreeMap<&str, usize> = BTreeMap::new();
    let mut by_pair: BTreeMap<[usize; 2], DuplicateText> = BTreeMap::new();
    for (position, file) in files.iter().enumerate() {
        for piece in pieces(file) {
            let first = *first_seen_in.entry(piece).or_insert(position);
            if first == position {
                continue;
            }
            let duplicate = by_pair.entry([first, position]).or_insert_with(|| DuplicateText {
                paths: [files[first].path.clone(), file.path.clone()],
                tokens: 0,
                first_line: file.name.is_none().then(|| piece.into()),
            });
            duplicate.tokens += tokens::count(piece);
        }
    }
    by_pair.into_values().collect()
}

/// An entry in the listing is compared whole, and any other file by its lines.
fn pieces(file: &LoadedFile) -> Vec<&str> {
    if file.name.is_some() {
        return vec![file.text()];
    }
    let lines = file.text().lines().map(str::trim);
    lines.filter(|line| line.len() >= SHORTEST_LINE && !line.starts_with("<!--")).collect()
}
