//! Reads a hook's exit status and output as Claude Code does.

use serde_json::Value as Json;

use crate::process::{Exit, Finished};
use crate::source::settings::Keys;

const BLOCKING_STATUS: i32 = 2;

/// What some hooks have said between them.
#[derive(Default)]
pub struct ScriptAnswers {
    pub blocks: Vec<String>,
    pub questions: Vec<String>,
    pub new_input: Option<Keys>,
    pub context: Vec<String>,
}

impl ScriptAnswers {
    /// A hook that fails in any other way than with status 2 blocks nothing, even if it times out.
    pub fn add(&mut self, event: &str, finished: &Finished) {
        if finished.exit == Exit::Code(BLOCKING_STATUS) {
            return self.blocks.push(reason(Some(&finished.stderr)));
        }
        if !matches!(finished.exit, Exit::Code(_)) {
            return;
        }
        let output = finished.stdout.trim();
        let takes_plain_text = matches!(event, "SessionStart" | "UserPromptSubmit");
        match serde_json::from_str(output) {
            Ok(keys) => self.add_json(event, &Json::Object(keys)),
            Err(_) if takes_plain_text && finished.succeeded() && !output.is_empty() => {
                self.context.push(output.into());
            }
            Err(_) => {}
        }
    }

    fn add_json(&mut self, event: &str, answer: &Json) {
        // On a stop, `continue: false` agrees with the model, and overrides a block.
        if answer["continue"] == false {
            if !matches!(event, "Stop" | "SubagentStop") {
                self.blocks.push(reason(answer["stopReason"].as_str()));
            }
            return;
        }
        if answer["decision"] == "block" {
            self.blocks.push(reason(answer["reason"].as_str()));
        }

        let output = &answer["hookSpecificOutput"];
        let why = || reason(output["permissionDecisionReason"].as_str());
        // `allow` is not passed on, so the client still asks whatever it would have asked.
        match output["permissionDecision"].as_str() {
            Some("deny") => self.blocks.push(why()),
            Some("ask") => self.questions.push(why()),
            _ => {}
        }
        if let Some(input) = output["updatedInput"].as_object() {
            self.new_input = Some(input.clone());
        }
        self.context.extend(output["additionalContext"].as_str().map(String::from));
    }
}

/// Some clients ignore a refusal that has no reason.
fn reason(given: Option<&str>) -> String {
    match given.map(str::trim) {
        None | Some("") => "A hook of this project objects.".into(),
        Some(given) => given.into(),
    }
}
