//! A scratch project, and the binary run in it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const REPO: &str = env!("CARGO_MANIFEST_DIR");
pub const MANIFEST: &str = ".kf-manifest.json";

/// The two kinds of import.
pub const IMPORTS: [&str; 2] = ["import", "import --in-place"];

pub struct Space {
    /// Holds the project, and room beside it for what must stay out of reach.
    scratch: TempDir,
    pub root: PathBuf,
    /// For each run of kfc.
    pub env: Vec<(&'static str, String)>,
}

/// Each file's bytes, and whether it is executable.
pub type Files = BTreeMap<String, (Vec<u8>, bool)>;

impl Space {
    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self { scratch, root, env: Vec::new() }
    }

    pub fn with(config: &str) -> Self {
        let space = Self::empty();
        space.write("kf.yaml", config);
        space
    }

    pub fn claude() -> Self {
        Self::with("targets: [claude-code]\n")
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn outside(&self, path: &str) -> PathBuf {
        self.scratch.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn skill(&self, name: &str, body: &str) -> &Self {
        self.write(
            &format!("modules/{name}/SKILL.md"),
            format!("---\ndescription: About {name}.\n---\n{body}\n"),
        )
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "no {from:?} in {path}:\n{text}");
        self.write(path, text.replace(from, to))
    }

    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        self
    }

    pub fn has(&self, path: &str) -> bool {
        fs::symlink_metadata(self.path(path)).is_ok()
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn chmod(&self, path: &str, mode: u32) -> &Self {
        fs::set_permissions(self.path(path), std::os::unix::fs::PermissionsExt::from_mode(mode))
            .unwrap();
        self
    }

    pub fn files(&self) -> Files {
        files_under(&self.root)
    }

    /// Another project, elsewhere, with those of this one's files that `keep` admits.
    pub fn copy(&self, keep: impl Fn(&str) -> bool) -> Self {
        let copy = Self::empty();
        for path in self.files().keys().filter(|path| keep(path)) {
            fs::create_dir_all(copy.path(path).parent().unwrap()).unwrap();
            fs::copy(self.path(path), copy.path(path)).unwrap();
        }
        copy
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kfc"));
        command.args(args.split_whitespace()).current_dir(&self.root).env("NO_COLOR", "1");
        // The tests may themselves be running under one of the clients.
        for (name, _) in std::env::vars() {
            let is_clients = ["CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "XDG_CONFIG_"];
            if name.starts_with("KF_") || is_clients.iter().any(|start| name.starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.envs(self.env.clone());
        command.env("HOME", self.outside("home")).env("USERPROFILE", self.outside("home"));
        command
    }

    pub fn kfc(&self, args: &str) -> Run {
        Run::from(self.command(args).output().unwrap())
    }

    /// For arguments that hold spaces.
    pub fn kfc_with(&self, args: &str, more: &[&str]) -> Run {
        Run::from(self.command(args).args(more).output().unwrap())
    }

    pub fn piped(mut command: Command, input: impl AsRef<[u8]>) -> Run {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // It may have ended without reading.
        child.stdin.take().unwrap().write_all(input.as_ref()).ok();
        Run::from(child.wait_with_output().unwrap())
    }

    #[track_caller]
    pub fn ok(&self, args: &str) -> Run {
        self.kfc(args).exits(0)
    }

    /// Builds, and gives the report.
    #[track_caller]
    pub fn build(&self) -> Value {
        self.ok("build --format json").json()
    }

    /// Runs a command that must fail for `rule`, and change nothing.
    #[track_caller]
    pub fn refuses(&self, args: &str, rule: &str) -> Run {
        let before = self.files();
        let run = self.kfc(args).exits(1).says(&format!("error[{rule}]"));
        assert_same(&self.files(), &before);
        run
    }

    /// What a command finds, as `rule file:line`.
    pub fn findings(&self, args: &str) -> Vec<String> {
        let report = self.kfc(&format!("{args} --format json")).json();
        let describe = |found: &Value| {
            let line = found["line"].as_u64().map_or(String::new(), |line| format!(":{line}"));
            format!(
                "{} {}{line}",
                found["rule"].as_str().unwrap(),
                found["file"].as_str().unwrap_or("-")
            )
        };
        report["diagnostics"].as_array().unwrap().iter().map(describe).collect()
    }

    /// Runs git, untouched by the machine's configuration, and says whether it succeeded.
    pub fn git(&self, args: &str) -> bool {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "init.defaultBranch=main",
        ]);
        git.args(args.split_whitespace()).current_dir(&self.root).env_clear();
        git.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.output().expect("these tests need git").status.success()
    }

    /// A fresh clone of what has been committed. `options` go to `git clone`.
    pub fn clone_with(&self, options: &str) -> Self {
        let clone = Self::empty();
        assert!(clone.git(&format!("clone {options} {} .", self.root.display())));
        clone
    }

    /// A skill in a client's own folder.
    pub fn own_skill(&self, folder: &str, body: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: About {name}.\n---\n\n{body}\n"),
        )
    }

    pub fn add_targets(&self, names: &str) -> &Self {
        self.edit("kf.yaml", "targets: [", &format!("targets: [{names}, "))
    }

    /// Imports and builds, and holds the result to what a first commit must be: it passes a strict
    /// check, here and in a clone, and every file keeps its bytes but those that `may_grow`.
    #[track_caller]
    pub fn first_commit(&self, import: &str, may_grow: &[&str]) -> Run {
        self.commit();
        let mut before = self.files();
        let run = self.ok(import);
        self.ok("build");
        self.ok("check --strict");
        before.retain(|path, _| !may_grow.contains(&path.as_str()));
        let mut after = self.files();
        after.retain(|path, _| before.contains_key(path));
        assert_same(&after, &before);
        self.commit();
        self.clone_with("").ok("check --strict");
        run
    }

    /// How often a target's client is sent `text` in every request, by `kfc context`.
    pub fn times_always_on(&self, target: &str, text: &str) -> usize {
        let report = self.ok(&format!("context --target {target} --format json")).json();
        let paths = column(&report["clients"][0]["always"], "path");
        paths.iter().map(|path| self.read(path).matches(text).count()).sum()
    }

    pub fn commit(&self) {
        assert!(self.git("init") && self.git("add -A") && self.git("commit -m change"));
    }

    /// Builds until the stat shortcut covers every file: one is trusted only once the
    /// clock has ticked since it changed.
    pub fn build_until_settled(&self) {
        let mut cache = Vec::new();
        loop {
            let probe = self.outside("clock");
            let now =
                || fs::write(&probe, "x").and_then(|()| probe.metadata()?.modified()).unwrap();
            let start = now();
            while now() == start {}
            self.ok("build");
            if std::mem::replace(&mut cache, fs::read(self.path(".kf/cache")).unwrap()) == cache {
                return;
            }
        }
    }
}

/// Every file but git's and the machine-local ones.
pub fn files_under(root: &Path) -> Files {
    fn collect(dir: &Path, prefix: &str, files: &mut Files) {
        for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            match entry.file_type().unwrap() {
                _ if entry.file_name() == ".kf" || entry.file_name() == ".git" => {}
                kind if kind.is_dir() => collect(&entry.path(), &format!("{name}/"), files),
                _ => drop(files.insert(
                    name,
                    (fs::read(entry.path()).unwrap_or_default(), is_executable(&entry)),
                )),
            }
        }
    }
    let mut files = Files::new();
    collect(root, "", &mut files);
    files
}

