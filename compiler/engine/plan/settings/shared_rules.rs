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

/// The pattern that a lone decision stands for: `"bash": "allow"` is `"bash": {"*": "allow"}`.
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
        let SettingsEntry { slot, value, sharing, .. } = &whole.entry;
        match (sharing, value, shared_value(&whole.entry, file, &recorded)) {
            (ValueSharing::List, Json::Array(items), Some(_)) => {
                for item in items {
                    let slot = Slot { is_item: true, ..slot.clone() };
                    split.add(whole, slot, item, ValueSharing::Whole);
                }
            }
            (ValueSharing::OrderedMap { decisions }, Json::Object(rules), Some(found)) => {
                let users = users_rules(found, slot, &recorded);
                split.add_map(whole, rules, &users, decisions);
            }
            _ => split.entries.push(WantedEntry { entry: whole.entry.clone(), ..*whole }),
        }
    }
    split
}

/// What the file has in the entry's slot, if kfc must share that value with the user.
fn shared_value<'f>(
    entry: &SettingsEntry,
    file: &'f Json,
    recorded: &HashSet<&Slot>,
) -> Option<&'f Json> {
    let is_owned_whole = recorded.contains(&entry.slot);
    if entry.yields || is_owned_whole {
        return None;
    }
    let found = get(file, &entry.slot.at)?;
    // Once split, a value stays so even if the user's rules go, since the records are of its parts.
    let was_split = || recorded.iter().any(|part| part.at.starts_with(&entry.slot.at));
    if *found != entry.value || was_split() { Some(found) } else { None }
}

/// The user's rules in the map at `slot`. Their `*` is left out: it is a default, to which every
/// other rule is an exception.
fn users_rules(found: &Json, slot: &Slot, recorded: &HashSet<&Slot>) -> Keys {
    let mut rules = found.as_object().cloned().unwrap_or_default();
    rules.retain(|pattern, _| {
        pattern != EVERYTHING && !recorded.contains(&Slot::key(&slot.at, pattern))
    });
    rules
}

impl SplitRules {
    fn add(&mut self, whole: &WantedEntry, slot: Slot, value: &Json, sharing: ValueSharing) {
        let part = SettingsEntry::new(&whole.entry.file, slot, value.clone(), &whole.entry.span);
        self.entries.push(WantedEntry { entry: SettingsEntry { sharing, ..part }, ..*whole });
    }

    /// `decisions` go from the weakest to the strictest.
    fn add_map(&mut self, whole: &WantedEntry, rules: &Keys, users: &Keys, decisions: &[String]) {
        let strictness = |decision: &Json| decisions.iter().position(|known| decision == known);
        for (pattern, decision) in rules {
            let slot = Slot::key(&whole.entry.slot.at, pattern);
            // kfc's rules come last, and so would win wherever both match.
            let would_weaken = users.iter().any(|(users_pattern, users_decision)| {
                strictness(users_decision) > strictness(decision)
                    && may_overlap(users_pattern, pattern)
            });
            if would_weaken {
                self.outranked.push(slot);
            } else {
                self.add(whole, slot, decision, ValueSharing::LastRule);
            }
        }
    }
}

/// Whether one text could match both patterns, judged by what precedes their first wildcards.
fn may_overlap(first: &str, second: &str) -> bool {
    let first = before_wildcard(first);
    let second = before_wildcard(second);
    first.starts_with(second) || second.starts_with(first)
}

fn before_wildcard(pattern: &str) -> &str {
    pattern.split_once(['*', '?']).map_or(pattern, |(start, _)| start)
}

/// Rewrites a lone decision as a map, where one of kfc's rules must go beside it. Returns whether
/// the document changed.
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
            has_changed |= document.set(at, &json!({ EVERYTHING: decision })).is_some();
        }
    }
    has_changed
}

/// Moves kfc's rules behind any that the user has added since the last build. Returns whether the
/// document changed.
pub fn keep_last(document: &mut dyn SettingsDocument, owned: &[&WantedEntry]) -> bool {
    let entries = owned.iter().map(|wanted| &wanted.entry);
    let rules: Vec<_> = entries.filter(|entry| entry.sharing == ValueSharing::LastRule).collect();
    let mut has_moved = false;
    for rules_of_one_map in rules.chunk_by(|a, b| parent(a) == parent(b)) {
        if !are_out_of_place(rules_of_one_map, &document.to_json()) {
            continue;
        }
        for rule in rules_of_one_map {
            // A key that is set anew goes at the end of its map.
            document.remove(&rule.slot.at);
            has_moved |= document.set(&rule.slot.at, &rule.value).is_some();
        }
    }
    has_moved
}

/// Whether the map that holds these rules ends with anything but them, in their order.
fn are_out_of_place(rules: &[&SettingsEntry], file: &Json) -> bool {
    let Some(Json::Object(map)) = rules.first().and_then(|rule| get(file, parent(rule))) else {
        return false;
    };
    let patterns = rules.iter().filter_map(|rule| rule.slot.at.last());
    map.keys().rev().take(rules.len()).ne(patterns.rev())
}

fn parent(entry: &SettingsEntry) -> &[String] {
    entry.slot.at.split_last().map_or(&[], |(_, parent)| parent)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Span;
    use crate::emit::editor;
    use crate::files::RelPath;
    use crate::passes::select::TargetSet;

    /// kfc's rules for `bash`, in a client where the last match wins.
    fn bash_rules(rules: Json) -> WantedEntry {
        let file = RelPath::fixed("settings.json");
        let entry = SettingsEntry::new(&file, Slot::key(&[], "bash"), rules, &Span::default());
        let decisions = ["allow", "ask", "deny"].map(String::from).into();
        let sharing = ValueSharing::OrderedMap { decisions };
        WantedEntry { entry: SettingsEntry { sharing, ..entry }, targets: TargetSet::default() }
    }

    fn slots(split: &SplitRules) -> Vec<String> {
        split.entries.iter().map(|wanted| wanted.entry.slot.at.join(".")).collect()
    }

    #[test]
    fn a_map_is_split_only_where_the_user_has_rules_too() {
        let wanted = bash_rules(json!({"rm *": "deny", "ls": "allow"}));
        assert_eq!(slots(&split(&[&wanted], &json!({}), &[])), ["bash"]);

        let file = json!({"bash": {"git *": "ask"}});
        assert_eq!(slots(&split(&[&wanted], &file, &[])), ["bash.rm *", "bash.ls"]);
    }

    #[test]
    fn a_rule_is_left_out_if_it_would_weaken_one_of_the_users() {
        let wanted = bash_rules(json!({"git *": "allow", "ls": "allow"}));
        let file = json!({"bash": {"*": "deny", "git push*": "deny"}});
        let split = split(&[&wanted], &file, &[]);
        assert_eq!(slots(&split), ["bash.ls"]);
        assert_eq!(split.outranked, [Slot::key(&["bash".into()], "git *")]);
    }

    #[test]
    fn kfcs_rules_move_behind_a_rule_that_the_user_has_added() {
        let text = r#"{"bash": {"rm *": "deny", "*": "allow"}}"#;
        let Ok(mut document) = editor::parse(&RelPath::fixed("settings.json"), text) else {
            panic!("the example does not parse");
        };
        let split = split(&[&bash_rules(json!({"rm *": "deny"}))], &document.to_json(), &[]);
        let owned: Vec<_> = split.entries.iter().collect();

        assert!(keep_last(&mut *document, &owned));
        assert_eq!(document.to_json().to_string(), r#"{"bash":{"*":"allow","rm *":"deny"}}"#);
        assert!(!keep_last(&mut *document, &owned));
    }
}
