//! Brings kfc's entries in one parsed settings file up to date, and leaves all else as it is.
//!
//! This is a three-way merge between what the file holds, what the manifest says that kfc wrote,
//! and what the build wants. A value is kfc's only if its hash is on record, so a value that the
//! user had first stays the user's even when the build wants the same.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use serde_json::Value as Json;

use super::shared_rules;
use crate::emit::editor::{SettingsDocument, Slot, get, ignore};
use crate::engine::ownership::manifest::{EntryRecord, hash_of_entry};
use crate::engine::plan::wanted::WantedEntry;
use crate::files::{Digest, RelPath};
use crate::text::marked;
use crate::text::unstyled::Unstyled;

/// The maps and lists that the user had left empty, each as the keys that lead to it.
pub type EmptyContainers = BTreeSet<Vec<String>>;

/// The two sides of the merge that do not come from the file itself.
#[derive(Clone, Copy)]
pub struct EntryUpdate<'a, 'w> {
    pub recorded: &'a [&'a EntryRecord],
    pub wanted: &'a [&'w WantedEntry],
    pub found_empty: &'a EmptyContainers,
    /// Whether kfc ever wrote a value with this hash. It may be slow to answer.
    pub ever_wrote: &'a dyn Fn(Digest) -> bool,
}

/// What [`reconcile`] did to a file.
#[derive(Default)]
pub struct Reconciled<'w> {
    pub is_changed: bool,
    /// The file held an entry from an older build, which git must have brought back.
    pub had_old_entry: bool,
    /// Nothing is left that anyone would miss, so the file can be deleted.
    pub is_left_empty: bool,
    /// The wanted entries that are now kfc's. One that the user had first is not among them.
    pub owned: Vec<&'w WantedEntry>,
    pub found_empty: EmptyContainers,
    /// The user's values that were changed. The result may be saved only with `--force`.
    pub overwritten: Vec<Overwritten>,
    /// The slots in which an entry gave way to what the user has.
    pub yielded: Vec<Slot>,
}

#[derive(Debug, PartialEq)]
pub enum Overwritten {
    /// kfc wrote this slot, and the user has changed it since.
    HandEdit(Slot),
    /// kfc never wrote this slot.
    UsersValue(Slot),
}

/// A slot cannot be edited because a value of another type is in its way.
#[derive(Debug)]
pub struct WrongType(pub Slot);

/// Edits `document` so that kfc's entries in it are the wanted ones.
pub fn reconcile<'w>(
    document: &mut dyn SettingsDocument,
    update: EntryUpdate<'_, 'w>,
) -> Result<Reconciled<'w>, WrongType> {
    let is_changed = shared_rules::make_room(document, update.wanted);
    let before = document.to_json();
    let found_empty = update.found_empty.clone();
    let result = Reconciled { is_changed, found_empty, ..Reconciled::default() };
    let mut reconciler =
        Reconciler { document, before: &before, ever_wrote: update.ever_wrote, result };

    // In the order of the wanted entries, which is the order in which new keys are written.
    let wanted_slots = update.wanted.iter().map(|wanted| &wanted.entry.slot);
    let recorded_slots = update.recorded.iter().map(|record| &record.slot);
    let slots: IndexSet<&Slot> = wanted_slots.chain(recorded_slots).collect();
    for &slot in &slots {
        reconciler.update_slot(&SlotUpdate::of(slot, update))?;
    }
    reconciler.result.is_changed |=
        shared_rules::keep_last(reconciler.document, &reconciler.result.owned);

    if reconciler.result.is_changed {
        for slot in slots {
            reconciler.remove_empty_containers(slot);
        }
    }
    Ok(reconciler.result)
}

