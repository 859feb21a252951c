//! Finds a router's weights in the cache, or trains them.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use super::installation::{Client, Installation};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::Session;
use crate::files::atomic::{self, Mode};
use crate::files::{Digest, LOCAL_DIR, RelPath, Tree, local};
use crate::routing::eval::{self, Scores};
use crate::routing::index::{self, Index};
use crate::routing::{Route, Router, Weights, corpus, train};
use crate::source::project::Project;
use crate::source::starter;
use crate::source::target::Request;
use crate::text::yaml;

const FOLDER: &str = "routers";
/// Enough for each client of a project, and a few branches.
const MOST_CACHED: usize = 8;

pub trait Stored: Read + Seek {}
impl<T: Read + Seek> Stored for T {}

/// An index, its corpus, and the project whose cache may hold the weights.
pub struct Routing {
    pub index: Index,
    corpus: Corpus,
    project: Option<PathBuf>,
}

enum Corpus {
    Text(String),
    /// Read only if the router has to be trained.
    File(PathBuf),
}

impl Routing {
    pub fn installed(installation: &Installation) -> Self {
        let corpus = Corpus::File(installation.index_path.with_file_name(index::CORPUS_FILE));
        Self {
            index: installation.index.clone(),
            corpus,
            project: Some(installation.project.clone()),
        }
    }

    /// From the project's sources; else from an emitted index; else from the built-in packs.
    pub fn find(dir: &Path, request: &Request) -> Result<Self, Diagnostics> {
        let installed = |client| Installation::find(client, None, &[dir.to_owned()]).ok().flatten();
        let project = Project::find(dir).ok();
        if project.is_none()
            && let Some(installation) = Client::ALL.into_iter().find_map(installed)
        {
            return Ok(Self::installed(&installation));
        }
        Self::compile(&Session::open_or_built_in(dir, request, Some(starter::MODES_PACK))?, project)
    }

    /// `project` is where the weights may be kept.
    pub fn compile(session: &Session, project: Option<PathBuf>) -> Result<Self, Diagnostics> {
        let mut diagnostics = session.diagnostics();
        let runtime = session.runtime(&mut diagnostics);
        match runtime.filter(|_| !diagnostics.has_errors()) {
            Some(runtime) => Ok(Self {
                index: runtime.index,
                corpus: Corpus::Text(runtime.corpus.as_str().into()),
                project,
            }),
            None => Err(diagnostics.into_iter().filter(Diagnostic::is_error).collect()),
        }
    }

    /// It reads only the weights that a prompt needs.
    pub fn router(&self) -> io::Result<Router<'_, Box<dyn Stored>>> {
        let open = |stored: Box<dyn Stored>| Weights::open(stored);
        let weights = match self.cached().and_then(|path| open(Box::new(File::open(path).ok()?))) {
            Some(weights) => weights,
            None => open(Box::new(Cursor::new(self.train()?))).ok_or(io::ErrorKind::InvalidData)?,
        };
        Ok(Router::new(&self.index, weights))
    }

    pub fn route(&self, prompt: &str) -> Result<Route, Diagnostic> {
        Ok(self.router().map_err(unloadable)?.route(prompt))
    }

    pub fn trained(self) -> Result<Trained, Diagnostic> {
        let cached = self
            .cached()
            .and_then(|path| fs::read(path).ok())
            .filter(|bytes| Weights::open(Cursor::new(bytes)).is_some());
        Ok(Trained {
            weights: cached.map_or_else(|| self.train(), Ok).map_err(unloadable)?,
            index: self.index,
        })
    }

    fn name(&self) -> String {
        Digest::of_value(&(env!("KFC_IDENTITY"), self.index.corpus)).to_string()
    }

    fn cached(&self) -> Option<PathBuf> {
        Some(self.project.as_ref()?.join(LOCAL_DIR).join(FOLDER).join(self.name()))
            .filter(|path| path.is_file())
    }

    fn train(&self) -> io::Result<Vec<u8>> {
        let lessons = match &self.corpus {
            Corpus::Text(text) => corpus::read(text),
            Corpus::File(path) if path.is_file() => corpus::read(&fs::read_to_string(path)?),
            Corpus::File(path) => {
                return Err(io::Error::other(format!("{} is missing", path.display())));
            }
        };
        let bytes = train(&self.index, &lessons);
        // Without a cache every prompt pays for training, but is still routed.
        self.project.as_ref().and_then(|project| keep(project, &self.name(), &bytes).ok());
        Ok(bytes)
    }
}

fn unloadable(error: io::Error) -> Diagnostic {
    Diagnostic::io("load", "the router", error)
}

/// A router that is wholly in memory, for any number of threads.
pub struct Trained {
    index: Index,
    weights: Vec<u8>,
}

impl Trained {
    pub fn route(&self, prompt: &str) -> Route {
        Weights::open(Cursor::new(&self.weights))
            .map(|weights| Router::new(&self.index, weights).route(prompt))
            .unwrap_or_default()
    }
}

/// Scores the router on a suite. An error in the suite comes with the tree that its spans are in.
pub fn evaluate(dir: &Path, suite: &Path) -> Result<Scores, (Option<Box<Tree>>, Diagnostics)> {
    let fail = |what: &dyn std::fmt::Display, error| {
        (None, Diagnostic::io("read", what, error).hint("check the path").into())
    };
    let real = dunce::canonicalize(suite).map_err(|error| fail(&suite.display(), error))?;
    let tree =
        Tree::new(real.parent().unwrap_or(dir)).map_err(|error| fail(&suite.display(), error))?;
    let mut diagnostics = Diagnostics::default();
    let read = yaml::read_typed(
        &tree,
        &RelPath::below(tree.root(), &real).unwrap_or_default(),
        &mut diagnostics,
    );
    let Some(suite) = read.filter(|_| !diagnostics.has_errors()) else {
        return Err((Some(Box::new(tree)), diagnostics));
    };
    let routing =
        Routing::find(dir, &Request::default()).map_err(|diagnostics| (None, diagnostics))?;
    let mut router = routing.router().map_err(|error| fail(&"the router", error))?;
    Ok(eval::score(&suite, |prompt| router.route(prompt)))
}

fn keep(project: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let local = local::dir(project)?;
    let _lock = local::lock_briefly(&local.join("routers.lock"))?;
    let folder = local::folder(&local.join(FOLDER))?;
    atomic::write(&folder.join(name), bytes, Mode::Plain)?;
    local::keep_newest(&folder, MOST_CACHED);
    Ok(())
}
