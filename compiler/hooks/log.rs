//! The local log of what the hooks did: a line of JSON for each run, in two files of bounded size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

pub const FILE: &str = "log.jsonl";
const OLDER: &str = "log.1.jsonl";
const MOST_BYTES: u64 = 1 << 20;
pub const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub format: u32,
    /// In seconds since 1970.
    pub time: i64,
    pub hook: String,
    pub client: String,
    /// From the start of the hook's work, so without the start of the process.
    pub micros: u64,
    pub outcome: Outcome,
    /// The mode or skill concerned, or what went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    #[default]
    Silent,
    Spoke,
    Blocked,
    Passed,
    /// The answer was still incomplete after a block, and was let go.
    LetGo,
    Failed,
}

/// One write in append mode, so that the lines of hooks that run at once do not mix.
pub fn append(local: &Path, record: &Record) -> io::Result<()> {
    let path = local.join(FILE);
    match fs::symlink_metadata(&path) {
        Ok(found) if !found.is_file() => return Err(io::ErrorKind::InvalidInput.into()),
        Ok(found) if found.len() > MOST_BYTES => fs::rename(&path, local.join(OLDER))?,
        _ => {}
    }
    let mut options = File::options();
    // It may hold prompts.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .append(true)
        .create(true)
        .open(path)?
        .write_all((serde_json::to_string(record)? + "\n").as_bytes())
}

/// Oldest first. A line that does not parse is skipped.
pub fn read(local: &Path) -> Vec<Record> {
    let bytes = [OLDER, FILE]
        .map(|name| {
            crate::workflow::tail::last_lines(&local.join(name), 2 * MOST_BYTES).unwrap_or_default()
        })
        .join(&b'\n');
    bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}