/// The hash by which the manifest knows a value in this slot.
pub fn hash_to_record(slot: &Slot, value: &Json) -> Digest {
    // Branches add to kfc's block in `.gitignore` side by side, and whatever list of paths git
    // merges from that is still kfc's. So all such lists have one hash.
    let is_only_paths = |rules: &str| rules.lines().all(|rule| rule.starts_with('/'));
    if slot.at == [ignore::KEY] && value.as_str().is_some_and(is_only_paths) {
        return Digest::of(ignore::KEY);
    }
    // A formatter may restyle kfc's block in a Markdown file, and that is no edit.
    match as_markdown_block(slot, value) {
        Some(block) => block.loose,
        None => hash_of_entry(value),
    }
}

pub fn is_empty_container(json: &Json) -> bool {
    match json {
        Json::Object(map) => map.is_empty(),
        Json::Array(items) => items.is_empty(),
        _ => false,
    }
}

/// The part of an [`EntryUpdate`] that concerns one key or one list.
struct SlotUpdate<'a, 'w> {
    slot: &'a Slot,
    recorded: HashSet<Digest>,
    wanted: Vec<&'w WantedEntry>,
}

impl<'a, 'w> SlotUpdate<'a, 'w> {
    fn of(slot: &'a Slot, update: EntryUpdate<'_, 'w>) -> Self {
        let recorded = update.recorded.iter().filter(|record| record.slot == *slot);
        let wanted = update.wanted.iter().filter(|wanted| wanted.entry.slot == *slot);
        Self {
            slot,
            recorded: recorded.map(|record| record.hash).collect(),
            wanted: wanted.copied().collect(),
        }
    }

    fn is_recorded(&self) -> bool {
        !self.recorded.is_empty()
    }
}

struct Reconciler<'a, 'w> {
    document: &'a mut dyn SettingsDocument,
    /// The document before any edit. Every decision about ownership is taken from this.
    before: &'a Json,
    ever_wrote: &'a dyn Fn(Digest) -> bool,
    result: Reconciled<'w>,
}

