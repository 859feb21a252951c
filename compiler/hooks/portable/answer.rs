//! Reads a hook's exit status and output as Claude Code does.

use serde_json::Value as Json;

use crate::process::{Exit, Finished};
use crate::source::settings::{Keys, SESSION_START, STOP, SUBAGENT_STOP, USER_PROMPT_SUBMIT};

const BLOCKING_STATUS: i32 = 2;

/// The answers of all the hooks that ran on one event.
#[derive(Default)]
pub struct ScriptAnswers {
    /// The reasons to block.
    pub blocks: Vec<String>,
    /// The reasons to ask the user first.
    pub questions: Vec<String>,
    /// The tool's arguments, from the last hook that changed them.
    pub new_input: Option<Keys>,
    /// Text for the model.
    pub context: Vec<String>,
}

impl ScriptAnswers {
    pub fn add(&mut self, event: &str, finished: &Finished) {
        // A hook that timed out or was killed blocks nothing.
        let Exit::Code(status) = finished.exit else { return };
        if status == BLOCKING_STATUS {
            self.blocks.push(reason(Some(&finished.stderr)));
            return;
        }
        let output = finished.stdout.trim();
        let takes_plain_text = matches!(event, SESSION_START | USER_PROMPT_SUBMIT);
        if let Ok(keys) = serde_json::from_str(output) {
            self.add_json(event, &Json::Object(keys));
        } else if takes_plain_text && finished.succeeded() && !output.is_empty() {
            self.context.push(output.into());
        }
    }

    fn add_json(&mut self, event: &str, answer: &Json) {
        // `continue: false` ends the turn, whatever else the answer says. On a stop, that is what
        // the model is doing already, and a block would make it go on.
        if answer["continue"] == false {
            if !matches!(event, STOP | SUBAGENT_STOP) {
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
