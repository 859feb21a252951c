//! Decides whether a task that a command names is missing.

use std::sync::OnceLock;

use super::present::PresentFiles;
use super::rule::{LESS_SURE, RULE};
use super::runner::{TaskCall, TaskRunner};
use super::wording::Stance;
use crate::diagnostic::{Diagnostic, Span};
use crate::files::{RelPath, Tree};
use crate::process::git_history;
use crate::source::module::{Kind, Module};
use crate::text::Text;

/// A command seldom says which folder it is run in, so a task in any folder will do.
pub struct TaskJudge<'a> {
    tree: &'a Tree,
    present: &'a PresentFiles<'a>,
    /// For each runner, the text of its files.
    files: [OnceLock<Vec<Text>>; TaskRunner::COUNT],
    /// For each runner, the lines that those files have ever gained or lost.
    patches: [OnceLock<String>; TaskRunner::COUNT],
}

impl<'a> TaskJudge<'a> {
    pub fn new(tree: &'a Tree, present: &'a PresentFiles<'a>) -> Self {
        Self { tree, present, files: Default::default(), patches: Default::default() }
    }

    /// `stance` is slow, so it is called only for a task that may be reported.
    pub fn judge(
        &self,
        TaskCall { runner, is_certain }: TaskCall,
        task: &str,
        module: &Module,
        stance: &dyn Fn() -> Stance,
        span: &Span,
    ) -> Option<Diagnostic> {
        let files = self.files_of(runner);
        if files.iter().any(|file| runner.may_define(file.as_str(), task)) {
            return None;
        }
        let once_existed = self.was_defined(runner, task);
        let could_exist = is_certain && !files.is_empty();
        if !once_existed && !could_exist {
            return None;
        }
        let stance = match stance() {
            Stance::KnownToBeAbsent => return None,
            Stance::Hypothetical if !once_existed => return None,
            stance => stance,
        };

        let more = if once_existed { " any more" } else { "" };
        let finding = RULE.says(format!("{} `{task}`{more}", runner.lacks())).at(span);
        let finding = finding.hint("name the command that does this now, or remove the line");
        // Skills, agents and commands are often copied from elsewhere, with that project's tasks.
        let describes_project =
            matches!(module.header.role.kind(), Kind::Instructions | Kind::Rule);
        let is_sure = stance == Stance::Plain && (once_existed || describes_project);
        Some(if is_sure { finding } else { finding.into_note().because(LESS_SURE) })
    }

    fn files_of(&self, runner: TaskRunner) -> &[Text] {
        self.files[runner as usize].get_or_init(|| {
            let tracked = self.present.all().iter().filter(|path| runner.reads(path));
            let mut paths: Vec<_> = tracked.filter_map(|path| RelPath::new(path)).collect();
            // The one at the top may not be tracked yet.
            paths.push(RelPath::fixed(runner.file()));
            // It may not exist either, and a file that cannot be read defines no task.
            paths.iter().filter_map(|path| Text::read_plain(self.tree, path).ok()).collect()
        })
    }

    fn was_defined(&self, runner: TaskRunner, task: &str) -> bool {
        let patches = self.patches[runner as usize].get_or_init(|| {
            let files = format!(":(glob,icase)**/{}", runner.file());
            // Without git there is no history.
            let bytes = git_history::patches(self.tree.root(), &files).unwrap_or_default();
            String::from_utf8_lossy(&bytes).into()
        });
        let mut added_lines = patches.lines().filter_map(|line| line.strip_prefix('+'));
        added_lines.any(|line| runner.defines(line, task))
    }
}
