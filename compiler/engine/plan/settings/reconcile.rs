//! Brings kfc's entries in one settings file up to date, and leaves all else as it is.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use crate::emit::editor::{Document, Slot, get, ignore};
use crate::emit::settings::Entry;
use crate::engine::ownership::manifest::{EntryRecord, hash_of_entry};
use crate::files::{Digest, RelPath};
use crate::text::marked;
use crate::text::unstyled::Unstyled;

#[derive(Default)]
pub struct Outcome {
    pub is_changed: bool,
    /// An older entry of kfc's was found, which git must have brought back.
    pub was_stale: bool,
    /// Nothing is left that anyone would miss.
    pub is_void: bool,
    /// The wanted entries that kfc owns. One that the user had first is not among them.
    pub owned: Vec<usize>,
    pub found_empty: BTreeSet<Vec<String>>,
    /// Values that are not kfc's to change, each with whether kfc once wrote that slot.
    pub overwritten: Vec<(Slot, bool)>,
    /// The slots in which an entry gave way to what the user has.
    pub kept: Vec<Slot>,
}

/// Fails with the slot that a value of another type is in the way of.
pub fn reconcile(
    document: &mut dyn Document,
    owned: &[&EntryRecord],
    wanted: &[&Entry],
    found_empty: &BTreeSet<Vec<String>>,
    was_kfcs: &dyn Fn(Digest) -> bool,
) -> Result<Outcome, Slot> {
    let before = document.to_json();
    let mut editor = Editor {
        document,
        before: &before,
        was_kfcs,
        outcome: Outcome { found_empty: found_empty.clone(), ..Outcome::default() },
    };
    let slots: indexmap::IndexSet<&Slot> = wanted
        .iter()
        .map(|entry| &entry.slot)
        .chain(owned.iter().map(|record| &record.slot))
        .collect();
    for &slot in &slots {
        let owned: Vec<_> = owned.iter().copied().filter(|record| record.slot == *slot).collect();
        let yields = wanted.iter().all(|entry| entry.slot != *slot || entry.yields);
        if yields && owned.is_empty() && is_users(&before, slot) {
            editor.outcome.kept.push(slot.clone());
            continue;
        }
        let wanted: Vec<_> = wanted
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.slot == *slot)
            .map(|(index, entry)| (index, &entry.value))
            .collect();
        let edited = if slot.is_item {
            editor.list(slot, &owned, &wanted)
        } else {
            editor.key(slot, &owned, wanted.first().copied())
        };
        edited.ok_or_else(|| slot.clone())?;
    }
    if editor.outcome.is_changed {
        slots.iter().for_each(|slot| editor.prune(slot));
    }
    Ok(editor.outcome)
}

/// The hash to record for a value. That of kfc's block in a Markdown file leaves out its style.
pub fn hash_in(slot: &Slot, value: &Json) -> Digest {
    let is_only_paths = |rules: &str| rules.lines().all(|rule| rule.starts_with('/'));
    // Branches add to this list side by side, and whatever git makes of that is still kfc's.
    if slot.at == [ignore::KEY] && value.as_str().is_some_and(is_only_paths) {
        return Digest::of(ignore::KEY);
    }
    block(slot, value).map_or_else(|| hash_of_entry(value), |text| text.loose)
}

fn block(slot: &Slot, value: &Json) -> Option<Unstyled> {
    let text = value.as_str().filter(|_| slot.at == [marked::OWN])?;
    Unstyled::of(&RelPath::fixed("block.md"), text.as_bytes())
}

/// Whether the user has a value in the slot, or one of another type on the way to it.
fn is_users(file: &Json, slot: &Slot) -> bool {
    let is_blocked = (0..slot.at.len())
        .any(|depth| get(file, &slot.at[..depth]).is_some_and(|found| !found.is_object()));
    is_blocked || get(file, &slot.at).is_some_and(|found| !(slot.is_item && found.is_array()))
}

struct Editor<'a> {
    document: &'a mut dyn Document,
    before: &'a Json,
    /// Whether kfc ever wrote a value with this hash.
    was_kfcs: &'a dyn Fn(Digest) -> bool,
    outcome: Outcome,
}

