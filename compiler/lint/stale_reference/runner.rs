//! The programs that run a project's named tasks: how each is called, and how it defines one.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskRunner {
    Node,
    Make,
    Just,
    Cargo,
    Python,
}

#[derive(Clone, Copy)]
pub struct TaskCall {
    pub runner: TaskRunner,
    /// The name can only be a task. In `yarn lint` it could also be a program or a subcommand.
    pub is_certain: bool,
}

/// A task that a command runs.
pub struct TaskInCommand {
    pub call: TaskCall,
    /// Which of the command's words is the task's name.
    pub position: usize,
}

/// The flags that take the next word as their value.
const FLAGS_WITH_A_VALUE: [&str; 12] = [
    "-C",
    "-F",
    "-f",
    "-w",
    "--cwd",
    "--dir",
    "--directory",
    "--filter",
    "--prefix",
    "--project",
    "--with",
    "workspace",
];
/// The package managers' own subcommands that are also common names of scripts.
const SUBCOMMANDS: [&str; 9] =
    ["add", "audit", "create", "dedupe", "install", "pack", "publish", "update", "version"];

/// `None` if the `words` are not a command that runs a task.
pub fn task_in(words: &[&str]) -> Option<TaskInCommand> {
    let positions = operand_positions(words);
    let operands: Vec<_> = positions.iter().map(|&position| words[position]).collect();
    let task = task_among(&operands)?;
    let position = *positions.get(task.position)?;
    is_task_name(words[position]).then_some(TaskInCommand { position, ..task })
}

/// The positions of the words that are not flags, their values, variables or a shell's prompt.
fn operand_positions(words: &[&str]) -> Vec<usize> {
    let mut positions = Vec::new();
    let mut rest = words.iter().enumerate();
    while let Some((position, word)) = rest.next() {
        if FLAGS_WITH_A_VALUE.contains(word) {
            rest.next();
        } else if !word.starts_with('-') && !word.contains('=') && *word != "$" {
            positions.push(position);
        }
    }
    positions
}

/// Says where the task's name belongs, which is past the end if the command gives none.
fn task_among(operands: &[&str]) -> Option<TaskInCommand> {
    use TaskRunner::{Cargo, Just, Make, Node, Python};

    let certain =
        |runner, position| TaskInCommand { call: TaskCall { runner, is_certain: true }, position };
    let possible =
        |runner, position| TaskInCommand { call: TaskCall { runner, is_certain: false }, position };
    Some(match operands {
        ["npm" | "pnpm", "run" | "run-script", ..] => certain(Node, 2),
        ["yarn" | "bun", "run", ..] => possible(Node, 2),
        ["pnpm" | "yarn", name, ..] if !SUBCOMMANDS.contains(name) => possible(Node, 1),
        ["make", ..] => certain(Make, 1),
        ["just", ..] => certain(Just, 1),
        ["cargo", ..] => possible(Cargo, 1),
        ["uv" | "poetry" | "pdm" | "hatch" | "rye", "run", "poe", ..] => possible(Python, 3),
        ["uv" | "poetry" | "pdm" | "hatch" | "rye", "run", ..] => possible(Python, 2),
        ["poe", ..] => possible(Python, 1),
        _ => return None,
    })
}

fn is_task_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
}

impl TaskRunner {
    pub const COUNT: usize = 5;

