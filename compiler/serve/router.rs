//! Which handler each route has. `access/roles.rs` says who may call it.

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};

use super::state::ServerState;
use super::{body, gate, openapi, routes, stream, workspace};

pub fn router(server: Arc<ServerState>) -> Router {
    Router::new()
        .route("/orchestrate", post(routes::orchestrate))
        .route("/chain", post(routes::chain))
        .route("/accrete", post(routes::accrete))
        .route("/findings", get(routes::findings))
        .route("/sessions/{id}", get(routes::session))
        .route("/stream", get(stream::upgrade))
        .route("/verify", post(workspace::verify))
        .route("/run", post(workspace::run))
        .route("/healthz", get(routes::health))
        .route("/readyz", get(routes::readiness))
        .route("/metrics", get(routes::metrics))
        .route("/openapi.json", get(async || axum::Json(openapi::document())))
        .fallback(routes::no_such_route)
        .method_not_allowed_fallback(routes::wrong_method)
        .layer(DefaultBodyLimit::max(body::LARGEST_BODY))
        .layer(axum::middleware::from_fn_with_state(server.clone(), gate::admit_and_record))
        .with_state(server)
}
