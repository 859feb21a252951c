//! The stages of a build at which a lint can run, and what it is shown at each.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::diagnostic::{Diagnostics, Rule, Span};
use crate::files::RelPath;
use crate::passes::select::{CandidateModule, Placement, Placements};
use crate::source::binding::Output;
use crate::source::config::Config;
use crate::source::module::{Header, Kind, Module, ParsedModule, TargetName};
use crate::source::profile::Profile;
use crate::source::project::Project;
use crate::source::target::Target;
use crate::text::Text;
use crate::text::yaml::Pair;

pub struct Lint {
    /// The rules that its checks report.
    pub rules: &'static [&'static Rule],
    pub checks: &'static [LintCheck],
}

/// A check, under the stage at which it runs.
///
/// The findings of `Text`, `Module` and `Rendered` are cached with the module, so those stages
/// cost an unchanged module nothing. The others run every time.
pub enum LintCheck {
    /// Once, when the project has been loaded.
    Project(fn(&Project, &mut Diagnostics)),
    /// On the whole text of each source that may reach a model, and of kf.yaml.
    Text(fn(&Text, &mut Diagnostics)),
    /// On each module, when it has been parsed.
    Module(fn(&Module, &mut Diagnostics)),
    /// On each module's header, with the project at hand.
    Header(fn(&ModuleHeader<'_>, &mut Diagnostics)),
    /// On each module as it is rendered, for each target whose binding renders it.
    Rendered(fn(&RenderedForTarget<'_>, &mut Diagnostics)),
    /// On each output folder.
    Folder(fn(&FolderOutput<'_>, &mut Diagnostics)),
    /// On each target that is being built.
    Target(fn(&BuiltTarget<'_>, &mut Diagnostics)),
    /// On each file that is made from modules, for each target that reads it.
    File(fn(&OutputFile<'_>, &mut Diagnostics)),
    /// On all the modules at once. That takes parsing them all, so only `kfc check` does it.
    AllSources(fn(&AllSources<'_>, &mut Diagnostics)),
}

pub struct ModuleHeader<'a> {
    pub project: &'a Project,
    pub header: &'a Header,

    /// The names under `kf.platforms`.
    pub platforms: &'a [TargetName],
}

pub struct RenderedForTarget<'a> {
    pub module: &'a Module,
    pub placement: &'a Placement,
    pub target: &'a Target,
    /// What the target's binding says of modules in this role.
    pub output: &'a Output,
    /// The front matter, as it is emitted.
    pub keys: &'a [Pair],
    pub body: &'a Text,
    /// The whole file, or the module's part of a combined one.
    pub text: &'a Text,
}

pub struct FolderOutput<'a> {
    pub candidates: &'a [CandidateModule<'a>],
    pub targets: &'a [&'a Target],
    pub placements: &'a Placements,
    /// Its first file of instructions, by path.
    pub instructions: Option<EmittedInstructions<'a>>,
}

pub struct EmittedInstructions<'a> {
    pub path: &'a RelPath,
    /// The modules that it is made from.
    pub sources: &'a [RelPath],
    /// The files that those include.
    pub included: &'a BTreeSet<RelPath>,
}

pub struct BuiltTarget<'a> {
    pub target: &'a Target,
    /// The number of its files, not counting instructions.
    pub file_count: usize,
    /// The modules that its client lists for the model.
    pub listed: &'a [ListedModule<'a>],
}

pub struct ListedModule<'a> {
    /// The characters that it takes in the listing.
    pub cost: usize,
    pub span: &'a Span,
}

pub struct OutputFile<'a> {
    pub config: &'a Config,
    pub target: &'a Target,
    /// From the output folder.
    pub path: &'a RelPath,
    pub kind: Kind,
    pub bytes: usize,
    /// Its largest source.
    pub span: &'a Span,
    /// Its text, if several modules share it.
    pub combined_text: Option<&'a Text>,
    /// Slow, so call it only when `bytes` does not settle the question.
    pub count_tokens: &'a dyn Fn() -> usize,
    /// The size of another emitted file, if there is one at that path.
    pub bytes_of: &'a dyn Fn(&RelPath) -> Option<usize>,
}

pub struct AllSources<'a> {
    pub project: &'a Project,
    pub modules: &'a [ParsedModule<'a>],
    /// The profiles that the project defines itself.
    pub own_profiles: &'a [Arc<Profile>],
}
