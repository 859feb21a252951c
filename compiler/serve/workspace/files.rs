//! The files of one request, checked, and a fresh folder to hold them.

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
/// Besides kf.yaml and the folders of dependencies, these can say which programs are run.
const NAME_COMMANDS: [&str; 3] = [".cargo", "rust-toolchain", "rust-toolchain.toml"];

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
            let is_plain = written.len() <= LONGEST_PATH && !written.contains(char::is_control);
            let Some(path) = RelPath::new(&written).filter(|path| is_plain && !path.is_root())
            else {
                return Err(ApiError::usage(&format!(
                    "{written:?} is not a path within the workspace"
                )));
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
        let could_name_a_command = |part: &str| {
            let part = part.to_lowercase();
            part == config::FILE || FOREIGN.contains(&&*part) || NAME_COMMANDS.contains(&&*part)
        };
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

    /// A new folder that holds these files alone, and goes when it is dropped.
    pub fn lay_out(&self) -> Result<TempDir> {
        let cannot_make = |error| Diagnostic::io("make", "a workspace", error);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("kfc-request-").tempdir().map_err(cannot_make)?;
        // This marks the top of a workspace, so that no folder above is taken for it.
        fs::create_dir(folder.path().join(LOCAL_DIR)).map_err(cannot_make)?;

        for (path, text) in &self.0 {
            if path.ancestors().any(|folder| self.0.contains_key(&folder)) {
                return Err(rules::USAGE.says(format!("{path} lies below a file")));
            }
            fs::create_dir_all(path.parent().under(folder.path())).map_err(cannot_make)?;
            fs::write(path.under(folder.path()), text).map_err(cannot_make)?;
        }
        Ok(folder)
    }
}
