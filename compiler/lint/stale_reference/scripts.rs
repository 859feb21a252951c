//! Finds the hooks and servers whose script is missing.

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

pub fn check<'a>(
    project: &'a Project,
    present: &'a PresentFiles<'a>,
    past: &'a PastFiles<'a>,
) -> Diagnostics {
    let judge = ScriptJudge { project, present, past };
    let mut found = Diagnostics::default();
    for file in &project.in_place.settings {
        let items = file.items.iter().filter(|item| item.section != SettingsSection::Permissions);
        let mut commands = Vec::new();
        for item in items {
            collect_commands(&item.written, &mut commands);
        }
        for script in commands.iter().flat_map(|command| judge.missing_in(command)) {
            let Ok(text) = Text::read_plain(&project.tree, &file.path) else { continue };
            for (start, written) in text.as_str().match_indices(script.as_str()) {
                found.push(judge.report(&script, &text.span(start..start + written.len())));
            }
        }
    }

    for hook in project.settings.hooks.values().flatten().flat_map(|group| &group.hooks) {
        for script in hook.command.iter().flat_map(|command| judge.missing_in(command)) {
            let finding = judge.report(&script, &hook.span);
            // The span is that of the whole hook.
            found.push(Diagnostic { replacement: None, ..finding });
        }
    }
    found
}

/// Every client has a hook's or a server's line under one of these keys, at some depth.
fn collect_commands(value: &Json, commands: &mut Vec<String>) {
    match value {
        Json::Array(items) => items.iter().for_each(|item| collect_commands(item, commands)),
        // A command with a folder of its own does not start from the project's.
        Json::Object(keys) if !keys.contains_key("cwd") => {
            let line = ["command", "bash", "args"].into_iter().filter_map(|key| keys.get(key));
            let words = line.flat_map(|value| {
                value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
            });
            commands.push(words.filter_map(Json::as_str).collect::<Vec<_>>().join(" "));
            keys.values().for_each(|value| collect_commands(value, commands));
        }
        _ => {}
    }
}

struct ScriptJudge<'a> {
    project: &'a Project,
    present: &'a PresentFiles<'a>,
    past: &'a PastFiles<'a>,
}

impl ScriptJudge<'_> {
    fn missing_in(&self, command: &str) -> Vec<RelPath> {
        // Such a command looks for its script first, or runs it somewhere else.
        let is_indirect = ["[ -", "test -", "cd ", "--directory", "docker "];
        if is_indirect.iter().any(|sign| command.contains(sign)) {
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

fn scripts_in(command: &str) -> Vec<RelPath> {
    let unquoted = command.replace(['"', '\''], "");
    let script = |word: &str| {
        let after_folder = PROJECT_FOLDER_ENDINGS.iter().find_map(|end| word.split_once(end));
        let written = after_folder.map_or(word, |(_, rest)| rest);
        let is_plain = written.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let path = RelPath::new(written).filter(|_| is_plain && word.contains('/'))?;
        SCRIPT_EXTENSIONS.iter().any(|extension| path.has_extension(extension)).then_some(path)
    };
    unquoted.split_whitespace().filter_map(script).collect()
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