impl Editor<'_> {
    fn key(
        &mut self,
        slot: &Slot,
        owned: &[&EntryRecord],
        wanted: Option<(usize, &Json)>,
    ) -> Option<()> {
        let found = get(self.before, &slot.at);
        let says = |value: Option<&Json>| block(slot, value?).map(|text| text.strict);
        let value = wanted.map(|(_, value)| value);
        if found == value || says(found).is_some_and(|found| Some(found) == says(value)) {
            self.outcome.owned.extend(wanted.filter(|_| !owned.is_empty()).map(|(index, _)| index));
            return Some(());
        }
        let hash = found.map(|found| hash_in(slot, found));
        if let Some(hash) = hash.filter(|hash| owned.iter().all(|record| record.hash != *hash)) {
            if !owned.is_empty() && (self.was_kfcs)(hash) {
                self.outcome.was_stale = true;
            } else {
                self.outcome.overwritten.push((slot.clone(), !owned.is_empty()));
            }
        }
        self.outcome.is_changed = true;
        let Some((index, value)) = wanted else { return self.document.remove(&slot.at) };
        self.note_empty(slot);
        self.outcome.owned.push(index);
        self.document.set(&slot.at, value)
    }

    fn list(
        &mut self,
        slot: &Slot,
        owned: &[&EntryRecord],
        wanted: &[(usize, &Json)],
    ) -> Option<()> {
        let items =
            get(self.before, &slot.at).and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
        let ours = self.own_positions(slot, items, owned, wanted);
        let all: HashSet<&Json> = items.iter().collect();
        let own: HashSet<&Json> = ours.iter().map(|&position| &items[position]).collect();
        let is_users = |value: &Json| all.contains(value) && !own.contains(value);
        let wanted: Vec<_> = wanted.iter().filter(|(_, value)| !is_users(value)).collect();
        self.outcome.owned.extend(wanted.iter().map(|(index, _)| index));

        // Items are kept while they are in the order of a clean build, or else while moving them
        // could lose a comment.
        let in_order = ours
            .iter()
            .zip(&wanted)
            .take_while(|(position, (_, value))| items[**position] == **value)
            .count();
        let has_comments = self.document.has_comments(&slot.at);
        let values: HashSet<&Json> = wanted.iter().map(|(_, value)| *value).collect();
        let stays = |(rank, position): &(usize, &usize)| {
            *rank < in_order || (has_comments && values.contains(&items[**position]))
        };
        let (staying, going): (Vec<_>, Vec<_>) = ours.iter().enumerate().partition(stays);
        let staying: HashSet<&Json> =
            staying.iter().map(|(_, position)| &items[**position]).collect();
        let values = wanted.iter().map(|(_, value)| *value);
        let missing: Vec<_> = values.filter(|value| !staying.contains(value)).collect();
        if !missing.is_empty() {
            self.outcome.is_changed = true;
            self.note_empty(slot);
            self.document.extend(&slot.at, &missing)?;
        }
        // One by one, each removal would walk the whole list.
        if missing.is_empty() && going.len() == items.len() && going.len() > 1 && !has_comments {
            self.outcome.is_changed = true;
            return self.document.set(&slot.at, &Json::Array(Vec::new()));
        }
        // Last, because a list that is emptied on the way loses its layout.
        for (_, &position) in going.into_iter().rev() {
            self.outcome.is_changed = true;
            self.document.remove_item(&slot.at, position)?;
        }
        Some(())
    }

    /// Where in a list kfc's items are: those on record, older ones, and hooks that were edited.
    fn own_positions(
        &mut self,
        slot: &Slot,
        items: &[Json],
        owned: &[&EntryRecord],
        wanted: &[(usize, &Json)],
    ) -> BTreeSet<usize> {
        // Of two equal items, the later is kfc's.
        let positions: HashMap<Digest, usize> = items.iter().map(hash_of_entry).zip(0..).collect();
        let recorded: HashSet<Digest> = owned.iter().map(|record| record.hash).collect();
        let mut ours: BTreeSet<usize> =
            recorded.iter().filter_map(|hash| positions.get(hash).copied()).collect();
        if ours.len() == recorded.len() {
            return ours;
        }

        // Something on record is missing, so the file may be from another commit.
        for (hash, &position) in &positions {
            if !recorded.contains(hash) && (self.was_kfcs)(*hash) {
                self.outcome.was_stale = true;
                ours.insert(position);
            }
        }
        // A hook that is gone, where another now has its command and more, was edited and not deleted.
        let is_gone = |hash: Digest| recorded.contains(&hash) && !positions.contains_key(&hash);
        let gone = wanted.iter().filter(|(_, value)| is_gone(hash_of_entry(value)));
        for before in gone.filter_map(|(_, value)| command(value)) {
            let has_it = |item: &Json| command(item).is_some_and(|now| now.contains(before));
            let is_edited = items.iter().position(has_it).is_some_and(|at| ours.insert(at));
            if is_edited && !self.outcome.overwritten.contains(&(slot.clone(), true)) {
                self.outcome.overwritten.push((slot.clone(), true));
            }
        }
        ours
    }

    fn note_empty(&mut self, slot: &Slot) {
        let empty = containers(slot)
            .filter(|at| !at.is_empty() && get(self.before, at).is_some_and(is_empty));
        self.outcome.found_empty.extend(empty.map(Vec::from));
    }

    /// Removes the maps and lists that were there only to hold the slot.
    fn prune(&mut self, slot: &Slot) {
        for at in containers(slot) {
            let is_needless = get(&self.document.to_json(), at).is_some_and(is_empty)
                && !self.outcome.found_empty.contains(at)
                && !self.document.has_comments(at);
            if is_needless && at.is_empty() {
                self.outcome.is_void = true;
            } else if is_needless {
                self.document.remove(at);
            }
        }
    }
}

fn command(hook: &Json) -> Option<&str> {
    hook.pointer("/hooks/0/command").or(hook.get("command"))?.as_str()
}

/// The maps and lists that hold a slot, from the innermost to the whole file.
fn containers(slot: &Slot) -> impl Iterator<Item = &[String]> {
    (0..slot.at.len() + usize::from(slot.is_item)).rev().map(|depth| &slot.at[..depth])
}

pub fn is_empty(json: &Json) -> bool {
    json.as_object().is_some_and(|map| map.is_empty()) || json.as_array().is_some_and(Vec::is_empty)
}
