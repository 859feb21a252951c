//! The clients' transcripts: reading what was said, and keeping a bounded copy.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::files::atomic::{self, Mode};
use crate::files::{LOCAL_DIR, local};

const FOLDER: &str = "transcripts";
/// Of a longer transcript, the end is kept.
pub const MOST_BYTES: u64 = 4 << 20;
const MOST_BACKUPS: usize = 10;

pub struct Message {
    pub line: usize,
    pub speaker: Option<String>,
    pub text: String,
}

impl Message {
    pub fn is_by(&self, speaker: &str) -> bool {
        self.speaker.as_ref().is_some_and(|own| own.starts_with(speaker))
    }
}

pub fn messages(transcript: &[u8]) -> Vec<Message> {
    let message = |(line, text): (usize, &str)| {
        let record = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let speaker = ["/message/role", "/payload/role", "/role", "/type"]
            .iter()
            .find_map(|at| record.pointer(at)?.as_str());
        let text = spoken(&record).join("\n");
        (!text.trim().is_empty() && record["isMeta"] != true).then(|| Message {
            line,
            speaker: speaker.map(Into::into),
            text,
        })
    };
    (1..).zip(String::from_utf8_lossy(transcript).lines()).filter_map(message).collect()
}

/// Each client nests a message differently, but under the same few keys. Tool output is left
/// out: it is most of a transcript, and can be had again.
fn spoken(record: &Value) -> Vec<&str> {
    match record {
        Value::String(text) => vec![text],
        Value::Array(parts) => parts.iter().flat_map(spoken).collect(),
        Value::Object(_)
            if record["type"].as_str().is_some_and(|kind| kind.starts_with("tool")) =>
        {
            Vec::new()
        }
        _ => ["payload", "data", "message", "content", "text"]
            .iter()
            .filter_map(|key| record.get(key))
            .flat_map(spoken)
            .collect(),
    }
}

/// The whole lines within the last `most` bytes of a file.
pub fn tail(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let length = fs::metadata(path).and_then(|found| {
        if found.is_file() { Ok(found.len()) } else { Err(io::ErrorKind::InvalidInput.into()) }
    })?;
    let mut file = File::open(path)?;
    let start = file.seek(SeekFrom::Start(length.saturating_sub(most)))?;
    let mut bytes = Vec::with_capacity(length.min(most) as usize);
    file.take(most).read_to_end(&mut bytes)?;
    let torn =
        if start == 0 { 0 } else { memchr::memchr(b'\n', &bytes).map_or(0, |newline| newline + 1) };
    bytes.drain(..torn);
    Ok(bytes)
}

/// Gives the copy's path from the project's folder.
pub fn back_up(transcript: &[u8], local: &Path, conversation: &str) -> io::Result<String> {
    let folder = local::folder(&local.join(FOLDER))?;
    atomic::write(&folder.join(format!("{conversation}.jsonl")), transcript, Mode::Private)?;
    local::keep_newest(&folder, MOST_BACKUPS);
    Ok(format!("{LOCAL_DIR}/{FOLDER}/{conversation}.jsonl"))
}

/// Each backup's path from the project's folder, and what was said in it.
pub fn backups(project: &Path) -> Vec<(String, Vec<Message>)> {
    let files = fs::read_dir(project.join(LOCAL_DIR).join(FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        files.filter(|file| file.file_type().is_ok_and(|kind| kind.is_file())).collect();
    files.sort_by_key(fs::DirEntry::file_name);
    let read = |file: fs::DirEntry| {
        (
            format!("{LOCAL_DIR}/{FOLDER}/{}", file.file_name().to_string_lossy()),
            messages(&fs::read(file.path()).unwrap_or_default()),
        )
    };
    files.into_iter().map(read).collect()
}
