//! Reads what was said in a client's transcript, and keeps backups of transcripts in `.kf/`.

use std::path::Path;
use std::{fs, io};

use serde_json::Value;

use crate::files::atomic::{self, FileMode};
use crate::files::{LOCAL_DIR, local};

const FOLDER: &str = "transcripts";
/// A backup holds at most this much of the end of a transcript.
pub const MOST_BYTES: u64 = 4 << 20;
const MOST_BACKUPS: usize = 10;

/// Where each client's record names its speaker, as JSON pointers.
const SPEAKER_POINTERS: [&str; 4] = ["/message/role", "/payload/role", "/role", "/type"];
/// Each client nests a message's text differently, but always under these keys.
const TEXT_KEYS: [&str; 5] = ["payload", "data", "message", "content", "text"];

pub struct TranscriptMessage {
    /// Counted from 1.
    pub line: usize,
    /// In the client's own spelling, such as `user` or `assistant.message`.
    pub speaker: Option<String>,
    pub text: String,
}

impl TranscriptMessage {
    pub fn is_by_user(&self) -> bool {
        self.speaker.as_ref().is_some_and(|speaker| speaker.starts_with("user"))
    }

    pub fn is_by_assistant(&self) -> bool {
        self.speaker.as_ref().is_some_and(|speaker| speaker.starts_with("assistant"))
    }
}

/// The messages of a transcript, which has a JSON record on each line.
pub fn messages(transcript: &[u8]) -> Vec<TranscriptMessage> {
    let transcript = String::from_utf8_lossy(transcript);
    (1..).zip(transcript.lines()).filter_map(|(number, line)| message_on(number, line)).collect()
}

fn message_on(number: usize, line: &str) -> Option<TranscriptMessage> {
    // A line that is not JSON is taken as plain text.
    let record = serde_json::from_str(line).unwrap_or_else(|_| Value::from(line));
    let text = texts_in(&record).join("\n");
    // `isMeta` marks what the client put in by itself.
    if text.trim().is_empty() || record["isMeta"] == true {
        return None;
    }
    let speaker = SPEAKER_POINTERS.iter().find_map(|pointer| record.pointer(pointer)?.as_str());
    Some(TranscriptMessage { line: number, speaker: speaker.map(Into::into), text })
}

/// Tool calls and their output are left out: they are most of a transcript, and can be run again.
fn texts_in(record: &Value) -> Vec<&str> {
    match record {
        Value::String(text) => vec![text],
        Value::Array(parts) => parts.iter().flat_map(texts_in).collect(),
        _ if record["type"].as_str().is_some_and(|kind| kind.starts_with("tool")) => Vec::new(),
        _ => TEXT_KEYS.iter().filter_map(|key| record.get(key)).flat_map(texts_in).collect(),
    }
}

/// Returns the backup's path, relative to the project. `local` is the project's `.kf/`.
pub fn back_up(transcript: &[u8], local: &Path, conversation: &str) -> io::Result<String> {
    let folder = local::folder(&local.join(FOLDER))?;
    let name = format!("{conversation}.jsonl");
    atomic::write(&folder.join(&name), transcript, FileMode::Private)?;
    local::keep_newest(&folder, MOST_BACKUPS);
    Ok(backup_path(&name))
}

pub struct TranscriptBackup {
    /// Relative to the project.
    pub path: String,
    pub messages: Vec<TranscriptMessage>,
}

/// In the order of their names. A hook may prune them at any moment, so one that cannot be read
/// is passed over.
pub fn backups(project: &Path) -> Vec<TranscriptBackup> {
    let Ok(files) = fs::read_dir(project.join(LOCAL_DIR).join(FOLDER)) else { return Vec::new() };
    let mut files: Vec<_> =
        files.flatten().filter(|file| file.file_type().is_ok_and(|kind| kind.is_file())).collect();
    files.sort_by_key(fs::DirEntry::file_name);

    let mut backups = Vec::new();
    for file in files {
        if let Ok(transcript) = fs::read(file.path()) {
            let path = backup_path(&file.file_name().to_string_lossy());
            backups.push(TranscriptBackup { path, messages: messages(&transcript) });
        }
    }
    backups
}

fn backup_path(name: &str) -> String {
    format!("{LOCAL_DIR}/{FOLDER}/{name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_people_and_the_model_said_is_a_message() {
        let transcript = br#"{"message": {"role": "user", "content": "fix it"}}
            {"message": {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]}}
            {"isMeta": true, "message": {"role": "user", "content": "a reminder"}}
            {"type": "assistant.message", "data": {"content": "Fixed."}}"#;

        let [request, answer] = &messages(transcript)[..] else { panic!("expected two") };

        assert!(request.is_by_user() && request.text == "fix it");
        assert!(answer.is_by_assistant() && answer.text == "Fixed." && answer.line == 4);
    }
}
