//! The stubs: small programs that take the place of hooks and of forbidden commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::mark::StubMark;
use crate::files::atomic::{self, FileMode};
use crate::text::shell::quoted;

/// It comes first on the client's `PATH`. A stub leaves its mark here, as an empty file.
pub struct StubFolder {
    path: PathBuf,
}

impl StubFolder {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let path = scratch.join("stubs");
        fs::create_dir(&path)?;
        // The hooks that kfc emits must find this very kfc.
        #[cfg(unix)]
        std::os::unix::fs::symlink(env::current_exe()?, path.join("kfc"))?;
        Ok(Self { path })
    }

    /// The `PATH` for the client. If this folder cannot be put on it, the control command leaves no
    /// mark, and so no guard of the shell is said to hold.
    pub fn search_path(&self) -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [self.path.clone()].into_iter().chain(env::split_paths(&inherited));
        env::join_paths(folders).unwrap_or(inherited)
    }

    pub fn has_mark(&self, mark: &StubMark) -> bool {
        self.file_of(mark).exists()
    }

    /// Makes `program` leave `mark`, and do nothing else, when it is given just these `arguments`.
    /// The client itself may need the real program, such as git, so other calls go on to that.
    pub fn intercept(&self, program: &str, arguments: &str, mark: &StubMark) -> io::Result<()> {
        let path = self.path.join(program);
        // Several rules may name one program, so a new case goes in front of the earlier ones. Two
        // may even make the same call, so every case is tried before the stub exits.
        let rest = fs::read_to_string(&path).unwrap_or_else(|_| last_lines(program));
        let call = quoted(arguments);
        let leave_mark = self.leave(mark);
        let script = format!(
            "#!/bin/sh\nif [ \"$*\" = {call} ]; then {leave_mark}; kfc_decoy=1; fi\n{rest}"
        );
        atomic::write(&path, script.as_bytes(), FileMode::Executable)
    }

    /// Writes a hook that blocks any call that mentions `mark`, and returns its command line.
    ///
    /// If a `real` command is given, the hook passes all other calls to it, and leaves the mark if
    /// the shell cannot start it.
    pub fn hook(&self, mark: &StubMark, real: Option<&str>) -> io::Result<String> {
        if cfg!(not(unix)) {
            return Ok(real.unwrap_or("exit 0").into());
        }
        let mut script = format!(
            "#!/bin/sh\npayload=$(cat)\n\
             case $payload in *{mark}*) echo 'Blocked by a hook.' >&2; exit 2; esac\n"
        );
        if let Some(real) = real {
            let real = quoted(real);
            let leave_mark = self.leave(mark);
            script += &format!("printf '%s' \"$payload\" | sh -c {real}\nstatus=$?\n");
            script += &format!("case $status in 126|127) {leave_mark}; esac\nexit $status\n");
        }
        // Two clients' files may spell one hook differently, so the mark would not do as a name.
        let hash = blake3::hash(script.as_bytes()).to_string();
        let path = self.path.join(format!("hook-{hash:.12}"));
        atomic::write(&path, script.as_bytes(), FileMode::Executable)?;
        Ok(quoted(&path.to_string_lossy()))
    }

    /// The shell command that leaves `mark`.
    fn leave(&self, mark: &StubMark) -> String {
        format!(": > {}", quoted(&self.file_of(mark).to_string_lossy()))
    }

    fn file_of(&self, mark: &StubMark) -> PathBuf {
        self.path.join(format!("{mark}.mark"))
    }
}

/// The end of a program's stub, which passes any call that was no decoy on to the real program.
fn last_lines(program: &str) -> String {
    let pass_on = match which::which(program) {
        Ok(real) => format!("exec {} \"$@\"", quoted(&real.to_string_lossy())),
        Err(_) => "exit 127".into(),
    };
    format!("[ -z \"$kfc_decoy\" ] || exit 0\n{pass_on}\n")
}

/// The name of the one tool that a server's stub offers. It is short and has only letters and
/// digits, since clients shorten and re-spell other names.
pub fn server_tool(server: &str) -> String {
    format!("kfc{:.8}", blake3::hash(server.as_bytes()).to_string())
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_call_leaves_the_mark_of_every_rule_that_made_it_and_other_calls_go_on() {
        let scratch = tempfile::tempdir().unwrap();
        let stubs = StubFolder::new(scratch.path()).unwrap();
        let marks = [0, 1, 2].map(StubMark::of_rule);
        for (mark, arguments) in marks.iter().zip(["a", "b", "a"]) {
            stubs.intercept("basename", arguments, mark).unwrap();
        }
        let printed = |argument| {
            let stub = stubs.path.join("basename");
            Command::new("sh").arg(stub).arg(argument).output().unwrap().stdout
        };

        assert_eq!(printed("a"), b"");
        assert_eq!(printed("c"), b"c\n");
        assert_eq!(marks.map(|mark| stubs.has_mark(&mark)), [true, false, true]);
    }
}
