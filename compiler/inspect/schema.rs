//! JSON Schemas of the files that people write, generated from the types that read them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::diagnostic::Span;
use crate::source::binding::Binding;
use crate::source::config::Config;
use crate::source::contract::ContractFile;
use crate::source::module::ModuleOptions;
use crate::source::pack::PackFile;
use crate::source::profile::Profile;
use crate::text::yaml::{self, Node};

/// The front matter of a module. Other keys are passed on to the platforms that accept them.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "the real thing is read leniently, key by key")]
struct FrontMatter {
    name: Option<String>,
    /// What it does, and when to use it.
    description: Option<String>,
    kf: Option<ModuleOptions>,
}

pub fn config() -> Value {
    let mut schema = for_editors::<Config>();
    // kf.yaml takes more forms of `targets` than its type shows: a list of names, and a target
    // without options.
    let as_map = schema["properties"]["targets"].take();
    schema["properties"]["targets"] =
        json!({"anyOf": [{"type": "array", "items": {"type": "string"}}, as_map]});
    schema["definitions"]["TargetConfig"]["type"] = json!(["object", "null"]);
    schema
}

pub fn front_matter() -> Value {
    for_editors::<FrontMatter>()
}

pub fn profile() -> Value {
    for_editors::<Profile>()
}

pub fn binding() -> Value {
    for_editors::<Binding>()
}

pub fn pack() -> Value {
    for_editors::<PackFile>()
}

pub fn contract() -> Value {
    for_editors::<ContractFile>()
}

/// Draft 7 is the one that editors know best.
fn for_editors<T: JsonSchema>() -> Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().into()
}

/// The schema to give a model. It has no references, no choices and no lists of types, which
/// several clients and providers reject.
pub fn plain<T: JsonSchema>() -> Value {
    let mut schema = plain_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.into()
}

fn plain_generator() -> SchemaGenerator {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings.with_transform(RecursiveTransform(simplify)).into_generator()
}

fn simplify(schema: &mut Schema) {
    // An `Option` of a struct is any of that struct and null. The struct alone is kept.
    if let Some(Value::Array(choices)) = schema.remove("anyOf")
        && let Some(Value::Object(first)) = choices.into_iter().next()
    {
        for (key, value) in first {
            schema.ensure_object().entry(key).or_insert(value);
        }
    }
    // An enum with documented variants is one of several constants.
    if let Some(Value::Array(choices)) = schema.remove("oneOf") {
        let names = choices.iter().map(|choice| choice["const"].clone()).collect();
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names);
    }
    // Any other `Option` adds null to its types, and to its values if it lists them.
    if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
        schema.insert("type".into(), first);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    schema.remove("format");
}

pub fn as_yaml(schema: Value) -> String {
    yaml::document(Node::from_json(schema, &Span::default()).pairs()).as_str().into()
}
