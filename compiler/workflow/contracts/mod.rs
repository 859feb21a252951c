//! The rule engine: contracts, and what they have to say about a workspace's files.

pub mod compliance;
mod deferral;
mod fix;
mod journeys;
mod pattern;
mod rule;

use super::workspace::Workspace;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{RelPath, builtin, builtin_root};
use crate::source::contract::{ContractFile, Severity};
use crate::text::Text;
pub use deferral::Deferrals;
pub use rule::{Breach, Demand, Rule};

const FOLDERS: [&str; 2] = [".specflow/contracts", "docs/contracts"];
const DEFAULTS: &str = "modules/contracts/files/.specflow/contracts";

pub struct Contract {
    pub path: RelPath,
    pub file: ContractFile,
    /// It is built in, or is the copy of one that the `contracts` pack emits.
    pub is_default: bool,
}

/// A contract's file, read but not parsed.
struct Unparsed {
    path: RelPath,
    text: Text,
    is_default: bool,
}

impl Unparsed {
    /// The workspace's own.
    fn all(workspace: &Workspace, diagnostics: &mut Diagnostics) -> Vec<Self> {
        let found = FOLDERS.iter().flat_map(|folder| workspace.tree.walk(&RelPath::fixed(folder)));
        let entries: Vec<_> = found
            .filter_map(|found| {
                diagnostics.ok_or_report(
                    found.map_err(|(path, error)| Diagnostic::unreadable(&path, error)),
                )
            })
            .collect();
        let paths = entries.into_iter().map(|entry| entry.path).filter(is_contract);
        paths.filter_map(|path| Self::read(workspace, path, diagnostics)).collect()
    }

    fn read(workspace: &Workspace, path: RelPath, diagnostics: &mut Diagnostics) -> Option<Self> {
        let text = Text::read(&workspace.tree, &path, diagnostics);
        let text = diagnostics.ok_or_report(text)?;
        let is_default = builtin::read(&builtin_root().child(DEFAULTS).child(path.name()))
            .is_some_and(|built_in| built_in == text.as_str().as_bytes());
        Some(Self { path, text, is_default })
    }

    fn parse(self, diagnostics: &mut Diagnostics) -> Option<Contract> {
        let Self { path, text, is_default } = self;
        Some(Contract { file: ContractFile::parse(&text, diagnostics)?, path, is_default })
    }
}

impl Contract {
    /// Those that are in force: the workspace's own, and the built-in ones that it has no copy of.
    pub fn in_force(
        workspace: &Workspace,
        with_defaults: bool,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Self> {
        let mut files = Unparsed::all(workspace, diagnostics);
        let folder = builtin_root().child(DEFAULTS);
        let missing: Vec<_> = builtin::files_under(&folder)
            .filter(|path| !files.iter().any(|own| own.path.name() == path.name()))
            .filter_map(|path| Unparsed::read(workspace, path, diagnostics))
            .collect();
        files.extend(missing);
        files
            .into_iter()
            .filter(|file| with_defaults || !file.is_default)
            .filter_map(|file| file.parse(diagnostics))
            .filter(|contract| contract.file.llm_policy.enforce != Some(false))
            .collect()
    }

    pub fn id(&self) -> &str {
        self.file
            .contract_meta
            .id
            .as_ref()
            .or(self.file.journey_meta.id.as_ref())
            .map_or(self.path.stem(), |id| id)
    }
}

/// The rules of some contracts, each with its own. A project's rule replaces a default of the same id.
pub fn rules<'c>(
    contracts: &'c [Contract],
    diagnostics: &mut Diagnostics,
) -> Vec<(&'c Contract, Rule)> {
    let written = |contract: &'c Contract| {
        let rules = &contract.file.rules;
        let hard = rules.non_negotiable.iter().map(move |rule| (contract, rule, Severity::Error));
        hard.chain(rules.soft.iter().map(move |rule| (contract, rule, Severity::Warning)))
    };
    let all: Vec<_> = contracts.iter().flat_map(written).collect();
    let is_replaced =
        |id| all.iter().any(|(contract, rule, _)| !contract.is_default && rule.id == id);
    let kept = all
        .iter()
        .filter(|(contract, rule, _)| !(contract.is_default && is_replaced(rule.id.clone())));
    kept.filter_map(|&(contract, file, strictest)| {
        let rule = Rule::compile(file, strictest, diagnostics)?;
        rule.check_examples(file, diagnostics);
        Some((contract, rule))
    })
    .collect()
}

pub fn is_contract(path: &RelPath) -> bool {
    FOLDERS.iter().any(|folder| path.is_within(&RelPath::fixed(folder)))
        && (path.has_extension("yml") || path.has_extension("yaml"))
}
