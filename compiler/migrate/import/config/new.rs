//! The kf.yaml of a project that an import starts.

use serde_json::{Value as Json, json};

use super::spelling::{block, flow};
use crate::migrate::import::proposal::ImportProposal;
use crate::source::settings::Keys;
use crate::source::starter;

const ABOUT_LINTS: &str = "# What the repository had before kfc. Mend it and delete its line, to be warned if it comes back.\n";

pub fn new_text(proposal: &ImportProposal<'_>) -> String {
    let mut keys = proposal.config();
    let folder = proposal.destination.tree.root().file_name().unwrap_or_default().to_string_lossy();
    let name = keys.shift_remove("name");
    let mut text = starter::head(
        name.as_ref().and_then(Json::as_str).unwrap_or(&folder),
        &proposal.destination.root,
    );
    if proposal.targets.values().any(|options| options.keys().any(|key| key != "lints")) {
        text += &block("targets", &json!(proposal.targets));
    } else {
        let item = |(name, options): (&String, &Keys)| match options.is_empty() {
            true => name.clone(),
            false => format!("{{{name}: {}}}", flow(&json!(options))),
        };
        text += &format!(
            "targets: [{}]\n",
            proposal.targets.iter().map(item).collect::<Vec<_>>().join(", ")
        );
    }
    let sources = proposal.sources();
    if !sources.is_empty() {
        text += &block("sources", &json!(sources));
    }
    text.extend(keys.iter().map(|(key, value)| block(key, value)));
    if !proposal.lints.is_empty() {
        text += ABOUT_LINTS;
        text += &block("lints", &json!(proposal.lints));
    }
    text
}
