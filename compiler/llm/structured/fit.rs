//! Bends a value to a JSON Schema, and counts the bending.

use serde_json::{Map, Value};

use crate::text::yaml::as_bool;

/// Ignoring data is nearly harmless, reinterpreting it is doubtful, and making it up is a last resort.
const EXTRA_KEY: usize = 1;
const COERCED: usize = 10;
const DEFAULT_FROM_NO_VALUE: usize = 100;

#[derive(Default)]
pub struct Bending {
    extra_keys: usize,
    pub coerced: usize,
    pub defaulted: usize,
}

impl Bending {
    pub fn penalty(&self) -> usize {
        self.extra_keys * EXTRA_KEY
            + self.coerced * COERCED
            + self.defaulted * DEFAULT_FROM_NO_VALUE
    }

    /// The error says what is wrong at `path`, in words for the model.
    pub fn fit(&mut self, value: &Value, schema: &Value, path: &str) -> Result<Value, String> {
        let kind = schema["type"].as_str().unwrap_or_default();
        let wrong = || {
            format!(
                "{path} must be {}",
                schema
                    .get("enum")
                    .map_or(format!("of type {kind}"), |names| format!("one of {names}"))
            )
        };
        if let Some(names) = schema["enum"].as_array() {
            let same = names.iter().find(|name| {
                name.as_str()
                    .zip(value.as_str())
                    .is_some_and(|(name, given)| plain(name) == plain(given))
            });
            self.coerced += usize::from(same.is_some_and(|name| name != value));
            return same.cloned().ok_or_else(wrong);
        }
        let coerced = match (kind, value) {
            ("object", Value::Object(keys)) => return self.object(keys, schema, path),
            ("array", Value::Array(items)) => {
                return items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| {
                        self.fit(item, &schema["items"], &format!("{path}[{index}]"))
                    })
                    .collect();
            }
            ("string", Value::String(_))
            | ("boolean", Value::Bool(_))
            | ("number", Value::Number(_)) => return Ok(value.clone()),
            ("integer", Value::Number(number)) if !number.is_f64() => return Ok(value.clone()),
            ("object", Value::Array(items)) => match (only_list(schema), items.as_slice()) {
                (Some(key), _) if !items.is_empty() => Some(self.object(
                    &Map::from_iter([(key.clone(), value.clone())]),
                    schema,
                    path,
                )?),
                (None, [only]) => Some(self.fit(only, schema, path)?),
                _ => None,
            },
            ("array", Value::Object(_) | Value::String(_) | Value::Number(_)) => {
                Some(vec![self.fit(value, &schema["items"], path)?].into())
            }
            ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
            ("boolean", Value::String(text)) => as_bool(text.trim()).map(Into::into),
            ("integer", Value::String(text)) => text.trim().parse::<i64>().ok().map(Into::into),
            ("number", Value::String(text)) => {
                text.trim().parse::<serde_json::Number>().ok().map(Into::into)
            }
            _ => None,
        };
        self.coerced += 1;
        coerced.ok_or_else(wrong)
    }

    /// A required key is never made up, since it may be a verdict.
    fn object(
        &mut self,
        given: &Map<String, Value>,
        schema: &Value,
        path: &str,
    ) -> Result<Value, String> {
        let (mut fitted, mut used) = (Map::new(), 0);
        for (key, wanted) in schema["properties"].as_object().into_iter().flatten() {
            let alike = || given.iter().find(|(other, _)| plain(other) == plain(key));
            let found = given.get_key_value(key).or_else(alike);
            used += usize::from(found.is_some());
            match found.filter(|(_, value)| !value.is_null()) {
                Some((spelt, value)) => {
                    self.coerced += usize::from(spelt != key);
                    fitted.insert(key.clone(), self.fit(value, wanted, &format!("{path}.{key}"))?);
                }
                None if schema["required"]
                    .as_array()
                    .is_some_and(|required| required.iter().any(|name| name == key)) =>
                {
                    return Err(format!("{path}.{key} is missing"));
                }
                None => {
                    self.defaulted += usize::from(wanted.get("default").is_some_and(|default| {
                        !default.is_null()
                            && default.as_array().is_none_or(|items| !items.is_empty())
                    }))
                }
            }
        }
        self.extra_keys += given.len().saturating_sub(used);
        Ok(fitted.into())
    }
}

/// The key of an object that is nothing but a list.
fn only_list(schema: &Value) -> Option<&String> {
    let properties = schema["properties"].as_object().filter(|properties| properties.len() == 1)?;
    properties.iter().find(|(_, only)| only["type"] == "array").map(|(key, _)| key)
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
