//! Works out what a client should send of each file, and what it takes to make it do so.

use std::collections::BTreeSet;

use super::received::letters_of;
use super::report::{ProofStatus, ProvenKind};
use super::sample;
use super::subject::ProofSubject;
use crate::diagnostic::{Diagnostics, Span};
use crate::files::builtin::builtin_root;
use crate::files::encoding::SavedStyle;
use crate::files::{RelPath, TreeEntry};
use crate::inspect::context::{ClientContext, DuplicateText, LoadedFile};
use crate::source::binding::{self, Launch};
use crate::source::discover::{ModuleFile, SKILL_FILE, SourceInPlace, without_extension};
use crate::source::module::{self, Kind, Module, Role, items};
use crate::source::target::Target;
use crate::text::yaml::Spanned;
use crate::text::{Author, lines, markdown};

/// Shorter lines, such as headings, are also in a client's own prompt.
const FEWEST_LETTERS: usize = 16;
/// The name of the files that the model reads in order to set off a rule.
const TOUCHED_NAME: &str = "kfc-touched";
/// The signs of an import, a placeholder, a comment or a shell line, which a client may replace.
const REPLACED_SYNTAX: [&str; 6] = ["@", "$", "{{", "<!--", "!`", "!{"];

/// One file that a client reads.
pub struct ExpectedFile {
    pub path: RelPath,
    pub kind: ProvenKind,
    pub name: Spanned<String>,
    pub description: Option<Spanned<String>>,
    /// The lines of its body that should arrive with their letters unchanged.
    pub lines: Vec<ExpectedLine>,
    pub trigger: LoadTrigger,
    /// The status that it should have, going by the client's binding.
    pub predicted: ProofStatus,
}

pub struct ExpectedLine {
    pub text: String,
    pub letters: String,
    pub span: Span,
    pub author: Author,
}

/// When a client sends a file, or its description.
#[derive(PartialEq, Eq)]
pub enum LoadTrigger {
    /// Whole, in every request.
    Always,
    /// By name and description, in every request.
    Listed,
    /// When the model reads this file.
    Read(RelPath),
    /// When the user runs the command of this name.
    Command(String),
    /// kfc cannot make the client send it, for this reason.
    OutOfReach(&'static str),
    /// It is another client's, and by the binding this one ignores it.
    Never,
}

/// The target's own files, and then those that only other clients should load.
pub fn files_for(
    subject: &ProofSubject<'_>,
    target: &Target,
    launch: &Launch,
) -> Vec<ExpectedFile> {
    let Some(context) = subject.contexts.iter().find(|it| it.target == target.name) else {
        return Vec::new();
    };
    let reader = ExpectationReader { subject, context, launch };
    let always = context.always.iter().map(|file| (file, Some(LoadTrigger::Always)));
    let listed = context.listed.iter().map(|file| (file, Some(LoadTrigger::Listed)));
    let on_demand = context.on_demand.iter().map(|file| (file, None));
    let of_any_client = subject.contexts.iter().flat_map(|it| it.always.iter().chain(&it.listed));
    let foreign = of_any_client.map(|file| (file, Some(LoadTrigger::Never)));

    // A file may be in several of these lists, and the first of them counts.
    let mut seen = BTreeSet::new();
    let mut files = Vec::new();
    for (file, trigger) in always.chain(listed).chain(on_demand).chain(foreign) {
        if seen.insert(&file.path) {
            files.extend(reader.read(file, trigger));
        }
    }
    files
}

struct ExpectationReader<'a> {
    subject: &'a ProofSubject<'a>,
    context: &'a ClientContext,
    launch: &'a Launch,
}

