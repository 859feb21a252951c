//! Finds the entries that have aged, that nothing leads to, or that say the same as another.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::{Entry, Wiki};
use crate::files::{Digest, RelPath};
use crate::source::module::Module;
use crate::text::markdown;

/// The share of word pairs that two entries must have in common.
const NEAR_DUPLICATE: f64 = 0.5;

#[derive(Serialize)]
pub struct Health<'s> {
    pub entries: usize,
    pub stale: Vec<Entry<'s>>,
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

#[derive(Serialize)]
pub struct DeadRelation<'s> {
    pub path: &'s RelPath,
    pub related: String,
}

impl Health<'_> {
    pub fn findings(&self) -> usize {
        self.stale.len()
            + self.undated.len()
            + self.orphaned.len()
            + self.near_duplicates.len()
            + self.dead_relations.len()
    }
}

pub fn health<'s>(wiki: &Wiki<'s>) -> Health<'s> {
    let entries = &wiki.entries;
    // Of two entries with one name, the first is meant.
    let named = entries.iter().rev().flat_map(|entry| entry.names().map(|name| (name, entry.path)));
    let by_name: HashMap<_, _> = named.collect();
    let find = |name: &str| by_name.get(super::bare_name(name)).copied();
    let mut connected: BTreeSet<&RelPath> = wiki
        .others
        .iter()
        .flat_map(|module| links(module))
        .filter_map(|name| find(&name))
        .collect();
    let mut dead_relations = Vec::new();
    for entry in entries {
        let (related, dead): (Vec<_>, Vec<_>) =
            entry.related().into_iter().partition(|name| find(name).is_some());
        dead_relations
            .extend(dead.into_iter().map(|related| DeadRelation { path: entry.path, related }));
        let others = related
            .into_iter()
            .chain(links(entry.module))
            .filter_map(|name| find(&name))
            .filter(|other| *other != entry.path);
        connected.extend(others.flat_map(|other| [other, entry.path]));
    }
    let paths = |test: &dyn Fn(&Entry<'_>) -> bool| {
        entries.iter().filter(|entry| test(entry)).map(|entry| entry.path).collect()
    };
    Health {
        entries: entries.len(),
        stale: entries.iter().filter(|entry| entry.stale).cloned().collect(),
        undated: paths(&|entry| entry.age_days.is_none()),
        orphaned: paths(&|entry| entries.len() > 1 && !connected.contains(entry.path)),
        near_duplicates: near_duplicates(entries),
        dead_relations,
    }
}

/// The names and paths that a module's text refers to.
fn links(module: &Module) -> Vec<String> {
    let folder = module.header.span.file.parent();
    let mut links = Vec::new();
    for text in module.body.texts() {
        links.extend(
            markdown::references(text.as_str()).iter().map(|reference| reference.name.to_owned()),
        );
        let paths = markdown::destinations(text.as_str())
            .into_iter()
            .filter_map(|link| folder.resolve(link.url.split('#').next()?));
        links.extend(paths.map(|path| path.to_string()));
    }
    links
}

/// Two similar entries must share one of the rarer half of each one's word pairs, so only those are
/// indexed. The pairs that every entry has, such as a template's headings, then cost nothing.
fn near_duplicates<'s>(entries: &[Entry<'s>]) -> Vec<NearDuplicate<'s>> {
    let sets: Vec<HashSet<Digest>> = entries.par_iter().map(word_pairs).collect();
    let mut counts: HashMap<Digest, usize> = HashMap::default();
    for &pair in sets.iter().flatten() {
        *counts.entry(pair).or_default() += 1;
    }
    let mut holders: HashMap<Digest, Vec<usize>> = HashMap::default();
    let mut found = Vec::new();
    for (index, set) in sets.iter().enumerate() {
        let mut rarest: Vec<_> = set.iter().copied().collect();
        rarest.sort_by_cached_key(|pair| (counts[pair], *pair));
        rarest.truncate(set.len() + 1 - (set.len() as f64 * NEAR_DUPLICATE).ceil() as usize);
        let mut candidates = BTreeSet::new();
        for pair in rarest {
            let holders = holders.entry(pair).or_default();
            candidates.extend(holders.iter().copied());
            holders.push(index);
        }
        for earlier in candidates {
            let shared = set.intersection(&sets[earlier]).count();
            let similarity = shared as f64 / (sets[earlier].len() + set.len() - shared) as f64;
            if similarity >= NEAR_DUPLICATE {
                found.push(NearDuplicate {
                    paths: [entries[earlier].path, entries[index].path],
                    similarity: (similarity * 100.0).round() / 100.0,
                });
            }
        }
    }
    found
}

fn word_pairs(entry: &Entry<'_>) -> HashSet<Digest> {
    let body = entry.body().to_lowercase();
    let words: Vec<_> =
        body.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.windows(2).map(|pair| Digest::of(pair.join(" "))).collect()
}
