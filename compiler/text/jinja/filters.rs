//! Adds the filters with which bindings translate values for their clients.
//!
//! "Variable" here means an environment variable, which sources write as `${NAME}`.

use minijinja::value::ValueKind;
use minijinja::{Environment, Value};

use crate::text::slug;

/// How sources write a variable. In any such shape, `NAME` stands for the variable's name.
const PLAIN_SHAPE: &str = "${NAME}";

pub(super) fn add_to(environment: &mut Environment<'static>) {
    environment.add_filter("slug", slug);
    environment.add_filter("json", json);
    environment.add_filter("each", each);
    environment.add_filter("expand_braces", expand_braces);
    environment.add_filter("project_dir", project_dir);
    environment.add_test("containing", containing);

    environment.add_filter("respell_variables", respell_variables);
    environment.add_filter("plain_variables", plain_variables);
    environment.add_filter("as_variables", as_variables);
    environment.add_filter("bearer_variable", bearer_variable);
    environment.add_filter("variables", variables);
    environment.add_filter("literals", literals);
    environment.add_filter("forwarded", forwarded);
    environment.add_filter("unforwarded", unforwarded);
}

/// minijinja's own `tojson` escapes for HTML, which is noise in a file that people review.
fn json(value: Value) -> String {
    // This fails only for a map with a key that JSON cannot have, such as a list.
    serde_json::to_string(&value).unwrap_or_default()
}

/// A map from each of `keys` to the same `value`.
fn each(keys: Option<Vec<String>>, value: Value) -> Value {
    Value::from_pairs(keys.into_iter().flatten().map(|key| (key, value.clone())))
}

/// Turns `*.{a,b}` into `*.a` and `*.b`, for a client that splits its list of globs at every comma.
fn expand_braces(globs: Option<Vec<String>>) -> Option<Vec<String>> {
    Some(globs?.into_iter().flat_map(expand_glob).collect())
}

/// Writes Claude Code's variable for the project's folder as another client does.
fn project_dir(command: &str, spelling: &str) -> String {
    let mut respelt = String::new();
    let mut rest = command;
    while let Some((before, after)) = rest.split_once("${CLAUDE_PROJECT_DIR") {
        // Whatever default follows the name is not needed, since the folder is always known.
        let Some((_, after_braces)) = after.split_once('}') else { break };
        respelt += &format!("{before}$CLAUDE_PROJECT_DIR");
        rest = after_braces;
    }
    (respelt + rest).replace("$CLAUDE_PROJECT_DIR", spelling)
}

/// Whether a string has `part` in it, or a list has it as an item.
fn containing(whole: Value, part: Value) -> bool {
    match (whole.as_str(), part.as_str()) {
        (Some(whole), Some(part)) => whole.contains(part),
        _ => items(&whole).any(|item| item == part),
    }
}

/// Rewrites each `${NAME}` in a string, list or map in another `shape`, such as `{env:NAME}`.
fn respell_variables(value: Value, shape: &str) -> Value {
    map_strings(&value, &|text| respell(text, PLAIN_SHAPE, shape))
}

/// The reverse of [`respell_variables`].
fn plain_variables(value: Value, shape: &str) -> Value {
    map_strings(&value, &|text| respell(text, shape, PLAIN_SHAPE))
}

/// Turns `[A]` into `{A: ${A}}`, and `{key: A}` into `{key: ${A}}`.
fn as_variables(names: Value) -> Value {
    let is_map = names.kind() == ValueKind::Map;
    Value::from_pairs(items(&names).filter_map(|key| {
        let name = if is_map { names.get_item(&key).ok()? } else { key.clone() };
        Some((key, format!("${{{}}}", name.as_str()?)))
    }))
}

/// `NAME`, from `Bearer ${NAME}`.
fn bearer_variable(header: Option<&str>) -> Option<String> {
    bearer_name(header?).map(String::from)
}

/// The entries whose value is exactly `${NAME}`, each with `NAME` as its value.
fn variables(map: Value) -> Value {
    filter_map_entries(&map, |_, value| variable_name(value))
}

/// The entries whose value is neither `${NAME}` nor `Bearer ${NAME}`.
fn literals(map: Value) -> Value {
    filter_map_entries(&map, |_, value| {
        let is_literal = variable_name(value).is_none() && bearer_name(value).is_none();
        is_literal.then_some(value)
    })
}

