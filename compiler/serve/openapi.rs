//! The server's description, generated from the types that it reads and writes.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::error::Refusal;
use super::routes::{Candidate, Findings, Numbered, Session};
use super::turn::{Question, Reply};
use crate::llm::JobEvent;

pub fn document() -> Value {
    let mut types = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let content = |schema: Value| json!({ "application/json": { "schema": schema } });
    let refusal = json!({ "description": "An error", "content": content(types.subschema_for::<Refusal>().into()) });
    let operation = |id: &str, summary: &str, body: Option<Value>, status: &str, reply: Value| {
        let mut operation = json!({ "operationId": id, "summary": summary, "responses": { status: { "description": summary, "content": content(reply) }, "default": refusal } });
        body.into_iter().for_each(|body| {
            operation["requestBody"] = json!({ "required": true, "content": content(body) })
        });
        operation
    };
    let [question, reply, candidate, numbered, findings, session, event] = [
        types.subschema_for::<Question>(),
        types.subschema_for::<Reply>(),
        types.subschema_for::<Candidate>(),
        types.subschema_for::<Numbered>(),
        types.subschema_for::<Findings>(),
        types.subschema_for::<Session>(),
        types.subschema_for::<JobEvent<'_>>(),
    ]
    .map(Value::from);
    let with_modes = json!({ "allOf": [question, { "required": ["modes"] }] });
    let stream = "A WebSocket. Each Question is answered by Events, and then by a Reply of type `done` or a Refusal of type `error`";
    let mut paths = json!({
        "/orchestrate": { "post": operation("orchestrate", "Answers a prompt in one mode", Some(question), "200", reply.clone()) },
        "/chain": { "post": operation("chain", "Answers a prompt through a chain of modes", Some(with_modes), "200", reply.clone()) },
        "/accrete": { "post": operation("accrete", "Keeps a finding that is fit for the wiki", Some(candidate), "201", numbered) },
        "/findings": { "get": operation("findings", "The findings that have been kept", None, "200", findings) },
        "/sessions/{id}": { "get": operation("session", "A session's mode and history", None, "200", session) },
        "/stream": { "get": operation("stream", stream, None, "101", json!({ "anyOf": [event, reply, types.subschema_for::<Refusal>()] })) },
        "/healthz": { "get": operation("health", "Whether the server and its stores are up", None, "200", json!({ "type": "object" })) },
    });
    paths["/findings"]["get"]["parameters"] = json!([{ "name": "after", "in": "query", "description": "The last id seen", "schema": { "type": "integer" } }]);
    paths["/sessions/{id}"]["get"]["parameters"] =
        json!([{ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }]);
    paths["/healthz"]["get"]["security"] = json!([]);
    json!({
        "openapi": "3.1.0",
        "info": { "title": "kfc", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths,
        "security": [{ "token": [] }, {}],
        "components": { "schemas": types.take_definitions(true), "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    })
}
