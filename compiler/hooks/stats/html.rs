//! The statistics as one page that needs nothing else.

use minijinja::Environment;
use minijinja::value::Serde;

use super::Stats;
use crate::diagnostic::{Diagnostic, Result};

impl Stats {
    pub fn html(&self) -> Result<String> {
        // The name's ending is what makes minijinja escape every value.
        let page = Environment::new().render_named_str(
            "stats.html",
            include_str!("page.html"),
            Serde(self),
        );
        page.map_err(|error| Diagnostic::io("draw", "the page", error))
    }
}
