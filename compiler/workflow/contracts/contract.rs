//! Finds the contracts that are in force in a workspace, and compiles their rules.

use super::rule::ContractRule;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{RelPath, builtin, builtin_root};
use crate::source::contract::{ContractFile, FindingSeverity, RuleFile};
use crate::text::Text;
use crate::workflow::workspace::Workspace;

pub const FOLDERS: [&str; 2] = [".specflow/contracts", "docs/contracts"];
/// Where the default contracts are among the built-in files.
const DEFAULTS: &str = "modules/contracts/files/.specflow/contracts";

pub struct Contract {
    pub path: RelPath,
    pub file: ContractFile,
    /// It is built in, or is an unchanged copy of one that the `contracts` pack emits.
    pub is_default: bool,
}

/// Whether the built-in security contracts apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultRules {
    On,
    Off,
}

pub struct RuleInForce<'c> {
    /// The contract that states the rule.
    pub contract: &'c Contract,
    pub rule: ContractRule,
}

/// A contract's file, read but not yet parsed.
pub(super) struct UnparsedContract {
    pub path: RelPath,
    pub is_default: bool,
    text: Text,
}

impl Contract {
    /// The workspace's own contracts, and the built-in ones that it has no copy of.
    pub fn in_force(
        workspace: &Workspace,
        defaults: DefaultRules,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Self> {
        let mut files = UnparsedContract::all_in(workspace, diagnostics);
        let folder = builtin_root().child(DEFAULTS);
        for path in builtin::files_under(&folder) {
            let has_copy = files.iter().any(|own| own.path.name() == path.name());
            if !has_copy {
                files.extend(UnparsedContract::read(workspace, path, diagnostics));
            }
        }
        if defaults == DefaultRules::Off {
            files.retain(|file| !file.is_default);
        }

        files
            .into_iter()
            .filter_map(|file| file.parse(diagnostics))
            .filter(|contract| contract.file.llm_policy.enforce != Some(false))
            .collect()
    }

    /// The id that it states, or else its file's name.
    pub fn id(&self) -> &str {
        let stated = self.file.contract_meta.id.as_ref().or(self.file.journey_meta.id.as_ref());
        stated.map_or(self.path.stem(), |id| id)
    }

    fn written_rules(&self) -> impl Iterator<Item = &RuleFile> {
        self.file.rules.non_negotiable.iter().chain(&self.file.rules.soft)
    }
}

/// Compiles every rule of `contracts`. A project's rule replaces a default of the same id.
pub fn compile_rules<'c>(
    contracts: &'c [Contract],
    diagnostics: &mut Diagnostics,
) -> Vec<RuleInForce<'c>> {
    let own_ids: Vec<_> = contracts
        .iter()
        .filter(|contract| !contract.is_default)
        .flat_map(Contract::written_rules)
        .map(|written| &written.id)
        .collect();

    let mut in_force = Vec::new();
    for contract in contracts {
        let rules = &contract.file.rules;
        let lists = [
            (&rules.non_negotiable, FindingSeverity::Error),
            (&rules.soft, FindingSeverity::Warning),
        ];
        for (list, strictest) in lists {
            for written in list {
                if contract.is_default && own_ids.contains(&&written.id) {
                    continue;
                }
                if let Some(rule) = ContractRule::compile(written, strictest, diagnostics) {
                    rule.check_examples(written, diagnostics);
                    in_force.push(RuleInForce { contract, rule });
                }
            }
        }
    }
    in_force
}

pub fn is_contract(path: &RelPath) -> bool {
    // Specflow keeps an index of its contracts in the same folder.
    let is_index = path.stem().eq_ignore_ascii_case("CONTRACT_INDEX");
    !is_index
        && FOLDERS.iter().any(|folder| path.is_within(&RelPath::fixed(folder)))
        && (path.has_extension("yml") || path.has_extension("yaml"))
}

impl UnparsedContract {
    /// The files in the workspace's contract folders.
    pub fn all_in(workspace: &Workspace, diagnostics: &mut Diagnostics) -> Vec<Self> {
        let mut paths = Vec::new();
        for folder in FOLDERS {
            for found in workspace.tree.walk(&RelPath::fixed(folder)) {
                match found {
                    Ok(entry) => paths.push(entry.path),
                    Err(error) => diagnostics.push(Diagnostic::from(error)),
                }
            }
        }
        paths.retain(is_contract);
        paths.into_iter().filter_map(|path| Self::read(workspace, path, diagnostics)).collect()
    }

    fn read(workspace: &Workspace, path: RelPath, diagnostics: &mut Diagnostics) -> Option<Self> {
        let text = Text::read(&workspace.tree, &path, diagnostics);
        let text = diagnostics.ok_or_report(text)?;
        let built_in = builtin::read(&builtin_root().child(DEFAULTS).child(path.name()));
        let is_default = built_in.is_some_and(|built_in| built_in == text.as_str().as_bytes());
        Some(Self { path, is_default, text })
    }

    pub fn parse(self, diagnostics: &mut Diagnostics) -> Option<Contract> {
        let file = ContractFile::parse(&self.text, diagnostics)?;
        Some(Contract { path: self.path, file, is_default: self.is_default })
    }
}