impl ExpectationReader<'_> {
    /// `None` for a file that no client sends by itself, such as a document. With no
    /// `trigger`, the file is loaded on demand, and its own keys say when.
    fn read(&self, file: &LoadedFile, trigger: Option<LoadTrigger>) -> Option<ExpectedFile> {
        let module = self.parse(file)?;
        let kind = match module.header.role.kind() {
            Kind::Instructions => ProvenKind::Instructions,
            Kind::Rule => ProvenKind::Rule,
            Kind::Skill | Kind::Mode => ProvenKind::Skill,
            Kind::Command => ProvenKind::Command,
            Kind::Agent => ProvenKind::Subagent,
            _ => return None,
        };
        let lines = lines_of(&module, &self.subject.project.config.root);
        let description =
            module.description().map(|it| Spanned::new(it.value.to_owned(), &it.span));
        let trigger = trigger.unwrap_or_else(|| self.trigger_on_demand(&module, &lines));
        Some(ExpectedFile {
            path: file.path.clone(),
            kind,
            name: Spanned::new(module.header.name.clone(), &module.header.span),
            description,
            lines,
            predicted: self.predict(file, &trigger),
            trigger,
        })
    }

    fn predict(&self, file: &LoadedFile, trigger: &LoadTrigger) -> ProofStatus {
        let is_mostly_repeated = |duplicate: &DuplicateText| {
            duplicate.paths.contains(&file.path) && duplicate.tokens > file.tokens() / 2
        };
        match trigger {
            LoadTrigger::Never => ProofStatus::Missing,
            _ if self.context.cut.iter().any(|cut| cut.path == file.path) => ProofStatus::Cut,
            LoadTrigger::Always if self.context.duplicates.iter().any(is_mostly_repeated) => {
                ProofStatus::Doubled
            }
            _ => ProofStatus::Delivered,
        }
    }

    fn parse(&self, file: &LoadedFile) -> Option<Module> {
        let path = &file.path;
        let spot = self.subject.project.clients.spot(path);
        let name = if path.name() == SKILL_FILE {
            path.parent().name().into()
        } else {
            without_extension(path.name()).into()
        };
        let entry = TreeEntry { path: path.clone(), stamp: None };
        let mut source = ModuleFile::new(entry, &RelPath::default(), Some(file.role.kind()), name);
        source.in_place = Some(SourceInPlace { seen_at: path.clone(), rank: 0 });
        let text = self.subject.text_of(path)?;
        // A file that kfc cannot parse is still looked for, and so is found to be missing.
        let mut faults = Diagnostics::default();
        Some(module::parse(&source, text, SavedStyle::default(), &|_| spot.clone(), &mut faults))
    }

    fn trigger_on_demand(&self, module: &Module, lines: &[ExpectedLine]) -> LoadTrigger {
        let header = &module.header;
        if let Some(globs) = self.globs_of_rule(module, lines) {
            return match globs.iter().find_map(|glob| sample::path_for(glob, TOUCHED_NAME)) {
                Some(path) => LoadTrigger::Read(path),
                None => LoadTrigger::OutOfReach("kfc found no path that it applies to"),
            };
        }
        match header.role {
            Role::Instructions if self.launch.loads_nested_on_read => {
                LoadTrigger::Read(header.place.child(TOUCHED_NAME))
            }
            Role::Instructions => {
                LoadTrigger::OutOfReach("the client loads it only if it starts in that folder")
            }
            Role::Command | Role::Skill | Role::Mode => {
                LoadTrigger::Command(header.name.replace('/', ":"))
            }
            _ => LoadTrigger::OutOfReach("the client sends it only if it is asked for"),
        }
    }

    /// `None` unless the file is a path rule, or was compiled from one.
    fn globs_of_rule(&self, module: &Module, lines: &[ExpectedLine]) -> Option<Vec<String>> {
        let role = module.header.role;
        if role.kind() != Kind::Rule {
            return None;
        }
        // A client without path rules gets a file without the globs, which only its source has.
        let of_source = lines.first().and_then(|line| self.subject.globs.get(&line.span.file));
        if role != Role::PathRule && of_source.is_none() {
            return None;
        }
        let own = module.keys.get("paths").map(items);
        Some(own.or(of_source.cloned()).unwrap_or_default())
    }
}

/// Leaves out the lines that a client may rightly change or drop.
fn lines_of(module: &Module, sources_root: &RelPath) -> Vec<ExpectedLine> {
    let mut found = Vec::new();
    for text in module.body.texts() {
        let content = text.as_str();
        let comments = markdown::comment_blocks(content);
        for (start, line) in lines(content) {
            let may_change = REPLACED_SYNTAX.iter().any(|sign| line.contains(sign))
                || comments.iter().any(|comment| comment.contains(&start));
            let letters = letters_of(line);
            if !may_change && !letters.is_empty() {
                let span = text.span(start..start + line.trim_end().len());
                let author = author_of(&span.file, sources_root);
                found.push(ExpectedLine { text: line.into(), letters, span, author });
            }
        }
    }
    found
}

/// This goes by the file, since not all of a binding's text is marked with a step that says so.
fn author_of(source: &RelPath, sources_root: &RelPath) -> Author {
    let is_in_bindings = |root: &RelPath| source.is_within(&root.child(binding::FOLDER));
    if is_in_bindings(sources_root) || is_in_bindings(&builtin_root()) {
        Author::Binding
    } else {
        Author::Source
    }
}

impl ExpectedFile {
    /// Instructions are joined from many sources, so each of their rows is named by its source.
    pub fn row_name<'a>(&'a self, source: &'a RelPath) -> &'a str {
        if self.kind == ProvenKind::Instructions { source.as_str() } else { &self.name }
    }

    /// Whether one of its lines holds `letters`, which must have been through [`letters_of`].
    pub fn mentions(&self, letters: &str) -> bool {
        self.lines.iter().any(|line| line.letters.contains(letters))
    }
}

impl ExpectedLine {
    /// Whether it is long enough that it would not be in a request by chance.
    pub fn is_distinctive(&self) -> bool {
        self.letters.len() >= FEWEST_LETTERS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_that_bindings_are_loaded_from_hold_their_text() {
        for (path, author) in [
            ("@builtin/platform-bindings/codex.yaml", Author::Binding),
            ("agents/platform-bindings/templates/rule.md.j2", Author::Binding),
            ("agents/modules/platform-bindings/style.md", Author::Source),
            ("docs/platform-bindings/AGENTS.md", Author::Source),
        ] {
            assert_eq!(
                author_of(&RelPath::fixed(path), &RelPath::fixed("agents")),
                author,
                "{path}"
            );
        }
    }
}
