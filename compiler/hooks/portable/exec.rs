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
use crate::source::settings::{Hook, MatchedOn, Matcher, STOP, USER_PROMPT_SUBMIT, matched_on};

pub fn run_hooks(request: &HookRequest<'_>, installed: &InstalledFile) -> io::Result<ClientReply> {
    if !would_fire_in_claude_code(request) {
        return Ok(ClientReply::Pass);
    }

    let mut answers = ScriptAnswers::default();
    for PortableHook { event, matcher, hook } in &installed.file.hooks {
        if event != request.event {
            continue;
        }
        let matcher = Matcher::parse(matcher.as_deref()).map_err(io::Error::other)?;
        for call in matched_calls(request, &matcher) {
            let payload = format!("{}\n", request.payload(call));
            let limit = Duration::from_secs(hook.timeout_seconds().into());
            let command = command(hook, request, installed);
            answers.add(event, &process::run_on(command, payload.as_bytes(), limit)?);
        }
    }
    Ok(reply(answers, request, &installed.file.dialect))
}

/// Some clients fire an event in more cases than a script for Claude Code expects.
fn would_fire_in_claude_code(request: &HookRequest<'_>) -> bool {
    let is_subagent = request.text("agent_id").is_some();
    match request.event {
        STOP => !is_subagent,
        // One client also fires this after each tool, with an empty prompt.
        USER_PROMPT_SUBMIT => !is_subagent && request.text("prompt") != Some(""),
        _ => true,
    }
}

/// The hook runs once for each item. An event that is not about a tool has no call, so it gives
/// one `None` if it matches.
fn matched_calls<'r>(request: &'r HookRequest<'_>, matcher: &Matcher) -> Vec<Option<&'r ToolCall>> {
    match matched_on(request.event) {
        MatchedOn::Tool => {
            request.calls.iter().filter(|call| matcher.matches(&call.name)).map(Some).collect()
        }
        MatchedOn::Field(name) => match request.text(name) {
            Some(value) if !matcher.matches(value) => Vec::new(),
            // If the client does not send the field, the hook runs every time.
            _ => vec![None],
        },
        MatchedOn::Nothing => vec![None],
    }
}

fn command(hook: &Hook, request: &HookRequest<'_>, installed: &InstalledFile) -> Command {
    // A build refuses a portable hook that has no command.
    let mut command = process::posix_shell(&hook.command_line().unwrap_or_default());
    command.current_dir(&request.cwd).env("CLAUDE_PROJECT_DIR", &installed.project);
    command
}

/// The strongest answer wins: a block, a question, new arguments, and then context.
///
/// A question or a change that the client cannot act on becomes a block, so that no tool runs
/// against a hook's wishes. A block that it cannot act on becomes context.
fn reply(answers: ScriptAnswers, request: &HookRequest<'_>, dialect: &HookDialect) -> ClientReply {
    let ScriptAnswers { mut blocks, mut questions, new_input, mut context } = answers;
    let honours = |effect| dialect.honours(request.event, effect);

    let mut rewritten = None;
    if let Some(new_input) = new_input
        && let Some(client_call) = &request.client_call
    {
        // One reply cannot both ask and rewrite, nor rewrite one call among several.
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
        for question in questions.drain(..) {
            blocks.push(format!("The user must approve this first: {question}"));
        }
    }
    if !honours(HookEffect::Block) {
        context.append(&mut blocks);
    }

    if !blocks.is_empty() {
        ClientReply::Block(blocks.join("\n"))
    } else if !questions.is_empty() {
        ClientReply::Ask(questions.join("\n"))
    } else if let Some(input) = rewritten {
        ClientReply::Rewrite(input)
    } else if !context.is_empty() && honours(HookEffect::Context) {
        ClientReply::Context(context.join("\n\n"))
    } else {
        ClientReply::Pass
    }
}
