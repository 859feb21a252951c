//! The text of a journey's contract, and of its test stub.

use serde::Serialize;
use serde_json::json;

use super::journey::Journey;
use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::text::squeezed;
use crate::text::yaml::{self, Node};

/// kfc may overwrite a contract only if it starts with this.
pub const HEADER: &str = "# Compiled by `kfc journeys`.";
const TESTS: &str = "tests/e2e";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum StubFramework {
    #[default]
    Playwright,
    Pytest,
}

#[derive(Serialize)]
struct JourneyMeta<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    from_spec: &'a RelPath,
    dod_criticality: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    owner: &'a str,
}

pub fn contract(journey: &Journey<'_>, test: &RelPath) -> String {
    let meta = JourneyMeta {
        id: journey.id,
        name: journey.name,
        from_spec: &journey.id.span.file,
        dod_criticality: if journey.is_critical { "critical" } else { "important" },
        owner: journey.owner,
    };
    let mut steps = Vec::new();
    for (number, row) in (1..).zip(&journey.steps) {
        let expected = json!([{"description": row.system_shows}]);
        let mut step = json!({"step": number, "name": row.user_does, "expected": expected});
        if !row.notes.is_empty() {
            step["notes"] = json!(row.notes);
        }
        steps.push(step);
    }
    let keys = json!({"journey_meta": meta, "steps": steps, "test_hooks": {"e2e_test_file": test}});
    let document = yaml::document(Node::from_json(keys, &Span::default()).pairs());
    format!(
        "{HEADER} Edit the table that `from_spec` names, and run that again.\n{}",
        document.as_str()
    )
}

impl StubFramework {
    pub const ALL: [Self; 2] = [Self::Playwright, Self::Pytest];

    pub(super) fn path(self, journey: &Journey<'_>) -> RelPath {
        RelPath::fixed(TESTS).child(&match self {
            Self::Playwright => format!("{}.spec.ts", journey.stem),
            Self::Pytest => format!("test_{}.py", journey.stem),
        })
    }

    /// It is marked as pending, since an empty test that passed would claim that the journey works.
    pub(super) fn stub(self, journey: &Journey<'_>) -> String {
        // A JSON string is also a string literal of TypeScript and of Python.
        let title = json!(squeezed(&format!("{} {}", journey.id, journey.name)));
        match self {
            Self::Playwright => format!(
                "import {{ test }} from \"@playwright/test\";\n\n\
                 test.fixme({title}, async ({{ page }}) => {{\n{}}});\n",
                steps_as_comments(journey, "  //")
            ),
            Self::Pytest => format!(
                "import pytest\n\n\n@pytest.mark.skip(reason=\"not written yet\")\n\
                 def test_{}():\n    {title}\n{}",
                journey.stem,
                steps_as_comments(journey, "    #")
            ),
        }
    }
}

fn steps_as_comments(journey: &Journey<'_>, comment: &str) -> String {
    let mut text = String::new();
    for (number, row) in (1..).zip(&journey.steps) {
        text += &format!("{comment} {number}. {}\n", row.user_does);
        text += &format!("{comment}    Expect: {}\n", row.system_shows);
    }
    text
}
