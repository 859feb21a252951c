use crate::diagnostic::{Diagnostic, Level, Rule, Span};
use crate::source::project::Project;

pub static RULE: Rule = Rule {
    name: "ignored-module",
    level: Level::Warn,
    summary: "A module that git ignores is built into files that the team shares",
    explanation: "Its text reaches the output, and so the next commit, while no clone has its \
        source. If it is yours alone, move it to `local/` and create kf.local.yaml; it then reaches \
        only files that git does not track. If it is the team's, commit it.",
};

pub fn check(project: &Project) -> Vec<Diagnostic> {
    let (tree, folder) = (&project.tree, project.modules_folder());
    let paths = project.inventory.modules.iter().map(|module| &module.entry.path);
    let mut ignored: Vec<_> =
        paths.filter(|path| path.is_within(&folder) && tree.ignored.file(path)).collect();
    // Where all the sources are ignored, the whole project is one person's.
    if !ignored.is_empty() && tree.ignored.folder(&folder) {
        ignored.clear();
    }
    let local = project.local_folder();
    let report = |path| {
        RULE.says(format!(
            "git ignores {path}, but its text goes into the files that the team shares"
        ))
        .at(&Span::whole(path))
        .hint(format!("if it is yours alone, move it to {local}/ and create kf.local.yaml"))
    };
    ignored.into_iter().map(report).collect()
}
