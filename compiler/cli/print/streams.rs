//! Writes to stdout and stderr without panicking when they are closed or full.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use serde::Serialize;

/// The first write to stdout that failed.
static OUTPUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Prints a line to stdout. Styles are dropped unless that is a terminal.
pub fn line(text: impl Display) {
    styled_line(&text);
}

fn styled_line(text: &dyn Display) {
    remember_failure(anstream::stdout().write_all(format!("{text}\n").as_bytes()));
}

/// Prints a line to stderr.
pub fn note(text: impl Display) {
    styled_note(&text);
}

fn styled_note(text: &dyn Display) {
    // If stderr fails, there is nowhere left to say so.
    anstream::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

/// Prints text for a program to read, byte for byte.
pub fn raw(text: &str) {
    remember_failure(io::stdout().write_all(text.as_bytes()));
}

pub fn json(value: &impl Serialize) {
    // Serialising fails only for a type that JSON cannot hold, and no command prints one.
    raw(&(serde_json::to_string_pretty(value).unwrap_or_default() + "\n"));
}

/// Prints part of a line now, and says whether anyone is still reading.
pub fn at_once(text: &str) -> bool {
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_ok()
}

/// Flushes stdout, and gives the reason if any output was lost, as it is on a full disk.
pub fn output_failure() -> Option<&'static io::Error> {
    remember_failure(io::stdout().flush());
    OUTPUT_FAILURE.get()
}

/// A closed pipe is no failure: the reader, such as `head`, has all that it wants.
fn remember_failure(written: io::Result<()>) {
    if let Err(error) = written
        && error.kind() != ErrorKind::BrokenPipe
    {
        OUTPUT_FAILURE.get_or_init(|| error);
    }
}
