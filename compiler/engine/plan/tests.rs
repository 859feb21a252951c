//! The planner's decisions, on a disk that exists only in memory.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde_json::json;

use super::*;

use crate::diagnostic::{Diagnostic, Span};
use crate::emit::editor::Slot;
use crate::emit::settings::SettingsEntry;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::{Manifest, TargetRecord};
use crate::files::{Digest, FileIdentity, Fingerprint, RelPath};
use crate::passes::TextProvenance;
use crate::passes::select::TargetSet;
use crate::source::target_id::TargetId;

const SETTINGS: &str = "settings.json";

/// A folder, and what kfc owns in it.
#[derive(Default)]
struct FakeDisk {
    files: BTreeMap<RelPath, String>,
    /// Each with where it leads from the top of the folder.
    links: BTreeMap<RelPath, &'static str>,
    owned: Manifest,
}

impl Disk for FakeDisk {
    fn observe(&self, path: &RelPath) -> io::Result<OnDisk> {
        Ok(match (self.files.get(path), self.links.get(path)) {
            (Some(text), _) => OnDisk::File(FileIdentity {
                fingerprint: Fingerprint::of(text.as_bytes()),
                executable: false,
            }),
            (_, Some(target)) => OnDisk::Link(target.into()),
            _ if self.list(path).is_empty() => OnDisk::Nothing,
            _ => OnDisk::Folder,
        })
    }

    fn read(&self, path: &RelPath) -> io::Result<Vec<u8>> {
        Ok(self.files.get(path).ok_or(io::ErrorKind::NotFound)?.clone().into())
    }

    fn list(&self, folder: &RelPath) -> Vec<RelPath> {
        let paths = self.files.keys().chain(self.links.keys());
        let names = paths.filter_map(|path| path.after(folder)?.split('/').next());
        names.filter(|name| !name.is_empty()).map(|name| folder.child(name)).collect()
    }

    fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        self.links.get(path).map_or(Some(path.clone()), |target| RelPath::new(target))
    }

    fn ever_wrote(&self, hash: Digest) -> bool {
        hash == Digest::of("from another branch")
    }

    fn is_ignored(&self, path: &RelPath) -> bool {
        path.name().starts_with("ignored")
    }
}

impl FakeDisk {
    fn put(&mut self, path: &'static str, text: &str) -> &mut Self {
        self.files.insert(RelPath::fixed(path), text.into());
        self
    }

    fn text(&self, path: &'static str) -> &str {
        &self.files[&RelPath::fixed(path)]
    }

