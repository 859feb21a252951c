//! A progress bar, for a build on a terminal that turns out to be long.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::ProgressBar;

use crate::engine::Progress;

const PATIENCE: Duration = Duration::from_millis(400);
const FRAME: Duration = Duration::from_millis(80);

/// Dropping it clears the bar.
pub struct Bar(Option<(Sender<()>, JoinHandle<()>)>);

impl Bar {
    pub fn follow(progress: Arc<Progress>) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self(None);
        }
        let (stop, stopped) = channel();
        let draw = move || {
            let mut bar = None;
            while stopped.recv_timeout(if bar.is_some() { FRAME } else { PATIENCE })
                == Err(RecvTimeoutError::Timeout)
            {
                let (done, total) = progress.position();
                let bar = bar.get_or_insert_with(|| ProgressBar::new(total));
                bar.set_length(total);
                bar.set_position(done);
            }
            bar.inspect(ProgressBar::finish_and_clear);
        };
        Self(thread::Builder::new().spawn(draw).ok().map(|thread| (stop, thread)))
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}
