//! Someone whose token has been accepted.

use std::sync::Arc;

use super::roles::CallerRole;
use super::tenant::Tenant;

#[derive(Clone)]
pub struct Caller {
    /// As the audit log has it: `key:NAME` or `oidc:SUBJECT`.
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

impl Caller {
    /// A server without an access file cannot tell its callers apart, so each of them is this one.
    pub fn sole_admin() -> Self {
        let tenant = Arc::new(Tenant::unnamed());
        Self { name: "token".into(), roles: vec![CallerRole::Admin], tenant }
    }

    /// The caller of a public route, whose token is not looked at.
    pub fn anonymous() -> Self {
        Self { roles: Vec::new(), ..Self::sole_admin() }
    }
}
