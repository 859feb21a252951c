//! JSON Schemas of the files that people write, generated from the types that read them.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::diagnostic::Span;
use crate::source::binding::Binding;
use crate::source::config::Config;
use crate::source::contract::ContractFile;
use crate::source::module::Options;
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
    kf: Option<Options>,
}

fn of<T: JsonSchema>() -> Value {
    // The draft that editors know best.
    let schema: Schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<T>();
    schema.into()
}

pub fn config() -> Value {
    let mut schema = of::<Config>();
    let as_map = schema["properties"]["targets"].take();
    schema["properties"]["targets"] =
        json!({"anyOf": [{"type": "array", "items": {"type": "string"}}, as_map]});
    schema["definitions"]["TargetConfig"]["type"] = json!(["object", "null"]);
    schema
}

pub fn front_matter() -> Value {
    of::<FrontMatter>()
}

pub fn profile() -> Value {
    of::<Profile>()
}

pub fn binding() -> Value {
    of::<Binding>()
}

pub fn pack() -> Value {
    of::<PackFile>()
}

pub fn contract() -> Value {
    of::<ContractFile>()
}

/// For a model: no references, no choices and no lists of types, which several clients and providers reject.
pub fn plain<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings
        .with_transform(schemars::transform::RecursiveTransform(simplify))
        .into_generator()
        .into_root_schema_for::<T>();
    schema.remove("title");
    schema.into()
}

fn simplify(schema: &mut Schema) {
    if let Some(Value::Array(choices)) = schema.remove("anyOf") {
        let first = choices.first().and_then(Value::as_object).cloned().unwrap_or_default();
        for (key, value) in first {
            schema.ensure_object().entry(key).or_insert(value);
        }
    }
    if let Some(Value::Array(choices)) = schema.remove("oneOf") {
        schema.insert("type".into(), "string".into());
        schema
            .insert("enum".into(), choices.iter().map(|choice| choice["const"].clone()).collect());
    }
    if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
        schema.insert("type".into(), first);
    }
    schema
        .get_mut("enum")
        .and_then(Value::as_array_mut)
        .into_iter()
        .for_each(|values| values.retain(|value| !value.is_null()));
    schema.remove("format");
}

pub fn as_yaml(schema: Value) -> String {
    yaml::document(Node::from_json(schema, &Span::default()).pairs()).as_str().into()
}
