//! `lower`: translates keys, whether a module's, a hook's or a server's, through a binding's mapping.

use indexmap::IndexSet;
use minijinja::Value;
use minijinja::value::Serde;

use crate::diagnostic::Result;
use crate::source::binding::{Mapping, Names};
use crate::text::jinja::diagnose;
use crate::text::yaml::{Node, Pair, Spanned};

pub struct Lowered {
    pub keys: Vec<Pair>,
    /// The source's keys that the platform has no place for.
    pub dropped: Vec<Spanned<String>>,
}

/// The values that a binding's expressions and templates see: the source's keys, then `extra`.
pub fn context<'a>(keys: &Node, extra: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let own =
        keys.pairs().iter().map(|(key, node)| (variable(key), Value::from(Serde(node.to_json()))));
    Value::from_pairs(own.chain(extra.into_iter().map(|(name, value)| (name.to_owned(), value))))
}

/// `tools`, `denied_tools` and `model` in a platform's own names, where it has any.
pub fn names(keys: &Node, names: &Names) -> Vec<(&'static str, Value)> {
    let listed = |key| Some(keys.get(key)?.items().iter().filter_map(Node::text));
    let mut variables = Vec::new();
    if !names.tools.is_empty()
        && (keys.get("tools").is_some() || keys.get("disallowedTools").is_some())
    {
        // Part of a tool, such as `Bash(rm *)`, cannot be forbidden here, so all of it is.
        let forbidden: IndexSet<_> = listed("disallowedTools")
            .into_iter()
            .flatten()
            .flat_map(|tool| names.tool(tool.split('(').next().unwrap_or(tool)))
            .collect();
        let allowed = listed("tools").map_or_else(
            || names.all_tools(),
            |tools| tools.flat_map(|tool| names.tool(tool)).collect(),
        );
        let allowed = &allowed - &forbidden;
        let denied = &(&names.all_tools() - &allowed) | &forbidden;
        variables.extend([
            ("tools", Value::from_iter(allowed)),
            ("denied_tools", Value::from_iter(denied)),
        ]);
    }
    if let Some(models) = &names.models {
        variables.push((
            "model",
            keys.get("model")
                .and_then(Node::text)
                .and_then(|model| models.get(model))
                .cloned()
                .into(),
        ));
    }
    variables
}

pub fn run(keys: &Node, mapping: &Mapping, context: &Value) -> Result<Lowered> {
    let mut lowered = Lowered { keys: Vec::new(), dropped: Vec::new() };
    let expressions =
        || mapping.set.iter().filter_map(|(key, expression)| Some((key, expression.as_ref()?)));
    let reads = |read: &String, key: &str| read.split('.').next() == Some(&variable(key));

    for (key, expression) in expressions() {
        let value =
            expression.evaluate(context).map_err(|error| diagnose(&error, &expression.span))?;
        if value.is_undefined() || value.is_none() {
            continue;
        }
        let read = keys
            .pairs()
            .iter()
            .find(|(key, _)| expression.reads.iter().any(|read| reads(read, key)));
        let otherwise = if expression.reads.is_empty() { &expression.span } else { &keys.span };
        let span =
            keys.get(key).or(read.map(|(_, node)| node)).map_or(otherwise, |node| &node.span);
        let value = Node::from_json(serde_json::to_value(value).unwrap_or_default(), span);
        lowered.keys.push((Spanned::new(key.clone(), span), value));
    }
    for (key, node) in keys.pairs() {
        let is_in = |list: &[String]| list.contains(key);
        let is_translated = expressions().any(|(name, expression)| {
            *name == key.value || expression.reads.iter().any(|read| reads(read, key))
        });
        let keeps_all = mapping.keep.iter().any(|kept| kept == "*")
            && !is_in(&mapping.reject)
            && !is_in(&mapping.ignore);
        if is_in(&mapping.keep) || (keeps_all && !mapping.set.contains_key(key.as_str())) {
            if !lowered.keys.iter().any(|(written, _)| written == key) {
                lowered.keys.push((key.clone(), node.clone()));
            }
        } else if !is_translated && !is_in(&mapping.ignore) {
            lowered.dropped.push(key.clone());
        }
    }
    Ok(lowered)
}

fn variable(key: &str) -> String {
    key.replace('-', "_")
}
