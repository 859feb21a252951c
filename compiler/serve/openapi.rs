//! The server's OpenAPI document, generated from the types that it reads and writes.

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::error::ApiError;
use super::routes::{FindingsPage, SessionHistory, SubmittedFinding};
use super::store::NumberedFinding;
use super::turn::{TurnReply, TurnRequest};
use super::workspace::{RunReply, RunRequest, VerifyFilesRequest};
use crate::llm::JobEvent;
use crate::workflow::verify::Packet;

struct ApiOperation {
    id: &'static str,
    summary: &'static str,
    body: Option<Value>,
    /// The status of a success.
    status: &'static str,
    reply: Value,
}

pub fn document() -> Value {
    let mut types = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let paths = paths(&mut types);
    json!({
        "openapi": "3.1.0",
        "info": { "title": "kfc", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths,
        // The empty choice says that a server may have no token.
        "security": [{ "token": [] }, {}],
        "components": {
            "schemas": types.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

/// Each type that is referred to is added to the definitions in `types`.
fn paths(types: &mut SchemaGenerator) -> Value {
    let error = types.subschema_for::<ApiError>();
    let question = types.subschema_for::<TurnRequest>();
    let reply = types.subschema_for::<TurnReply>();

    let orchestrate = ApiOperation {
        id: "orchestrate",
        summary: "Answers a prompt in one mode",
        body: Some(json!(question)),
        status: "200",
        reply: json!(reply),
    };
    let chain = ApiOperation {
        id: "chain",
        summary: "Answers a prompt through a chain of modes",
        body: Some(json!({ "allOf": [question, { "required": ["modes"] }] })),
        status: "200",
        reply: json!(reply),
    };
    let accrete = ApiOperation {
        id: "accrete",
        summary: "Keeps a finding that is fit for the wiki",
        body: Some(types.subschema_for::<SubmittedFinding>().into()),
        status: "201",
        reply: types.subschema_for::<NumberedFinding>().into(),
    };
    let findings = ApiOperation {
        id: "findings",
        summary: "The findings that have been kept",
        body: None,
        status: "200",
        reply: types.subschema_for::<FindingsPage>().into(),
    };
    let session = ApiOperation {
        id: "session",
        summary: "A session's mode and history",
        body: None,
        status: "200",
        reply: types.subschema_for::<SessionHistory>().into(),
    };
    let stream = ApiOperation {
        id: "stream",
        summary: "A WebSocket. Each Question is answered by Events, and then by a Reply of type \
                  `done` or a Refusal of type `error`",
        body: None,
        status: "101",
        reply: json!({ "anyOf": [types.subschema_for::<JobEvent<'_>>(), reply, error] }),
    };
    let health = ApiOperation {
        id: "health",
        summary: "Whether the server and its stores are up",
        body: None,
        status: "200",
        reply: json!({ "type": "object" }),
    };
    let readiness = ApiOperation {
        id: "readiness",
        summary: "Whether the server can take requests",
        body: None,
        status: "200",
        reply: json!({ "type": "object" }),
    };
    let metrics = ApiOperation {
        id: "metrics",
        summary: "Counts and times of requests, for Prometheus",
        body: None,
        status: "200",
        reply: json!({ "type": "string" }),
    };
    let verify = ApiOperation {
        id: "verify",
        summary: "Checks files in a sandbox",
        body: Some(types.subschema_for::<VerifyFilesRequest>().into()),
        status: "200",
        reply: types.subschema_for::<Packet>().into(),
    };
    let run = ApiOperation {
        id: "run",
        summary: "Has a model write files, and correct them until the checks pass",
        body: Some(types.subschema_for::<RunRequest>().into()),
        status: "200",
        reply: types.subschema_for::<RunReply>().into(),
    };

    let mut paths = json!({
        "/orchestrate": { "post": orchestrate.describe(&error) },
        "/chain": { "post": chain.describe(&error) },
        "/accrete": { "post": accrete.describe(&error) },
        "/findings": { "get": findings.describe(&error) },
        "/sessions/{id}": { "get": session.describe(&error) },
        "/stream": { "get": stream.describe(&error) },
        "/verify": { "post": verify.describe(&error) },
        "/run": { "post": run.describe(&error) },
        "/healthz": { "get": health.describe(&error) },
        "/readyz": { "get": readiness.describe(&error) },
        "/metrics": { "get": metrics.describe(&error) },
    });
    paths["/findings"]["get"]["parameters"] = json!([{
        "name": "after",
        "in": "query",
        "description": "The last id seen",
        "schema": { "type": "integer" },
    }]);
    paths["/sessions/{id}"]["get"]["parameters"] =
        json!([{ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }]);
    paths["/healthz"]["get"]["security"] = json!([]);
    paths["/readyz"]["get"]["security"] = json!([]);
    paths["/metrics"]["get"]["responses"]["200"]["content"] =
        json!({ "application/openmetrics-text": { "schema": metrics.reply } });
    paths
}

impl ApiOperation {
    fn describe(&self, error: &Schema) -> Value {
        let mut operation = json!({
            "operationId": self.id,
            "summary": self.summary,
            "responses": {
                self.status: { "description": self.summary, "content": json_content(&self.reply) },
                "default": { "description": "An error", "content": json_content(error.as_value()) },
            },
        });
        if let Some(body) = &self.body {
            operation["requestBody"] = json!({ "required": true, "content": json_content(body) });
        }
        operation
    }
}

fn json_content(schema: &Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}
