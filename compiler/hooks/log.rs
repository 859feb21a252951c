//! The local log of what the hooks did: a line of JSON for each run, in two files of bounded size.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::source::runtime::HookName;
use crate::workflow::tail::last_lines;

pub const FILE: &str = "log.jsonl";
/// What [`FILE`] is renamed to once it is full.
const OLDER_FILE: &str = "log.1.jsonl";
const MOST_BYTES: u64 = 1 << 20;
pub const FORMAT: u32 = 1;

/// One run of a hook.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LogRecord {
    pub format: u32,
    /// In seconds since the Unix epoch.
    pub time: i64,
    /// These two are strings, so that a newer kfc's hooks and clients are still counted.
    pub hook: String,
    pub client: String,
    /// How long the hook took, without the start of the process.
    pub micros: u64,
    pub outcome: HookOutcome,
    /// The mode or skill concerned, or what went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Only where the project or the user has asked for prompts to be logged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
}

impl LogRecord {
    pub fn is_of(&self, hook: HookName) -> bool {
        self.hook == hook.to_string()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HookOutcome {
    #[default]
    Silent,
    Spoke,
    /// The stop gate sent an incomplete answer back.
    Blocked,
    /// The stop gate found the answer complete.
    Passed,
    /// The answer was still incomplete after its retries, and the stop gate gave up.
    LetGo,
    Failed,
}

/// `local` is the project's `.kf/`.
pub fn append(local: &Path, record: &LogRecord) -> io::Result<()> {
    let path = local.join(FILE);
    match fs::symlink_metadata(&path) {
        // A link, which a clone could have put there, must not be written through.
        Ok(metadata) if !metadata.is_file() => return Err(io::ErrorKind::InvalidInput.into()),
        Ok(metadata) if metadata.len() > MOST_BYTES => fs::rename(&path, local.join(OLDER_FILE))?,
        _ => {}
    }

    let mut options = File::options();
    options.append(true).create(true);
    // It may hold prompts, so only its owner may read it.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);

    // One write in append mode, so that the lines of hooks that run at once do not mix.
    let line = serde_json::to_string(record)? + "\n";
    options.open(path)?.write_all(line.as_bytes())
}

/// Oldest first. A file that cannot be read, or a line that does not parse, is skipped.
pub fn read(local: &Path) -> Vec<LogRecord> {
    let mut records = Vec::new();
    for name in [OLDER_FILE, FILE] {
        // A file is renamed only after it has passed the limit, so it may be a little longer.
        let Ok(bytes) = last_lines(&local.join(name), 2 * MOST_BYTES) else { continue };
        let lines = bytes.split(|&byte| byte == b'\n');
        records.extend(lines.filter_map(|line| serde_json::from_slice::<LogRecord>(line).ok()));
    }
    records
}
