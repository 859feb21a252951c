//! Writes to stdout and stderr without panicking when they are closed or full.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use serde::Serialize;

static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Prints a line. Styles are dropped unless stdout is a terminal.
pub fn line(text: impl Display) {
    keep_failure(anstream::stdout().write_all(format!("{text}\n").as_bytes()));
}

pub fn note(text: impl Display) {
    anstream::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

/// Prints text for a program to read, byte for byte.
pub fn raw(text: &str) {
    keep_failure(io::stdout().write_all(text.as_bytes()));
}

fn keep_failure(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        FAILURE.get_or_init(|| error);
    }
}

/// Why some of the output was lost, as it is on a full disk.
pub fn failure() -> Option<&'static io::Error> {
    keep_failure(io::stdout().flush());
    FAILURE.get()
}

/// Prints part of a line now, and says whether anyone is still reading.
pub fn at_once(text: &str) -> bool {
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_ok()
}

pub fn json(value: &impl Serialize) {
    raw(&(serde_json::to_string_pretty(value).unwrap_or_default() + "\n"));
}
