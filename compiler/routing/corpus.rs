//! The corpus: the descriptions and example prompts from which the router is trained.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::source::module::Kind;
use crate::source::module::examples::{self, Example};
use crate::text::yaml;

/// What one module says about the prompts that should be routed to it. The examples of always-on
/// instructions are prompts that need no mode, and teach the router when to stay silent.
#[derive(Serialize, Deserialize)]
pub struct Lesson {
    pub name: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<String>,
    /// The first words of a skill's text, since people seldom use those of its description.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub words: String,
    /// A file of examples inside kfc's binary. The corpus only names it, to stay small.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub built_in_examples: Option<RelPath>,
    /// In the corpus, these follow the lesson on lines of their own.
    #[serde(skip)]
    pub examples: Vec<Example>,
}

/// Reads a corpus: a line of JSON for each lesson, followed by a line for each of its examples.
/// A line that is neither is skipped.
pub fn read(text: &str) -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> = Vec::new();
    for line in text.lines() {
        if let Ok(mut lesson) = serde_json::from_str::<Lesson>(line) {
            if let Some(path) = &lesson.built_in_examples {
                lesson.examples = built_in_examples(path);
            }
            lessons.push(lesson);
        } else if let Ok(example) = serde_json::from_str(line)
            && let Some(lesson) = lessons.last_mut()
        {
            lesson.examples.push(example);
        }
    }
    lessons
}

/// Empty if the corpus came from another version of kfc, and names a file that this one lacks.
fn built_in_examples(path: &RelPath) -> Vec<Example> {
    let Some(file) = yaml::parsed_ahead::read(path) else { return Vec::new() };
    // The file is kfc's own, and any build that uses it reports its mistakes.
    examples::read(file, &mut Diagnostics::default())
}
