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

/// It has all that was stored before there were tenants, and every caller if there are none.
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
    /// Where the file is, which its paths start from.
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Deserialize)]
pub struct OidcOptions {
    pub issuer: String,
    pub audience: String,
    /// Without any, RS256.
    #[serde(default)]
    pub algorithms: Vec<Algorithm>,
    pub role_claim: Option<String>,
    /// The role for each value of that claim. Without any, the values are the roles' own names.
    #[serde(default)]
    pub roles: BTreeMap<String, CallerRole>,
    /// Without it, all who come through the issuer are of the default tenant.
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
    /// For one that is signed with HMAC-SHA256.
    pub hmac_key_env: Option<String>,
}

impl AccessFile {
    pub fn read(path: &Path) -> Result<Self, Diagnostics> {
        let cannot_read = |error| Diagnostic::io("read", path.display(), error);
        // A mounted secret is a link, and what it leads to may lie anywhere.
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
        Ok(Self { folder, ..file.unwrap_or_default() })
    }

    pub fn has_tenant(&self, name: &str) -> bool {
        self.tenants.contains_key(name) || (self.tenants.is_empty() && name == DEFAULT_TENANT)
    }

    pub(super) fn path_of(&self, written: &str) -> PathBuf {
        self.folder.join(written)
    }
}

/// The file is no part of a project, so its place goes into the message.
fn as_error(problem: Diagnostic, locator: &mut Locator<'_>) -> Diagnostic {
    let place = problem.span.as_ref().map(|span| format!("{}: ", locator.locate(span)));
    let message = format!("{}{}", place.unwrap_or_default(), problem.message);
    Diagnostic { hint: problem.hint, ..rules::ACCESS.says(message) }
}
