//! Fits kfc's rules among the user's own, in a client where the last rule that matches wins.
//!
//! kfc usually owns a tool's whole map of patterns. Where the user has rules for that tool too, it
//! owns only its own patterns, and keeps them at the end.

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::emit::editor::{SettingsDocument, Slot, get};
use crate::emit::settings::SettingsEntry;
use crate::engine::ownership::manifest::EntryRecord;
use crate::engine::plan::wanted::WantedEntry;

/// The pattern for which a lone decision stands.
const EVERYTHING: &str = "*";

#[derive(Default)]
pub struct SplitRules {
    pub entries: Vec<WantedEntry>,
    /// The rules that were left out, because they would override a stricter one of the user's.
    pub outranked: Vec<Slot>,
}

/// Gives each rule an entry of its own, in the maps that are partly the user's.
pub fn split(wanted: &[&WantedEntry], file: &Json, recorded: &[&EntryRecord]) -> SplitRules {
    let is_recorded = |slot: &Slot| recorded.iter().any(|record| record.slot == *slot);
    let mut split = SplitRules::default();
    for &WantedEntry { entry, targets } in wanted {
        let found = get(file, &entry.slot.at).filter(|found| **found != entry.value);
        let is_shared = !entry.decisions.is_empty() && !entry.yields && !is_recorded(&entry.slot);
        let (true, Some(found), Some(rules)) = (is_shared, found, entry.value.as_object()) else {
            split.entries.push(WantedEntry { entry: entry.clone(), targets: *targets });
            continue;
        };

        let mut users = as_map(found).as_object().cloned().unwrap_or_default();
        users.retain(|pattern, _| !is_recorded(&Slot::key(&entry.slot.at, pattern)));
        let rank = |decision: &Json| entry.decisions.iter().position(|known| decision == known);
        for (pattern, decision) in rules {
            let slot = Slot::key(&entry.slot.at, pattern);
            // The user's `*` is a default, to which every other rule is an exception.
            let mut exceptions = users.iter().filter(|(theirs, _)| *theirs != EVERYTHING);
            if exceptions
                .any(|(theirs, it)| rank(it) > rank(decision) && may_overlap(theirs, pattern))
            {
                split.outranked.push(slot);
            } else {
                let rule = SettingsEntry::new(&entry.file, slot, decision.clone(), &entry.span);
                let rule = SettingsEntry { goes_last: true, ..rule };
                split.entries.push(WantedEntry { entry: rule, targets: *targets });
            }
        }
    }
    split
}

fn as_map(rules: &Json) -> Json {
    if rules.is_string() { json!({ EVERYTHING: rules }) } else { rules.clone() }
}

/// Whether one text could match both, as far as their starts show.
fn may_overlap(a: &str, b: &str) -> bool {
    let start = |pattern: &str| pattern.split(['*', '?']).next().unwrap_or_default().to_owned();
    start(a).starts_with(&start(b)) || start(b).starts_with(&start(a))
}

/// Spells a lone decision, such as `"bash": "allow"`, as a map where a rule must go beside it. Says
/// whether there was one.
pub fn make_room(document: &mut dyn SettingsDocument, wanted: &[&WantedEntry]) -> bool {
    let mut parents = IndexSet::new();
    for WantedEntry { entry, .. } in wanted {
        if entry.goes_last || (!entry.decisions.is_empty() && !entry.yields) {
            parents.extend((1..entry.slot.at.len()).map(|depth| &entry.slot.at[..depth]));
        }
    }
    let mut has_changed = false;
    for at in parents {
        if let Some(decision @ Json::String(_)) = get(&document.to_json(), at) {
            has_changed |= document.set(at, &as_map(decision)).is_some();
        }
    }
    has_changed
}

/// Moves kfc's rules behind any that the user has added since. Says whether it had to.
pub fn keep_last(document: &mut dyn SettingsDocument, owned: &[&WantedEntry]) -> bool {
    let rules: Vec<_> = owned.iter().map(|it| &it.entry).filter(|it| it.goes_last).collect();
    let mut has_moved = false;
    for map in rules.chunk_by(|a, b| parent(a) == parent(b)) {
        let file = document.to_json();
        let Some(found) = get(&file, parent(map[0])).and_then(Json::as_object) else { continue };
        let patterns = map.iter().filter_map(|rule| rule.slot.at.last());
        if found.keys().rev().take(map.len()).eq(patterns.rev()) {
            continue;
        }
        for rule in map {
            document.remove(&rule.slot.at);
            has_moved |= document.set(&rule.slot.at, &rule.value).is_some();
        }
    }
    has_moved
}

fn parent(entry: &SettingsEntry) -> &[String] {
    entry.slot.at.split_last().map_or(&[], |(_, parent)| parent)
}
