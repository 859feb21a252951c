//! `kfc completions` prints a shell's completion script.

use clap_complete::Shell;

use super::{CommandStatus, print};

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: Shell,
}

pub(super) fn run(args: &CompletionsArgs, mut kfc: clap::Command) -> CommandStatus {
    // Written to memory first, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut kfc, "kfc", &mut script);
    print::raw(&String::from_utf8_lossy(&script));
    CommandStatus::Success
}
