//! Loads a project's router: from cached weights if there are any, or else by training it.

use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use super::installation::Installation;
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::Session;
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, LOCAL_DIR, RelPath, Tree, local};
use crate::routing::eval::{self, RoutingSuite, Scores};
use crate::routing::index::{CORPUS_FILE, RuntimeIndex};
use crate::routing::{Route, Router, Weights, corpus, train};
use crate::source::hook_client::HookClient;
use crate::source::project::Project;
use crate::source::starter::MODES_PACK;
use crate::source::target::LoadRequest;
use crate::text::yaml;

const CACHE_FOLDER: &str = "routers";
/// Enough for each client of a project, and a few branches.
const MOST_CACHED: usize = 8;

/// All that is needed to load or train a router.
pub struct Routing {
    index: RuntimeIndex,
    corpus: Corpus,
    /// The project in whose `.kf/` the weights are cached.
    project: Option<PathBuf>,
}

enum Corpus {
    Text(String),
    /// Read only if the router has to be trained.
    File(PathBuf),
}

impl Routing {
    /// From the sources of the project around `dir`. Without a project it is from an emitted
    /// index, and without that from the built-in modes.
    pub fn find(dir: &Path, request: &LoadRequest) -> Result<Self, Diagnostics> {
        let project = Project::find(dir).ok();
        if project.is_none()
            && let Some(installation) = any_installation(dir)
        {
            return Ok(Self::installed(&installation));
        }
        let session = Session::open_or_built_in(dir, request, Some(MODES_PACK))?;
        Self::compile(&session, project)
    }

    /// From the files that a build has emitted.
    pub fn installed(installation: &Installation) -> Self {
        Self {
            index: installation.index.clone(),
            corpus: Corpus::File(installation.index_path.with_file_name(CORPUS_FILE)),
            project: Some(installation.project.clone()),
        }
    }

    /// From a session's sources. The weights are cached in `project`, if there is one.
    pub fn compile(session: &Session, project: Option<PathBuf>) -> Result<Self, Diagnostics> {
        let mut diagnostics = session.diagnostics();
        match session.runtime(&mut diagnostics) {
            Some(runtime) if !diagnostics.has_errors() => Ok(Self {
                index: runtime.index,
                corpus: Corpus::Text(runtime.corpus.as_str().into()),
                project,
            }),
            _ => Err(diagnostics.into_iter().filter(Diagnostic::is_error).collect()),
        }
    }

    pub fn route(&self, prompt: &str) -> Result<Route> {
        let mut router = self.router().map_err(cannot_load)?;
        Ok(router.route(prompt))
    }

    /// A router that reads from the cache only the weights that a prompt needs.
    pub fn router(&self) -> io::Result<Router<'_>> {
        let weights = match self.open_cached() {
            Some(weights) => weights,
            None => {
                let trained = Cursor::new(self.train_and_cache()?);
                Weights::open(Box::new(trained)).ok_or(io::ErrorKind::InvalidData)?
            }
        };
        Ok(Router::new(&self.index, weights))
    }

    /// A router that has all its weights in memory.
    pub fn trained(self) -> Result<Trained> {
        let weights = match self.read_cached() {
            Some(weights) => weights,
            None => self.train_and_cache().map_err(cannot_load)?,
        };
        Ok(Trained { index: self.index, weights })
    }

    /// Weights are valid for one corpus and one build of kfc.
    fn cache_key(&self) -> String {
        Digest::of_value(&(env!("KFC_IDENTITY"), self.index.corpus)).to_string()
    }

    fn cached_file(&self) -> Option<PathBuf> {
        let folder = self.project.as_ref()?.join(LOCAL_DIR).join(CACHE_FOLDER);
        let path = folder.join(self.cache_key());
        path.is_file().then_some(path)
    }

    /// A cache that is unreadable or damaged counts as absent, here and in `read_cached`.
    fn open_cached(&self) -> Option<Weights<'static>> {
        let file = File::open(self.cached_file()?).ok()?;
        Weights::open(Box::new(file))
    }

    fn read_cached(&self) -> Option<Vec<u8>> {
        let bytes = fs::read(self.cached_file()?).ok()?;
        let is_whole = Weights::open(Box::new(Cursor::new(&bytes))).is_some();
        is_whole.then_some(bytes)
    }

    fn train_and_cache(&self) -> io::Result<Vec<u8>> {
        let lessons = match &self.corpus {
            Corpus::Text(text) => corpus::read(text),
            Corpus::File(path) if path.is_file() => corpus::read(&fs::read_to_string(path)?),
            Corpus::File(path) => {
                return Err(io::Error::other(format!("{} is missing", path.display())));
            }
        };
        let weights = train(&self.index, &lessons);
        if let Some(project) = &self.project {
            // If this fails, every prompt pays for training, but is still routed.
            write_cache(project, &self.cache_key(), &weights).ok();
        }
        Ok(weights)
    }
}

