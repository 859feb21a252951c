//! What the router learns from.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, builtin};
use crate::source::module::Kind;
use crate::source::module::examples::{self, Example};
use crate::text::Text;

/// What one module says of the prompts that should lead to it. The prompts of a module that is
/// always on lead nowhere: they teach the router when to keep quiet.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// A file of examples that kfc carries itself, and which need not fill the user's repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub built_in_examples: Option<RelPath>,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

/// A line for each lesson, followed by a line for each of its examples.
pub fn read(text: &str) -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> = Vec::new();
    for line in text.lines() {
        if let Ok(mut lesson) = serde_json::from_str::<Lesson>(line) {
            lesson.examples =
                lesson.built_in_examples.as_ref().and_then(built_in).unwrap_or_default();
            lessons.push(lesson);
        } else if let (Ok(example), Some(lesson)) = (serde_json::from_str(line), lessons.last_mut())
        {
            lesson.examples.push(example);
        }
    }
    lessons
}

fn built_in(path: &RelPath) -> Option<Vec<Example>> {
    let ignored = &mut Diagnostics::default();
    Some(examples::parse(&Text::decode(path, builtin::read(path)?.into(), ignored).ok()?, ignored))
}
