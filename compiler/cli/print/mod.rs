//! Printing. Data goes to stdout and diagnostics to stderr, and a closed pipe is not an error.
//!
//! It never knows which command is printing.

mod annotations;
mod group;
mod located;
pub mod progress;
mod report;
mod snippet;
mod streams;
mod style;
mod table;
mod words;

pub use report::{Report, succeed};
pub use streams::{at_once, json, line, note, output_failure, raw};
pub use style::{BOLD, CYAN, DIM, GREEN, RED};
pub use table::{table, table_of_rows};
pub use words::{counted, first_few};
