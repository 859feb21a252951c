//! Works out what a call would do: which commands it runs, and which files it reads and changes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::tool_call::ToolCall;
use crate::files::{home, normalise};
use crate::source::settings::matches_wildcards;
use crate::text::shell::{Script, TooComplex};

/// The programs that show nothing of a file's content. Any other is taken to read its operands.
const NOT_READERS: [&str; 18] = [
    "[", "basename", "cd", "chmod", "dirname", "du", "echo", "find", "ls", "mkdir", "printf",
    "realpath", "rm", "rmdir", "stat", "tee", "test", "touch",
];
/// The programs that change every file that they are given.
const WRITERS: [&str; 10] =
    ["chmod", "chown", "mv", "rm", "rmdir", "shred", "tee", "touch", "truncate", "unlink"];
/// The programs that change only the last file that they are given.
const COPIERS: [&str; 4] = ["cp", "install", "ln", "rsync"];
/// Each path is checked from every folder that a line enters, so only this many `cd`s are followed.
const MOST_FOLDER_CHANGES: usize = 16;

#[derive(Default)]
pub struct CallEffects {
    /// Each has no quotes, and one space between its words.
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

        let mut read: Vec<&str> = script.read.iter().map(String::as_str).collect();
        let mut changed: Vec<&str> = script.written.iter().map(String::as_str).collect();
        for words in &script.commands {
            let Some((program, arguments)) = words.split_first() else { continue };
            let program = program.as_str();
            // A wrapper's words are judged in the command that it runs.
            if !NOT_READERS.contains(&program) && !script.wrappers.contains(program) {
                read.extend(operands(arguments));
            }
            if WRITERS.contains(&program) || edits_in_place(program, arguments) {
                changed.extend(operands(arguments));
            } else if COPIERS.contains(&program) {
                changed.extend(operands(arguments).next_back());
            }
        }

        let folders = working_folders(&script, cwd);
        Ok(Self {
            commands: script.commands.iter().map(|words| words.join(" ")).collect(),
            read: possible_paths(&read, &folders),
            changed: possible_paths(&changed, &folders),
        })
    }
}

fn edits_in_place(program: &str, arguments: &[String]) -> bool {
    matches!(program, "sed" | "perl")
        && arguments.iter().any(|word| word.starts_with("-i") || word == "--in-place")
}

/// The parts of a command's arguments that may name files.
fn operands(arguments: &[String]) -> impl DoubleEndedIterator<Item = &str> {
    arguments.iter().filter_map(|word| operand(word))
}

/// The part of a word that may name a file: `a` in `a`, `--file=a`, `if=a` and `@a`.
fn operand(word: &str) -> Option<&str> {
    let value = word.rsplit('=').next()?.trim_start_matches('@');
    let may_be_path = !value.is_empty() && !value.starts_with('-') && !value.contains('\n');
    may_be_path.then_some(value)
}

/// `cwd`, and each folder that the script enters. A `cd` may fail, or be in a subshell, so a
/// relative path may start from any of them.
fn working_folders(script: &Script, cwd: &Path) -> Vec<PathBuf> {
    let destinations = script.commands.iter().filter_map(|words| folder_entered(words));
    let mut folders = vec![cwd.to_owned()];
    for destination in destinations.take(MOST_FOLDER_CHANGES) {
        let current = folders.last().map_or(cwd, PathBuf::as_path);
        folders.push(resolve(current, destination));
    }
    folders
}

/// `app`, for `cd app`.
fn folder_entered(command: &[String]) -> Option<&str> {
    match command {
        [program, arguments @ ..] if program == "cd" || program == "pushd" => {
            operands(arguments).next()
        }
        _ => None,
    }
}

/// Every path that one of `words` may name, from any of `folders`.
fn possible_paths(words: &[&str], folders: &[PathBuf]) -> Vec<PathBuf> {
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

/// The path that `word` names from `folder`. Of the shell's variables, it knows `HOME` and `PWD`.
fn resolve(folder: &Path, word: &str) -> PathBuf {
    let after = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix));
    if let Some(below_home) = after(&["~/", "$HOME/", "${HOME}/"])
        && let Some(home) = home()
    {
        return normalise(&home.join(below_home));
    }
    let path = after(&["$PWD/", "${PWD}/"]).unwrap_or(word);
    normalise(&folder.join(path))
}

/// The files that a `*` in the last part of `path` stands for.
fn expand_star(path: &Path) -> Vec<PathBuf> {
    if let Some(pattern) = path.file_name().and_then(OsStr::to_str)
        && pattern.contains('*')
        && let Some(folder) = path.parent()
    {
        return files_matching(pattern, folder);
    }
    Vec::new()
}

fn files_matching(pattern: &str, folder: &Path) -> Vec<PathBuf> {
    // What kfc cannot list, the shell could not list either.
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let mut files = Vec::new();
    for entry in entries {
        let Ok(entry) = entry else { continue };
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // As in the shell, a `*` does not stand for a leading dot.
        let is_hidden = name.starts_with('.') && !pattern.starts_with('.');
        if !is_hidden && matches_wildcards(pattern, &name) {
            files.push(entry.path());
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(line: &str) -> CallEffects {
        CallEffects::of_line(line, Path::new("p")).unwrap()
    }

    #[test]
    fn a_copy_reads_its_files_and_changes_only_the_last() {
        let copy = effects("sudo cp -r a b");
        assert_eq!(copy.read, ["p/a", "p/b"].map(PathBuf::from));
        assert_eq!(copy.changed, ["p/b"].map(PathBuf::from));
    }

    #[test]
    fn a_path_may_start_from_any_folder_that_the_line_enters() {
        let removal = effects("cd a && cd b; rm x");
        assert_eq!(removal.changed, ["p/x", "p/a/x", "p/a/b/x"].map(PathBuf::from));
        assert!(removal.read.is_empty());
    }
}
