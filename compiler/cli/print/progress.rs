//! A progress bar, for a build on a terminal that turns out to be long.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::ProgressBar;

use crate::engine::BuildProgress;

/// A build that is quicker than this shows no bar.
const FIRST_FRAME: Duration = Duration::from_millis(400);
const BETWEEN_FRAMES: Duration = Duration::from_millis(80);

/// Dropping it clears the bar.
pub struct ProgressDisplay(Option<DrawingThread>);

struct DrawingThread {
    /// Nothing is ever sent. Dropping it wakes the thread, and ends it.
    stop: Sender<()>,
    handle: JoinHandle<()>,
}

impl ProgressDisplay {
    pub fn follow(progress: Arc<BuildProgress>) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self(None);
        }
        let (stop, stopped) = channel();
        let spawned = thread::Builder::new().spawn(move || draw_until(&stopped, &progress));
        // If there is no thread to spare, the build goes on without a bar.
        Self(spawned.ok().map(|handle| DrawingThread { stop, handle }))
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(DrawingThread { stop, handle }) = self.0.take() {
            drop(stop);
            // A panic while drawing must not fail the build.
            handle.join().ok();
        }
    }
}

fn draw_until(stopped: &Receiver<()>, progress: &BuildProgress) {
    let is_running_after = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running_after(FIRST_FRAME) {
        return;
    }
    let bar = ProgressBar::no_length();
    loop {
        bar.set_length(progress.total());
        bar.set_position(progress.done());
        if !is_running_after(BETWEEN_FRAMES) {
            return bar.finish_and_clear();
        }
    }
}
