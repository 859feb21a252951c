//! `lower`: translates the keys of a module, a hook or a server through a binding's mapping.

use indexmap::IndexSet;
use minijinja::Value;
use minijinja::value::Serde;

use crate::diagnostic::{Result, Span};
use crate::source::binding::{Mapping, Names};
use crate::source::settings::McpToolName;
use crate::text::jinja::{Expression, diagnose};
use crate::text::yaml::{Node, Pair, Spanned};

pub struct Lowered {
    pub keys: Vec<Pair>,
    /// The source's keys that the platform has no place for.
    pub dropped: Vec<Spanned<String>>,
}

/// The keys that the mapping computes come first, and then those that it keeps as they are.
pub fn run(keys: &Node, mapping: &Mapping, context: &Value) -> Result<Lowered> {
    let mut lowered = Lowered { keys: computed_keys(keys, mapping, context)?, dropped: Vec::new() };
    for (key, node) in keys.pairs() {
        if is_kept(key, mapping) {
            if lowered.keys.iter().all(|(computed, _)| computed != key) {
                lowered.keys.push((key.clone(), node.clone()));
            }
        } else if !is_translated(key, mapping) && !mapping.ignore.contains(key) {
            lowered.dropped.push(key.clone());
        }
    }
    Ok(lowered)
}

/// The values that a binding's expressions and templates see: the source's keys, then `extra`.
pub fn context<'a>(keys: &Node, extra: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    context_with(keys, &mut extra.into_iter())
}

fn context_with(keys: &Node, extra: &mut dyn Iterator<Item = (&str, Value)>) -> Value {
    let own = keys.pairs().iter();
    let own = own.map(|(key, node)| (variable_for(key), Value::from(Serde(node.to_json()))));
    Value::from_pairs(own.chain(extra.map(|(name, value)| (name.to_owned(), value))))
}

/// The variables `tools`, `denied_tools`, `lists_tools`, `keeps_servers` and `model`, in a
/// platform's own names, where it has any.
pub fn names(keys: &Node, names: &Names) -> Vec<(&'static str, Value)> {
    let mut variables = Vec::new();
    let restricts_tools = keys.get("tools").is_some() || keys.get("disallowedTools").is_some();
    if restricts_tools && !names.tools.is_empty() {
        let listed = |key| keys.get(key).map(|list| list.items().iter().filter_map(Node::text));
        let mut forbidden = IndexSet::new();
        for tool in listed("disallowedTools").into_iter().flatten() {
            // Part of a tool, such as `Bash(rm *)`, cannot be forbidden here, so all of it is.
            let whole_tool = tool.split('(').next().unwrap_or(tool);
            forbidden.extend(names.tool(whole_tool));
        }
        let granted = match listed("tools") {
            Some(tools) => tools.flat_map(|tool| names.tool(tool)).collect(),
            None => names.all_tools(),
        };
        let allowed = &granted - &forbidden;
        let denied = &(&names.all_tools() - &allowed) | &forbidden;
        variables.push(("lists_tools", keys.get("tools").is_some().into()));
        variables.push(("tools", Value::from_iter(allowed)));
        variables.push(("denied_tools", Value::from_iter(denied)));
        variables.push(("keeps_servers", keeps_servers(keys).into()));
    }
    if let Some(models) = &names.models {
        let model = keys.get("model").and_then(Node::text).and_then(|model| models.get(model));
        variables.push(("model", model.cloned().into()));
    }
    variables
}

/// Whether an agent that is only denied some tools may still use those of every MCP server.
pub fn keeps_servers(keys: &Node) -> bool {
    let Some(denied) = keys.get("disallowedTools") else { return false };
    let mut denied = denied.items().iter().filter_map(Node::text);
    keys.get("tools").is_none() && denied.all(|tool| McpToolName::parse(tool).is_none())
}

/// The keys under the mapping's `set`. One whose expression gives nothing is left out.
fn computed_keys(keys: &Node, mapping: &Mapping, context: &Value) -> Result<Vec<Pair>> {
    let mut computed = Vec::new();
    for (key, expression) in &mapping.set {
        let Some(expression) = expression else { continue };
        let value =
            expression.evaluate(context).map_err(|error| diagnose(&error, &expression.span))?;
        if value.is_undefined() || value.is_none() {
            continue;
        }
        let span = origin_of(key, expression, keys);
        // JSON refuses only a map with keys such as lists, which no front matter can hold either.
        let json = serde_json::to_value(value).unwrap_or_default();
        computed.push((Spanned::new(key.clone(), span), Node::from_json(json, span)));
    }
    Ok(computed)
}

/// Where a computed value comes from, for diagnostics and `kfc explain`.
fn origin_of<'a>(key: &str, expression: &'a Spanned<Expression>, keys: &'a Node) -> &'a Span {
    if let Some(namesake) = keys.get(key) {
        return &namesake.span;
    }
    if let Some((_, input)) = keys.pairs().iter().find(|(key, _)| reads_key(expression, key)) {
        return &input.span;
    }
    if expression.reads.is_empty() { &expression.span } else { &keys.span }
}

fn is_kept(key: &String, mapping: &Mapping) -> bool {
    let is_kept_by_wildcard = mapping.keep.iter().any(|kept| kept == "*")
        && !mapping.reject.contains(key)
        && !mapping.ignore.contains(key)
        && !mapping.set.contains_key(key);
    mapping.keep.contains(key) || is_kept_by_wildcard
}

/// Whether some computed key has this key's name, or uses its value.
fn is_translated(key: &str, mapping: &Mapping) -> bool {
    mapping.set.iter().any(|(name, expression)| {
        expression.as_ref().is_some_and(|expression| name == key || reads_key(expression, key))
    })
}

fn reads_key(expression: &Expression, key: &str) -> bool {
    let variable = variable_for(key);
    expression.reads.iter().any(|path| path.split('.').next() == Some(&variable))
}

/// In an expression, a hyphen would be a minus.
fn variable_for(key: &str) -> String {
    key.replace('-', "_")
}
