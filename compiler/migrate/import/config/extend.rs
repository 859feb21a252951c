//! Adds what an import brings to a kf.yaml that exists.

use serde_json::{Value as Json, json};

use super::edit::edit;
use crate::diagnostic::{Result, Span, rules};
use crate::files::RelPath;
use crate::migrate::import::destination::ExistingConfig;
use crate::migrate::import::proposal::ImportProposal;
use crate::source::config;
use crate::source::settings::Keys;
use crate::text::Text;
use crate::text::yaml::parse;

/// The old text with what it lacks. Its comments and its layout stay.
pub fn extended(existing: &ExistingConfig, proposal: &ImportProposal<'_>) -> Result<String> {
    let file = RelPath::fixed(config::FILE);
    let read = |text: &str| parse(&Text::of_file(&file, text.into())).map(|node| node.to_json());
    let old = read(&existing.text)?;
    let new = data(existing, &old, proposal);
    let edited = edit(&existing.text, &old, &new);
    // The editor is trusted only as far as its result says what it should.
    edited.filter(|text| read(text).is_ok_and(|data| data == new)).ok_or_else(|| {
        let error =
            rules::NOT_OWNED.says("kfc cannot add keys to this kf.yaml").at(&Span::whole(&file));
        error.hint("start each of its top-level keys on a line of its own, without braces")
    })
}

/// What kf.yaml is to say.
fn data(existing: &ExistingConfig, old: &Json, proposal: &ImportProposal<'_>) -> Json {
    let mut new = old.clone();
    merge(&mut new, &proposal.config().into());
    if !proposal.lints.is_empty() {
        merge(&mut new, &json!({ "lints": proposal.lints }));
    }
    let moved: Vec<_> = proposal.copied().flat_map(|copy| copy.extents()).collect();
    let mut sources: Vec<_> =
        existing.config.sources.iter().map(|path| path.value.clone()).collect();
    sources.retain(|path| RelPath::new(path).is_none_or(|path| !moved.contains(&path)));
    for path in proposal.sources() {
        let is_in = |listed: &String| {
            RelPath::new(&path)
                .zip(RelPath::new(listed))
                .is_some_and(|(path, listed)| path.is_within(&listed))
        };
        if !sources.iter().any(is_in) {
            sources.push(path);
        }
    }
    if !sources.iter().eq(existing.config.sources.iter().map(|path| &path.value)) {
        new["sources"] = json!(sources);
    }
    for (name, options) in proposal.targets.iter().filter(|(_, options)| !options.is_empty()) {
        let is_there = existing.config.targets.contains_key(name.as_str());
        if is_there || options.contains_key("platform") {
            add_target_options(&mut new["targets"], name, options);
        }
    }
    new
}

/// Adds what `data` lacks. A value that it has already stays.
fn merge(data: &mut Json, added: &Json) {
    match (data, added) {
        (data @ Json::Null, _) => *data = added.clone(),
        (Json::Object(data), Json::Object(added)) => {
            for (key, value) in added {
                // A server is one value, and half of another would not be a server.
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
        *targets = json!(crate::text::front_matter::split_list(names));
    }
    let Json::Array(items) = targets else { return merge(targets, &added) };
    match items.iter_mut().find(|item| item.as_str() == Some(name) || item.get(name).is_some()) {
        Some(item) if item.is_string() => *item = added,
        Some(item) => merge(item, &added),
        None => items.push(added),
    }
}
