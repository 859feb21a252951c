//! Reads a request's JSON body, within limits of size and time.

use std::time::Duration;

use axum::Json;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

use super::error::ApiError;

/// In bytes. It also limits a WebSocket message.
pub const LARGEST_BODY: usize = 1 << 20;
const LONGEST_UPLOAD: Duration = Duration::from_secs(30);

/// Requires the JSON content type, which a browser does not send to another origin without asking.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        match tokio::time::timeout(LONGEST_UPLOAD, Json::from_request(request, state)).await {
            Ok(Ok(Json(body))) => Ok(Self(body)),
            Ok(Err(rejection)) => {
                Err(ApiError::new(rejection.status(), "body", &rejection.body_text()))
            }
            Err(_) => Err(ApiError::new(
                StatusCode::REQUEST_TIMEOUT,
                "body",
                "the body did not arrive in time",
            )),
        }
    }
}
