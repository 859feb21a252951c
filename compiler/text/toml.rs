//! Parses TOML, and converts it to JSON so that settings in both formats can be compared.

use serde_json::Value as Json;
use toml_edit::{DocumentMut, Item, Table, TomlError, Value};

use super::json::SyntaxError;

pub fn parse(text: &str) -> Result<DocumentMut, SyntaxError> {
    text.parse().map_err(|error: TomlError| SyntaxError {
        message: error.message().trim().into(),
        range: error.span().unwrap_or_default(),
    })
}

pub fn to_json(item: &Item) -> Json {
    match item {
        Item::None => Json::Null,
        Item::Value(value) => value_to_json(value),
        Item::Table(table) => table_to_json(table),
        Item::ArrayOfTables(tables) => tables.iter().map(table_to_json).collect(),
    }
}

fn table_to_json(table: &Table) -> Json {
    table.iter().map(|(key, item)| (key, to_json(item))).collect()
}

fn value_to_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(items) => items.iter().map(value_to_json).collect(),
        Value::InlineTable(table) => {
            table.iter().map(|(key, value)| (key, value_to_json(value))).collect()
        }
    }
}
