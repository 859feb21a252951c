//! Waits for a source to change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use notify::{Config, Event, PollWatcher, RecursiveMode, Watcher};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::Ignored;

/// An editor's save is several events in a row.
const QUIET: Duration = Duration::from_millis(40);
const POLL: Duration = Duration::from_millis(500);

/// Notes changes from the moment it is made, so that none is missed while a build runs.
pub struct Watch {
    inputs: Vec<PathBuf>,
    events: Receiver<notify::Result<Event>>,
    _watcher: Box<dyn Watcher>,
}

impl Watch {
    /// `inputs` are files and folders, which need not exist yet.
    pub fn new(inputs: &[PathBuf]) -> Result<Self> {
        let (sender, events) = channel();
        let native =
            notify::recommended_watcher(sender.clone()).and_then(|watcher| start(watcher, inputs));
        // Native watches can run out, or be missing on a network drive.
        let polling = || {
            PollWatcher::new(
                sender,
                Config::default().with_poll_interval(POLL).with_compare_contents(true),
            )
        };
        let watcher = native.or_else(|_| start(polling()?, inputs));
        Ok(Self {
            inputs: inputs.to_vec(),
            events,
            _watcher: watcher.map_err(|error| Diagnostic::io("watch", "the sources", error))?,
        })
    }

    pub fn wait(&self) {
        let matters = |path: &PathBuf| {
            self.inputs.iter().any(|input| path.starts_with(input) || input.starts_with(path))
        };
        // An error may stand for lost events, and a needless build costs little.
        let is_change = |event: &notify::Result<Event>| {
            event.as_ref().map_or(true, |event| {
                event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(matters))
            })
        };
        if self.events.iter().any(|event| is_change(&event)) {
            while self.events.recv_timeout(QUIET).is_ok_and(|event| {
                is_change(&event) || event.is_ok_and(|event| event.kind.is_access())
            }) {}
        }
    }
}

/// Output that is written in the middle of a rebase or a checkout makes git stop. `on_wait` is
/// called once if the wait is a long one.
pub fn wait_for_git(project: &Path, on_wait: impl FnOnce()) {
    const LONG: usize = 25;
    let git = Ignored::new(project);
    let (mut on_wait, mut waits, mut quiet) = (Some(on_wait), 0, 0);
    // A pull is several commands, with a moment between them.
    while quiet < 3 {
        quiet = if git.is_git_busy() { 0 } else { quiet + 1 };
        waits += 1;
        on_wait.take_if(|_| waits > LONG).into_iter().for_each(|tell| tell());
        std::thread::sleep(QUIET);
    }
}

fn start(
    mut watcher: impl Watcher + 'static,
    inputs: &[PathBuf],
) -> notify::Result<Box<dyn Watcher>> {
    let folders: BTreeSet<&Path> =
        inputs.iter().map(PathBuf::as_path).filter(|input| input.is_dir()).collect();
    // A file is watched through its folder, because editors replace it instead of writing to it.
    let parents: BTreeSet<&Path> = inputs
        .iter()
        .filter_map(|input| input.ancestors().skip(1).find(|folder| folder.is_dir()))
        .collect();
    for parent in
        parents.iter().filter(|parent| !folders.iter().any(|folder| parent.starts_with(folder)))
    {
        watcher.watch(parent, RecursiveMode::NonRecursive)?;
    }
    for folder in folders {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok(Box::new(watcher))
}