    /// The start of the message for a missing task, whose name follows.
    pub fn lacks(self) -> &'static str {
        match self {
            Self::Node => "no package.json has the script",
            Self::Make => "no Makefile has the target",
            Self::Just => "no justfile has the recipe",
            Self::Cargo => "Cargo's configuration has no alias",
            Self::Python => "no pyproject.toml has the script",
        }
    }

    /// The usual name of the file that defines its tasks.
    pub fn file(self) -> &'static str {
        match self {
            Self::Node => "package.json",
            Self::Make => "Makefile",
            Self::Just => "justfile",
            Self::Cargo => ".cargo/config.toml",
            Self::Python => "pyproject.toml",
        }
    }

    /// Whether the file at `path` may define tasks for this runner.
    pub fn reads(self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        // The first letters of `Makefile` and `justfile` are left off, as they may be either case.
        match self {
            Self::Make => {
                name.contains("akefile") || name.ends_with(".mk") || name.ends_with(".make")
            }
            Self::Just => name.ends_with("ustfile") || name.ends_with(".just"),
            Self::Node | Self::Cargo | Self::Python => path.ends_with(self.file()),
        }
    }

    /// Whether one line of such a file surely defines the task.
    pub fn defines(self, line: &str, task: &str) -> bool {
        match self {
            Self::Node => value_of(line, task, ':').is_some_and(is_command),
            Self::Cargo | Self::Python => value_of(line, task, '=').is_some_and(is_command),
            Self::Make => make_targets(line).any(|target| target == task),
            Self::Just => {
                let line = line.trim_start_matches("alias ").trim_start_matches('@');
                line.contains(':') && line.split([' ', ':']).next() == Some(task)
            }
        }
    }

    /// Whether the file may make the command work: by a task, a pattern or a dependency.
    pub fn may_define(self, file: &str, task: &str) -> bool {
        match self {
            Self::Node => file.contains(&format!("\"{task}\"")),
            Self::Cargo | Self::Python => file.contains(task),
            Self::Make => {
                file.lines().flat_map(make_targets).any(|target| may_stand_for(target, task))
            }
            Self::Just => {
                let module = task.split("::").next().unwrap_or(task);
                let is_module = |line: &str| line.starts_with("mod") && line.contains(module);
                file.lines().any(|line| self.defines(line, task) || is_module(line))
            }
        }
    }
}

/// The value in a line such as `"key": "value",` or `key = "value"`.
fn value_of<'l>(line: &'l str, key: &str, separator: char) -> Option<&'l str> {
    let rest = line.trim_start().trim_start_matches('"').strip_prefix(key)?;
    Some(rest.trim_start_matches(['"', ' ']).strip_prefix(separator)?.trim())
}

/// Tells a script from a dependency, which is written alike but has a version as its value.
fn is_command(value: &str) -> bool {
    let text = value.trim_start_matches(['"', '\'', '[']);
    text.starts_with(|c: char| c.is_alphabetic() || c == '.')
        && !["workspace:", "catalog:", "latest"].iter().any(|version| text.starts_with(version))
}

/// The targets before the colon, if the line starts a rule.
fn make_targets(line: &str) -> impl Iterator<Item = &str> {
    let is_recipe_or_comment = line.starts_with(['\t', '#']);
    let targets = match line.split_once(':') {
        // `:=` sets a variable.
        Some((targets, rest)) if !is_recipe_or_comment && !rest.starts_with('=') => targets,
        _ => "",
    };
    targets.split_whitespace()
}

/// Whether a Makefile's `target` can match `task`. A `%` or a variable in it matches any text.
fn may_stand_for(target: &str, task: &str) -> bool {
    let Some((before, _)) = target.split_once(['%', '$']) else { return target == task };
    let after = target.rsplit(['%', ')', '}']).next().unwrap_or(target);
    task.starts_with(before) && task.ends_with(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(command: &str) -> Option<&str> {
        let words: Vec<_> = command.split(' ').collect();
        task_in(&words).map(|task| words[task.position])
    }

    #[test]
    fn the_task_is_found_among_flags_and_variables() {
        assert_eq!(task("$ CI=1 pnpm --filter web run test:e2e -- --watch"), Some("test:e2e"));
        assert_eq!(task("make -j4 -C docs V=1 html"), Some("html"));
        assert_eq!(task("uv run poe lint"), Some("lint"));
        for other in ["pnpm install", "npm run <script>", "make", "npx lint"] {
            assert_eq!(task(other), None, "{other}");
        }
    }

    #[test]
    fn a_dependency_defines_no_script_and_a_pattern_may_define_a_target() {
        assert!(TaskRunner::Node.defines(r#"  "lint": "eslint .","#, "lint"));
        assert!(!TaskRunner::Node.defines(r#"  "eslint": "^9.0.0","#, "eslint"));
        assert!(TaskRunner::Make.may_define("test-%: build\n", "test-web"));
        assert!(!TaskRunner::Make.may_define("test-%: lint\n.PHONY: lint\n", "lint"));
    }
}
