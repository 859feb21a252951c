//! Examples of reconciling: what a file holds, what kfc wrote there, and what it now wants.

use serde_json::{Value as Json, json};

use super::reconcile::{EmptyContainers, EntryUpdate, Overwritten, hash_to_record, reconcile};
use crate::diagnostic::Span;
use crate::emit::editor::{self, Slot};
use crate::emit::settings::SettingsEntry;
use crate::engine::ownership::manifest::{EntryRecord, hash_of_entry};
use crate::engine::plan::wanted::WantedEntry;
use crate::files::RelPath;
use crate::passes::select::TargetSet;

/// The value that kfc wrote in some build before the last.
const OLDER: &str = "older";

/// One slot of a settings file, through one build.
struct Example {
    slot: Slot,
    recorded: Vec<Json>,
    wanted: Vec<Json>,
    found_empty: EmptyContainers,
    yields: bool,
}

struct After {
    file: Json,
    owned: Vec<Json>,
    overwritten: Vec<Overwritten>,
    found_empty: EmptyContainers,
    had_old_entry: bool,
    is_left_empty: bool,
    has_yielded: bool,
}

fn key() -> Slot {
    Slot::key(&["env".into()], "A")
}

fn list() -> Slot {
    Slot::item(&[], "deny")
}

impl Example {
    fn new(slot: Slot, recorded: Json, wanted: Json) -> Self {
        let values = |json: Json| json.as_array().unwrap().clone();
        Self {
            slot,
            recorded: values(recorded),
            wanted: values(wanted),
            found_empty: EmptyContainers::new(),
            yields: false,
        }
    }

    fn on(&self, text: &str) -> After {
        self.try_on(text).expect("a value of another type is in the way")
    }

    fn try_on(&self, text: &str) -> Option<After> {
        let path = RelPath::fixed("settings.json");
        let recorded: Vec<_> = self.recorded.iter().map(|old| self.record(&path, old)).collect();
        let wanted: Vec<_> = self.wanted.iter().map(|new| self.entry(&path, new)).collect();
        let update = EntryUpdate {
            recorded: &Vec::from_iter(&recorded),
            wanted: &Vec::from_iter(&wanted),
            found_empty: &self.found_empty,
            ever_wrote: &|hash| hash == hash_of_entry(&json!(OLDER)),
        };
        let Ok(mut document) = editor::parse(&path, text) else { panic!("{text} does not parse") };
        let result = reconcile(&mut *document, update).ok()?;
        Some(After {
            file: document.to_json(),
            owned: result.owned.iter().map(|owned| owned.entry.value.clone()).collect(),
            overwritten: result.overwritten,
            found_empty: result.found_empty,
            had_old_entry: result.had_old_entry,
            is_left_empty: result.is_left_empty,
            has_yielded: !result.yielded.is_empty(),
        })
    }

    fn record(&self, path: &RelPath, value: &Json) -> EntryRecord {
        EntryRecord {
            path: path.clone(),
            slot: self.slot.clone(),
            hash: hash_to_record(&self.slot, value),
            targets: Vec::new(),
            sources: Vec::new(),
        }
    }

    fn entry(&self, path: &RelPath, value: &Json) -> WantedEntry {
        let entry = SettingsEntry::new(path, self.slot.clone(), value.clone(), &Span::default());
        WantedEntry {
            entry: SettingsEntry { yields: self.yields, ..entry },
            targets: TargetSet::default(),
        }
    }
}

#[test]
fn whose_value_a_key_holds_decides_whether_it_may_be_replaced() {
    let update = Example::new(key(), json!(["last"]), json!(["next"]));

    let untouched = update.on(r#"{"env": {"A": "last"}}"#);
    assert_eq!(untouched.file, json!({"env": {"A": "next"}}));
    assert!(untouched.overwritten.is_empty() && !untouched.had_old_entry);

    let from_another_commit = update.on(r#"{"env": {"A": "older"}}"#);
    assert!(from_another_commit.overwritten.is_empty() && from_another_commit.had_old_entry);

    let edited = update.on(r#"{"env": {"A": "mine"}}"#);
    assert_eq!(edited.overwritten, [Overwritten::HandEdit(key())]);

    let first_build = Example::new(key(), json!([]), json!(["next"]));
    let users = first_build.on(r#"{"env": {"A": "mine"}}"#);
    assert_eq!(users.overwritten, [Overwritten::UsersValue(key())]);
}

#[test]
fn what_the_user_had_first_is_not_claimed() {
    let after = Example::new(key(), json!([]), json!(["same"])).on(r#"{"env": {"A": "same"}}"#);
    assert!(after.owned.is_empty() && after.overwritten.is_empty());

    let after = Example::new(list(), json!([]), json!(["a", "b"])).on(r#"{"deny": ["a"]}"#);
    assert_eq!(after.file, json!({"deny": ["a", "b"]}));
    assert_eq!(after.owned, ["b"]);
}

#[test]
fn an_entry_that_is_passed_on_from_another_client_yields_to_the_users() {
    let passed_on = Example { yields: true, ..Example::new(key(), json!([]), json!(["next"])) };
    let after = passed_on.on(r#"{"env": {"A": "mine"}}"#);
    assert_eq!(after.file, json!({"env": {"A": "mine"}}));
    assert!(after.has_yielded && after.overwritten.is_empty());
}

#[test]
fn items_take_the_order_of_a_clean_build_unless_a_comment_could_be_lost() {
    let update = Example::new(list(), json!(["a", "c"]), json!(["a", "b", "c"]));
    let plain = update.on(r#"{"deny": ["mine", "a", "c"]}"#);
    assert_eq!(plain.file, json!({"deny": ["mine", "a", "b", "c"]}));
    let commented = update.on(r#"{"deny": ["mine", "a", /* why */ "c"]}"#);
    assert_eq!(commented.file, json!({"deny": ["mine", "a", "c", "b"]}));
}

#[test]
fn an_item_from_another_commit_is_replaced() {
    let update = Example::new(list(), json!(["last"]), json!(["next"]));
    let after = update.on(r#"{"deny": ["older", "mine"]}"#);
    assert_eq!(after.file, json!({"deny": ["mine", "next"]}));
    assert!(after.had_old_entry);
}

#[test]
fn a_hook_with_more_in_its_command_is_an_edit_and_not_a_second_hook() {
    let hooks = json!([{"command": "lint"}]);
    let update = Example::new(list(), hooks.clone(), hooks.clone());
    let after = update.on(r#"{"deny": [{"command": "lint --fix"}]}"#);
    assert_eq!(after.file, json!({"deny": hooks}));
    assert_eq!(after.overwritten, [Overwritten::HandEdit(list())]);
}

#[test]
fn containers_go_with_the_last_entry_unless_the_user_made_them() {
    let removal = Example::new(key(), json!(["last"]), json!([]));
    let built = r#"{"env": {"A": "last"}}"#;
    assert!(removal.on(built).is_left_empty);

    let addition = Example::new(key(), json!([]), json!(["last"]));
    let found_empty = addition.on(r#"{"env": {}}"#).found_empty;
    let after = Example { found_empty, ..removal }.on(built);
    assert_eq!(after.file, json!({"env": {}}));
    assert!(!after.is_left_empty);
}

#[test]
fn a_value_of_another_type_is_never_replaced() {
    assert!(Example::new(list(), json!([]), json!(["a"])).try_on(r#"{"deny": 1}"#).is_none());
}
