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
    let mut tokens_by_pair: BTreeMap<[usize; 2], usize> = BTreeMap::new();
    for (position, file) in files.iter().enumerate() {
        for piece in pieces(file) {
            let first = *first_seen_in.entry(piece).or_insert(position);
            if first != position {
                *tokens_by_pair.entry([first, position]).or_default() += tokens::count(piece);
            }
        }
    }

    let mut duplicates = Vec::new();
    for ([first, later], tokens) in tokens_by_pair {
        let paths = [files[first].path.clone(), files[later].path.clone()];
        duplicates.push(DuplicateText { paths, tokens });
    }
    duplicates
}

/// An entry in the listing is compared whole, and any other file by its lines.
fn pieces(file: &LoadedFile) -> Vec<&str> {
    if file.name.is_some() {
        return vec![&file.text];
    }
    let lines = file.text.lines().map(str::trim);
    lines.filter(|line| line.len() >= SHORTEST_LINE && !line.starts_with("<!--")).collect()
}
