//! Runs another program under a time limit, and captures what it prints.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use super::signals::SignalDelay;

/// For each of stdout and stderr.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const SHORTEST_POLL: Duration = Duration::from_micros(200);
const LONGEST_POLL: Duration = Duration::from_millis(5);

/// kfc's own secrets, which no tool of a project needs.
const SECRET_VARIABLES: [&str; 5] =
    ["KF_API_KEY", "KF_SERVE_TOKEN", "KF_ADMIN_TOKEN", "KF_DATABASE_URL", "KF_REDIS_URL"];

/// It is called with the program's process id while that runs, and may give a reason to end it.
type ProcessWatcher<'a> = dyn FnMut(u32) -> Option<Exit> + 'a;

/// How a program ended, and what it printed.
pub struct Finished {
    pub exit: Exit,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    /// A signal ended it, or kfc did after receiving one.
    Killed,
    /// kfc ended it after this long.
    TimedOut(Duration),
    /// It printed more than kfc keeps.
    Flooded,
    /// kfc ended it for passing the sandbox's limit on the resource that is named.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "a container sets the limits"))]
    OverLimit(&'static str),
}

/// A command that runs `line` in the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    // cmd does not understand the quoting that `arg` would add.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(command.arg("/C"), line);
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command
}

/// A command that runs `line` in a POSIX shell. On Windows that is the one that comes with git.
pub fn posix_shell(line: &str) -> Command {
    if !cfg!(windows) {
        return shell(line);
    }
    // git gives an alias that starts with `!` to its shell. It runs that at the top of the
    // repository, with the folder that it was started in as `GIT_PREFIX`.
    let mut command = Command::new("git");
    command.args(["--config-env=alias.kfc-hook=KFC_HOOK", "kfc-hook"]);
    command.env("KFC_HOOK", format!("!cd \"./$GIT_PREFIX\"; {line}"));
    command
}

/// Runs `command` with no input, and captures its output.
pub fn run(command: Command, time_limit: Duration) -> io::Result<Finished> {
    run_watched(command, time_limit, &mut |_| None)
}

/// As [`run`], but also ends the program when `watcher` says so.
pub fn run_watched(
    mut command: Command,
    time_limit: Duration,
    watcher: &mut ProcessWatcher<'_>,
) -> io::Result<Finished> {
    command.stdin(Stdio::null()).env("NO_COLOR", "1");
    for name in SECRET_VARIABLES {
        command.env_remove(name);
    }
    capture(command, time_limit, Background::Killed, watcher)
}

/// Gives `input` to `command`, and captures its output. If it exits in time, what it has started in
/// the background goes on.
pub fn run_on(mut command: Command, input: &[u8], time_limit: Duration) -> io::Result<Finished> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin);
    capture(command, time_limit, Background::Kept, &mut |_| None)
}

/// What becomes of the processes that a program leaves behind when it exits.
#[derive(PartialEq, Eq)]
enum Background {
    Killed,
    Kept,
}

fn capture(
    mut command: Command,
    time_limit: Duration,
    background: Background,
    watcher: &mut ProcessWatcher<'_>,
) -> io::Result<Finished> {
    // Files, since a pipe would stay open for as long as any stray grandchild lives.
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // In a group of its own, it can be killed along with all that it starts.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let delay = SignalDelay::begin();
    let mut child = command.spawn()?;
    let exit = wait(&mut child, &[&stdout, &stderr], time_limit, &delay, watcher);
    if background == Background::Killed || !matches!(exit, Ok(Exit::Code(_))) {
        kill(&mut child);
    }
    Ok(Finished { exit: exit?, stdout: read_output(stdout)?, stderr: read_output(stderr)? })
}

/// Waits until the child exits, or until there is a reason to kill it.
fn wait(
    child: &mut Child,
    outputs: &[&File],
    time_limit: Duration,
    delay: &SignalDelay,
    watcher: &mut ProcessWatcher<'_>,
) -> io::Result<Exit> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        // This counts even after an exit, since the output would be read only in part.
        if outputs.iter().any(|output| is_too_large(output)) {
            return Ok(Exit::Flooded);
        }
        if let Some(status) = status {
            return Ok(status.code().map_or(Exit::Killed, Exit::Code));
        }
        if delay.has_pending_signal() {
            return Ok(Exit::Killed);
        }
        if started.elapsed() > time_limit {
            return Ok(Exit::TimedOut(time_limit));
        }
        if let Some(exit) = watcher(child.id()) {
            return Ok(exit);
        }
        // A short program is noticed soon, and a long one is not asked too often.
        thread::sleep((started.elapsed() / 8).clamp(SHORTEST_POLL, LONGEST_POLL));
    }
}

fn is_too_large(output: &File) -> bool {
    output.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT_BYTES)
}

/// Ends the child and, on Unix, whatever it started. Usually all have exited, and this fails.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        kill_process_group(Pid::from_child(child), Signal::KILL).ok();
    }
    child.kill().and_then(|()| child.wait()).ok();
}

fn read_output(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// The last `count` lines that are not blank, which is where programs say what went wrong.
    pub fn tail(&self, count: usize) -> String {
        const MAX_LINE_BYTES: usize = 500;
        let lines = self.stdout.lines().chain(self.stderr.lines());
        let mut last: Vec<&str> = lines
            .rev()
            .filter(|line| !line.trim().is_empty())
            .take(count)
            .map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)])
            .collect();
        last.reverse();
        last.join("\n")
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Killed => f.write_str("killed by a signal"),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs()),
            Self::OverLimit(what) => write!(f, "stopped after passing the limit on {what}"),
            Self::Flooded => write!(f, "stopped after {} MiB of output", MAX_OUTPUT_BYTES >> 20),
        }
    }
}
