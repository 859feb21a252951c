//! Turns a request's bearer token into a caller.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::caller::Caller;
use super::file::AccessFile;
use super::keys::{KEY_PREFIX, KeyFile};
use super::oidc::OidcIssuer;
use super::policy::ServicePolicy;
use super::tenant::Tenant;
use crate::diagnostic::{Diagnostics, Result, rules};

/// The identities and tenants of an access file.
pub struct AccessControl {
    issuer: Option<OidcIssuer>,
    keys: Option<KeyFile>,
    tenants: BTreeMap<String, Arc<Tenant>>,
}

impl AccessControl {
    /// Blocks until the issuer has answered. A part that fails is reported, and left out.
    pub fn open(
        file: &AccessFile,
        policy: Option<&ServicePolicy>,
        problems: &mut Diagnostics,
    ) -> Self {
        if file.oidc.is_none() && file.keys.is_none() {
            let error = rules::ACCESS.says("the access file names no way to identify callers");
            problems.push(error.hint("add `oidc`, `keys` or both"));
        }
        let keys = KeyFile::named_in(file);
        if let Some(keys) = &keys {
            // Once the server runs, a damaged file only makes it refuse every key.
            problems.ok_or_report(keys.list());
        }
        let mut issuer = None;
        if let Some(options) = &file.oidc {
            issuer = problems.ok_or_report(OidcIssuer::discover(options.clone(), policy));
        }
        Self { issuer, keys, tenants: tenants_of(file, problems) }
    }

    /// The error says what is wrong with the token, in words for its bearer.
    pub async fn identify(&self, token: &str) -> Result<Caller, &'static str> {
        let claims = match &self.issuer {
            Some(issuer) if !token.starts_with(KEY_PREFIX) => issuer.identify(token).await?,
            _ => {
                let claims = self.keys.as_ref().and_then(|keys| keys.identify(token));
                claims.ok_or("it is not a key of this server, or has been revoked")?
            }
        };
        let tenant = self.tenants.get(&claims.tenant).ok_or("its tenant is not known here")?;
        Ok(Caller { name: claims.name, roles: claims.roles, tenant: tenant.clone() })
    }

    pub async fn is_ready(&self) -> bool {
        match &self.issuer {
            Some(issuer) => issuer.is_ready().await,
            None => true,
        }
    }

    pub fn encrypts_every_tenant(&self) -> bool {
        self.tenants.values().all(|tenant| tenant.is_encrypted())
    }
}

fn tenants_of(file: &AccessFile, problems: &mut Diagnostics) -> BTreeMap<String, Arc<Tenant>> {
    let mut tenants: Vec<Tenant> = Vec::new();
    for (name, options) in &file.tenants {
        let Some(tenant) = problems.ok_or_report(Tenant::new(name, options)) else { continue };
        if let Some(other) = tenants.iter().find(|other| other.shares_key_with(&tenant)) {
            let error =
                rules::ACCESS.says(format!("`{name}` has the same key as `{}`", other.name));
            problems.push(error.hint("give each tenant a key of its own"));
        }
        tenants.push(tenant);
    }
    if file.tenants.is_empty() {
        tenants.push(Tenant::unnamed());
    }
    tenants.into_iter().map(|tenant| (tenant.name.to_string(), Arc::new(tenant))).collect()
}
