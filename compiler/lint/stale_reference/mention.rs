//! Finds the words in Markdown that may name a file or a task.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::diagram;
use super::runner::{self, TaskCall, TaskInCommand};
use crate::text::lines;
use crate::text::markdown::{self, CodeRanges, MarkdownCode};

const SHELLS: [&str; 8] = ["", "bash", "sh", "shell", "zsh", "console", "powershell", "fish"];
/// What may stand around a path in a sentence or a command.
const OPENERS: [char; 7] = ['(', '[', '"', '\'', '*', '“', '（'];
const CLOSERS: [char; 14] =
    [')', ']', '"', '\'', '*', '”', '）', '.', ',', ';', ':', '!', '?', '。'];

pub struct Mention {
    pub kind: MentionKind,
    /// The path or the task. It is the text at `range`, except that a link's path is decoded, and a
    /// diagram's has the folders above it.
    pub name: String,
    pub range: Range<usize>,
    /// The start of the fenced block that holds it.
    pub block: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum MentionKind {
    Path(PathForm),
    Task(TaskCall),
}

/// How a path is written. Some forms are better evidence than others that a file is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathForm {
    Link,
    Import,
    /// The whole of a code span.
    Code,
    /// A word of a sentence or of a command.
    Word,
    /// An entry in a drawing of a folder's tree.
    Diagram,
}

impl PathForm {
    /// A reader can work out which file a shortened path means, but a program cannot.
    pub fn must_be_exact(self) -> bool {
        matches!(self, Self::Link | Self::Import)
    }
}

/// The mentions in the order of the text. No two of them overlap.
pub fn find(text: &str) -> Vec<Mention> {
    let mut finder = MentionFinder { text, block: None, found: Vec::new() };
    finder.add_links_and_imports();
    let code = MarkdownCode::of(text);
    for span in code.spans {
        if text[span.clone()].trim().contains(' ') {
            finder.add_command(span);
        } else {
            finder.add_path(span, PathForm::Code);
        }
    }
    finder.add_prose(&code.ranges);
    for block in code.fenced {
        finder.add_block(block.range, &block.info);
    }

    // The same text may have been found twice, as a link and as a word of the prose.
    let mut found = finder.found;
    found.sort_by_key(|mention| mention.range.start);
    found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    found
}

struct MentionFinder<'t> {
    text: &'t str,
    block: Option<usize>,
    found: Vec<Mention>,
}

