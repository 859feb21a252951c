//! Makes kfc profiles of the tree's model profiles, which are prose and not valid YAML.

use crate::files::{DraftFile, RelPath};
use crate::migrate::import::foreign::setup::{ForeignSetup, ListedFile};
use crate::source::project::Library;
use crate::source::taxonomy::{Taxonomy, TraitKind};
use crate::text::slug;

const FOLDER: &str = "model-profiles";

pub fn add_profiles(setup: &mut ForeignSetup<'_>) {
    let reason = "its prose and `kf_patch` lines were kept only as a comment; \
                  write them as `kf:patch` blocks";
    let taxonomy = Library::built_in(setup.tree).taxonomy;
    for ListedFile { entry, relative } in setup.list(FOLDER) {
        // A profile ends in `.yaml` or `.yml`, and `_schema.yaml` is none.
        if relative.starts_with('_') || !relative.ends_with("ml") {
            continue;
        }
        let Some(prose) = setup.read_text(&entry) else { continue };
        let profile = DraftFile::plain(profile_from(&prose, &taxonomy));
        setup.files.insert(RelPath::fixed(FOLDER).child(&relative), profile);
        setup.leave(&entry.path, reason);
    }
}

/// The traits that the prose names, and then all of the prose as a comment.
fn profile_from(prose: &str, taxonomy: &Taxonomy) -> String {
    let mut profile = String::from("format: 1\n");
    for (key, kind) in [("weaknesses", TraitKind::Weakness), ("strengths", TraitKind::Strength)] {
        let traits = traits_named_in(&block_under(key, prose), kind, taxonomy);
        profile += &format!("{key}: [{}]\n", traits.join(", "));
    }
    for line in prose.lines() {
        profile += &format!("\n# {line}");
    }
    profile + "\n"
}

/// The indented lines and list items below `key`, joined into one line.
fn block_under(key: &str, prose: &str) -> String {
    let below = prose.lines().skip_while(|line| !line.trim_start().starts_with(key)).skip(1);
    let block = below.take_while(|line| line.is_empty() || line.starts_with([' ', '-']));
    block.collect::<Vec<_>>().join(" ")
}

/// A profile cannot have two opposite traits, so the first in the taxonomy is kept.
fn traits_named_in<'t>(text: &str, kind: TraitKind, taxonomy: &'t Taxonomy) -> Vec<&'t str> {
    let words = slug(text);
    let mut traits: Vec<&str> = Vec::new();
    for name in taxonomy.traits(kind).keys() {
        if words.contains(name) && !traits.iter().any(|kept| taxonomy.are_opposites(kept, name)) {
            traits.push(name);
        }
    }
    traits
}
