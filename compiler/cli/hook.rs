//! `kfc hook` runs one hook for a client.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::print;
use super::status::CommandStatus;
use crate::hooks::portable::{self, PortableInvocation, PortableOutput};
use crate::hooks::{self, HookInvocation};
use crate::llm::second_opinion;
use crate::source::hook_client::HookClient;
use crate::source::runtime::{HookName, PortableEntry};

#[derive(clap::Args)]
pub struct HookArgs {
    /// route, enter-mode, stop, precompact, postcompact, edit-nudge, session-start, compliance,
    /// path-rules, exec or guard. All exit with 0, except that exec and guard may block with 2
    #[arg(value_parser = AnyHook::by_name)]
    name: AnyHook,
    /// For exec: the event whose portable hooks to run, by Claude Code's name for it
    #[arg(required_if_eq("name", "exec"))]
    event: Option<String>,
    /// For exec, guard and path-rules: the file that the build wrote for the client. kfc looks for
    /// it in this folder and those above it
    #[arg(long, value_name = "FILE")]
    #[arg(required_if_eq_any([("name", "exec"), ("name", "guard"), ("name", "path-rules")]))]
    from: Option<String>,
    /// With --from: the project's folder in its repository, if it is not at the top
    #[arg(long, value_name = "FOLDER")]
    project: Option<String>,
    /// The client that is calling: claude-code, codex, gemini, copilot or opencode
    #[arg(long, default_value_t, value_parser = by_name::<HookClient>)]
    client: HookClient,
    /// The index.json to use, for hooks that are installed outside the project
    #[arg(long, value_name = "FILE")]
    index: Option<PathBuf>,
}

/// Parses an enum by the name that serde gives it.
fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}

#[derive(Clone, Copy)]
enum AnyHook {
    Own(HookName),
    Portable(PortableEntry),
}

impl AnyHook {
    fn by_name(name: &str) -> Result<Self, value::Error> {
        by_name(name).map(Self::Portable).or_else(|_| by_name(name).map(Self::Own))
    }
}

pub(super) fn run(args: &HookArgs, dir: &Path) -> CommandStatus {
    match args.name {
        AnyHook::Portable(entry) => run_portable(entry, args, dir),
        AnyHook::Own(hook) => {
            run_own(hook, args, dir);
            CommandStatus::Success
        }
    }
}

fn run_portable(entry: PortableEntry, args: &HookArgs, dir: &Path) -> CommandStatus {
    // clap has already demanded whichever of these the hook needs.
    let invocation = PortableInvocation {
        entry,
        event: args.event.as_deref().unwrap_or_default(),
        from: args.from.as_deref().unwrap_or_default(),
        project: args.project.as_deref().unwrap_or_default(),
        dir,
    };
    match portable::run(&invocation, &read_payload()) {
        PortableOutput::Reply(reply) => {
            print::raw(&reply);
            CommandStatus::Success
        }
        PortableOutput::Refusal(reason) => {
            print::note(format_args!("{reason}"));
            // This is exit status 2, which a client takes as a block.
            CommandStatus::Usage
        }
    }
}

fn run_own(hook: HookName, args: &HookArgs, dir: &Path) {
    let payload = read_payload();
    let index = args.index.as_ref().map(|index| dir.join(index));
    let invocation = HookInvocation {
        hook,
        client: args.client,
        index: index.as_deref(),
        dir,
        second_opinion: second_opinion::ask,
    };
    match std::panic::catch_unwind(|| hooks::run(&invocation, &payload)) {
        Ok(Ok(reply)) => print::raw(&reply),
        Ok(Err(error)) => print::note(format_args!("kfc hook {hook}: {error}")),
        // The panic has printed its own message.
        Err(_) => {}
    }
}

fn read_payload() -> Vec<u8> {
    const LARGEST_PAYLOAD: u64 = 64 << 20;

    let mut payload = Vec::new();
    let stdin = std::io::stdin();
    if !stdin.is_terminal() {
        // A payload that is cut short does not parse, and is reported as such.
        stdin.take(LARGEST_PAYLOAD).read_to_end(&mut payload).ok();
    }
    payload
}