    /// Plans these files and these keys of the settings file, and carries the plan out if nothing
    /// forbids that. Describes its changes, and then its findings.
    fn build(&mut self, files: &[(&'static str, &str)], keys: &[&str]) -> Vec<String> {
        let texts: BTreeMap<_, _> =
            files.iter().map(|(path, text)| (RelPath::fixed(path), *text)).collect();
        let (plan, errors) = self.plan(&texts, keys);
        let mut told: Vec<_> = plan.changes.iter().map(describe).collect();
        let findings: Vec<&Diagnostic> = plan.obstacles.iter().chain(errors.iter()).collect();
        told.extend(findings.iter().map(|finding| finding.rule.to_string()));
        if findings.is_empty() {
            self.owned = plan.owned();
            for Change { path, payload, .. } in plan.changes {
                match payload {
                    Payload::Nothing => self.files.remove(&path),
                    Payload::Wanted => self.files.insert(path.clone(), texts[&path].into()),
                    Payload::Link(_) => unreachable!("no link is wanted"),
                    Payload::Bytes(bytes) => {
                        self.files.insert(path, String::from_utf8(bytes).unwrap())
                    }
                };
            }
        }
        told
    }

    fn plan(&self, texts: &BTreeMap<RelPath, &str>, keys: &[&str]) -> (Plan, Diagnostics) {
        let targets = TargetSet::only(TargetId::new(0));
        let record = TextProvenance::default();
        let files = texts.iter().map(|(path, text)| WantedFile {
            path,
            fingerprint: Fingerprint::of(text.as_bytes()),
            shape: Shape::Text { executable: false },
            yields: false,
            targets,
            sources: &[],
            record: &record,
        });
        let entry = |key: &&str| {
            let slot = Slot::key(&[], key);
            let entry =
                SettingsEntry::new(&RelPath::fixed(SETTINGS), slot, json!(1), &Span::default());
            WantedEntry { entry, targets }
        };
        let wanted = Wanted {
            folder: &Folder::new(Path::new("/project"), Path::new("/project")),
            targets: vec![TargetRecord {
                name: "client".into(),
                platform: "client".into(),
                model: "generic".into(),
                unlisted: false,
            }],
            built: targets,
            retire: Retire::Unconfigured,
            installer: None,
            files: files.collect(),
            entries: &keys.iter().map(entry).collect::<Vec<_>>(),
            sources: vec![RelPath::fixed("modules")],
            in_place: &Default::default(),
            imports: &|_, _| false,
            styles: &Default::default(),
            content: &|path| Ok(texts.get(path).copied().unwrap_or_default().into()),
        };
        let ledger = Ledger { owned: self.owned.clone(), ..Ledger::default() };
        let mut errors = Diagnostics::default();
        (plan(&wanted, &ledger, self, &mut errors), errors)
    }
}

fn describe(change: &Change) -> String {
    let backup = if change.needs_backup { ", with a backup" } else { "" };
    format!("{} {}{backup}", change.action, change.path)
}

const NOTHING: [&str; 0] = [];

#[test]
fn a_file_is_created_updated_and_removed_as_its_source_is() {
    let mut disk = FakeDisk::default();
    assert_eq!(disk.build(&[("a.md", "one")], &[]), ["create a.md"]);
    assert_eq!(disk.build(&[("a.md", "one")], &[]), NOTHING);
    assert_eq!(disk.build(&[("a.md", "two")], &[]), ["update a.md"]);
    assert_eq!(disk.build(&[], &[]), ["remove a.md"]);
    assert!(disk.owned.is_empty());
}

#[test]
fn a_hand_edit_stops_both_an_update_and_a_removal() {
    let mut disk = FakeDisk::default();
    disk.build(&[("a.md", "one")], &[]);
    disk.put("a.md", "mine");
    assert_eq!(
        disk.build(&[("a.md", "one")], &[]),
        ["update a.md, with a backup", "edited-output"]
    );
    assert_eq!(disk.build(&[], &[]), ["remove a.md, with a backup", "edited-output"]);
}

#[test]
fn a_strangers_file_is_taken_over_only_if_it_is_already_right() {
    let mut disk = FakeDisk::default();
    disk.put("a.md", "one\r\n");
    assert_eq!(disk.build(&[("a.md", "two\n")], &[]), ["update a.md, with a backup", "not-owned"]);
    assert_eq!(disk.build(&[("a.md", "one\n")], &[]), NOTHING);
    assert_eq!(disk.build(&[("a.md", "two\n")], &[]), ["update a.md"]);
}

#[test]
fn output_from_another_branch_is_backed_up_and_replaced() {
    let mut disk = FakeDisk::default();
    disk.build(&[("a.md", "one")], &[]);
    disk.put("a.md", "from another branch");
    assert_eq!(disk.build(&[("a.md", "one")], &[]), ["update a.md, with a backup"]);
}

#[test]
fn restyled_output_stays_until_its_source_changes() {
    let mut disk = FakeDisk::default();
    disk.build(&[("a.md", "* *one*\n")], &[]);
    disk.put("a.md", "- _one_\n");
    assert_eq!(disk.build(&[("a.md", "* *one*\n")], &[]), NOTHING);
    assert_eq!(disk.build(&[("a.md", "* *two*\n")], &[]), ["update a.md, with a backup"]);
}

#[test]
fn another_tools_block_outlives_the_file() {
    const BLOCK: &str = "<!-- BEGIN:x -->\nTheirs.\n<!-- END:x -->\n";
    let mut disk = FakeDisk::default();
    disk.build(&[("a.md", "One.\n")], &[]);
    disk.put("a.md", &format!("One.\n{BLOCK}"));
    assert_eq!(disk.build(&[], &[]), ["update a.md"]);
    assert_eq!(disk.text("a.md"), BLOCK);
}

#[test]
fn what_a_merge_left_is_backed_up_and_replaced() {
    let mut disk = FakeDisk::default();
    disk.build(&[("a.md", "one\n")], &[]);
    disk.put("a.md", "<<<<<<< ours\ntwo\n=======\nthree\n>>>>>>> theirs\n");
    assert_eq!(disk.build(&[("a.md", "four\n")], &[]), ["update a.md, with a backup"]);
}

#[test]
fn a_folder_gives_way_to_a_file_only_if_all_in_it_is_going() {
    let mut disk = FakeDisk::default();
    disk.build(&[("a/b.md", "one")], &[]);
    disk.put("a/mine.md", "mine");
    assert_eq!(disk.build(&[("a", "one")], &[]), ["remove a/b.md", "not-owned"]);
    disk.files.remove(&RelPath::fixed("a/mine.md"));
    assert_eq!(disk.build(&[("a", "one")], &[]), ["create a", "remove a/b.md"]);
}

#[test]
fn no_link_leads_a_write_into_the_sources_or_out_of_the_folder() {
    for (target, expected) in
        [("modules", "unsafe-path"), ("../away", "unsafe-path"), ("docs", "create out/a.md")]
    {
        let mut disk = FakeDisk::default();
        disk.put("modules/m.md", "").put("docs/d.md", "");
        disk.links.insert(RelPath::fixed("out"), target);
        assert_eq!(disk.build(&[("out/a.md", "one")], &[]), [expected], "{target}");
    }
}

#[test]
fn an_entry_comes_and_goes_without_touching_the_users() {
    const MINE: &str = "{\n  // Why.\n  \"mine\": true\n}\n";
    let mut disk = FakeDisk::default();
    disk.put(SETTINGS, MINE);
    assert_eq!(disk.build(&[], &["key"]), ["update settings.json"]);
    assert!(disk.text(SETTINGS).contains("\"key\": 1"));
    assert_eq!(disk.build(&[], &["mine"]), ["update settings.json, with a backup", "not-owned"]);
    disk.build(&[], &[]);
    assert_eq!(disk.text(SETTINGS), MINE);
}

#[test]
fn what_git_ignores_is_recorded_apart() {
    let texts = ["a.md", "ignored.md"].map(|path| (RelPath::fixed(path), "one"));
    let (plan, _) = FakeDisk::default().plan(&texts.into(), &[]);
    let paths = |manifest: Manifest| manifest.files.into_iter().map(|file| file.path.to_string());
    assert!(paths(plan.manifest).eq(["a.md"]));
    assert!(paths(plan.ignored).eq(["ignored.md"]));
}
