//! Warns where contracts, tests and journeys have not kept up with each other.

use super::contract::{Contract, UnparsedContract, is_contract};
use super::journeys;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::text::Text;
use crate::text::yaml::Spanned;
use crate::workflow::workspace::Workspace;

const CODE_EXTENSIONS: [&str; 16] = [
    "js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts", "py", "go", "rs", "rb", "java", "kt",
    "php", "cs",
];
/// Words in a file's name that say what kind of file it is, and not what it is about.
const FILLERS: [&str; 9] =
    ["feature", "journey", "j", "contract", "contracts", "test", "tests", "spec", "e2e"];

/// A workspace's contracts and tests, to be paired by name or by `test_hooks`.
struct TestPairing<'a> {
    workspace: &'a Workspace,
    /// The project's own.
    contracts: Vec<Contract>,
    /// What each of the workspace's copies of a default contract is about.
    default_subjects: Vec<String>,
    tests: Vec<TestFile<'a>>,
}

struct TestFile<'a> {
    path: &'a RelPath,
    subject: String,
}

/// Whether a change to this file could change the warnings.
pub fn concerns(path: &RelPath) -> bool {
    is_contract(path) || is_test(path) || path.has_extension("csv")
}

/// `files` are all of the workspace's.
pub fn check(workspace: &Workspace, files: &[RelPath]) -> Vec<Diagnostic> {
    let pairing = TestPairing::read(workspace, files);
    let mut warnings = Vec::new();
    warnings.extend(pairing.tests.iter().filter_map(|test| pairing.orphan_test(test)));
    warnings.extend(pairing.contracts.iter().filter_map(|own| pairing.orphan_contract(own)));

    for path in files.iter().filter(|path| path.has_extension("csv")) {
        // Most tables are data of some other kind, so one that cannot be read is passed over.
        let Ok(table) = Text::read_plain(&workspace.tree, path) else { continue };
        let ids = journeys::ids(&table);
        warnings.extend(ids.iter().filter_map(|id| pairing.uncompiled_journey(id)));
    }
    warnings
}

impl<'a> TestPairing<'a> {
    fn read(workspace: &'a Workspace, files: &'a [RelPath]) -> Self {
        // The `contracts` check reports a contract that cannot be read or parsed.
        let mut ignored = Diagnostics::default();
        let mut contracts = Vec::new();
        let mut default_subjects = Vec::new();
        for file in UnparsedContract::all_in(workspace, &mut ignored) {
            if file.is_default {
                // The defaults name no tests, and parsing them would double the hook's time.
                default_subjects.push(subject(file.path.stem()));
            } else {
                contracts.extend(file.parse(&mut ignored));
            }
        }

        let tests = files
            .iter()
            .filter(|path| is_test(path))
            .map(|path| TestFile { path, subject: subject(path.stem()) })
            .collect();
        Self { workspace, contracts, default_subjects, tests }
    }

    fn orphan_test(&self, test: &TestFile<'_>) -> Option<Diagnostic> {
        let uses_contracts = !self.contracts.is_empty() || !self.default_subjects.is_empty();
        if !uses_contracts || !needs_contract(test.path) {
            return None;
        }
        if self.default_subjects.contains(&test.subject)
            || self.contracts.iter().any(|contract| test.belongs_to(contract))
        {
            return None;
        }
        let warning = rules::ORPHAN_TEST
            .says(format!("{} matches no contract", test.path))
            .at(&Span::whole(test.path))
            .hint("write the contract, or name this file under a contract's `test_hooks`");
        Some(warning)
    }

    fn orphan_contract(&self, contract: &Contract) -> Option<Diagnostic> {
        if self.is_tested(contract) {
            return None;
        }
        let warning = rules::ORPHAN_CONTRACT
            .says(format!("{} has no test", contract.path))
            .at(&Span::whole(&contract.path))
            .hint("write a test of the same name, or name one under `test_hooks`");
        Some(warning)
    }

    fn uncompiled_journey(&self, id: &Spanned<String>) -> Option<Diagnostic> {
        let journey = subject(id);
        let contract = self.contracts.iter().find(|contract| is_about(contract, &journey));
        let has_test = contract.is_some_and(|contract| self.is_tested(contract))
            || self.tests.iter().any(|test| test.subject == journey);
        let missing = match (contract, has_test) {
            (Some(_), true) => return None,
            (Some(_), false) => "test stub",
            (None, true) => "contract",
            (None, false) => "contract and no test stub",
        };
        let warning = rules::UNCOMPILED_JOURNEY
            .says(format!("the journey {id} in {} has no {missing}", id.span.file))
            .at(&id.span)
            .hint(format!("run `kfc journeys {}`", id.span.file));
        Some(warning)
    }

    fn is_tested(&self, contract: &Contract) -> bool {
        self.tests.iter().any(|test| test.belongs_to(contract))
            || named_tests(contract).any(|path| self.workspace.tree.exists(&path))
    }
}

impl TestFile<'_> {
    fn belongs_to(&self, contract: &Contract) -> bool {
        named_tests(contract).any(|path| path == *self.path) || is_about(contract, &self.subject)
    }
}

/// The files that a contract lists under `test_hooks`.
fn named_tests(contract: &Contract) -> impl Iterator<Item = RelPath> {
    let hooks = &contract.file.test_hooks;
    let files = hooks.tests.iter().flat_map(|test| &test.file).chain(&hooks.e2e_test_file);
    files.filter_map(|file| RelPath::new(file))
}

fn is_about(contract: &Contract, wanted: &str) -> bool {
    subject(contract.path.stem()) == wanted || subject(contract.id()) == wanted
}

fn is_test(path: &RelPath) -> bool {
    CODE_EXTENSIONS.iter().any(|extension| path.has_extension(extension))
        && words(path.stem()).iter().any(|word| ["test", "tests", "spec"].contains(&word.as_str()))
}

/// Whether a test lies where the tests of contracts do. Most unit tests have no contract.
fn needs_contract(path: &RelPath) -> bool {
    let is_script_test = path.stem().ends_with(".test") && path.parts().next() == Some("tests");
    is_script_test || path.parent().parts().any(|folder| ["contracts", "e2e"].contains(&folder))
}

/// `feature_user_auth`, `user-auth.test` and `UserAuthTest` are all about `userauth`.
fn subject(name: &str) -> String {
    words(name).into_iter().filter(|word| !FILLERS.contains(&word.as_str())).collect()
}

fn words(name: &str) -> Vec<String> {
    let lower = match name.strip_suffix("Test") {
        Some(tested) => tested.to_lowercase() + "_test",
        None => name.to_lowercase(),
    };
    lower.split(|c: char| !c.is_alphanumeric()).map(String::from).collect()
}