impl<'w> Reconciler<'_, 'w> {
    fn update_slot(&mut self, update: &SlotUpdate<'_, 'w>) -> Result<(), WrongType> {
        let slot = update.slot;
        let may_yield =
            !update.is_recorded() && update.wanted.iter().all(|wanted| wanted.entry.yields);
        if may_yield && is_occupied(self.before, slot) {
            self.result.yielded.push(slot.clone());
            return Ok(());
        }
        let edited = if slot.is_item { self.update_list(update) } else { self.update_key(update) };
        edited.ok_or_else(|| WrongType(slot.clone()))
    }

    /// Sets or removes a key. Like the document's edits, it gives `None` for a wrong type.
    fn update_key(&mut self, update: &SlotUpdate<'_, 'w>) -> Option<()> {
        let slot = update.slot;
        let found = get(self.before, &slot.at);
        let wanted = update.wanted.first().copied();
        if is_same_value(slot, found, wanted.map(|wanted| &wanted.entry.value)) {
            // If the user had this value first, it must outlive the source that now asks for it.
            if update.is_recorded() {
                self.result.owned.extend(wanted);
            }
            return Some(());
        }

        if let Some(found) = found {
            self.note_replaced_value(update, found);
        }
        self.result.is_changed = true;
        let Some(wanted) = wanted else { return self.document.remove(&slot.at) };
        self.note_empty_containers(slot);
        self.result.owned.push(wanted);
        self.document.set(&slot.at, &wanted.entry.value)
    }

    /// Works out whose value is about to be replaced or removed.
    fn note_replaced_value(&mut self, update: &SlotUpdate<'_, '_>, found: &Json) {
        let hash = hash_to_record(update.slot, found);
        if update.recorded.contains(&hash) {
            return;
        }
        if !update.is_recorded() {
            self.result.overwritten.push(Overwritten::UsersValue(update.slot.clone()));
        } else if (self.ever_wrote)(hash) {
            self.result.had_old_entry = true;
        } else {
            self.result.overwritten.push(Overwritten::HandEdit(update.slot.clone()));
        }
    }

    /// Adds and removes kfc's items in a list that may hold the user's too.
    fn update_list(&mut self, update: &SlotUpdate<'_, 'w>) -> Option<()> {
        let slot = update.slot;
        let items = match get(self.before, &slot.at) {
            Some(Json::Array(items)) => items.as_slice(),
            _ => &[],
        };
        let own = self.find_own_items(update, items);
        let wanted = without_users_items(&update.wanted, items, &own);
        self.result.owned.extend(&wanted);

        let values: Vec<_> = wanted.iter().map(|wanted| &wanted.entry.value).collect();
        let has_comments = self.document.has_comments(&slot.at);
        let edit = if has_comments {
            ListEdit::keeping_places(items, &own, &values)
        } else {
            ListEdit::restoring_order(items, &own, &values)
        };
        if edit.append.is_empty() && edit.remove.is_empty() {
            return Some(());
        }
        self.result.is_changed = true;

        // A shortcut for a list that is cleared: each single removal would walk all of it.
        let is_cleared = edit.append.is_empty() && edit.remove.len() == items.len();
        if is_cleared && items.len() > 1 && !has_comments {
            return self.document.set(&slot.at, &Json::Array(Vec::new()));
        }
        // Append first, because a list that is empty for a moment loses its layout.
        if !edit.append.is_empty() {
            self.note_empty_containers(slot);
            self.document.extend(&slot.at, &edit.append)?;
        }
        for &position in edit.remove.iter().rev() {
            self.document.remove_item(&slot.at, position)?;
        }
        Some(())
    }

    /// The positions of kfc's items: those on record, older ones, and hooks that were edited.
    fn find_own_items(&mut self, update: &SlotUpdate<'_, '_>, items: &[Json]) -> BTreeSet<usize> {
        // kfc appends, so of two equal items the later is its own. The map keeps the later.
        let positions: HashMap<Digest, usize> = items.iter().map(hash_of_entry).zip(0..).collect();
        let mut own: BTreeSet<usize> =
            update.recorded.iter().filter_map(|hash| positions.get(hash).copied()).collect();
        if own.len() == update.recorded.len() {
            return own;
        }

        // An item on record is missing, so the file may come from another commit.
        for (hash, &position) in &positions {
            if !update.recorded.contains(hash) && (self.ever_wrote)(*hash) {
                self.result.had_old_entry = true;
                own.insert(position);
            }
        }

        // Or the item is a hook that the user has edited. Adding it again would run it twice.
        let mut has_edited_hook = false;
        for wanted in &update.wanted {
            let hash = hash_of_entry(&wanted.entry.value);
            let is_missing = update.recorded.contains(&hash) && !positions.contains_key(&hash);
            if is_missing && let Some(position) = find_edited_hook(&wanted.entry.value, items) {
                has_edited_hook |= own.insert(position);
            }
        }
        if has_edited_hook {
            self.result.overwritten.push(Overwritten::HandEdit(update.slot.clone()));
        }
        own
    }

    /// Remembers the user's empty maps and lists around a slot, before an entry fills them.
    fn note_empty_containers(&mut self, slot: &Slot) {
        // Whether the file itself was empty is for the caller to say, which knows if it exists.
        for at in containers(slot).filter(|at| !at.is_empty()) {
            if get(self.before, at).is_some_and(is_empty_container) {
                self.result.found_empty.insert(at.to_vec());
            }
        }
    }

    /// Removes the maps and lists that were there only to hold the slot.
    fn remove_empty_containers(&mut self, slot: &Slot) {
        for at in containers(slot) {
            let is_needless = get(&self.document.to_json(), at).is_some_and(is_empty_container)
                && !self.result.found_empty.contains(at)
                && !self.document.has_comments(at);
            if !is_needless {
                continue;
            }
            if at.is_empty() {
                self.result.is_left_empty = true;
            } else {
                // The container was just found, so no other type can be in the way.
                self.document.remove(at);
            }
        }
    }
}

