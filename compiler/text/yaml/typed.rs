//! Reads a [`Node`] as a typed value, and reports every mistake in it instead of only the first.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::deserializer::NodeDeserializer;
use super::error::ValueError;
use super::keys::{KeyChecker, UnknownKeys};
use super::{Node, Value};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};

/// Reads `node` as a `T`. An unknown key is an error.
///
/// A value at fault is left out, so the result may be incomplete. `diagnostics` then has an error.
pub fn typed<T: DeserializeOwned>(node: &Node, diagnostics: &mut Diagnostics) -> Option<T> {
    read_as(node, UnknownKeys::Deny, diagnostics)
}

/// As [`typed`], for another tool's format: an unknown key is ignored, with a warning if it looks
/// like a typo.
pub fn typed_among_others<T: DeserializeOwned>(
    node: &Node,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    read_as(node, UnknownKeys::Ignore, diagnostics)
}

fn read_as<T: DeserializeOwned>(
    node: &Node,
    unknown_keys: UnknownKeys,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    let mut value = None;
    retry_without_mistakes(node, unknown_keys, diagnostics, &mut |deserializer| {
        value = Some(T::deserialize(deserializer)?);
        Ok(())
    });
    value
}

/// serde stops at the first mistake. So this reports it, removes the value, and starts again.
fn retry_without_mistakes(
    node: &Node,
    unknown_keys: UnknownKeys,
    diagnostics: &mut Diagnostics,
    deserialize: &mut dyn FnMut(NodeDeserializer<'_>) -> Result<(), ValueError>,
) {
    const MAX_MISTAKES: usize = 20;
    let mut node = Cow::Borrowed(node);
    for attempt in 0..MAX_MISTAKES {
        let checker = KeyChecker::new(unknown_keys);
        let result = deserialize(NodeDeserializer::new(&node, &checker));
        let about_keys = checker.into_diagnostics();
        let has_unknown_key = about_keys.iter().any(Diagnostic::is_error);
        diagnostics.extend(about_keys);
        let Err(error) = result else { return };

        let span = error.span.unwrap_or_else(|| node.span.clone());
        // A key may be missing only because it was misspelt, or because an attempt removed it.
        let is_follow_on = error.is_missing_key && (has_unknown_key || attempt > 0);
        if !is_follow_on {
            diagnostics.push(rules::INVALID_VALUE.says(error.message).at(&span).hint(error.hint));
        }
        if !remove_value_at(node.to_mut(), &span) {
            return;
        }
    }
}

/// Removes the innermost item or entry that was written at `span`. True if there was one.
fn remove_value_at(node: &mut Node, span: &Span) -> bool {
    match &mut node.value {
        Value::List(items) => {
            if items.iter_mut().any(|item| remove_value_at(item, span)) {
                return true;
            }
            let count = items.len();
            items.retain(|item| item.span != *span);
            items.len() < count
        }
        Value::Map(pairs) => {
            if pairs.iter_mut().any(|(_, value)| remove_value_at(value, span)) {
                return true;
            }
            let count = pairs.len();
            pairs.retain(|(key, value)| key.span != *span && value.span != *span);
            pairs.len() < count
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::files::RelPath;
    use crate::text::Text;
    use crate::text::yaml::{Short, Spanned, parse};

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Example {
        is_on: bool,
        count: u32,
        tools: Vec<Spanned<Short<ExampleTool>>>,
    }

    #[derive(Deserialize)]
    struct ExampleTool {
        name: String,
        timeout: Option<u32>,
    }

    fn read(yaml: &str, unknown_keys: UnknownKeys) -> (Example, Vec<String>) {
        let node = parse(&Text::of_file(&RelPath::fixed("a"), yaml.into())).unwrap();
        let mut diagnostics = Diagnostics::default();
        let example = read_as(&node, unknown_keys, &mut diagnostics).unwrap();
        (example, diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect())
    }

    #[test]
    fn what_is_unambiguous_is_forgiven() {
        let (example, messages) = read("tools: grep\nis_on: Yes\ncount: 1_000", UnknownKeys::Deny);
        assert_eq!(messages, [""; 0]);
        assert!(example.is_on);
        assert_eq!(example.count, 1000);

        let tool = &example.tools[0];
        assert_eq!((tool.name.as_str(), tool.timeout), ("grep", None));
        assert_eq!(tool.span.range, Some(7..11));
    }

    #[test]
    fn each_mistake_is_reported_and_the_rest_is_read() {
        let yaml = "count: many\ntools: [{name: [a]}, grep]\nis_on: true";
        let (example, messages) = read(yaml, UnknownKeys::Deny);
        assert_eq!(
            messages,
            ["expected a whole number, found `many`", "expected text, found a list"]
        );
        assert!(example.is_on);
        assert_eq!(example.tools.len(), 1);
    }

    #[test]
    fn in_another_tools_format_only_a_likely_typo_is_reported() {
        let yaml = "Is-On: true\nconut: 1\nauthor: me";
        let (example, messages) = read(yaml, UnknownKeys::Ignore);
        assert!(example.is_on);
        assert_eq!(messages, ["kfc does not read `conut`"]);
    }
}
