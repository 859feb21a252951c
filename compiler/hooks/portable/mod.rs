//! Acts for a client that is not Claude Code: it runs portable hooks, enforces deny rules and
//! delivers path rules.
//!
//! A payload is first restated in Claude Code's terms, and the answer is put back into the
//! client's. Both steps follow a dialect that the build has stored, so this never knows a client by
//! name. If kfc itself fails before a tool, the tool is blocked. On other events nothing is.

mod answer;
mod client_call;
mod dotted_path;
mod effects;
mod exec;
mod guard;
mod installed;
mod patch;
mod path_rules;
mod request;
mod tool_call;

use std::io;
use std::path::Path;
use std::time::Instant;

use super::log::{self, HookOutcome, LogRecord};
use crate::files::local;
use crate::source::portable::{ClientReply, HookDialect};
use crate::source::runtime::PortableEntry;
use crate::source::settings::{POST_TOOL_USE, PRE_TOOL_USE};
use crate::workflow::clock;
use installed::InstalledFile;
use request::HookRequest;

/// How `kfc hook exec`, `guard` or `path-rules` was run.
pub struct PortableInvocation<'a> {
    pub entry: PortableEntry,
    /// The event, by Claude Code's name. It is empty except for `exec`.
    pub event: &'a str,
    /// The file that the build wrote for the client.
    pub from: &'a str,
    /// The project's folder, from the top of its repository. It is empty at the top.
    pub project: &'a str,
    pub dir: &'a Path,
}

pub enum PortableOutput {
    /// For stdout.
    Reply(String),
    /// For stderr, with exit status 2.
    Refusal(String),
}

pub fn run(invocation: &PortableInvocation<'_>, payload: &[u8]) -> PortableOutput {
    let started = Instant::now();
    let event = match invocation.entry {
        PortableEntry::Exec => invocation.event,
        PortableEntry::Guard => PRE_TOOL_USE,
        PortableEntry::PathRules => POST_TOOL_USE,
    };
    let fails_closed = event == PRE_TOOL_USE;
    let installed = match InstalledFile::find(invocation.from, invocation.project, invocation.dir) {
        Ok(installed) => installed,
        // There is no dialect to reply in, so the shell line that called kfc refuses the tool.
        Err(error) if fails_closed => return PortableOutput::Refusal(block_reason(&error)),
        // Nor is there a project whose log could take the error.
        Err(_) => return PortableOutput::Reply(String::new()),
    };

    let dialect = &installed.file.dialect;
    let request = HookRequest::parse(payload, event, &installed);
    let own_event_name = match &request {
        Ok(request) => request.own_event_name.clone(),
        Err(_) => None,
    };
    let answer = request.and_then(|request| dispatch(invocation.entry, &request, &installed));
    append_to_log(invocation.entry, &installed, &answer, started);

    let reply = match answer {
        Ok(reply) => reply,
        Err(error) if fails_closed => ClientReply::Block(block_reason(&error)),
        Err(_) => ClientReply::Pass,
    };
    output(dialect, event, own_event_name.as_deref(), reply)
}

fn dispatch(
    entry: PortableEntry,
    request: &HookRequest<'_>,
    installed: &InstalledFile,
) -> io::Result<ClientReply> {
    match entry {
        PortableEntry::Exec => exec::run_hooks(request, installed),
        PortableEntry::Guard => guard::judge(request, installed),
        PortableEntry::PathRules => path_rules::deliver(request, installed),
    }
}

fn block_reason(error: &io::Error) -> String {
    format!("This tool is blocked because kfc could not run the project's guards: {error}")
}

fn output(
    dialect: &HookDialect,
    event: &str,
    own_event_name: Option<&str>,
    reply: ClientReply,
) -> PortableOutput {
    if !dialect.by_exit_status {
        return PortableOutput::Reply(format!(
            "{}\n",
            dialect.to_json(event, own_event_name, &reply)
        ));
    }
    match reply {
        ClientReply::Block(reason) | ClientReply::Ask(reason) => PortableOutput::Refusal(reason),
        ClientReply::Context(text) => PortableOutput::Reply(text),
        ClientReply::Pass | ClientReply::Rewrite(_) => PortableOutput::Reply(String::new()),
    }
}

fn append_to_log(
    entry: PortableEntry,
    installed: &InstalledFile,
    answer: &io::Result<ClientReply>,
    started: Instant,
) {
    let record = LogRecord {
        format: log::FORMAT,
        time: clock::now(),
        hook: entry.to_string(),
        client: installed.file.platform.clone(),
        micros: started.elapsed().as_micros() as u64,
        outcome: match answer {
            Ok(ClientReply::Pass) => HookOutcome::Silent,
            Ok(_) => HookOutcome::Spoke,
            Err(_) => HookOutcome::Failed,
        },
        detail: answer.as_ref().err().map(io::Error::to_string),
        prompt: None,
    };
    // A log that cannot be written must not cost the answer.
    local::dir(&installed.project).and_then(|local| log::append(&local, &record)).ok();
}
