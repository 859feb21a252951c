//! Who a caller is, and what they may do: identities, roles, tenants and policy.
//!
//! It never reads a request's body, and never touches a store.

mod bundle;
mod caller;
mod control;
mod file;
mod issuer_keys;
mod keys;
mod oidc;
mod policy;
mod roles;
mod secret;
mod tenant;

pub use bundle::{PolicySigner, generate_signing_key};
pub use caller::Caller;
pub use control::AccessControl;
pub use file::AccessFile;
pub use keys::KeyFile;
pub use policy::ServicePolicy;
pub use roles::{CallerRole, RouteAccess};
pub use tenant::{Tenant, TenantName};
