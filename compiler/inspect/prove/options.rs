//! What the user has asked of `kfc prove`.

use std::time::Duration;

pub struct ProveOptions {
    /// The project's own hooks, servers and plugins may run.
    pub run_hooks: bool,
    /// For each start of a client.
    pub timeout: Duration,
}