/// The keys of the entries `NAME: ${NAME}`, which only pass a variable on.
fn forwarded(map: Value) -> Value {
    let forwarded = filter_map_entries(&map, |key, value| forwards(key, value).then_some(value));
    items(&forwarded).collect()
}

/// The entries that [`forwarded`] leaves out.
fn unforwarded(map: Value) -> Value {
    filter_map_entries(&map, |key, value| (!forwards(key, value)).then_some(value))
}

fn forwards(key: &str, value: &str) -> bool {
    variable_name(value) == Some(key)
}

/// `NAME`, if the text is exactly `${NAME}`.
fn variable_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    name.chars().all(is_name_char).then_some(name)
}

fn bearer_name(header: &str) -> Option<&str> {
    variable_name(header.strip_prefix("Bearer ")?)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Rewrites each variable in `text` from one shape to another.
fn respell(text: &str, from: &str, to: &str) -> String {
    // Without something before the name, there is no telling where a variable starts.
    let Some((opener, closer)) = from.split_once("NAME").filter(|(opener, _)| !opener.is_empty())
    else {
        return text.into();
    };

    let mut respelt = String::new();
    let mut rest = text;
    while let Some((before, after_opener)) = rest.split_once(opener) {
        respelt.push_str(before);
        let name_length = after_opener.find(|c| !is_name_char(c)).unwrap_or(after_opener.len());
        let (name, after_name) = after_opener.split_at(name_length);
        if let Some(after_closer) = after_name.strip_prefix(closer) {
            respelt.push_str(&to.replace("NAME", name));
            rest = after_closer;
        } else {
            // It is something else, such as `${NAME:-default}`.
            respelt.push_str(opener);
            rest = after_opener;
        }
    }
    respelt + rest
}

/// Expands one pair of braces at a time, innermost first, until none is left or there are too many.
fn expand_glob(glob: String) -> Vec<String> {
    const MAX_GLOBS: usize = 256;
    let mut globs = vec![glob];
    let mut index = 0;
    while index < globs.len() && globs.len() < MAX_GLOBS {
        match expand_first_braces(&globs[index]) {
            Some(expanded) => {
                globs.splice(index..=index, expanded);
            }
            None => index += 1,
        }
    }
    globs
}

fn expand_first_braces(glob: &str) -> Option<Vec<String>> {
    let (up_to_close, after) = glob.split_once('}')?;
    let (before, choices) = up_to_close.rsplit_once('{')?;
    Some(choices.split(',').map(|choice| [before, choice, after].concat()).collect())
}

/// The items of a list, or the keys of a map. A value that cannot be iterated has none.
fn items(value: &Value) -> impl Iterator<Item = Value> + use<> {
    value.try_iter().into_iter().flatten()
}

/// Applies `change` to each string in `value`, at any depth, but not to the keys of a map.
fn map_strings(value: &Value, change: &dyn Fn(&str) -> String) -> Value {
    if let Some(text) = value.as_str() {
        return change(text).into();
    }
    match value.kind() {
        ValueKind::Map => Value::from_pairs(items(value).map(|key| {
            let changed = map_strings(&value.get_item(&key).unwrap_or_default(), change);
            (key, changed)
        })),
        ValueKind::Seq | ValueKind::Iterable => {
            items(value).map(|item| map_strings(&item, change)).collect()
        }
        _ => value.clone(),
    }
}

/// Keeps each entry of a map of strings for which `convert(key, value)` gives a new value.
fn filter_map_entries(map: &Value, convert: for<'a> fn(&str, &'a str) -> Option<&'a str>) -> Value {
    Value::from_pairs(items(map).filter_map(|key| {
        let old = map.get_item(&key).ok()?;
        let new = convert(key.as_str()?, old.as_str()?)?.to_owned();
        Some((key, new))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_variable_is_respelt() {
        let respelt = respell("${A}/${B:-b}/$C", PLAIN_SHAPE, "{env:NAME}");
        assert_eq!(respelt, "{env:A}/${B:-b}/$C");
    }

    #[test]
    fn braces_are_expanded_in_order() {
        assert_eq!(expand_glob("{a,b}/*.{c,d}".into()), ["a/*.c", "a/*.d", "b/*.c", "b/*.d"]);
    }
}
