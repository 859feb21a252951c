//! What a caller asks of one verification.

use crate::files::RelPath;
use crate::process::sandbox::Isolation;

#[derive(Clone, Default)]
pub struct VerifyRequest {
    /// Files to check even if git ignores them.
    pub also: Vec<RelPath>,
    /// The checks to run. If it is empty, all run that kf.yaml does not skip.
    pub only: Vec<String>,
    pub skip: Vec<String>,
    /// Apply the contracts' `auto_fix`.
    pub fix: bool,
    pub isolation: Isolation,
    /// The only programs that may run. `None` allows any.
    pub allowed_programs: Option<Vec<String>>,
}