impl MentionFinder<'_> {
    fn add_links_and_imports(&mut self) {
        for link in markdown::destinations(self.text) {
            let destination = &self.text[link.range.clone()];
            let written = destination.split(['#', '?']).next().unwrap_or(destination);
            // Cursor writes its links to files with this scheme.
            let path = written.strip_prefix("mdc:").unwrap_or(written);
            let name = percent_decode_str(path).decode_utf8_lossy();
            // A link's destination is the only kind of path that may have spaces.
            if is_path(&name.replace(' ', "-")) {
                let end = link.range.start + written.len();
                self.push(MentionKind::Path(PathForm::Link), &name, end - path.len()..end);
            }
        }
        for range in markdown::imports(self.text) {
            self.add_path(range, PathForm::Import);
        }
    }

    fn add_prose(&mut self, code: &CodeRanges) {
        let text = self.text;
        // In prose only a word with a slash counts as a path, and most lines have none.
        for (start, line) in lines(text).filter(|(_, line)| line.contains('/')) {
            for word in words(text, start..start + line.len()) {
                if text[word.clone()].contains('/') && !code.holds(word.start) {
                    self.add_path(word, PathForm::Word);
                }
            }
        }
    }

    fn add_block(&mut self, block: Range<usize>, language: &str) {
        self.block = Some(block.start);
        let code = &self.text[block.clone()];
        let entries = diagram::entries(code);
        if !entries.is_empty() {
            for entry in entries.into_iter().filter(|entry| is_path(&entry.path)) {
                let range = block.start + entry.range.start..block.start + entry.range.end;
                self.push(MentionKind::Path(PathForm::Diagram), &entry.path, range);
            }
        } else if SHELLS.contains(&language) {
            for (offset, line) in lines(code) {
                let command = line.split(" #").next().unwrap_or(line);
                if !command.trim_start().starts_with('#') {
                    self.add_command(block.start + offset..block.start + offset + command.len());
                }
            }
        }
    }

    fn add_command(&mut self, line: Range<usize>) {
        let text = self.text;
        let words: Vec<_> = words(text, line).collect();
        let ends_command =
            |word: &Range<usize>| matches!(&text[word.clone()], "&&" | "||" | "|" | ";");
        for command in words.split(ends_command) {
            let written: Vec<_> = command.iter().map(|word| &text[word.clone()]).collect();
            if let Some(TaskInCommand { call, position }) = runner::task_in(&written) {
                self.push(MentionKind::Task(call), written[position], command[position].clone());
            }
            let inputs = written.iter().take_while(|word| !makes_or_removes_what_follows(word));
            for (word, range) in inputs.zip(command) {
                if word.contains('/') {
                    self.add_path(range.clone(), PathForm::Word);
                }
            }
        }
    }

    fn add_path(&mut self, range: Range<usize>, form: PathForm) {
        let rest = self.text[range.clone()].trim_start().trim_start_matches(OPENERS);
        let start = range.end - rest.len();
        // A line number, an anchor or a test's name may follow.
        let path = rest.split([':', '#']).next().unwrap_or(rest).trim_end();
        let path = if form == PathForm::Code { path } else { path.trim_end_matches(CLOSERS) };
        // A `*` before the path is emphasis in prose, but a wildcard in a code span.
        let follows_wildcard = form == PathForm::Code && self.text[..start].ends_with('*');
        let is_glob = follows_wildcard || rest.contains("/*");
        if is_path(path) && !is_glob && !rest.contains("://") {
            self.push(MentionKind::Path(form), path, start..start + path.len());
        }
    }

    fn push(&mut self, kind: MentionKind, name: &str, range: Range<usize>) {
        self.found.push(Mention { kind, name: name.into(), range, block: self.block });
    }
}

fn words(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = within.start;
    text[within].split_inclusive(char::is_whitespace).filter_map(move |piece| {
        let word = start..start + piece.trim_end().len();
        start += piece.len();
        (!word.is_empty()).then_some(word)
    })
}

/// The paths after such a word need not exist.
fn makes_or_removes_what_follows(word: &str) -> bool {
    ["mkdir", "touch", "rm", "mv", "tee", "git", "-o"].contains(&word)
        || word.starts_with('>')
        || word.starts_with("--out")
}

/// Whether a word is shaped like one real path: no glob, variable, placeholder or address.
fn is_path(word: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@".contains(c);
    word.chars().all(is_plain)
        && word.contains(char::is_alphabetic)
        && (word.contains('/') || has_extension(word))
        && !word.starts_with(['-', '@'])
        && !word.contains("...")
        && !word.contains("//")
}

/// `a.rs` has one, and `v1.2`, `.rs` and `User.findById` do not.
pub fn has_extension(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && extension.starts_with(|c: char| c.is_ascii_lowercase())
            && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        find(text).into_iter().map(|mention| mention.name).collect()
    }

    #[test]
    fn a_path_is_found_without_what_surrounds_it() {
        let text =
            "See `a.rs:12`, (src/b.rs), **c/d/**, [e](<f g.md#top>), [h](mdc:i/j.ts) and @k.md.";
        assert_eq!(names(text), ["a.rs", "src/b.rs", "f g.md", "i/j.ts", "k.md"]);
    }

    #[test]
    fn globs_placeholders_and_addresses_are_no_paths() {
        let text =
            "`src/*.rs` `*.test.ts` `<name>/a.md` `$HOME/a` `~/a.md` https://a.b/c.md `@scope/x`";
        assert!(names(text).is_empty(), "{:?}", names(text));
    }

    #[test]
    fn a_command_names_its_task_and_its_inputs_but_not_its_outputs() {
        let text = "```sh\n# make sure\nmake lint && python a/b.py > out/c.txt # see d/e\n```\n";
        assert_eq!(names(text), ["lint", "a/b.py"]);
    }
}
