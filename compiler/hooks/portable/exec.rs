//! Runs the portable hooks of one event, and makes one reply of their answers.

use std::io;
use std::process::Command;
use std::time::Duration;

use super::answer::ScriptAnswers;
use super::installed::InstalledFile;
use super::request::HookRequest;
use super::tool_call::ToolCall;
use crate::process;
use crate::source::binding::HookEffect;
use crate::source::portable::{ClientReply, HookDialect, PortableHook};
use crate::source::settings::{Hook, MatchedOn, Matcher, matched_on};

pub fn run_hooks(request: &HookRequest<'_>, installed: &InstalledFile) -> io::Result<ClientReply> {
    // Some clients fire these for a subagent too. Claude Code does not.
    if matches!(request.event, "Stop" | "UserPromptSubmit") && request.text("agent_id").is_some() {
        return Ok(ClientReply::Pass);
    }
    // One client also fires this after each tool, with no prompt.
    if request.event == "UserPromptSubmit" && request.text("prompt") == Some("") {
        return Ok(ClientReply::Pass);
    }

    let mut answers = ScriptAnswers::default();
    for PortableHook { event, matcher, hook } in &installed.file.hooks {
        if event != request.event {
            continue;
        }
        let matcher = Matcher::parse(matcher.as_deref()).map_err(io::Error::other)?;
        for call in occasions(request, &matcher) {
            let payload = format!("{}\n", request.payload(call));
            let limit = Duration::from_secs(hook.timeout_seconds().into());
            let command = command(hook, request, installed);
            answers.add(event, &process::run_on(command, payload.as_bytes(), limit)?);
        }
    }
    Ok(reply(answers, request, &installed.file.dialect))
}

/// A hook runs once for each call that it matches, or once with no call on an event without tools.
fn occasions<'r>(request: &'r HookRequest<'_>, matcher: &Matcher) -> Vec<Option<&'r ToolCall>> {
    match matched_on(request.event) {
        MatchedOn::Tool => {
            request.calls.iter().filter(|call| matcher.matches(&call.name)).map(Some).collect()
        }
        MatchedOn::Field(name) if request.text(name).is_some_and(|it| !matcher.matches(it)) => {
            Vec::new()
        }
        MatchedOn::Field(_) | MatchedOn::Nothing => vec![None],
    }
}

fn command(hook: &Hook, request: &HookRequest<'_>, installed: &InstalledFile) -> Command {
    let mut command = process::posix_shell(&hook.command_line().unwrap_or_default());
    command.current_dir(&request.cwd).env("CLAUDE_PROJECT_DIR", &installed.project);
    command
}

/// The strongest answer wins. One that the client cannot act on becomes the next stronger that it
/// can, so that nothing goes through which a hook meant to question or to change.
fn reply(answers: ScriptAnswers, request: &HookRequest<'_>, dialect: &HookDialect) -> ClientReply {
    let ScriptAnswers { mut blocks, questions, new_input, mut context } = answers;
    let honours = |effect| dialect.honours(request.event, effect);

    let mut rewritten = None;
    if let (Some(new_input), Some(client_call)) = (new_input, &request.client_call) {
        if let [call] = &request.calls[..]
            && honours(HookEffect::Rewrite)
            && questions.is_empty()
        {
            rewritten = client_call.rewritten(call, &new_input, dialect);
        }
        if rewritten.is_none() {
            let input = serde_json::Value::Object(new_input);
            blocks.push(format!("A hook allows this only with other arguments: {input}"));
        }
    }
    if !honours(HookEffect::Ask) {
        let unasked = questions.iter();
        blocks.extend(unasked.map(|why| format!("The user must approve this first: {why}")));
    }
    if !honours(HookEffect::Block) {
        context.append(&mut blocks);
    }

    if !blocks.is_empty() {
        ClientReply::Block(blocks.join("\n"))
    } else if !questions.is_empty() && honours(HookEffect::Ask) {
        ClientReply::Ask(questions.join("\n"))
    } else if let Some(input) = rewritten {
        ClientReply::Rewrite(input)
    } else if !context.is_empty() && honours(HookEffect::Context) {
        ClientReply::Context(context.join("\n\n"))
    } else {
        ClientReply::Pass
    }
}
