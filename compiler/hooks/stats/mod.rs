//! Sums up the hooks' log for `kfc stats`. It never changes the log, and never shows a prompt.

mod page;
mod totals;

pub use page::write_page;
pub use totals::{Stats, logging_project};
