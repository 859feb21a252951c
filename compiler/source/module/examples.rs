//! A module's example prompts.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostics;
use crate::text::Text;
use crate::text::yaml::{self, Short};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub prompt: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// The documents that it needs. `None` if it does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Vec<String>>,
}

/// Prompts that share their labels.
#[derive(Deserialize)]
struct Group {
    #[serde(rename = "prompt", alias = "prompts")]
    prompts: Vec<String>,
    decision: Option<String>,
    load: Option<Vec<String>>,
}

/// A list, by itself or under `examples`, of prompts or of groups of them.
pub fn parse(text: &Text, diagnostics: &mut Diagnostics) -> Vec<Example> {
    let Some(mut file) = diagnostics.ok_or_report(yaml::parse(text).and_then(yaml::without_format))
    else {
        return Vec::new();
    };
    let list = file.remove("examples").unwrap_or(file);
    let groups: Vec<Short<Group>> = yaml::typed(list, diagnostics).unwrap_or_default();
    let examples = |Short(group): Short<Group>| {
        group.prompts.into_iter().map(move |prompt| Example {
            prompt,
            decision: group.decision.clone(),
            load: group.load.clone(),
        })
    };
    groups.into_iter().flat_map(examples).collect()
}
