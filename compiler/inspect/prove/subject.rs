//! The project that is being proven: its files, where their lines came from, and its settings.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde_json::Value as Json;

use super::asked::AskedSettings;
use super::mark::StubMark;
use crate::diagnostic::{Diagnostics, rules};
use crate::engine::{Build, Compilation, Planned, Session};
use crate::files::{RelPath, Tree};
use crate::inspect::context::{ClientContext, client_contexts};
use crate::source::binding::Launch;
use crate::source::module::items;
use crate::source::native::SettingsItem;
use crate::source::project::Project;
use crate::source::target::Target;
use crate::text::Text;

pub struct ProofSubject<'s> {
    pub project: &'s Project,
    /// What kfc has written in the project's folder. There is none without kf.yaml.
    compilation: Option<&'s Compilation<'s>>,
    /// What each client's binding says that it loads.
    pub contexts: Vec<ClientContext>,
    /// The globs of each path rule, by its source.
    pub globs: BTreeMap<RelPath, Vec<String>>,
    /// The command of every hook that people have written.
    hook_commands: BTreeSet<String>,
    /// The keys of settings that make some client run a program or use another provider.
    pub removed_keys: HashSet<String>,
}

impl<'s> ProofSubject<'s> {
    /// Fails if the output is not what the sources give, since its lines could then not be traced.
    pub fn new(session: &'s Session, build: Option<&'s Build<'s>>) -> Result<Self, Diagnostics> {
        let project = &session.project;
        match build {
            Some(build) => require_up_to_date(build)?,
            None => session.diagnostics().or_errors()?,
        }
        let mut compilations = build.into_iter().flat_map(|build| &build.compilations);

        // A build has reported any fault in the modules. Without one, that is for `kfc check`.
        let modules = session.parsed_modules(&mut Diagnostics::default());
        let globs = modules.iter().filter_map(|parsed| {
            Some((parsed.path().clone(), items(parsed.module.keys.get("paths")?)))
        });
        // A client also reads some of the other clients' files, so every client's keys are
        // removed. A fault in a launch file is reported when its own client is to be run.
        let launches = (project.clients.all().iter())
            .filter_map(|binding| Launch::of(binding, &project.tree, &mut Diagnostics::default()));
        let mut subject = Self {
            project,
            compilation: compilations.find(|it| it.layout.folder.is_projects_own()),
            contexts: client_contexts(project),
            globs: globs.collect(),
            hook_commands: BTreeSet::new(),
            removed_keys: launches.flat_map(|launch| launch.removes).collect(),
        };
        let hooks = project.targets.iter().flat_map(|target| subject.settings_of(target).hooks);
        subject.hook_commands = hooks.map(|hook| hook.command.value).collect();
        Ok(subject)
    }

    /// The text of a file, in which each line knows its source.
    pub fn text_of(&self, path: &RelPath) -> Option<Text> {
        let tree = &self.project.tree;
        let real = real_path(tree, path)?;
        if let Some(compilation) = self.compilation
            && let Some(artifact) = compilation.artifact(&real)
            && let Ok(Some(text)) = compilation.text(artifact)
        {
            return Some(text.into_owned());
        }
        Text::read_plain(tree, &real).ok()
    }

    /// The bytes of a file that kfc makes from a built-in template, such as a plugin that calls it.
    /// `None` for any other file, since that may hold the project's own code.
    pub fn own_program(&self, path: &RelPath) -> Option<Vec<u8>> {
        let compilation = self.compilation?;
        let artifact = compilation.artifact(path)?;
        let is_from_template = artifact.kind.is_none() && !artifact.is_copy();
        let mut targets = compilation.layout.members(artifact.targets);
        let is_built_in = targets.all(|it| self.project.tree.is_mounted(&it.binding.span.file));
        if !is_from_template || !is_built_in {
            return None;
        }
        Some(compilation.bytes(artifact).ok()?.into_owned())
    }

    /// Whether a hook's line is one that kfc has made up, to call itself.
    pub fn is_own_line(&self, line: &str) -> bool {
        let mut entries = self.compilation.iter().flat_map(|compilation| &compilation.entries);
        let quoted = Json::from(line).to_string();
        line.contains("kfc hook ")
            && self.mark_of_hook(line).is_none()
            && entries.any(|wanted| wanted.entry.value.to_string().contains(&quoted))
    }

    /// The mark of the project's hook that `line` runs, however a client's file quotes or wraps it.
    /// If the line holds the commands of several hooks, the longest counts.
    pub fn mark_of_hook(&self, line: &str) -> Option<StubMark> {
        let line = without_quoting(line);
        let commands = self.hook_commands.iter().map(|command| without_quoting(command));
        let matching = commands.enumerate().filter(|(_, command)| runs(&line, command));
        let (position, _) = matching.max_by_key(|(_, command)| command.len())?;
        Some(StubMark::of_hook(position))
    }

    /// With kf.yaml, every client should have the settings of every source. Without it, a client
    /// should have only those in its own files.
    pub fn settings_of(&self, target: &Target) -> AskedSettings {
        let mut asked = AskedSettings::default();
        for settings in self.project.settings_for(target) {
            asked.add_settings(settings);
        }

        let is_shared = |item: &SettingsItem| self.compilation.is_some() && item.plain.is_some();
        for file in &self.project.in_place.settings {
            let is_own = target.binding.all_settings_files().any(|path| *path == file.path);
            // The text only gives each item its line. Without it, a result names the whole file.
            let text = Text::read_plain(&self.project.tree, &file.path).unwrap_or_default();
            for item in file.items.iter().filter(|item| is_own || is_shared(item)) {
                asked.add_item(item, &text, &file.path);
            }
        }
        asked
    }
}

/// Where `path` leads once its links are followed. `None` if it is missing or leaves the project.
pub fn real_path(tree: &Tree, path: &RelPath) -> Option<RelPath> {
    RelPath::below(tree.root(), &dunce::canonicalize(tree.on_disk(path)).ok()?)
}

fn require_up_to_date(build: &Build<'_>) -> Result<(), Diagnostics> {
    let Planned { plans, mut diagnostics } = build.make_plans();
    if let Some(change) = plans.iter().flat_map(|plan| &plan.changes).next() {
        let error = rules::STALE_OUTPUT.says(format!("{} is not up to date", change.path));
        diagnostics.push(error.hint("run `kfc build` first"));
    }
    diagnostics.or_errors()
}

fn without_quoting(command: &str) -> String {
    command.replace(['"', '\'', '{', '}'], "")
}

fn runs(line: &str, command: &str) -> bool {
    // A single word such as `true` is part of many lines, so it must be the whole line.
    let is_one_word = !command.contains(['/', ' ']);
    if is_one_word { line == command } else { line.contains(command) }
}
