//! Rules about the code itself.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::space::{Space, column};
use crate::structure::{Code, Segments, SourceFile};

/// A layer may use only those in later groups.
const LAYERS: [&[&str]; 18] = [
    &["fuzz"],
    &["cli"],
    &["serve"],
    &["llm"],
    &["hooks"],
    &["workflow"],
    &["migrate"],
    &["inspect"],
    &["engine"],
    &["lint"],
    &["emit"],
    &["passes", "routing"],
    &["packs"],
    &["source"],
    &["text"],
    &["diagnostic"],
    &["process"],
    &["files"],
];

#[test]
fn imports_point_one_way() {
    let rank = |layer: &str| {
        let rank = LAYERS.iter().position(|group| group.contains(&layer));
        rank.unwrap_or_else(|| panic!("`{layer}` is not a layer"))
    };
    let import = Regex::new(r"crate::(\w+|\{)").unwrap();
    for file in Code::read().0.values().filter(|file| file.path != "main.rs") {
        for used in import.captures_iter(&file.code()).map(|found| found[1].to_owned()) {
            let allowed = used == file.layer() || rank(&used) > rank(file.layer());
            assert!(allowed, "{} uses `{used}`", file.path);
        }
    }
}

#[test]
fn no_files_use_each_other_in_a_cycle() {
    let code = Code::read();
    let mut uses: BTreeMap<_, _> = code.0.keys().map(|it| (it.clone(), code.used_by(it))).collect();
    assert!(uses.values().map(|used| used.len()).sum::<usize>() > code.0.len());

    // Take away the files that use none of the rest, or that none of the rest uses. Only cycles,
    // and the paths between them, can be left.
    loop {
        let before = uses.clone();
        uses.retain(|module, used| {
            used.retain(|it| before.contains_key(it));
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if uses == before {
            break;
        }
    }
    let describe = |(module, used): (&Segments, &BTreeSet<Segments>)| {
        let used: Vec<_> = used.iter().map(|it| code.0[it].path.as_str()).collect();
        format!("{} uses {}\n", code.0[module].path, used.join(", "))
    };
    assert!(uses.is_empty(), "{}", uses.iter().map(describe).collect::<String>());
}

#[test]
fn a_type_has_a_name_of_its_own_and_its_methods_beside_it() {
    let code = Code::read();
    let mut homes = BTreeMap::new();
    let mut faults = Vec::new();
    for file in code.0.values() {
        for name in &file.types {
            if let Some(other) = homes.insert(name, &file.path) {
                faults.push(format!("`{name}` is defined in {other} and in {}", file.path));
            }
        }
        for name in file.impls.iter().filter(|name| !file.types.contains(name)) {
            faults.push(format!("{} has methods of `{name}`, which it does not define", file.path));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_file_says_what_it_is_for_and_every_folder_what_it_never_does() {
    for file in Code::read().0.values() {
        let heading: String = file.text.lines().take_while(|it| it.starts_with("//!")).collect();
        assert!(!heading.is_empty(), "{} has no `//!` comment", file.path);
        if file.path.ends_with("/mod.rs") {
            assert!(heading.to_lowercase().contains("never"), "{} states no limit", file.path);
        }
    }
}

#[test]
fn the_pure_layers_touch_no_files() {
    let impure = Regex::new(r"std::(fs|env|process|net)|\bTree\b|SystemTime").unwrap();
    for file in Code::read().0.values() {
        if ["passes", "emit", "routing"].contains(&file.layer()) {
            assert!(!impure.is_match(&file.code()), "{}", file.path);
        }
    }
}

#[test]
fn the_engine_knows_no_platform_by_name() {
    // `init` has a default target, some models share a client's name, and the rest exist to know
    // other people's formats.
    const MAY_KNOW: [&str; 5] = ["starter.rs", "tiers.rs", "foreign", "dialect", "hook_client.rs"];
    let platforms =
        column(&Space::empty().ok("list platforms --format json").json()["platforms"], "name");
    for file in Code::read().0.values() {
        if file.path.split('/').any(|part| MAY_KNOW.contains(&part)) {
            continue;
        }
        let code = file.code();
        for name in &platforms {
            assert!(!code.contains(&format!("\"{name}\"")), "{} names {name}", file.path);
        }
    }
}

#[test]
fn every_rule_can_be_explained() {
    let listed = column(&Space::empty().ok("list rules --format json").json()["rules"], "name");
    let declared = Regex::new(r#"= Rule \{\s+name: "([\w-]+)""#).unwrap();
    let code: String = Code::read().0.values().map(SourceFile::code).collect();
    let names: Vec<_> = declared.captures_iter(&code).map(|found| found[1].to_owned()).collect();
    assert!(names.len() > 10 && names.iter().all(|name| listed.contains(name)), "{names:?}");
}