/// How to get from kfc's items in a list to the wanted ones.
struct ListEdit<'w> {
    /// Positions in the list, in ascending order.
    remove: Vec<usize>,
    append: Vec<&'w Json>,
}

impl<'w> ListEdit<'w> {
    /// Leaves kfc's items in the order that a clean build gives, so that the output does not depend
    /// on the builds before it. Items stay up to the first that is out of place.
    fn restoring_order(items: &[Json], own: &BTreeSet<usize>, wanted: &[&'w Json]) -> Self {
        let pairs = own.iter().zip(wanted);
        let in_order = pairs.take_while(|&(&position, &value)| items[position] == *value).count();
        let staying: HashSet<&Json> = wanted[..in_order].iter().copied().collect();
        Self {
            remove: own.iter().copied().skip(in_order).collect(),
            append: wanted.iter().copied().filter(|value| !staying.contains(value)).collect(),
        }
    }

    /// Moves no item that is still wanted, since the comment beside it would be lost.
    fn keeping_places(items: &[Json], own: &BTreeSet<usize>, wanted: &[&'w Json]) -> Self {
        let still_wanted: HashSet<&Json> = wanted.iter().copied().collect();
        let present: HashSet<&Json> = own.iter().map(|&position| &items[position]).collect();
        Self {
            remove: own.iter().copied().filter(|&at| !still_wanted.contains(&items[at])).collect(),
            append: wanted.iter().copied().filter(|value| !present.contains(value)).collect(),
        }
    }
}

/// Leaves out the entries that the user has listed too. Those are neither added nor claimed.
fn without_users_items<'w>(
    wanted: &[&'w WantedEntry],
    items: &[Json],
    own: &BTreeSet<usize>,
) -> Vec<&'w WantedEntry> {
    let mut users: HashSet<&Json> = items.iter().collect();
    for &position in own {
        users.remove(&items[position]);
    }
    wanted.iter().copied().filter(|wanted| !users.contains(&wanted.entry.value)).collect()
}

/// The first hook whose command contains that of `hook`, as it does once a flag has been added.
fn find_edited_hook(hook: &Json, items: &[Json]) -> Option<usize> {
    let original = hook_command(hook)?;
    items.iter().position(|item| hook_command(item).is_some_and(|now| now.contains(original)))
}

/// Some clients nest a hook's command under a matcher, and others do not.
fn hook_command(hook: &Json) -> Option<&str> {
    hook.pointer("/hooks/0/command").or(hook.get("command"))?.as_str()
}

/// Whether a key already holds what is wanted. `None` stands for no value at all.
fn is_same_value(slot: &Slot, found: Option<&Json>, wanted: Option<&Json>) -> bool {
    if found == wanted {
        return true;
    }
    let unstyled = |value: Option<&Json>| as_markdown_block(slot, value?);
    match (unstyled(found), unstyled(wanted)) {
        (Some(found), Some(wanted)) => found.strict == wanted.strict,
        _ => false,
    }
}

/// `None` unless the slot is kfc's marked block in a Markdown file.
fn as_markdown_block(slot: &Slot, value: &Json) -> Option<Unstyled> {
    if slot.at != [marked::OWN] {
        return None;
    }
    Unstyled::of(&RelPath::fixed("block.md"), value.as_str()?.as_bytes())
}

/// Whether an entry cannot go into the slot without replacing something.
fn is_occupied(file: &Json, slot: &Slot) -> bool {
    let mut parents = (0..slot.at.len()).filter_map(|depth| get(file, &slot.at[..depth]));
    if parents.any(|parent| !parent.is_object()) {
        return true;
    }
    match get(file, &slot.at) {
        None => false,
        Some(Json::Array(_)) => !slot.is_item,
        Some(_) => true,
    }
}

/// The maps and lists that hold a slot, from the innermost to the whole file.
fn containers(slot: &Slot) -> impl Iterator<Item = &[String]> {
    let count = slot.at.len() + usize::from(slot.is_item);
    (0..count).rev().map(|depth| &slot.at[..depth])
}
