//! Adds what an import brings to a kf.yaml that exists.

use serde_json::{Value as Json, json};

use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::migrate::config_edit;
use crate::migrate::import::copies::ModuleCopy;
use crate::migrate::import::destination::ExistingConfig;
use crate::migrate::import::proposal::ImportProposal;
use crate::source::config::Config;
use crate::source::settings::Keys;
use crate::text::front_matter;

/// The old text with what it lacks. Its comments and its layout stay.
pub fn extended_text(existing: &ExistingConfig, proposal: &ImportProposal<'_>) -> Result<String> {
    let old = config_edit::parse(&existing.text)?;
    let new = extended_data(&old, &existing.config, proposal);
    config_edit::edited(&existing.text, &old, &new)
}

/// What kf.yaml is to say. `old` and `config` are what it says now, as written and as understood.
fn extended_data(old: &Json, config: &Config, proposal: &ImportProposal<'_>) -> Json {
    let mut new = old.clone();
    merge(&mut new, &proposal.config_keys().into());
    if !proposal.lints.is_empty() {
        merge(&mut new, &json!({ "lints": proposal.lints }));
    }

    let old_sources: Vec<_> = config.sources.iter().map(|path| path.value.clone()).collect();
    let sources = updated_sources(&old_sources, proposal);
    if sources != old_sources {
        new["sources"] = json!(sources);
    }

    for (name, options) in &proposal.targets {
        // No client is added unasked. A target with a `platform` is what builds an imported plugin.
        let is_wanted =
            config.targets.contains_key(name.as_str()) || options.contains_key("platform");
        if is_wanted && !options.is_empty() {
            add_target_options(&mut new["targets"], name, options);
        }
    }
    new
}

/// Drops the sources that become modules, and adds those that no listed folder holds yet.
fn updated_sources(old: &[String], proposal: &ImportProposal<'_>) -> Vec<String> {
    let moved: Vec<_> = proposal.copies.moving().flat_map(ModuleCopy::source_paths).collect();
    let mut sources = old.to_vec();
    sources.retain(|path| RelPath::new(path).is_none_or(|path| !moved.contains(&path)));
    for path in proposal.sources() {
        if !sources.iter().any(|listed| is_within(&path, listed)) {
            sources.push(path);
        }
    }
    sources
}

fn is_within(path: &str, folder: &str) -> bool {
    match (RelPath::new(path), RelPath::new(folder)) {
        (Some(path), Some(folder)) => path.is_within(&folder),
        _ => false,
    }
}

/// Adds what `data` lacks. A value that it has already stays.
fn merge(data: &mut Json, added: &Json) {
    match (data, added) {
        (data @ Json::Null, _) => *data = added.clone(),
        (Json::Object(data), Json::Object(added)) => {
            for (key, value) in added {
                // Two servers of one name are not mixed, since the mixture would be neither.
                let is_server = value.get("command").or(value.get("url")).is_some();
                if !(is_server && data.contains_key(key)) {
                    merge(data.entry(key).or_insert(Json::Null), value);
                }
            }
        }
        (Json::Array(items), Json::Array(added)) => {
            let new: Vec<_> = added.iter().filter(|item| !items.contains(item)).cloned().collect();
            items.extend(new);
        }
        // kf.yaml takes a single value for a list of one.
        (data, Json::Array(_)) => {
            *data = json!([data.take()]);
            merge(data, added);
        }
        _ => {}
    }
}

/// `targets` is a map, a list of names and maps, or names with commas between them.
fn add_target_options(targets: &mut Json, name: &str, options: &Keys) {
    let added = json!({ name: options });
    if let Some(names) = targets.as_str() {
        *targets = json!(front_matter::split_list(names));
    }
    let Json::Array(items) = targets else { return merge(targets, &added) };
    match items.iter_mut().find(|item| item.as_str() == Some(name) || item.get(name).is_some()) {
        Some(item) if item.is_string() => *item = added,
        Some(item) => merge(item, &added),
        None => items.push(added),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_adds_and_never_replaces() {
        let mut data = json!({"name": "ours", "deny": "a", "mcp": {"db": {"command": "ours"}}});
        let added = json!({
            "name": "theirs",
            "deny": ["a", "b"],
            "mcp": {"db": {"command": "theirs", "args": ["x"]}, "web": {"url": "u"}},
        });
        merge(&mut data, &added);
        let servers = json!({"db": {"command": "ours"}, "web": {"url": "u"}});
        assert_eq!(data, json!({"name": "ours", "deny": ["a", "b"], "mcp": servers}));
    }

    #[test]
    fn a_target_gains_options_in_each_form_of_the_list() {
        let options = Keys::from_iter([("x".into(), json!(1))]);
        for (mut targets, expected) in [
            (json!("a,b"), json!(["a", {"b": {"x": 1}}])),
            (json!([{"b": {"y": 2}}]), json!([{"b": {"y": 2, "x": 1}}])),
            (json!({"b": null}), json!({"b": {"x": 1}})),
        ] {
            add_target_options(&mut targets, "b", &options);
            assert_eq!(targets, expected);
        }
    }
}
