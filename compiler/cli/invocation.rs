//! What every command is given beside its own arguments.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::Format;
use super::print::Report;
use super::status::CommandStatus;
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::engine::{Access, Session};
use crate::files::Tree;
use crate::migrate::import::{ImpliedProject, implied_project};
use crate::source::project::Project;
use crate::source::target::LoadRequest;

pub struct CommandContext {
    /// The working folder, or the one that `-C` names. It is absolute, with links resolved.
    pub dir: PathBuf,
}

impl CommandContext {
    pub fn new(dir: &Path) -> Result<Self, Diagnostic> {
        match dunce::canonicalize(dir) {
            Ok(dir) if dir.is_dir() => Ok(Self { dir }),
            _ => Err(rules::USAGE
                .says(format!("{} is not a folder", dir.display()))
                .hint("give `-C` a folder that exists")),
        }
    }

    /// Opens the project at or above the working folder.
    pub fn open(&self, request: &LoadRequest, access: Access) -> Result<Session, Diagnostics> {
        Session::open(&Project::find(&self.dir)?, request, access, Arc::default())
    }

    /// Opens the project or, if there is no kf.yaml, the clients' own files.
    pub fn open_or_look(
        &self,
        request: &LoadRequest,
        access: Access,
    ) -> Result<Session, Diagnostics> {
        let no_project = match Project::find(&self.dir) {
            Ok(root) => return Session::open(&root, request, access, Arc::default()),
            Err(no_project) => no_project,
        };
        let implied = implied_project(&self.dir)?;
        let Some(ImpliedProject { root, config }) = implied else { return Err(no_project.into()) };
        let request = LoadRequest { config: Some(config), ..request.clone() };
        Session::open(&root, &request, Access::Trace, Arc::default())
    }

    /// For a command that also works outside a project.
    pub fn open_if_in_project(
        &self,
        request: &LoadRequest,
        access: Access,
    ) -> Result<Option<Session>, Diagnostics> {
        let Ok(root) = Project::find(&self.dir) else { return Ok(None) };
        Session::open(&root, request, access, Arc::default()).map(Some)
    }

    /// Reports what kept a command from starting.
    pub fn fail(&self, diagnostics: impl Into<Diagnostics>, format: Format) -> CommandStatus {
        Report::new(self.project_tree().as_ref(), diagnostics.into()).finish(format, ())
    }

    /// The files from which diagnostics quote. Outside a project they are printed without quotes.
    pub fn project_tree(&self) -> Option<Tree> {
        let root = Project::find(&self.dir).ok()?;
        Tree::new(&root).ok()
    }
}
