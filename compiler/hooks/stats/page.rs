//! The statistics as one self-contained HTML page.

use std::io;
use std::path::{Path, PathBuf};

use minijinja::Environment;
use minijinja::value::Serde;

use super::totals::Stats;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::atomic::{self, FileMode};
use crate::files::local;

/// Its ending is also what makes minijinja escape every value.
const FILE: &str = "stats.html";

/// Writes the page to `file`, or else into the project's `.kf/`, and returns its path.
pub fn write_page(stats: &Stats, project: &Path, file: Option<PathBuf>) -> Result<PathBuf> {
    let page = Environment::new()
        .render_named_str(FILE, include_str!("page.html"), Serde(stats))
        .map_err(|error| Diagnostic::io("draw", "the page", error))?;
    save(&page, project, file).map_err(|error| Diagnostic::io("write", "the page", error))
}

fn save(page: &str, project: &Path, file: Option<PathBuf>) -> io::Result<PathBuf> {
    let path = match file {
        Some(file) => file,
        None => local::dir(project)?.join(FILE),
    };
    atomic::write(&path, page.as_bytes(), FileMode::Plain)?;
    Ok(path)
}
