//! Finds the paths, globs and commands that an agent is told of, and that do not exist.
//!
//! Text also names examples, build output and files that are yet to be made. So a name that is
//! missing is a warning only with evidence that it should be there, mostly from git's history. It
//! never runs a command that the text names.

mod diagram;
pub mod mention;
mod past;
mod paths;
mod present;
mod rule;
mod rule_globs;
mod runner;
mod scripts;
mod tasks;
pub mod wording;

use super::stage::{AllSources, Lint, LintCheck};
use crate::diagnostic::Diagnostics;
use crate::files::parallel;
use crate::source::module::{Kind, Module, ParsedModule};
use crate::source::native::Installed;
use mention::MentionKind;
use past::PastFiles;
use paths::PathJudge;
use present::PresentFiles;
use tasks::TaskJudge;
use wording::Wording;

pub static LINT: Lint = Lint { rules: &[&rule::RULE], checks: &[LintCheck::AllSources(check)] };

fn check(sources: &AllSources<'_>, diagnostics: &mut Diagnostics) {
    let project = sources.project;
    let present = PresentFiles::new(&project.tree);
    let past = PastFiles::new(project.tree.root());
    let tasks = TaskJudge::new(&project.tree, &present);

    let modules = modules_about_this_repository(sources);
    let found = parallel::map(&modules, |module| {
        let paths = PathJudge::new(module, &present, &past);
        let mut found = rule_globs::check(module, &present, &past);
        found.extend(check_text(module, &paths, &tasks));
        found
    });
    diagnostics.extend(found.into_iter().flatten());
    diagnostics.extend(scripts::check(project, &present, &past));
}

/// Other people's text is about their repositories, and the wiki is about what once was.
fn modules_about_this_repository<'a>(sources: &AllSources<'a>) -> Vec<&'a Module> {
    let tree = &sources.project.tree;
    let installed = Installed::in_project(tree);
    let mut modules = Vec::new();
    for &ParsedModule { file, module } in sources.modules {
        let path = &file.entry.path;
        let is_other_peoples =
            file.is_third_party || tree.is_mounted(path) || installed.lock_for(path).is_some();
        if !is_other_peoples && !matches!(module.header.role.kind(), Kind::Wiki | Kind::Scaffold) {
            modules.push(module);
        }
    }
    modules
}

fn check_text(module: &Module, paths: &PathJudge<'_>, tasks: &TaskJudge<'_>) -> Diagnostics {
    let mut found = Diagnostics::default();
    for text in module.body.texts() {
        let wording = Wording::of(text.as_str());
        for mention in mention::find(text.as_str()) {
            let span = text.span(mention.range.clone());
            let stance = || wording.stance_at(&mention);
            found.extend(match mention.kind {
                MentionKind::Task(call) => tasks.judge(call, &mention.name, module, &stance, &span),
                MentionKind::Path(form) => paths.judge(form, &mention.name, &stance, &span),
            });
        }
    }
    found
}
