//! Someone whose token has been accepted.

use std::sync::Arc;

use super::roles::CallerRole;
use super::tenant::Tenant;

#[derive(Clone)]
pub struct Caller {
    /// `key:NAME` or `oidc:SUBJECT`.
    pub name: String,
    pub roles: Vec<CallerRole>,
    pub tenant: Arc<Tenant>,
}

/// What a token says of its bearer, before the tenant has been looked up.
pub struct TokenClaims {
    pub name: String,
    pub roles: Vec<CallerRole>,
    pub tenant: String,
}
