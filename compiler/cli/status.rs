//! The exit status of a command.

/// How a command ended. Of two, the greater is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CommandStatus {
    Success = 0,
    /// It reported an error, or the difference that it was asked to look for.
    Findings = 1,
    /// The command line was wrong. From a hook, this status blocks.
    Usage = 2,
    /// As from a shell: the program that it was to become could not be started.
    #[cfg(target_os = "linux")]
    CannotRun = 126,
}
