//! The filters that bindings translate with, besides minijinja's own. `docs/bindings.md` lists them.

use minijinja::value::ValueKind;
use minijinja::{Environment, Value};

use super::slug;

pub fn add_to(environment: &mut Environment<'static>) {
    environment.add_filter("slug", slug);
    environment.add_filter("project_dir", |command: &str, spelling: &str| {
        command
            .replace("${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR")
            .replace("$CLAUDE_PROJECT_DIR", spelling)
    });
    // minijinja's `tojson` escapes for HTML, which is noise in a file that people review.
    environment
        .add_filter("json", |value: Value| serde_json::to_string(&value).unwrap_or_default());
    environment.add_filter("each", |keys: Option<Vec<String>>, value: Value| {
        Value::from_pairs(keys.into_iter().flatten().map(|key| (key, value.clone())))
    });
    environment.add_test("containing", |whole: Value, part: Value| {
        match (whole.as_str(), part.as_str()) {
            (Some(whole), Some(part)) => whole.contains(part),
            _ => whole.try_iter().is_ok_and(|mut items| items.any(|item| item == part)),
        }
    });
    environment.add_filter("respell_variables", respell_variables);
    environment.add_filter("plain_variables", plain_variables);
    environment.add_filter("as_variables", as_variables);
    environment.add_filter("expand_braces", |globs: Option<Vec<String>>| {
        globs.map(|globs| globs.iter().flat_map(|glob| expand_braces(glob)).collect::<Vec<_>>())
    });
    environment.add_filter("bearer_variable", |header: Option<&str>| {
        header.and_then(bearer_variable).map(String::from)
    });
    environment.add_filter("variables", |map: Value| {
        entries(&map, |_, value| variable(value).map(Into::into))
    });
    environment.add_filter("literals", |map: Value| {
        entries(&map, |_, value| {
            variable(value).or(bearer_variable(value)).is_none().then(|| value.into())
        })
    });
    environment.add_filter("forwarded", |map: Value| {
        let forwarded =
            entries(&map, |key, value| (variable(value) == Some(key)).then(String::new));
        forwarded.try_iter().into_iter().flatten().collect::<Value>()
    });
    environment.add_filter("unforwarded", |map: Value| {
        entries(&map, |key, value| (variable(value) != Some(key)).then(|| value.into()))
    });
}

/// Writes each `${NAME}` in a string, list or map as `shape` does, in which `NAME` stands for the name.
fn respell_variables(value: Value, shape: &str) -> Value {
    each_string(&value, &|text| respell(text, "${NAME}", shape))
}

/// The reverse of [`respell_variables`].
fn plain_variables(value: Value, shape: &str) -> Value {
    each_string(&value, &|text| respell(text, shape, "${NAME}"))
}

/// From a list of variables, or a map whose values name them, to a map whose values are `${NAME}`.
fn as_variables(names: Value) -> Value {
    let entry = |key: Value| {
        let name =
            if names.kind() == ValueKind::Map { names.get_item(&key).ok()? } else { key.clone() };
        Some((key, format!("${{{}}}", name.as_str()?)))
    };
    Value::from_pairs(names.try_iter().into_iter().flatten().filter_map(entry))
}

fn each_string(value: &Value, change: &dyn Fn(&str) -> String) -> Value {
    if let Some(text) = value.as_str() {
        return change(text).into();
    }
    let inner = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Map => Value::from_pairs(inner().map(|key| {
            (key.clone(), each_string(&value.get_item(&key).unwrap_or_default(), change))
        })),
        ValueKind::Seq | ValueKind::Iterable => {
            inner().map(|item| each_string(&item, change)).collect()
        }
        _ => value.clone(),
    }
}

fn respell(mut rest: &str, from: &str, to: &str) -> String {
    let Some((open, close)) = from.split_once("NAME").filter(|(open, _)| !open.is_empty()) else {
        return rest.into();
    };
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once(open) {
        text += before;
        let name_ends = after.find(|c| !is_in_name(c)).unwrap_or(after.len());
        match after[name_ends..].strip_prefix(close) {
            Some(after_variable) => {
                text += &to.replace("NAME", &after[..name_ends]);
                rest = after_variable;
            }
            None => {
                text += open;
                rest = after;
            }
        }
    }
    text + rest
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// For a client that splits its list of globs at every comma.
fn expand_braces(glob: &str) -> Vec<String> {
    const MOST: usize = 256;
    let mut globs = vec![glob.to_owned()];
    let innermost =
        |glob: &str| glob.find('}').and_then(|end| Some((glob[..end].rfind('{')?, end)));
    while let Some((index, (start, end))) = globs
        .iter()
        .enumerate()
        .find_map(|(index, glob)| Some((index, innermost(glob)?)))
        .filter(|_| globs.len() < MOST)
    {
        let glob = globs[index].clone();
        globs.splice(
            index..=index,
            glob[start + 1..end]
                .split(',')
                .map(|choice| [&glob[..start], choice, &glob[end + 1..]].concat()),
        );
    }
    globs
}

/// `NAME`, if the text is exactly `${NAME}`.
fn variable(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    name.chars().all(is_in_name).then_some(name)
}

fn bearer_variable(header: &str) -> Option<&str> {
    variable(header.strip_prefix("Bearer ")?)
}

/// The entries of a map of strings for which `convert` gives a value.
fn entries(map: &Value, convert: impl Fn(&str, &str) -> Option<String>) -> Value {
    let convert = |key: Value| {
        let value = convert(key.as_str()?, map.get_item(&key).ok()?.as_str()?)?;
        Some((key, value))
    };
    Value::from_pairs(map.try_iter().into_iter().flatten().filter_map(convert))
}
