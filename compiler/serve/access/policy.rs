//! The signed lists of the commands, paths and hosts that the service may use.

use std::path::Path;

use serde::Deserialize;

use super::bundle::{PolicyBundle, PolicySigner, read_text};
use super::file::AccessFile;
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::text::Text;
use crate::text::yaml::{self, Spanned};

/// Anything that is not listed is refused.
pub struct ServicePolicy {
    pub commands: Vec<String>,
    paths: FileGlobs,
    hosts: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PolicyText {
    commands: Vec<String>,
    paths: Vec<Spanned<String>>,
    hosts: Vec<String>,
}

impl ServicePolicy {
    /// `None` if the access file names no policy.
    pub fn load(access: &AccessFile) -> Result<Option<Self>> {
        let Some(options) = &access.policy else { return Ok(None) };
        let path = access.path_of(&options.bundle);
        let text = PolicyBundle::read_verified(&path, options)?;
        Self::parse(&path, &text).map(Some)
    }

    pub fn require(access: &AccessFile) -> Result<Self> {
        Self::load(access)?.ok_or_else(|| {
            rules::ACCESS.says("the access file names no policy").hint("add `policy` to it")
        })
    }

    /// Signs the policy in the file at `path`, unless it has a mistake.
    pub fn sign(path: &Path, signer: &PolicySigner) -> Result<PolicyBundle> {
        let text = read_text(path)?;
        Self::parse(path, &text)?;
        Ok(PolicyBundle::new(text, signer))
    }

    pub fn allows_path(&self, path: &RelPath) -> bool {
        self.paths.names(path)
    }

    /// `purpose` says what kfc would call the host for.
    pub fn require_host(&self, host: &str, purpose: &str) -> Result<()> {
        if self.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(host)) {
            return Ok(());
        }
        Err(rules::ACCESS
            .says(format!("the policy does not allow {host}, which is {purpose}"))
            .hint("add it to `hosts`, and sign the policy again"))
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let node = yaml::parse(&Text::of_file(&RelPath::fixed("the policy"), text.into()));
        let mut problems = Diagnostics::default();
        let node = problems.ok_or_report(node.and_then(yaml::without_format));
        let written: Option<PolicyText> = node.and_then(|node| yaml::typed(&node, &mut problems));
        // Even a warning refuses the policy, which must mean exactly what its signer read.
        if let Some(problem) = problems.iter().next() {
            return Err(rules::ACCESS
                .says(format!("{} is not a policy: {}", path.display(), problem.message))
                .hint("write the lists `commands`, `paths` and `hosts`"));
        }
        // `written` is `None` only if there was a problem.
        let PolicyText { commands, paths, hosts } = written.unwrap_or_default();
        Ok(Self { commands, paths: FileGlobs::new(&paths)?, hosts })
    }
}
