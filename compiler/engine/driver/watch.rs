//! Builds again whenever a source changes.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use notify::{Config, Event, PollWatcher, RecursiveMode, Watcher};

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::session::{Access, Session};
use crate::files::GitView;
use crate::source::config;
use crate::source::project::Project;
use crate::source::target::LoadRequest;

/// An editor's save is several events in a row. It is over after this long without one.
const QUIET_PERIOD: Duration = Duration::from_millis(40);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Calls `build` now and after each change to the project at or above `dir`, until watching fails.
///
/// `build` returns its session, if it could load the project. `on_git_wait` is called when a build
/// has been kept waiting for git for about a second.
pub fn watch_project(
    dir: &Path,
    request: &LoadRequest,
    build: &dyn Fn() -> Option<Session>,
    on_git_wait: &dyn Fn(),
) -> Result<Infallible> {
    let mut inputs = first_inputs(&Project::find(dir)?, request);
    loop {
        // Before the build, so that a save during it is not missed.
        let watch = InputWatch::start(&inputs)?;
        wait_for_git(dir, on_git_wait);

        // The session is dropped here, since it holds the lock that other commands wait for.
        let used = build().map_or_else(Vec::new, |session| session.inputs());
        if used.iter().all(|input| inputs.contains(input)) {
            watch.wait_for_change();
        } else {
            // A new input was not watched during that build, so build once more with it watched.
            inputs.extend(used);
        }
    }
}

/// The first build is watched too, so its inputs are found by a compilation that writes nothing.
fn first_inputs(root: &Path, request: &LoadRequest) -> Vec<PathBuf> {
    // If kf.yaml is unusable, the first build says why.
    let Ok(session) = Session::open(root, request, Access::Read, Arc::default()) else {
        return vec![root.join(config::FILE)];
    };
    // Included files become known only as modules are compiled.
    session.compile();
    session.inputs()
}

/// Output that is written in the middle of a rebase or a checkout makes git stop.
fn wait_for_git(dir: &Path, on_long_wait: &dyn Fn()) {
    /// A pull is several commands, with a moment between them.
    const IDLE_POLLS_NEEDED: usize = 3;
    const POLLS_BEFORE_NOTICE: usize = 25;

    let git = GitView::new(dir);
    let mut polls = 0;
    let mut idle_polls = 0;
    while idle_polls < IDLE_POLLS_NEEDED {
        idle_polls = if git.is_git_busy() { 0 } else { idle_polls + 1 };
        if polls == POLLS_BEFORE_NOTICE {
            on_long_wait();
        }
        polls += 1;
        thread::sleep(QUIET_PERIOD);
    }
}

/// Collects changes to a build's inputs from the moment that it is started.
struct InputWatch {
    inputs: Vec<PathBuf>,
    events: Receiver<notify::Result<Event>>,
    /// Events stop when it is dropped.
    _watcher: Box<dyn Watcher>,
}

impl InputWatch {
    /// `inputs` are files and folders, which need not exist yet.
    fn start(inputs: &[PathBuf]) -> Result<Self> {
        let (sender, events) = channel();
        // Native watches can run out, or be missing on a network drive.
        let watcher = native_watcher(sender.clone(), inputs)
            .or_else(|_| polling_watcher(sender, inputs))
            .map_err(|error| Diagnostic::io("watch", "the sources", error))?;
        Ok(Self { inputs: inputs.to_vec(), events, _watcher: watcher })
    }

    /// Returns once an input has changed and the events of that save have died down.
    fn wait_for_change(&self) {
        if !self.events.iter().any(|event| self.is_change(&event)) {
            return;
        }
        while let Ok(event) = self.events.recv_timeout(QUIET_PERIOD) {
            // A save also opens and closes files. Any other event must not put the build off.
            let is_access = event.as_ref().is_ok_and(|event| event.kind.is_access());
            if !is_access && !self.is_change(&event) {
                break;
            }
        }
    }

    fn is_change(&self, event: &notify::Result<Event>) -> bool {
        // An error may stand for lost events, and a needless build costs little.
        let Ok(event) = event else { return true };
        event.need_rescan()
            || (!event.kind.is_access() && event.paths.iter().any(|path| self.concerns(path)))
    }

    /// Whether `path` is in an input, or is a folder on the way to one.
    fn concerns(&self, path: &Path) -> bool {
        self.inputs.iter().any(|input| path.starts_with(input) || input.starts_with(path))
    }
}

type EventSender = Sender<notify::Result<Event>>;

fn native_watcher(sender: EventSender, inputs: &[PathBuf]) -> notify::Result<Box<dyn Watcher>> {
    with_watches(Box::new(notify::recommended_watcher(sender)?), inputs)
}

fn polling_watcher(sender: EventSender, inputs: &[PathBuf]) -> notify::Result<Box<dyn Watcher>> {
    let config = Config::default().with_poll_interval(POLL_INTERVAL).with_compare_contents(true);
    with_watches(Box::new(PollWatcher::new(sender, config)?), inputs)
}

fn with_watches(
    mut watcher: Box<dyn Watcher>,
    inputs: &[PathBuf],
) -> notify::Result<Box<dyn Watcher>> {
    let folders: BTreeSet<&Path> =
        inputs.iter().map(PathBuf::as_path).filter(|input| input.is_dir()).collect();
    // An input is also watched through the nearest folder above it, because it may not exist yet,
    // and because editors replace a file instead of writing to it.
    let parents: BTreeSet<&Path> = inputs
        .iter()
        .filter_map(|input| input.ancestors().skip(1).find(|folder| folder.is_dir()))
        .collect();

    for parent in parents {
        if !folders.iter().any(|folder| parent.starts_with(folder)) {
            watcher.watch(parent, RecursiveMode::NonRecursive)?;
        }
    }
    for folder in folders {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}
