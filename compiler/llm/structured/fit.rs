//! Changes a JSON value to fit a schema, and counts the changes.

use serde_json::{Map, Number, Value};

use super::leniency::Leniency;
use crate::text::yaml::as_bool;

// Ignoring data is nearly harmless, reinterpreting it is doubtful, and making it up is a last
// resort.
const EXTRA_KEY_PENALTY: usize = 1;
const COERCION_PENALTY: usize = 10;
const DEFAULT_PENALTY: usize = 100;

/// Understands the subset of JSON Schema that `inspect::schema::plain` writes.
#[derive(Default)]
pub struct Fitter {
    extra_keys: usize,
    coercions: usize,
    defaults: usize,
}

impl Fitter {
    pub fn penalty(&self) -> usize {
        self.extra_keys * EXTRA_KEY_PENALTY
            + self.coercions * COERCION_PENALTY
            + self.defaults * DEFAULT_PENALTY
    }

    pub fn leniency(&self) -> Leniency {
        if self.defaults > 0 {
            Leniency::Defaulted
        } else if self.coercions > 0 {
            Leniency::Coerced
        } else {
            Leniency::Strict
        }
    }

    /// The error says what is wrong at `path`, in words for the model.
    pub fn fit(&mut self, value: &Value, schema: &Value, path: &str) -> Result<Value, String> {
        if let Some(names) = schema["enum"].as_array() {
            let name = self.fit_name(value, names);
            return name.ok_or_else(|| format!("{path} must be one of {}", schema["enum"]));
        }
        let wanted = schema["type"].as_str().unwrap_or_default();
        match (wanted, value) {
            ("object", Value::Object(keys)) => self.fit_object(keys, schema, path),
            ("array", Value::Array(items)) => self.fit_items(items, &schema["items"], path),
            ("string", Value::String(_))
            | ("boolean", Value::Bool(_))
            | ("number", Value::Number(_)) => Ok(value.clone()),
            ("integer", Value::Number(number)) if !number.is_f64() => Ok(value.clone()),
            _ => {
                self.coercions += 1;
                let coerced = self.coerce(value, wanted, schema, path)?;
                coerced.ok_or_else(|| format!("{path} must be of type {wanted}"))
            }
        }
    }

    fn fit_name(&mut self, value: &Value, names: &[Value]) -> Option<Value> {
        let given = value.as_str()?;
        let name = names.iter().filter_map(Value::as_str).find(|name| is_alike(name, given))?;
        if name != given {
            self.coercions += 1;
        }
        Some(name.into())
    }

    fn fit_items(&mut self, items: &[Value], schema: &Value, path: &str) -> Result<Value, String> {
        let mut fitted = Vec::new();
        for (index, item) in items.iter().enumerate() {
            fitted.push(self.fit(item, schema, &format!("{path}[{index}]"))?);
        }
        Ok(Value::Array(fitted))
    }

    fn fit_object(
        &mut self,
        given: &Map<String, Value>,
        schema: &Value,
        path: &str,
    ) -> Result<Value, String> {
        let mut fitted = Map::new();
        let mut used_keys = 0;
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let found = given
                .get_key_value(key)
                .or_else(|| given.iter().find(|(spelling, _)| is_alike(spelling, key)));
            if found.is_some() {
                used_keys += 1;
            }
            match found {
                Some((spelling, value)) if !value.is_null() => {
                    if spelling != key {
                        self.coercions += 1;
                    }
                    let value = self.fit(value, property, &format!("{path}.{key}"))?;
                    fitted.insert(key.clone(), value);
                }
                // A required key is never made up, since it may be a verdict.
                _ if is_required(schema, key) => return Err(format!("{path}.{key} is missing")),
                _ if has_meaningful_default(property) => self.defaults += 1,
                _ => {}
            }
        }
        self.extra_keys += given.len().saturating_sub(used_keys);
        Ok(Value::Object(fitted))
    }

    /// Converts a value of another type to the `wanted` one, if its meaning is plain.
    fn coerce(
        &mut self,
        value: &Value,
        wanted: &str,
        schema: &Value,
        path: &str,
    ) -> Result<Option<Value>, String> {
        Ok(match (wanted, value) {
            ("object", Value::Array(items)) => self.list_as_object(items, schema, path)?,
            ("array", Value::Object(_) | Value::String(_) | Value::Number(_)) => {
                Some(Value::Array(vec![self.fit(value, &schema["items"], path)?]))
            }
            ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
            ("boolean", Value::String(text)) => as_bool(text.trim()).map(Into::into),
            ("integer", Value::String(text)) => text.trim().parse::<i64>().ok().map(Into::into),
            ("number", Value::String(text)) => text.trim().parse::<Number>().ok().map(Into::into),
            _ => None,
        })
    }

    /// Reads `[a, b]` as `{"findings": [a, b]}` if the object has only that key, and otherwise
    /// `[a]` as `a`.
    fn list_as_object(
        &mut self,
        items: &[Value],
        schema: &Value,
        path: &str,
    ) -> Result<Option<Value>, String> {
        match (only_list_key(schema), items) {
            // A stray `[]` in prose must not pass for "nothing was found".
            (Some(_), []) => Ok(None),
            (Some(key), _) => {
                let wrapped = Map::from_iter([(key.clone(), items.into())]);
                self.fit_object(&wrapped, schema, path).map(Some)
            }
            (None, [only]) => self.fit(only, schema, path).map(Some),
            (None, _) => Ok(None),
        }
    }
}

fn is_required(schema: &Value, key: &str) -> bool {
    schema["required"].as_array().is_some_and(|required| required.iter().any(|name| name == key))
}

/// A default of `null` or `[]` says no more than leaving the key out did.
fn has_meaningful_default(property: &Value) -> bool {
    match &property["default"] {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        _ => true,
    }
}

/// The key of an object whose one property is a list.
fn only_list_key(schema: &Value) -> Option<&String> {
    let properties = schema["properties"].as_object()?;
    let (key, property) = properties.iter().next()?;
    (properties.len() == 1 && property["type"] == "array").then_some(key)
}

/// Whether two names differ only in case and punctuation.
fn is_alike(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
