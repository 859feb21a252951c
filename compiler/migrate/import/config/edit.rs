//! Changes the text of a YAML file to say something new, and keeps its comments and layout.

use serde_json::Value as Json;
use yaml_edit::{Document, Mapping, YamlFile};

use super::spelling::{block, flow};
use crate::source::settings::Keys;

pub fn edit(text: &str, old: &Json, new: &Json) -> Option<String> {
    let (changed, added): (Keys, Keys) = (new.as_object()?.clone().into_iter())
        .filter(|(key, value)| old.get(key) != Some(value))
        .partition(|(key, _)| old.get(key).is_some());
    let mut text = text.to_owned();
    if !changed.is_empty() {
        let file: YamlFile = text.parse().ok()?;
        edit_map(&file.document()?.as_mapping()?, old, &changed)?;
        text = file.to_string();
    }
    text.extend(added.iter().map(|(key, value)| block(key, value)));
    Some(text)
}

fn edit_map(map: &Mapping, old: &Json, new: &Keys) -> Option<()> {
    let node = |value: &Json| {
        let holder: Document = format!("value: {}", flow(value)).parse().ok()?;
        holder.get("value")
    };
    for (key, value) in new.iter().filter(|(key, value)| old.get(key) != Some(value)) {
        let key = key.as_str();
        match (&old[key], value, map.get_mapping(key), map.get_sequence(key)) {
            (before, Json::Object(keys), Some(inner), _) => edit_map(&inner, before, keys)?,
            (Json::Array(before), Json::Array(items), _, Some(list)) => {
                // What stays keeps its comments, as far as it also keeps its order.
                let mut wanted = items.iter().peekable();
                let going: Vec<_> = (0..before.len())
                    .filter(|&at| wanted.next_if_eq(&&before[at]).is_none())
                    .collect();
                for item in wanted {
                    list.push(node(item)?);
                }
                going.into_iter().rev().for_each(|at| drop(list.remove(at)));
            }
            _ => map.set(key, node(value)?),
        }
    }
    Some(())
}
