//! Works out what a call would do: which commands it runs, and which files it reads and changes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::tool_call::ToolCall;
use crate::files::{home, normalise};
use crate::source::settings::matches_wildcards;
use crate::text::shell::{Script, TooComplex};

/// The programs that take the names of files, or text, and show nothing of a file's content.
const NOT_READERS: &str = "[ basename cd chmod dirname du echo find ls mkdir printf realpath rm rmdir stat tee test touch";
/// The programs that change every file that they are given.
const WRITERS: &str = "chmod chown mv rm rmdir shred tee touch truncate unlink";
/// Those that change only the last.
const COPIERS: &str = "cp install ln rsync";
/// A line with more `cd`s than this is checked as if it stayed in the last of them.
const MOST_FOLDERS: usize = 16;

#[derive(Default)]
pub struct CallEffects {
    /// Each with one space between its words.
    pub commands: Vec<String>,
    pub read: Vec<PathBuf>,
    pub changed: Vec<PathBuf>,
}

impl CallEffects {
    pub fn of(call: &ToolCall) -> io::Result<Self> {
        let path = |key| Vec::from_iter(call.text(key).map(|path| resolve(&call.cwd, path)));
        Ok(match call.name.as_str() {
            "Bash" => Self::of_line(call.text("command").unwrap_or_default(), &call.cwd)?,
            "Read" => Self { read: path("file_path"), ..Self::default() },
            "Grep" => Self { read: path("path"), ..Self::default() },
            "Write" => Self { changed: path("file_path"), ..Self::default() },
            "Edit" | "MultiEdit" => {
                Self { read: path("file_path"), changed: path("file_path"), ..Self::default() }
            }
            _ => Self::default(),
        })
    }

    fn of_line(line: &str, cwd: &Path) -> io::Result<Self> {
        let script = Script::parse(line).map_err(|TooComplex| {
            io::Error::other("the command is too complex to check; run it in smaller steps")
        })?;

        // A `cd` may fail, or be in a subshell, so a path may start from any of these folders.
        let mut folders = vec![cwd.to_owned()];
        let mut read: Vec<&str> = script.read.iter().map(String::as_str).collect();
        let mut changed: Vec<&str> = script.written.iter().map(String::as_str).collect();
        for words in &script.commands {
            let Some((program, arguments)) = words.split_first() else { continue };
            let operands: Vec<&str> = arguments.iter().filter_map(|word| operand(word)).collect();
            let is_among = |list: &str| list.split(' ').any(|name| name == program);
            let edits_in_place = matches!(program.as_str(), "sed" | "perl")
                && arguments.iter().any(|word| word.starts_with("-i") || word == "--in-place");

            if let ("cd" | "pushd", Some(folder), Some(last)) =
                (program.as_str(), operands.first(), folders.last())
                && folders.len() <= MOST_FOLDERS
            {
                folders.push(resolve(last, folder));
            }
            // A wrapper's words are judged in the command that it runs.
            if !is_among(NOT_READERS) && !script.wrappers.contains(program) {
                read.extend(&operands);
            }
            if is_among(WRITERS) || edits_in_place {
                changed.extend(&operands);
            } else if is_among(COPIERS) {
                changed.extend(operands.last());
            }
        }

        Ok(Self {
            commands: script.commands.iter().map(|words| words.join(" ")).collect(),
            read: paths(&read, &folders),
            changed: paths(&changed, &folders),
        })
    }
}

/// The part of a word that may name a file: `a` in `a`, `--file=a`, `if=a` and `@a`.
fn operand(word: &str) -> Option<&str> {
    let value = word.rsplit('=').next()?.trim_start_matches('@');
    (!value.is_empty() && !value.starts_with('-') && !value.contains('\n')).then_some(value)
}

fn paths(words: &[&str], folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for folder in folders {
        for word in words {
            let path = resolve(folder, word);
            paths.extend(expand_star(&path));
            paths.push(path);
        }
    }
    paths
}

fn resolve(folder: &Path, word: &str) -> PathBuf {
    let below = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
    match (below(&["~/", "$HOME/", "${HOME}/"]), home()) {
        (Some(rest), Some(home)) => normalise(&home.join(rest)),
        _ => normalise(&folder.join(below(&["$PWD/", "${PWD}/"]).unwrap_or(word))),
    }
}

/// The files that a `*` in the last part of `path` stands for.
fn expand_star(path: &Path) -> Vec<PathBuf> {
    let pattern = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let Some(folder) = path.parent().filter(|_| pattern.contains('*')) else { return Vec::new() };
    // The shell could not list an unreadable folder either.
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        matches_wildcards(pattern, &name) && (pattern.starts_with('.') || !name.starts_with('.'))
    });
    matching.map(|entry| entry.path()).collect()
}
