//! Finds the hooks and servers whose script is missing.

use std::ops::Range;

use serde_json::Value as Json;

use super::past::PastFiles;
use super::present::PresentFiles;
use super::rule::RULE;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::files::RelPath;
use crate::source::native::SettingsSection;
use crate::source::project::Project;
use crate::text::Text;

const SCRIPT_EXTENSIONS: [&str; 9] = ["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "ps1"];
/// What stands for the project's folder at the start of a path.
const PROJECT_FOLDER_ENDINGS: [&str; 5] =
    ["PROJECT_DIR/", "PROJECT_DIR}/", "workspaceFolder}/", "--show-toplevel)/", "PROJECT_DIR:-.}/"];
/// A command with one of these tests for its script first, or runs it in another folder.
const SIGNS_OF_INDIRECTION: [&str; 5] = ["[ -", "test -", "cd ", "--directory", "docker "];
/// Every client keeps the command line of a hook or a server under these keys, at some depth.
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "args"];

pub fn check<'a>(
    project: &'a Project,
    present: &'a PresentFiles<'a>,
    past: &'a PastFiles<'a>,
) -> Diagnostics {
    let judge = ScriptJudge { project, present, past };
    let mut found = Diagnostics::default();
    judge.check_clients_files(&mut found);
    judge.check_own_hooks(&mut found);
    found
}

struct ScriptJudge<'a> {
    project: &'a Project,
    present: &'a PresentFiles<'a>,
    past: &'a PastFiles<'a>,
}

impl ScriptJudge<'_> {
    /// Checks the settings files that are sources in place.
    fn check_clients_files(&self, found: &mut Diagnostics) {
        for file in &self.project.in_place.settings {
            let mut commands = Vec::new();
            for item in &file.items {
                if item.section != SettingsSection::Permissions {
                    collect_commands(&item.written, &mut commands);
                }
            }
            for script in commands.iter().flat_map(|command| self.missing_in(command)) {
                self.report_in_file(&script, &file.path, found);
            }
        }
    }

    /// Parsed settings have no spans, so the file's text is searched for the script.
    fn report_in_file(&self, script: &RelPath, file: &RelPath, found: &mut Diagnostics) {
        // The file was read when the project was loaded, which reports any failure.
        let Ok(text) = Text::read_plain(&self.project.tree, file) else { return };
        for (start, written) in text.as_str().match_indices(script.as_str()) {
            let range = start..start + written.len();
            if is_whole_path(text.as_str(), &range) {
                found.push(self.report(script, &text.span(range)));
            }
        }
    }

    /// Checks the hooks of kf.yaml and of the packs.
    fn check_own_hooks(&self, found: &mut Diagnostics) {
        let groups = self.project.settings.hooks.values().flatten();
        for hook in groups.flat_map(|group| &group.hooks) {
            let Some(command) = &hook.command else { continue };
            for script in self.missing_in(command) {
                // The span covers the whole hook, so a fix would replace more than the path.
                found.push(Diagnostic { replacement: None, ..self.report(&script, &hook.span) });
            }
        }
    }

    fn missing_in(&self, command: &str) -> Vec<RelPath> {
        if SIGNS_OF_INDIRECTION.iter().any(|sign| command.contains(sign)) {
            return Vec::new();
        }
        let shipped = &self.project.inventory.shipped;
        let mut scripts = scripts_in(command);
        scripts.retain(|script| {
            !self.present.has(script)
                && !self.present.has_above(script)
                && !self.present.is_optional(script)
                && shipped.iter().all(|file| file.lands != *script)
        });
        scripts
    }

    fn report(&self, script: &RelPath, span: &Span) -> Diagnostic {
        let finding = match self.past.new_place_of(script, self.present) {
            Some(now) => RULE
                .says(format!("the script `{script}` has been renamed to `{now}`"))
                .fixed_by(now.as_str()),
            None => RULE.says(format!("the script `{script}` does not exist")),
        };
        finding.at(span).hint("correct the path, or remove what runs it")
    }
}

fn collect_commands(value: &Json, commands: &mut Vec<String>) {
    match value {
        Json::Array(items) => {
            for item in items {
                collect_commands(item, commands);
            }
        }
        // With a `cwd`, a command's paths are not relative to the project's folder.
        Json::Object(keys) if !keys.contains_key("cwd") => {
            commands.push(command_line(value));
            for inner in keys.values() {
                collect_commands(inner, commands);
            }
        }
        _ => {}
    }
}

/// Joins a command and its arguments, each of which may be a string or a list.
fn command_line(definition: &Json) -> String {
    let mut words = Vec::new();
    for key in COMMAND_KEYS {
        match &definition[key] {
            Json::Array(items) => words.extend(items.iter().filter_map(Json::as_str)),
            other => words.extend(other.as_str()),
        }
    }
    words.join(" ")
}

fn scripts_in(command: &str) -> Vec<RelPath> {
    command.replace(['"', '\''], "").split_whitespace().filter_map(as_script).collect()
}

/// `None` unless the word is the path of a script within the project.
fn as_script(word: &str) -> Option<RelPath> {
    let after_folder = PROJECT_FOLDER_ENDINGS.iter().find_map(|end| word.split_once(end));
    let written = after_folder.map_or(word, |(_, rest)| rest);
    // A name without a slash is looked up on the `PATH`.
    if !word.contains('/') || !written.chars().all(is_path_character) {
        return None;
    }
    let path = RelPath::new(written)?;
    SCRIPT_EXTENSIONS.iter().any(|extension| path.has_extension(extension)).then_some(path)
}

/// Whether `range` is all of a path from the project's folder, and not part of a longer one.
fn is_whole_path(text: &str, range: &Range<usize>) -> bool {
    if text[range.end..].starts_with(is_path_character) {
        return false;
    }
    let before = &text[..range.start];
    let before = before.strip_suffix("./").unwrap_or(before);
    let Some(folder) = before.strip_suffix('/') else {
        return !before.ends_with(is_path_character);
    };
    // The variable may be quoted, and JSON escapes the quote: `\"$CLAUDE_PROJECT_DIR\"/a.sh`.
    let folder = folder.trim_end_matches(['"', '\'', '\\']);
    PROJECT_FOLDER_ENDINGS.iter().any(|end| folder.ends_with(end.trim_end_matches('/')))
}

fn is_path_character(c: char) -> bool {
    c.is_alphanumeric() || "/._-".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_script_within_the_project_counts() {
        let line = r#"bash "$CLAUDE_PROJECT_DIR"/a/b.sh ./c.py ~/d.sh $HOME/e.sh /f.sh g/h.log"#;
        assert_eq!(scripts_in(line), [RelPath::fixed("a/b.sh"), RelPath::fixed("c.py")]);
    }
}
