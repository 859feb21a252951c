//! Checks the paths of a request's files, and writes the files to a temporary folder.

use std::collections::BTreeMap;
use std::fs;

use axum::http::StatusCode;
use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::{LOCAL_DIR, RelPath};
use crate::serve::access::ServicePolicy;
use crate::serve::error::ApiError;
use crate::source::config;
use crate::workflow::workspace::FOREIGN;

const MOST_FILES: usize = 500;
const LONGEST_PATH: usize = 250;
/// Cargo and rustup take from these the programs that they run.
const TOOLCHAIN_SETTINGS: [&str; 3] = [".cargo", "rust-toolchain", "rust-toolchain.toml"];

#[derive(Default)]
pub struct RequestFiles(BTreeMap<RelPath, String>);

impl RequestFiles {
    pub fn check(
        given: BTreeMap<String, String>,
        policy: Option<&ServicePolicy>,
    ) -> Result<Self, ApiError> {
        if given.len() > MOST_FILES {
            let message = format!("a request can have at most {MOST_FILES} files");
            return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, rules::LIMIT.name, &message));
        }
        let mut files = Self::default();
        for (written, text) in given {
            let Some(path) = file_path(&written) else {
                let message = format!("{written:?} is not a path within the workspace");
                return Err(ApiError::usage(&message));
            };
            if files.0.contains_key(&path) {
                return Err(ApiError::usage(&format!("{path} is given twice")));
            }
            files.insert(path, text, policy)?;
        }
        Ok(files)
    }

    pub fn insert(
        &mut self,
        path: RelPath,
        text: String,
        policy: Option<&ServicePolicy>,
    ) -> Result<()> {
        if path.parts().any(could_name_a_command) {
            return Err(rules::USAGE
                .says(format!("{path} could name a command to run"))
                .hint("leave it out"));
        }
        if policy.is_some_and(|policy| !policy.allows_path(&path)) {
            return Err(rules::POLICY.says(format!("the policy does not allow the path {path}")));
        }
        self.0.insert(path, text);
        Ok(())
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.0.keys()
    }

    pub fn into_map(self) -> BTreeMap<RelPath, String> {
        self.0
    }

    /// Writes the files to a new folder, which is removed when it is dropped.
    pub fn lay_out(&self) -> Result<TempDir> {
        let cannot_make = |error| Diagnostic::io("make", "a workspace", error);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("kfc-request-").tempdir().map_err(cannot_make)?;
        // This marks the workspace's root, so that kfc does not look for one further up.
        fs::create_dir(folder.path().join(LOCAL_DIR)).map_err(cannot_make)?;

        for (path, text) in &self.0 {
            if path.ancestors().any(|ancestor| self.0.contains_key(&ancestor)) {
                return Err(rules::USAGE.says(format!("{path} lies below a file")));
            }
            fs::create_dir_all(path.parent().under(folder.path())).map_err(cannot_make)?;
            fs::write(path.under(folder.path()), text).map_err(cannot_make)?;
        }
        Ok(folder)
    }
}

/// `None` unless `written` can name a file inside the workspace.
fn file_path(written: &str) -> Option<RelPath> {
    if written.len() > LONGEST_PATH || written.contains(char::is_control) {
        return None;
    }
    RelPath::new(written).filter(|path| !path.is_root())
}

/// Whether a file or folder of this name could choose which programs the checks run.
fn could_name_a_command(name: &str) -> bool {
    // Some file systems ignore case.
    let lowercase = name.to_lowercase();
    let name = lowercase.as_str();
    name == config::FILE || FOREIGN.contains(&name) || TOOLCHAIN_SETTINGS.contains(&name)
}
