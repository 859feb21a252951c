//! Fits kfc's permission rules among the user's own.
//!
//! kfc usually owns a whole list or map of rules. Where the user has rules there too, it owns only
//! its own, and in a map it keeps them at the end, since the last match wins.

use foldhash::HashSet;
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use crate::emit::editor::{SettingsDocument, Slot, get};
use crate::emit::settings::{SettingsEntry, ValueSharing};
use crate::engine::ownership::manifest::EntryRecord;
use crate::engine::plan::wanted::WantedEntry;
use crate::source::settings::Keys;

/// The pattern for which a lone decision stands.
const EVERYTHING: &str = "*";

#[derive(Default)]
pub struct SplitRules {
    pub entries: Vec<WantedEntry>,
    /// The rules that were left out, because they would override a stricter one of the user's.
    pub outranked: Vec<Slot>,
}

/// Gives each rule an entry of its own, in the lists and maps that are partly the user's.
pub fn split(wanted: &[&WantedEntry], file: &Json, recorded: &[&EntryRecord]) -> SplitRules {
    let recorded: HashSet<&Slot> = recorded.iter().map(|record| &record.slot).collect();
    let mut split = SplitRules::default();
    for &whole in wanted {
        let SettingsEntry { slot, value, sharing, yields, .. } = &whole.entry;
        // Once split it stays so, even if the user's rules go, since the records are of its parts.
        let was_split = || recorded.iter().any(|part| part.at.starts_with(&slot.at));
        let shared_with = get(file, &slot.at).filter(|found| {
            !yields && !recorded.contains(slot) && (*found != value || was_split())
        });
        match (sharing, value, shared_with) {
            (ValueSharing::List, Json::Array(items), Some(_)) => {
                for item in items {
                    let slot = Slot { is_item: true, ..slot.clone() };
                    split.add(whole, slot, item, ValueSharing::Whole);
                }
            }
            (ValueSharing::OrderedMap { decisions }, Json::Object(rules), Some(found)) => {
                let mut users = as_map(found).as_object().cloned().unwrap_or_default();
                // The user's `*` is a default, to which every other rule is an exception.
                users.retain(|pattern, _| {
                    pattern != EVERYTHING && !recorded.contains(&Slot::key(&slot.at, pattern))
                });
                split.add_map(whole, rules, &users, decisions);
            }
            _ => split.entries.push(WantedEntry { entry: whole.entry.clone(), ..*whole }),
        }
    }
    split
}

impl SplitRules {
    fn add(&mut self, whole: &WantedEntry, slot: Slot, value: &Json, sharing: ValueSharing) {
        let part = SettingsEntry::new(&whole.entry.file, slot, value.clone(), &whole.entry.span);
        self.entries.push(WantedEntry { entry: SettingsEntry { sharing, ..part }, ..*whole });
    }

    fn add_map(&mut self, whole: &WantedEntry, rules: &Keys, users: &Keys, decisions: &[String]) {
        let rank = |decision: &Json| decisions.iter().position(|known| decision == known);
        for (pattern, decision) in rules {
            let slot = Slot::key(&whole.entry.slot.at, pattern);
            let mut stricter = users.iter().filter(|(_, theirs)| rank(theirs) > rank(decision));
            if stricter.any(|(theirs, _)| may_overlap(theirs, pattern)) {
                self.outranked.push(slot);
            } else {
                self.add(whole, slot, decision, ValueSharing::LastRule);
            }
        }
    }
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
        let is_in_map =
            matches!(entry.sharing, ValueSharing::OrderedMap { .. } | ValueSharing::LastRule);
        if is_in_map && !entry.yields {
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
    let rules: Vec<_> = owned
        .iter()
        .map(|it| &it.entry)
        .filter(|it| it.sharing == ValueSharing::LastRule)
        .collect();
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
