//! Parses the file of example prompts that a module names in `kf.examples`.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostics;
use crate::text::Text;
use crate::text::yaml::{self, Node, Short};

#[derive(Clone, Serialize, Deserialize)]
pub struct Example {
    pub prompt: String,
    /// Its decision type, by a name from the taxonomy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// The documents that it needs. `None` means unknown, while an empty list means none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Vec<String>>,
}

/// Prompts that share their labels.
#[derive(Deserialize)]
struct PromptGroup {
    #[serde(rename = "prompt", alias = "prompts")]
    prompts: Vec<String>,
    decision: Option<String>,
    load: Option<Vec<String>>,
}

pub fn parse(text: &Text, diagnostics: &mut Diagnostics) -> Vec<Example> {
    let Some(file) = diagnostics.ok_or_report(yaml::parse(text)) else { return Vec::new() };
    read(file, diagnostics)
}

/// The file is a list of prompts or of groups, either at the top level or under `examples`.
pub fn read(file: Node, diagnostics: &mut Diagnostics) -> Vec<Example> {
    let file = yaml::without_format(file);
    let Some(mut file) = diagnostics.ok_or_report(file) else { return Vec::new() };
    let list = file.remove("examples").unwrap_or(file);
    let Some(groups) = yaml::typed::<Vec<Short<PromptGroup>>>(&list, diagnostics) else {
        return Vec::new();
    };

    let mut examples = Vec::new();
    for Short(PromptGroup { prompts, decision, load }) in groups {
        for prompt in prompts {
            examples.push(Example { prompt, decision: decision.clone(), load: load.clone() });
        }
    }
    examples
}