/// An index that cannot be read is passed over, in favour of the next client's.
fn any_installation(dir: &Path) -> Option<Installation> {
    let folders = [dir.to_owned()];
    HookClient::ALL
        .into_iter()
        .find_map(|client| Installation::find(client, None, &folders).ok()?)
}

fn write_cache(project: &Path, key: &str, weights: &[u8]) -> io::Result<()> {
    let local = local::dir(project)?;
    let _lock = local::lock_briefly(&local.join("routers.lock"))?;
    let folder = local::folder(&local.join(CACHE_FOLDER))?;
    atomic::write(&folder.join(key), weights, FileMode::Plain)?;
    local::keep_newest(&folder, MOST_CACHED);
    Ok(())
}

fn cannot_load(error: io::Error) -> Diagnostic {
    Diagnostic::io("load", "the router", error)
}

/// A router that is wholly in memory, so that any number of threads can share it.
pub struct Trained {
    index: RuntimeIndex,
    weights: Vec<u8>,
}

impl Trained {
    pub fn route(&self, prompt: &str) -> Route {
        match Weights::open(Box::new(Cursor::new(&self.weights))) {
            Some(weights) => Router::new(&self.index, weights).route(prompt),
            // Not reached: these bytes were either just trained, or checked when they were read.
            None => Route::default(),
        }
    }
}

/// Why the router could not be scored on a suite.
pub enum SuiteError {
    /// Mistakes in the suite itself. It may be outside the project, so the spans are relative to
    /// `folder`.
    Invalid { folder: Box<Tree>, diagnostics: Diagnostics },
    /// Anything else. The spans are in the project.
    Other(Diagnostics),
}

/// Scores the router of the project around `dir` on the suite in a YAML file.
pub fn score_suite(dir: &Path, suite: &Path) -> Result<Scores, SuiteError> {
    let suite = read_suite(dir, suite)?;
    let routing = Routing::find(dir, &LoadRequest::default()).map_err(SuiteError::Other)?;
    let mut router = routing.router().map_err(|error| cannot_read("the router", error))?;
    Ok(eval::score(&suite, &mut router))
}

fn read_suite(dir: &Path, path: &Path) -> Result<RoutingSuite, SuiteError> {
    let unreadable = |error| cannot_read(&path.display().to_string(), error);
    let real_path = dunce::canonicalize(path).map_err(unreadable)?;
    let folder = Tree::new(real_path.parent().unwrap_or(dir)).map_err(unreadable)?;
    // The empty path, which no file has, is reported as unreadable below.
    let file = RelPath::below(folder.root(), &real_path).unwrap_or_default();

    let mut diagnostics = Diagnostics::default();
    match yaml::read_typed(&folder, &file, &mut diagnostics) {
        Some(suite) if !diagnostics.has_errors() => Ok(suite),
        _ => Err(SuiteError::Invalid { folder: Box::new(folder), diagnostics }),
    }
}

fn cannot_read(what: &str, error: io::Error) -> SuiteError {
    SuiteError::Other(Diagnostic::io("read", what, error).hint("check the path").into())
}
