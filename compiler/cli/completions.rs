use clap_complete::Shell;

use super::{Status, print};

/// Print a shell's completion script
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub(super) fn run(args: &Args, mut kfc: clap::Command) -> Status {
    // Written to memory first, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut kfc, "kfc", &mut script);
    print::raw(&String::from_utf8_lossy(&script));
    Status::Success
}
