//! `kfc hook` runs one hook for a client, and never fails the user's turn.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::print;
use crate::hooks::{self, HookInvocation};
use crate::llm::second_opinion;
use crate::source::runtime::HookName;
use crate::workflow::installation::HookClient;

#[derive(clap::Args)]
pub struct HookArgs {
    /// route, enter-mode, stop, precompact, postcompact, edit-nudge, session-start or compliance
    #[arg(value_parser = by_name::<HookName>)]
    name: HookName,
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

pub(super) fn run(args: &HookArgs, dir: &Path) {
    let payload = read_payload();
    let index = args.index.as_ref().map(|index| dir.join(index));
    let invocation = HookInvocation {
        hook: args.name,
        client: args.client,
        index: index.as_deref(),
        dir,
        second_opinion: second_opinion::ask,
    };
    match std::panic::catch_unwind(|| hooks::run(&invocation, &payload)) {
        Ok(Ok(reply)) => print::raw(&reply),
        Ok(Err(error)) => print::note(format_args!("kfc hook {}: {error}", args.name)),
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
