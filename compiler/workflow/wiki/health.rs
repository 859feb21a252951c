//! Finds the entries that are stale, that are linked to nothing, or that repeat another.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::contents::Wiki;
use super::entry::{WikiEntry, bare_name, related_entries};
use crate::files::{Digest, RelPath, parallel};
use crate::source::module::Module;
use crate::text::markdown;

/// Two entries are near duplicates if this share of all their word pairs is in both.
const NEAR_DUPLICATE: f64 = 0.5;

#[derive(Serialize)]
pub struct Health<'s> {
    pub entries: usize,
    pub stale: Vec<WikiEntry<'s>>,
    /// With no date that kfc can read, so they can never be found stale.
    pub undated: Vec<&'s RelPath>,
    /// Neither linked to from an entry or module, nor linking to another entry.
    pub orphaned: Vec<&'s RelPath>,
    pub near_duplicates: Vec<NearDuplicate<'s>>,
    pub dead_relations: Vec<DeadRelation<'s>>,
}

#[derive(Serialize)]
pub struct NearDuplicate<'s> {
    pub paths: [&'s RelPath; 2],
    pub similarity: f64,
}

/// A name under `related_entries` that no entry has.
#[derive(Serialize)]
pub struct DeadRelation<'s> {
    pub path: &'s RelPath,
    pub related: String,
}

impl Health<'_> {
    pub fn problem_count(&self) -> usize {
        self.stale.len()
            + self.undated.len()
            + self.orphaned.len()
            + self.near_duplicates.len()
            + self.dead_relations.len()
    }
}

pub fn health<'s>(wiki: &Wiki<'s>) -> Health<'s> {
    let entries = &wiki.entries;
    let by_name = EntriesByName::of(entries);
    let undated = entries.iter().filter(|entry| entry.age_days.is_none());
    Health {
        entries: entries.len(),
        stale: entries.iter().filter(|entry| entry.stale).cloned().collect(),
        undated: undated.map(|entry| entry.path).collect(),
        orphaned: orphans(wiki, &by_name),
        near_duplicates: near_duplicates(entries),
        dead_relations: dead_relations(entries, &by_name),
    }
}

struct EntriesByName<'w>(HashMap<&'w str, &'w RelPath>);

impl<'w> EntriesByName<'w> {
    /// If two entries go by one name, it means the first.
    fn of(entries: &'w [WikiEntry<'_>]) -> Self {
        let mut paths = HashMap::default();
        for entry in entries {
            for name in entry.names() {
                paths.entry(name).or_insert(entry.path);
            }
        }
        Self(paths)
    }

    fn find(&self, written: &str) -> Option<&'w RelPath> {
        self.0.get(bare_name(written)).copied()
    }
}

fn dead_relations<'s>(
    entries: &[WikiEntry<'s>],
    by_name: &EntriesByName<'_>,
) -> Vec<DeadRelation<'s>> {
    let mut dead = Vec::new();
    for entry in entries {
        for related in related_entries(&entry.module.keys) {
            if by_name.find(&related).is_none() {
                dead.push(DeadRelation { path: entry.path, related });
            }
        }
    }
    dead
}

fn orphans<'s>(wiki: &Wiki<'s>, by_name: &EntriesByName<'_>) -> Vec<&'s RelPath> {
    // The first entry has no other to be related to.
    if wiki.entries.len() < 2 {
        return Vec::new();
    }

    let mut connected: BTreeSet<&RelPath> = BTreeSet::new();
    for module in &wiki.other_modules {
        connected.extend(links(module).iter().filter_map(|name| by_name.find(name)));
    }
    for entry in &wiki.entries {
        for name in related_entries(&entry.module.keys).into_iter().chain(links(entry.module)) {
            if let Some(other) = by_name.find(&name)
                && other != entry.path
            {
                connected.insert(other);
                connected.insert(entry.path);
            }
        }
    }
    wiki.entries.iter().map(|entry| entry.path).filter(|path| !connected.contains(path)).collect()
}

/// The names and paths that a module's text refers to.
fn links(module: &Module) -> Vec<String> {
    let folder = module.header.span.file.parent();
    let mut links = Vec::new();
    for text in module.body.texts() {
        for reference in markdown::references(text.as_str()) {
            links.push(reference.name.to_owned());
        }
        for link in markdown::destinations(text.as_str()) {
            let without_fragment = link.url.split('#').next();
            if let Some(path) = without_fragment.and_then(|url| folder.resolve(url)) {
                links.push(path.to_string());
            }
        }
    }
    links
}

/// A digest of each pair of neighbouring words in a text.
type WordPairs = HashSet<Digest>;

/// Comparing every entry with every other would take too long, so this uses *prefix filtering*:
/// two entries that have half their word pairs in common must share one from the rarer half of
/// each. Only entries that do are compared. The pairs that every entry has, such as a template's
/// headings, then cost nothing.
fn near_duplicates<'s>(entries: &[WikiEntry<'s>]) -> Vec<NearDuplicate<'s>> {
    let pairs_of = parallel::map(entries, |entry| word_pairs(&entry.body()));
    let mut frequencies: HashMap<Digest, usize> = HashMap::default();
    for &pair in pairs_of.iter().flatten() {
        *frequencies.entry(pair).or_default() += 1;
    }

    let mut entries_with: HashMap<Digest, Vec<usize>> = HashMap::default();
    let mut duplicates = Vec::new();
    for (current, pairs) in pairs_of.iter().enumerate() {
        let mut candidates = BTreeSet::new();
        for pair in rarer_part(pairs, &frequencies) {
            let earlier = entries_with.entry(pair).or_default();
            candidates.extend(earlier.iter().copied());
            earlier.push(current);
        }

        for earlier in candidates {
            let similarity = jaccard_similarity(pairs, &pairs_of[earlier]);
            if similarity >= NEAR_DUPLICATE {
                duplicates.push(NearDuplicate {
                    paths: [entries[earlier].path, entries[current].path],
                    similarity: (similarity * 100.0).round() / 100.0,
                });
            }
        }
    }
    duplicates
}

fn word_pairs(text: &str) -> WordPairs {
    let text = text.to_lowercase();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.windows(2).map(|pair| Digest::of(pair.join(" "))).collect()
}

/// The rarest pairs: one more than a near duplicate could lack.
fn rarer_part(pairs: &WordPairs, frequencies: &HashMap<Digest, usize>) -> Vec<Digest> {
    let fewest_shared = (pairs.len() as f64 * NEAR_DUPLICATE).ceil() as usize;
    let mut rarest: Vec<_> = pairs.iter().copied().collect();
    rarest.sort_by_cached_key(|pair| (frequencies[pair], *pair));
    rarest.truncate(pairs.len() - fewest_shared + 1);
    rarest
}

/// The pairs that are in both, as a share of those that are in either.
fn jaccard_similarity(one: &WordPairs, other: &WordPairs) -> f64 {
    let shared = one.intersection(other).count();
    shared as f64 / (one.len() + other.len() - shared) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_counts_shared_pairs_of_words() {
        let one = word_pairs("The hook must exit.");
        let other = word_pairs("the hook must *fail*");
        assert_eq!(jaccard_similarity(&one, &other), 0.5);
    }
}
