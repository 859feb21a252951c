//! Changes the text of a YAML file to say something new, and keeps its comments and layout.

use serde_json::Value as Json;
use yaml_edit::{Document, Mapping, Sequence, YamlFile, YamlNode};

use super::spelling::{block, flow};
use crate::source::settings::Keys;

/// Makes `text`, which says `old`, say `new`. No key is ever removed. `None` if the editor cannot
/// handle the text.
pub fn edit(text: &str, old: &Json, new: &Json) -> Option<String> {
    let mut changed = Keys::new();
    let mut appended = String::new();
    for (key, value) in new.as_object()? {
        match old.get(key) {
            None => appended += &block(key, value),
            Some(before) if before != value => {
                changed.insert(key.clone(), value.clone());
            }
            Some(_) => {}
        }
    }
    if changed.is_empty() {
        return Some(format!("{text}{appended}"));
    }

    let file: YamlFile = text.parse().ok()?;
    edit_map(&file.document()?.as_mapping()?, old, &changed)?;
    Some(format!("{file}{appended}"))
}

fn edit_map(map: &Mapping, old: &Json, new: &Keys) -> Option<()> {
    for (key, value) in new {
        let key = key.as_str();
        if old.get(key) == Some(value) {
            continue;
        }
        if let Json::Object(keys) = value
            && let Some(inner) = map.get_mapping(key)
        {
            edit_map(&inner, &old[key], keys)?;
        } else if let Json::Array(before) = &old[key]
            && let Json::Array(after) = value
            && !after.is_empty()
            && let Some(list) = map.get_sequence(key)
        {
            edit_list(&list, before, after)?;
        } else {
            map.set(key, node(value)?);
        }
    }
    Some(())
}

/// The items that keep their order stay, with their comments. The rest of `new` is appended.
fn edit_list(list: &Sequence, old: &[Json], new: &[Json]) -> Option<()> {
    // If just one item differs, and it is a map, it is edited where it stands.
    if let Some(position) = only_difference(old, new)
        && let before @ Json::Object(_) = &old[position]
        && let Json::Object(keys) = &new[position]
        && let Some(YamlNode::Mapping(item)) = list.get(position)
    {
        return edit_map(&item, before, keys);
    }

    let mut wanted = new.iter().peekable();
    let mut unwanted = Vec::new();
    for (position, item) in old.iter().enumerate() {
        if wanted.next_if_eq(&item).is_none() {
            unwanted.push(position);
        }
    }
    for item in wanted {
        list.push(node(item)?);
    }
    // From the end, so that a removal does not shift the positions that are still to come.
    for position in unwanted.into_iter().rev() {
        list.remove(position);
    }
    Some(())
}

/// The position at which two lists of one length differ, if there is exactly one.
fn only_difference(old: &[Json], new: &[Json]) -> Option<usize> {
    if old.len() != new.len() {
        return None;
    }
    let mut differences = (0..old.len()).filter(|&position| old[position] != new[position]);
    let first = differences.next()?;
    differences.next().is_none().then_some(first)
}

/// The editor makes nodes only by parsing, so the value is put in a document and taken out again.
fn node(value: &Json) -> Option<YamlNode> {
    let holder: Document = format!("value: {}", flow(value)).parse().ok()?;
    holder.get("value")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn comments_outlive_changes_to_a_list_and_a_new_key() {
        let text = "# Ours.\nsources:\n  - a.md # Why.\n  - b.md\n";
        let old = json!({"sources": ["a.md", "b.md"]});
        let new = json!({"sources": ["a.md", "c.md"], "links": true});
        assert_eq!(
            edit(text, &old, &new).as_deref(),
            Some("# Ours.\nsources:\n  - a.md # Why.\n  - c.md\nlinks: true\n")
        );
    }
}
