//! The kf.yaml of a project that an import starts.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::migrate::config_edit::spelling::{block, flow};
use crate::migrate::import::proposal::ImportProposal;
use crate::source::settings::Keys;
use crate::source::starter;

const ABOUT_LINTS: &str = "# What the repository had before kfc. \
                           Mend it and delete its line, to be warned if it comes back.\n";

pub fn new_text(proposal: &ImportProposal<'_>) -> String {
    let destination = proposal.destination;
    let mut keys = proposal.config_keys();
    let stated_name = keys.shift_remove("name");
    let folder_name = destination.tree.root().file_name().unwrap_or_default().to_string_lossy();
    let name = stated_name.as_ref().and_then(Json::as_str).unwrap_or(&folder_name);

    let mut text = starter::head(name, &destination.root);
    text += &targets_text(&proposal.targets);
    let sources = proposal.sources();
    if !sources.is_empty() {
        text += &block("sources", &json!(sources));
    }
    for (key, value) in &keys {
        text += &block(key, value);
    }
    if !proposal.lints.is_empty() {
        text += ABOUT_LINTS;
        text += &block("lints", &json!(proposal.lints));
    }
    text
}

/// A list on one line, to which a client is easily added, unless the targets have real options.
fn targets_text(targets: &IndexMap<String, Keys>) -> String {
    if targets.values().flat_map(Keys::keys).any(|option| option != "lints") {
        return block("targets", &json!(targets));
    }
    let mut items = Vec::new();
    for (name, options) in targets {
        if options.is_empty() {
            items.push(name.clone());
        } else {
            items.push(format!("{{{name}: {}}}", flow(&json!(options))));
        }
    }
    format!("targets: [{}]\n", items.join(", "))
}
