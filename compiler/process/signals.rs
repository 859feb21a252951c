//! Delays Ctrl-C and its like until kfc has ended its child processes.
//!
//! A child in a process group of its own does not receive the terminal's signals. If kfc died at
//! once, the child would go on running.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::{consts, flag, low_level};

#[cfg(unix)]
const FATAL_SIGNALS: &[i32] = &[consts::SIGHUP, consts::SIGINT, consts::SIGQUIT, consts::SIGTERM];
#[cfg(not(unix))]
const FATAL_SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM];

#[derive(Default)]
struct SignalState {
    /// The number of [`SignalDelay`]s that are alive.
    delays: Mutex<usize>,
    /// While this is set, a signal ends kfc at once, as it does by default.
    is_undelayed: Arc<AtomicBool>,
    /// The number of the last signal that was delayed, or zero.
    pending: Arc<AtomicUsize>,
}

static STATE: LazyLock<SignalState> = LazyLock::new(|| {
    let state = SignalState::default();
    for &signal in FATAL_SIGNALS {
        // If a handler cannot be installed, the signal just keeps its default action.
        flag::register_conditional_default(signal, state.is_undelayed.clone()).ok();
        flag::register_usize(signal, state.pending.clone(), signal as usize).ok();
    }
    state
});

/// While any of these is alive, a fatal signal is only recorded. Dropping the last one acts on it.
pub(super) struct SignalDelay;

impl SignalDelay {
    pub fn begin() -> Self {
        let mut delays = STATE.delays.lock().unwrap_or_else(PoisonError::into_inner);
        *delays += 1;
        STATE.is_undelayed.store(false, SeqCst);
        Self
    }

    pub fn has_pending_signal(&self) -> bool {
        STATE.pending.load(SeqCst) != 0
    }
}

impl Drop for SignalDelay {
    fn drop(&mut self) {
        let mut delays = STATE.delays.lock().unwrap_or_else(PoisonError::into_inner);
        *delays -= 1;
        if *delays > 0 {
            return;
        }
        STATE.is_undelayed.store(true, SeqCst);
        let signal = STATE.pending.load(SeqCst);
        if signal != 0 {
            // This ends kfc. It fails only for a signal that it does not know.
            low_level::emulate_default_handler(signal as i32).ok();
        }
    }
}
