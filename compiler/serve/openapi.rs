//! The server's OpenAPI document, generated from the types that it reads and writes.

use axum::http::StatusCode;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::access::RouteAccess;
use super::error::ApiError;
use super::routes::{FindingsPage, SessionHistory, SubmittedFinding};
use super::store::NumberedFinding;
use super::turn::{TurnReply, TurnRequest};
use super::workspace::{RunReply, RunRequest, VerifyFilesRequest};
use crate::llm::JobEvent;
use crate::workflow::verify::Packet;

const JSON: &str = "application/json";

/// What the document says of one route.
struct ApiOperation {
    route: &'static str,
    id: &'static str,
    summary: &'static str,
    parameter: Option<Value>,
    /// A route that takes a body is a POST, and any other is a GET.
    body: Option<Schema>,
    success: StatusCode,
    reply: Schema,
    reply_media_type: &'static str,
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
        // The empty alternative makes the token optional, since a server may run without one.
        "security": [{ "token": [] }, {}],
        "components": {
            "schemas": types.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

/// Each type that an operation refers to is added to the definitions in `types`.
fn paths(types: &mut SchemaGenerator) -> Value {
    let error = types.subschema_for::<ApiError>();
    let groups = [
        turn_operations(types),
        record_operations(types),
        vec![stream_operation(types)],
        workspace_operations(types),
        probe_operations(),
    ];

    let mut paths = json!({});
    for operation in groups.iter().flatten() {
        paths[operation.route] = json!({ operation.method(): operation.describe(&error) });
    }
    paths
}

fn turn_operations(types: &mut SchemaGenerator) -> Vec<ApiOperation> {
    let question = types.subschema_for::<TurnRequest>();
    let question_with_modes = json_schema!({ "allOf": [question, { "required": ["modes"] }] });
    vec![
        ApiOperation::new("/orchestrate", "orchestrate", "Answers a prompt in one mode")
            .takes(question)
            .gives(types.subschema_for::<TurnReply>()),
        ApiOperation::new("/chain", "chain", "Answers a prompt through a chain of modes")
            .takes(question_with_modes)
            .gives(types.subschema_for::<TurnReply>()),
    ]
}

fn record_operations(types: &mut SchemaGenerator) -> Vec<ApiOperation> {
    let after = json!({
        "name": "after",
        "in": "query",
        "description": "The last id seen",
        "schema": { "type": "integer" },
    });
    let id =
        json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } });
    vec![
        ApiOperation::new("/accrete", "accrete", "Keeps a finding that is fit for the wiki")
            .takes(types.subschema_for::<SubmittedFinding>())
            .gives(types.subschema_for::<NumberedFinding>())
            .with_status(StatusCode::CREATED),
        ApiOperation::new("/findings", "findings", "The findings that have been kept")
            .with_parameter(after)
            .gives(types.subschema_for::<FindingsPage>()),
        ApiOperation::new("/sessions/{id}", "session", "A session's mode and history")
            .with_parameter(id)
            .gives(types.subschema_for::<SessionHistory>()),
    ]
}

fn stream_operation(types: &mut SchemaGenerator) -> ApiOperation {
    let summary = "A WebSocket. Each Question is answered by Events, and then by a Reply of type \
                   `done` or a Refusal of type `error`";
    let messages = [
        types.subschema_for::<JobEvent<'_>>(),
        types.subschema_for::<TurnReply>(),
        types.subschema_for::<ApiError>(),
    ];
    ApiOperation::new("/stream", "stream", summary)
        .gives(json_schema!({ "anyOf": messages }))
        .with_status(StatusCode::SWITCHING_PROTOCOLS)
}

fn workspace_operations(types: &mut SchemaGenerator) -> Vec<ApiOperation> {
    let run_summary = "Has a model write files, and correct them until the checks pass";
    vec![
        ApiOperation::new("/verify", "verify", "Checks files in a sandbox")
            .takes(types.subschema_for::<VerifyFilesRequest>())
            .gives(types.subschema_for::<Packet>()),
        ApiOperation::new("/run", "run", run_summary)
            .takes(types.subschema_for::<RunRequest>())
            .gives(types.subschema_for::<RunReply>()),
    ]
}

fn probe_operations() -> Vec<ApiOperation> {
    vec![
        ApiOperation::new("/healthz", "health", "Whether the server and its stores are up"),
        ApiOperation::new("/readyz", "readiness", "Whether the server can take requests"),
        ApiOperation::new("/metrics", "metrics", "Counts and times of requests, for Prometheus")
            .gives_text("application/openmetrics-text"),
    ]
}

impl ApiOperation {
    /// A GET that succeeds with status 200 and any JSON object.
    fn new(route: &'static str, id: &'static str, summary: &'static str) -> Self {
        Self {
            route,
            id,
            summary,
            parameter: None,
            body: None,
            success: StatusCode::OK,
            reply: json_schema!({ "type": "object" }),
            reply_media_type: JSON,
        }
    }

    fn takes(self, body: Schema) -> Self {
        Self { body: Some(body), ..self }
    }

    fn gives(self, reply: Schema) -> Self {
        Self { reply, ..self }
    }

    fn gives_text(self, media_type: &'static str) -> Self {
        Self { reply: json_schema!({ "type": "string" }), reply_media_type: media_type, ..self }
    }

    fn with_parameter(self, parameter: Value) -> Self {
        Self { parameter: Some(parameter), ..self }
    }

    fn with_status(self, success: StatusCode) -> Self {
        Self { success, ..self }
    }

    fn method(&self) -> &'static str {
        if self.body.is_some() { "post" } else { "get" }
    }

    fn describe(&self, error: &Schema) -> Value {
        let reply = content(self.reply_media_type, &self.reply);
        let mut operation = json!({
            "operationId": self.id,
            "summary": self.summary,
            "responses": {
                self.success.as_str(): { "description": self.summary, "content": reply },
                "default": { "description": "An error", "content": content(JSON, error) },
            },
        });
        if let Some(body) = &self.body {
            operation["requestBody"] = json!({ "required": true, "content": content(JSON, body) });
        }
        if let Some(parameter) = &self.parameter {
            operation["parameters"] = json!([parameter]);
        }
        if let RouteAccess::Public = RouteAccess::of(self.route) {
            operation["security"] = json!([]);
        }
        operation
    }
}

fn content(media_type: &str, schema: &Schema) -> Value {
    json!({ media_type: { "schema": schema } })
}
