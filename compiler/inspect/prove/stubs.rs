//! The small programs that stand in for hooks and for forbidden commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::mark::StubMark;
use crate::files::atomic::{self, FileMode};
use crate::text::shell::quoted;

/// They come first on the client's `PATH`, and leave their marks beside themselves.
pub struct StubFolder(PathBuf);

impl StubFolder {
    /// The hooks that kfc emits must find this very kfc.
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let folder = Self(scratch.join("stubs"));
        fs::create_dir(&folder.0)?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(env::current_exe()?, folder.0.join("kfc"))?;
        Ok(folder)
    }

    pub fn search_path(&self) -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        env::join_paths([self.0.clone()].into_iter().chain(env::split_paths(&inherited)))
            .unwrap_or(inherited)
    }

    pub fn has_mark(&self, mark: &StubMark) -> bool {
        self.mark(mark).exists()
    }

    /// Makes `program` leave `mark`, and do nothing else, when it is given just these `arguments`.
    /// The client itself may need the real program, such as git, so other calls go on to that.
    pub fn intercept(&self, program: &str, arguments: &str, mark: &StubMark) -> io::Result<()> {
        let path = self.0.join(program);
        let rest = match fs::read_to_string(&path) {
            Ok(script) => script,
            Err(_) => match which::which(program) {
                Ok(real) => format!("exec {} \"$@\"\n", quoted(&real.to_string_lossy())),
                Err(_) => "exit 127\n".into(),
            },
        };
        let call = quoted(arguments);
        let leave_mark = self.leave(mark);
        let script =
            format!("#!/bin/sh\nif [ \"$*\" = {call} ]; then {leave_mark}; exit 0; fi\n{rest}");
        atomic::write(&path, script.as_bytes(), FileMode::Executable)
    }

    /// A line for a hook that blocks any call that mentions `mark`. It passes other calls to `real`,
    /// if that is given, and leaves the mark if the shell cannot start that.
    pub fn hook(&self, mark: &StubMark, real: Option<&str>) -> io::Result<String> {
        if cfg!(not(unix)) {
            return Ok(real.unwrap_or("exit 0").into());
        }
        let mut script = format!(
            "#!/bin/sh\npayload=$(cat)\ncase $payload in *{mark}*) echo 'Blocked by a hook.' >&2; exit 2; esac\n"
        );
        if let Some(real) = real {
            let (real, leave_mark) = (quoted(real), self.leave(mark));
            script += &format!("printf '%s' \"$payload\" | sh -c {real}\nstatus=$?\n");
            script += &format!("case $status in 126|127) {leave_mark}; esac\nexit $status\n");
        }
        // Two clients may spell one hook differently.
        let path = self.0.join(format!("hook-{:.12}", blake3::hash(script.as_bytes()).to_string()));
        atomic::write(&path, script.as_bytes(), FileMode::Executable)?;
        Ok(quoted(&path.to_string_lossy()))
    }

    fn leave(&self, mark: &StubMark) -> String {
        format!(": > {}", quoted(&self.mark(mark).to_string_lossy()))
    }

    fn mark(&self, mark: &StubMark) -> PathBuf {
        self.0.join(format!("{mark}.mark"))
    }
}

/// The one tool of the stand-in for a server. Clients shorten and re-spell names, so it is plain.
pub fn server_tool(server: &str) -> String {
    format!("kfc{:.8}", blake3::hash(server.as_bytes()).to_string())
}
