//! The history of a generated file.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::diagnostic::Location;
use crate::text::Step;

#[derive(Default, Serialize)]
pub struct Explanation {
    pub targets: Vec<String>,
    pub models: BTreeSet<String>,
    /// The models' weaknesses for which text was added.
    pub patched: BTreeSet<String>,
    /// The models' strengths for which text was taken out.
    pub stripped: BTreeSet<String>,
    /// If one line was asked about, only its passage.
    pub passages: Vec<Passage>,
}

/// Lines in a row that have one history. Lines count from 1.
#[derive(Serialize)]
pub struct Passage {
    pub first_line: usize,
    pub last_line: usize,
    /// Where the first line comes from.
    pub source: Location,
    pub passes: Vec<Step>,
}

/// Text records only the passes that changed it. This adds the two that all of it goes through.
pub fn between_select_and_render(steps: Vec<Step>) -> Vec<Step> {
    [Step::new("select", "")].into_iter().chain(steps).chain([Step::new("render", "")]).collect()
}
