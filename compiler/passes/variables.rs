//! The values that a condition or template sees, for each target that reads the file.

use std::collections::BTreeSet;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::World;
use crate::diagnostic::{Diagnostic, Result, Span, rules, suggest};

/// The variables that say which target this is, and so are expected to differ between readers.
const IDENTIFYING: [&str; 2] = ["target", "platform"];

/// The variables that one condition or template reads.
pub struct Variables(Vec<VariableValues>);

struct VariableValues {
    name: String,
    /// One for each reader, and `None` where it is not defined.
    values: Vec<Option<Value>>,
}

impl Variables {
    /// `paths` are dotted, such as `can.hooks`. Only the variable at the start of each is fetched.
    pub fn fetch(world: &dyn World, paths: &BTreeSet<String>) -> Self {
        let names: BTreeSet<&str> =
            paths.iter().map(|path| path.split('.').next().unwrap_or(path)).collect();
        let fetch = |name: &str| VariableValues { name: name.into(), values: world.variable(name) };
        Self(names.into_iter().map(fetch).collect())
    }

    /// A map of the values for each reader, or a single map if all the readers agree.
    pub fn for_each_reader(&self) -> Vec<Value> {
        let readers = self.disputed().next().map_or(1, |variable| variable.values.len());
        (0..readers).map(|reader| self.for_reader(reader)).collect()
    }

    pub fn differ_only_by_target(&self) -> bool {
        self.disputed().all(|variable| IDENTIFYING.contains(&variable.name.as_str()))
    }

    /// The error for a result that differs between the first reader and the one at `dissenter`.
    pub fn conflict(&self, world: &dyn World, dissenter: usize, span: &Span) -> Diagnostic {
        let readers = world.readers();
        let names: Vec<_> = self.disputed().map(|variable| variable.name.as_str()).collect();
        let message = format!(
            "`{}` and `{}` share this text, but disagree on `{}`",
            readers[0],
            readers[dissenter],
            names.join("`, `")
        );
        rules::CONFLICT
            .says(message)
            .at(span)
            .hint("make them agree, or give one an `output` of its own")
    }

    fn for_reader(&self, reader: usize) -> Value {
        let defined = self.0.iter().filter_map(|variable| {
            let value = variable.values[reader].clone()?;
            Some((variable.name.as_str(), value))
        });
        Value::from_pairs(defined)
    }

    /// The variables whose value depends on the reader.
    fn disputed(&self) -> impl Iterator<Item = &VariableValues> {
        self.0.iter().filter(|variable| variable.values.windows(2).any(|pair| pair[0] != pair[1]))
    }
}

/// Finds an undefined name even where `and` or `or` would stop the evaluation short of it.
pub fn check_defined(
    world: &dyn World,
    values: &Value,
    paths: &BTreeSet<String>,
    span: &Span,
) -> Result<()> {
    for path in paths {
        let mut value = values.clone();
        for (depth, name) in path.split('.').enumerate() {
            if value.kind() != ValueKind::Map {
                break;
            }
            match value.get_attr(name) {
                Ok(inner) if !inner.is_undefined() => value = inner,
                _ => {
                    let hint = if depth == 0 {
                        variable_hint(name, world)
                    } else {
                        key_hint(name, &value)
                    };
                    let error = rules::UNKNOWN_NAME.says(format!("`{path}` is not defined"));
                    return Err(error.at(span).hint(hint));
                }
            }
        }
    }
    Ok(())
}

fn variable_hint(name: &str, world: &dyn World) -> String {
    let suggestion = suggest(name, world.variable_names());
    format!("{}; a flag is declared under `flags` in kf.yaml", suggestion.trim_end_matches('?'))
}

fn key_hint(name: &str, map: &Value) -> String {
    let keys = map.try_iter().into_iter().flatten();
    suggest(name, keys.map(|key| key.to_string()))
}
