//! Deserialisers under which a field of the wrong type reads as absent, and is no error.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A value of another type reads as `None`.
pub fn or_none<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    field: D,
) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(field)?).ok())
}

/// Anything but an object reads as an empty object.
pub fn object<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Value::deserialize(field).map(from_object)
}

/// As [`object`], for a key whose presence matters even when it is `null`.
pub fn some_object<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<Option<T>, D::Error> {
    object(field).map(Some)
}

/// Anything but a list reads as an empty list, and an odd item does not spoil the others.
pub fn objects<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<Vec<T>, D::Error> {
    match Value::deserialize(field)? {
        Value::Array(items) => Ok(items.into_iter().map(from_object).collect()),
        _ => Ok(Vec::new()),
    }
}

pub fn from_object<T: DeserializeOwned + Default>(value: Value) -> T {
    // Left to itself, serde would fill a struct from a list, by position.
    if !value.is_object() {
        return T::default();
    }
    // Every field here accepts every value, so no error is lost.
    serde_json::from_value(value).unwrap_or_default()
}
