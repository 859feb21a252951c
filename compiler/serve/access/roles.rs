//! The one table of which role may call which route.

use std::fmt;

use serde::{Deserialize, Serialize};

use CallerRole::{Admin, Developer, Operator, Viewer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CallerRole {
    /// Every route
    Admin,
    /// The metrics, and no tenant's content
    Operator,
    /// Asks models, verifies code, and reads the results
    Developer,
    /// Reads sessions and findings
    Viewer,
}

#[derive(Clone, Copy)]
pub enum RouteAccess {
    /// No token is needed, since a load balancer must be able to call it.
    Public,
    Roles(&'static [CallerRole]),
}

const WORKERS: RouteAccess = RouteAccess::Roles(&[Admin, Developer]);
const READERS: RouteAccess = RouteAccess::Roles(&[Admin, Developer, Viewer]);

impl RouteAccess {
    /// A route that is not listed here is open to nobody.
    pub fn of(route: &str) -> Self {
        match route {
            "/healthz" | "/readyz" => Self::Public,
            "/openapi.json" => Self::Roles(&[Admin, Operator, Developer, Viewer]),
            "/metrics" => Self::Roles(&[Admin, Operator]),
            "/findings" | "/sessions/{id}" => READERS,
            "/orchestrate" | "/chain" | "/stream" | "/accrete" | "/verify" | "/run" => WORKERS,
            _ => Self::Roles(&[]),
        }
    }

    pub fn admits(self, roles: &[CallerRole]) -> bool {
        match self {
            Self::Public => true,
            Self::Roles(admitted) => roles.iter().any(|role| admitted.contains(role)),
        }
    }
}

impl fmt::Display for CallerRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn not_even_an_admin_may_call_a_route_that_is_not_listed() {
        assert!(RouteAccess::of("/metrics").admits(&[Admin]));
        assert!(!RouteAccess::of("/debug").admits(&[Admin]));
    }
}
