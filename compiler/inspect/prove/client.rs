//! Starts a real client as its binding says, with a scratch home and a dummy key.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use serde_json::{Map, Value as Json};

use crate::diagnostic::Diagnostics;
use crate::emit::toml::from_json;
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::process::Finished;
use crate::process::sandbox::Isolation;
use crate::source::binding::{Binding, Launch};
use crate::source::module::Kind;
use crate::text::yaml::Node;
use crate::text::{Text, front_matter};

const DUMMY_KEY: &str = "dummy-key";
const AGENT_HASHES: &str = "{agent-hashes}";

pub struct RealClient<'a> {
    pub binding: &'a Binding,
    pub launch: &'a Launch,
    pub program: PathBuf,
    pub model: &'a str,
    /// The port of the mock model.
    pub port: u16,
    /// The top of the repository, which the client is told to trust.
    pub project: PathBuf,
    /// The folder to start in.
    pub folder: PathBuf,
    pub home: PathBuf,
    /// The `PATH`.
    pub search_path: OsString,
    pub isolation: Isolation,
    /// The one folder that it may change, if it is sandboxed.
    pub workspace: &'a Path,
    pub timeout: Duration,
}

impl RealClient<'_> {
    pub fn write_home(&self) -> io::Result<()> {
        fs::create_dir_all(&self.home)?;
        for (path, content) in &self.launch.home {
            let content = self.filled_json(content);
            let text =
                if path.has_extension("toml") { from_json(&content) } else { content.to_string() };
            atomic::write(&path.under(&self.home), text.as_bytes(), FileMode::Plain)?;
        }
        Ok(())
    }

    /// `options` are added to the binding's arguments.
    pub fn ask(&self, prompt: &str, options: &[String]) -> io::Result<Finished> {
        let filled = |word: &String| self.filled(word).replace("{prompt}", prompt);
        let mut arguments: Vec<_> = self.launch.arguments.iter().map(filled).collect();
        let end_of_options =
            arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        arguments.splice(end_of_options..end_of_options, options.iter().cloned());
        self.run(&arguments)
    }

    /// The first word of its answer to `--version` that starts with a digit. If the client cannot
    /// be started, the first conversation says so.
    pub fn version(&self) -> Option<String> {
        let finished = self.run(&["--version".into()]).ok()?;
        let mut words =
            finished.stdout.split_whitespace().map(|word| word.trim_matches(['v', '.']));
        words.find(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(Into::into)
    }

    fn run(&self, arguments: &[String]) -> io::Result<Finished> {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(&self.folder).env_clear();
        command.env("PATH", &self.search_path).env("PWD", &self.folder).env("LANG", "C.UTF-8");
        command.env("HOME", &self.home).env("TMPDIR", scratch.path());
        if cfg!(windows) {
            command.env("USERPROFILE", &self.home);
            command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        }
        for (name, value) in &self.launch.environment {
            command.env(name, self.filled(value));
        }
        self.isolation.run_with_scratch(command, self.workspace, scratch.path(), self.timeout)
    }

    /// `text` with the placeholders of a launch file replaced.
    fn filled(&self, text: &str) -> String {
        text.replace("{url}", &format!("http://127.0.0.1:{}", self.port))
            .replace("{key}", DUMMY_KEY)
            .replace("{model}", self.model)
            .replace("{home}", &self.home.to_string_lossy())
            .replace("{project}", &self.project.to_string_lossy())
    }

    fn filled_json(&self, value: &Json) -> Json {
        map_strings(value, &|text| {
            if text == AGENT_HASHES { self.agent_hashes() } else { self.filled(text).into() }
        })
    }

    /// What a client records when its user accepts the project's subagents. One that kfc cannot
    /// read, or that has no name, is not accepted, and so is reported as missing.
    fn agent_hashes(&self) -> Json {
        let Ok(tree) = Tree::new(&self.project) else { return Json::Null };
        let mut hashes = Map::new();
        for place in self.binding.own_places().filter(|place| place.kind == Kind::Agent) {
            for entry in tree.walk(&place.root()).into_iter().flatten() {
                if let Some(name) = agent_name(&tree, &entry.path)
                    && let Ok(bytes) = fs::read(tree.on_disk(&entry.path))
                {
                    hashes.insert(name, sha256(&bytes).into());
                }
            }
        }
        hashes.into()
    }
}

fn agent_name(tree: &Tree, path: &RelPath) -> Option<String> {
    let text = Text::read_plain(tree, path).ok()?;
    // Faults in the front matter are for `kfc check` to report.
    let keys = front_matter::parse(&text, &mut Diagnostics::default()).keys;
    keys.get("name").and_then(Node::text).map(Into::into)
}

fn sha256(bytes: &[u8]) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, bytes);
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Replaces every string in `value`, and every key that `new` gives a string for.
pub fn map_strings(value: &Json, new: &dyn Fn(&str) -> Json) -> Json {
    match value {
        Json::String(text) => new(text),
        Json::Array(items) => items.iter().map(|item| map_strings(item, new)).collect(),
        Json::Object(keys) => {
            let key_for = |key: &str| new(key).as_str().unwrap_or(key).to_owned();
            keys.iter().map(|(key, value)| (key_for(key), map_strings(value, new))).collect()
        }
        other => other.clone(),
    }
}
