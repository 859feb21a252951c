//! Runs `build`, `clean`, `check` and `build --watch` from start to end, on top of sessions.
//!
//! It never prints or reads arguments: the caller gets the results, and is called back for news.

pub mod personal;
pub mod watch;
