//! Runs another program under a time limit, and leaves none of its processes behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use signal_hook::consts as signal;

#[cfg(unix)]
const ENDINGS: &[i32] = &[signal::SIGHUP, signal::SIGINT, signal::SIGQUIT, signal::SIGTERM];
#[cfg(not(unix))]
const ENDINGS: &[i32] = &[signal::SIGINT, signal::SIGTERM];
const MOST_OUTPUT: u64 = 64 << 20;

pub struct Finished {
    pub exit: Exit,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Killed,
    TimedOut(Duration),
    Flooded,
}

/// A line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(command.arg("/C"), line);
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command
}

pub fn run(mut command: Command, limit: Duration) -> io::Result<Finished> {
    // Files, since a pipe would stay open for as long as any stray grandchild lives.
    let mut outputs = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(Stdio::null()).stdout(outputs[0].try_clone()?).stderr(outputs[1].try_clone()?);
    command.env("NO_COLOR", "1");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let _supervising = Supervising::begin();
    let mut child = command.spawn()?;
    let exit = wait(&mut child, &outputs, limit);
    end(&mut child);
    let [stdout, stderr] = outputs.each_mut().map(read);
    Ok(Finished { exit: exit?, stdout: stdout?, stderr: stderr? })
}

fn wait(child: &mut Child, outputs: &[File], limit: Duration) -> io::Result<Exit> {
    let started = Instant::now();
    let is_flooded = |file: &File| file.metadata().is_ok_and(|file| file.len() > MOST_OUTPUT);
    loop {
        match child.try_wait()? {
            _ if outputs.iter().any(is_flooded) => return Ok(Exit::Flooded),
            Some(status) => return Ok(status.code().map_or(Exit::Killed, Exit::Code)),
            None if SIGNALS.caught.load(SeqCst) != 0 => return Ok(Exit::Killed),
            None if started.elapsed() > limit => return Ok(Exit::TimedOut(limit)),
            None => thread::sleep(Duration::from_millis(5)),
        }
    }
}

/// Ends the child and, on Unix, whatever it started.
fn end(child: &mut Child) {
    #[cfg(unix)]
    rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    )
    .ok();
    child.kill().and_then(|()| child.wait()).ok();
}

fn read(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(0))?;
    file.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// The last lines of what it printed, which is where programs say what went wrong.
    pub fn tail(&self, most: usize) -> String {
        let lines = self.stdout.lines().chain(self.stderr.lines());
        let mut last: Vec<_> =
            lines.rev().filter(|line| !line.trim().is_empty()).take(most).collect();
        last.reverse();
        last.iter()
            .map(|line| &line[..line.floor_char_boundary(500)])
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::Killed => f.write_str("killed by a signal"),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs()),
            Self::Flooded => write!(f, "stopped after {} MiB of output", MOST_OUTPUT >> 20),
        }
    }
}

/// A child in a group of its own does not hear Ctrl-C. So while any runs, kfc holds the signal back
/// until it has ended them all.
struct Supervising;

#[derive(Default)]
struct Signals {
    children: Mutex<usize>,
    is_idle: Arc<AtomicBool>,
    caught: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals::default();
    for &signal in ENDINGS {
        signal_hook::flag::register_conditional_default(signal, signals.is_idle.clone()).ok();
        signal_hook::flag::register_usize(signal, signals.caught.clone(), signal as usize).ok();
    }
    signals
});

impl Supervising {
    fn begin() -> Self {
        let mut children = SIGNALS.children.lock().unwrap_or_else(PoisonError::into_inner);
        *children += 1;
        SIGNALS.is_idle.store(false, SeqCst);
        Self
    }
}

impl Drop for Supervising {
    fn drop(&mut self) {
        let mut children = SIGNALS.children.lock().unwrap_or_else(PoisonError::into_inner);
        *children -= 1;
        SIGNALS.is_idle.store(*children == 0, SeqCst);
        if let (0, signal @ 1..) = (*children, SIGNALS.caught.load(SeqCst)) {
            signal_hook::low_level::emulate_default_handler(signal as i32).ok();
        }
    }
}
