//! Works out what a client should send of each file, and what it takes to make it do so.

use std::collections::BTreeSet;

use super::received::letters_of;
use super::report::{ProofStatus, ProvenKind};
use super::sample;
use super::subject::ProofSubject;
use crate::diagnostic::{Diagnostics, Span};
use crate::files::encoding::SavedStyle;
use crate::files::{RelPath, TreeEntry};
use crate::inspect::context::{ClientContext, LoadedFile};
use crate::source::binding::Launch;
use crate::source::discover::{ModuleFile, SKILL_FILE, SourceInPlace, without_extension};
use crate::source::module::{self, Kind, Module, Role, items};
use crate::source::target::Target;
use crate::text::yaml::Spanned;
use crate::text::{lines, markdown};

/// Shorter lines, such as headings, are also in a client's own prompt.
const FEWEST_LETTERS: usize = 16;
const TOUCHED_NAME: &str = "kfc-touched";

/// One file that a client reads.
pub struct ExpectedFile {
    pub path: RelPath,
    pub kind: ProvenKind,
    pub name: Spanned<String>,
    pub description: Option<Spanned<String>>,
    /// Those by which it can be recognised.
    pub lines: Vec<ExpectedLine>,
    pub trigger: LoadTrigger,
    pub predicted: ProofStatus,
}

pub struct ExpectedLine {
    pub text: String,
    pub letters: String,
    pub span: Span,
}

/// When a client sends a file, or its description.
#[derive(PartialEq, Eq)]
pub enum LoadTrigger {
    Always,
    Listed,
    /// When the model reads this file.
    Read(RelPath),
    /// When the user runs the command of this name.
    Command(String),
    /// For the reason given, kfc cannot make it.
    OutOfReach(&'static str),
    /// It is another client's, and by the binding this one ignores it.
    Never,
}

pub fn files_for(
    subject: &ProofSubject<'_>,
    target: &Target,
    launch: &Launch,
) -> Vec<ExpectedFile> {
    let Some(context) = subject.contexts.iter().find(|it| it.target == target.name) else {
        return Vec::new();
    };
    let reader = ExpectationReader { subject, context, launch };
    let own = context.always.iter().map(|file| (file, Some(LoadTrigger::Always)));
    let listed = context.listed.iter().map(|file| (file, Some(LoadTrigger::Listed)));
    let on_demand = context.on_demand.iter().map(|file| (file, None));
    let others = subject.contexts.iter().flat_map(|other| other.always.iter().chain(&other.listed));
    let all = own
        .chain(listed)
        .chain(on_demand)
        .chain(others.map(|file| (file, Some(LoadTrigger::Never))));

    let mut seen = BTreeSet::new();
    all.filter(|(file, _)| seen.insert(&file.path))
        .filter_map(|(file, trigger)| reader.read(file, trigger))
        .collect()
}

struct ExpectationReader<'a> {
    subject: &'a ProofSubject<'a>,
    context: &'a ClientContext,
    launch: &'a Launch,
}

impl ExpectationReader<'_> {
    /// `None` for a file that no client sends by itself, such as a document.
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
        let lines = lines_of(&module);
        let description =
            module.description().map(|it| Spanned::new(it.value.to_owned(), &it.span));
        let trigger = trigger.unwrap_or_else(|| self.trigger_on_demand(&module, &lines));

        let context = self.context;
        let predicted = if trigger == LoadTrigger::Never {
            ProofStatus::Missing
        } else if context.cut.iter().any(|cut| cut.path == file.path) {
            ProofStatus::Cut
        } else if trigger == LoadTrigger::Always
            && (context.duplicates.iter())
                .any(|it| it.paths.contains(&file.path) && 2 * it.tokens > file.tokens())
        {
            ProofStatus::Doubled
        } else {
            ProofStatus::Delivered
        };
        let name = Spanned::new(module.header.name.clone(), &module.header.span);
        Some(ExpectedFile {
            path: file.path.clone(),
            kind,
            name,
            description,
            lines,
            trigger,
            predicted,
        })
    }

    fn parse(&self, file: &LoadedFile) -> Option<Module> {
        let path = &file.path;
        let spot = self.subject.project.clients.spot(path);
        let name = if path.name() == SKILL_FILE {
            path.parent().name().into()
        } else {
            without_extension(path.name()).into()
        };
        let source = ModuleFile {
            entry: TreeEntry { path: path.clone(), stamp: None },
            pack: None,
            base: RelPath::default(),
            implied: Some(file.role.kind()),
            name,
            files: Vec::new(),
            in_place: Some(SourceInPlace { seen_at: path.clone(), rank: 0 }),
            is_third_party: false,
            is_personal: false,
        };
        let text = self.subject.text_of(path)?;
        // A file that kfc cannot parse is still looked for, and so is found to be missing.
        Some(module::parse(
            &source,
            text,
            SavedStyle::default(),
            &|_| spot.clone(),
            &mut Diagnostics::default(),
        ))
    }

    fn trigger_on_demand(&self, module: &Module, lines: &[ExpectedLine]) -> LoadTrigger {
        let header = &module.header;
        // A client without path rules gets a file without their globs.
        let of_source = (lines.first().filter(|_| header.role.kind() == Kind::Rule))
            .and_then(|line| self.subject.globs.get(&line.span.file));
        match header.role {
            Role::Instructions if self.launch.loads_nested_on_read => {
                LoadTrigger::Read(header.place.child(TOUCHED_NAME))
            }
            Role::Instructions => {
                LoadTrigger::OutOfReach("the client loads it only if it starts in that folder")
            }
            _ if header.role == Role::PathRule || of_source.is_some() => {
                let globs =
                    module.keys.get("paths").map(items).or(of_source.cloned()).unwrap_or_default();
                let path = globs.iter().find_map(|glob| sample::path_for(glob, TOUCHED_NAME));
                path.map_or(
                    LoadTrigger::OutOfReach("kfc found no path that it applies to"),
                    LoadTrigger::Read,
                )
            }
            Role::Command | Role::Skill | Role::Mode => {
                LoadTrigger::Command(header.name.replace('/', ":"))
            }
            _ => LoadTrigger::OutOfReach("the client sends it only if it is asked for"),
        }
    }
}

/// Without those that a client may rightly change: comments, imports and placeholders.
fn lines_of(module: &Module) -> Vec<ExpectedLine> {
    let mut found = Vec::new();
    for text in module.body.texts() {
        let content = text.as_str();
        let comments = markdown::comment_blocks(content);
        for (start, line) in lines(content) {
            let may_change =
                ["@", "$", "{{", "<!--", "!`", "!{"].iter().any(|sign| line.contains(sign));
            let letters = letters_of(line);
            if !may_change && !letters.is_empty() && !comments.iter().any(|it| it.contains(&start))
            {
                let span = text.span(start..start + line.trim_end().len());
                found.push(ExpectedLine { text: line.into(), letters, span });
            }
        }
    }
    found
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
    pub fn is_distinctive(&self) -> bool {
        self.letters.len() >= FEWEST_LETTERS
    }
}