#[cfg(unix)]
fn is_executable(entry: &fs::DirEntry) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&entry.metadata().unwrap().permissions()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::DirEntry) -> bool {
    false
}

#[track_caller]
pub fn assert_same(actual: &Files, expected: &Files) {
    assert_eq!(actual.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
    for (path, (bytes, executable)) in actual {
        assert_eq!(
            String::from_utf8_lossy(bytes),
            String::from_utf8_lossy(&expected[path].0),
            "{path}"
        );
        assert_eq!((bytes, *executable), (&expected[path].0, expected[path].1), "{path}");
    }
}

/// One key of each object in a list.
pub fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.all();
        // A path on the disk is printed with the system's separator, which JSON doubles.
        let with_slashes = || said.replace(r"\\", "/").replace('\\', "/");
        let is_said = said.contains(text) || (cfg!(windows) && with_slashes().contains(text));
        assert!(is_said, "no {text:?} in:\n{said}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}", self.all()))
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }
}

/// Polls until `ready` gives a value. The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_for<T>(mut ready: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    (0..6_000)
        .find_map(|_| {
            ready().or_else(|| {
                pause();
                None
            })
        })
        .expect("it never happened")
}

/// A text in each of the ways that people save one.
pub fn as_people_save_it(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [windows.into(), wide, text.trim_end().into(), text.replace('\n', "  \n").into()]
}
