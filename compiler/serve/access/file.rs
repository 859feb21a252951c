//! The file that `kfc serve --access` names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jsonwebtoken::Algorithm;
use serde::Deserialize;

use super::roles::CallerRole;
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, rules};
use crate::files::{RelPath, Tree};
use crate::source::api::ApiBudget;
use crate::text::yaml;

/// Owns whatever was stored without an access file. If none is listed, every caller belongs to it.
pub const DEFAULT_TENANT: &str = "default";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AccessFile {
    pub(super) oidc: Option<OidcOptions>,
    /// The file of API keys.
    pub(super) keys: Option<String>,
    /// Without any, there is only the default tenant.
    pub(super) tenants: BTreeMap<String, TenantOptions>,
    pub(super) policy: Option<PolicyOptions>,
    /// The folder of the access file, to which the paths in it are relative.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Deserialize)]
pub struct OidcOptions {
    pub issuer: String,
    pub audience: String,
    /// If it is empty, only RS256 is accepted.
    #[serde(default)]
    pub algorithms: Vec<Algorithm>,
    pub role_claim: Option<String>,
    /// The role for each value of `role_claim`. If it is empty, the values must be role names.
    #[serde(default)]
    pub roles: BTreeMap<String, CallerRole>,
    /// Without it, all the issuer's users belong to the default tenant.
    pub tenant_claim: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TenantOptions {
    pub key_env: Option<String>,
    pub budget: Option<ApiBudget>,
}

#[derive(Deserialize)]
pub struct PolicyOptions {
    pub bundle: String,
    /// For a bundle that is signed with Ed25519.
    pub public_key: Option<String>,
    /// For a bundle that is signed with HMAC-SHA256.
    pub hmac_key_env: Option<String>,
}

impl AccessFile {
    pub fn read(path: &Path) -> Result<Self, Diagnostics> {
        let cannot_read = |error| Diagnostic::io("read", path.display(), error);
        // A `Tree` follows no link out of its root, and a mounted secret is such a link. So the
        // tree is rooted where the file really is.
        let real = dunce::canonicalize(path).map_err(cannot_read)?;
        let tree = Tree::new(real.parent().unwrap_or(&real)).map_err(cannot_read)?;
        let name =
            RelPath::default().child(&real.file_name().unwrap_or_default().to_string_lossy());

        let mut problems = Diagnostics::default();
        let file: Option<Self> = yaml::read_typed(&tree, &name, &mut problems);
        let mut locator = Locator::new(Some(&tree));
        // A misspelt key could leave a guard out, so even a warning stops the server.
        let errors: Diagnostics =
            problems.into_iter().map(|each| as_error(each, &mut locator)).collect();
        errors.or_errors()?;
        let folder = path.parent().unwrap_or(path).to_owned();
        // `file` is `None` only if there was a problem.
        Ok(Self { folder, ..file.unwrap_or_default() })
    }

    pub fn has_tenant(&self, name: &str) -> bool {
        self.tenants.contains_key(name) || (self.tenants.is_empty() && name == DEFAULT_TENANT)
    }

    pub(super) fn path_of(&self, written: &str) -> PathBuf {
        self.folder.join(written)
    }
}

/// A span can be printed only within a project's tree, so the location goes into the message.
fn as_error(problem: Diagnostic, locator: &mut Locator<'_>) -> Diagnostic {
    let message = match &problem.span {
        Some(span) => format!("{}: {}", locator.locate(span), problem.message),
        None => problem.message,
    };
    Diagnostic { hint: problem.hint, ..rules::ACCESS.says(message) }
}
