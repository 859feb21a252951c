//! Whether contracts, tests and journeys have kept up with each other. All of it only warns.

use super::{Contract, Unparsed, is_contract, journeys};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::text::Text;
use crate::workflow::workspace::Workspace;

const SCRIPTS: [&str; 8] = ["js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts"];
const LANGUAGES: [&str; 8] = ["py", "go", "rs", "rb", "java", "kt", "php", "cs"];
/// They say what kind of file it is, and not what it is about.
const FILLERS: [&str; 9] =
    ["feature", "journey", "j", "contract", "contracts", "test", "tests", "spec", "e2e"];

/// Whether a change to this file could change the warnings.
pub fn concerns(path: &RelPath) -> bool {
    is_contract(path) || is_test(path) || path.has_extension("csv")
}

pub fn check(workspace: &Workspace, files: &[RelPath]) -> Vec<Diagnostic> {
    // A contract that does not parse is the `contracts` check's to report.
    let mut ignored = Diagnostics::default();
    // The defaults name no tests, and parsing them would double the hook's time.
    let (defaults, own): (Vec<_>, Vec<_>) =
        Unparsed::all(workspace, &mut ignored).into_iter().partition(|file| file.is_default);
    let contracts: Vec<_> = own.into_iter().filter_map(|file| file.parse(&mut ignored)).collect();
    let has_contracts = !contracts.is_empty() || !defaults.is_empty();
    let tests: Vec<_> = files
        .iter()
        .filter(|path| is_test(path))
        .map(|path| (path, subject(path.stem())))
        .collect();
    let pairs = |contract: &Contract, (path, name): &(&RelPath, String)| {
        hooks(contract).any(|hook| hook == **path) || is_about(contract, name)
    };
    let is_tested = |contract: &Contract| {
        tests.iter().any(|test| pairs(contract, test))
            || hooks(contract).any(|hook| workspace.tree.exists(&hook))
    };

    let mut warnings = Vec::new();
    for test in tests.iter().filter(|(path, _)| has_contracts && needs_contract(path)) {
        let is_of_default = defaults.iter().any(|default| subject(default.path.stem()) == test.1);
        if !is_of_default && !contracts.iter().any(|contract| pairs(contract, test)) {
            let warning = rules::ORPHAN_TEST
                .says(format!("{} matches no contract", test.0))
                .at(&Span::whole(test.0));
            warnings.push(
                warning
                    .hint("write the contract, or name this file under a contract's `test_hooks`"),
            );
        }
    }
    for contract in contracts.iter().filter(|contract| !is_tested(contract)) {
        let warning = rules::ORPHAN_CONTRACT
            .says(format!("{} has no test", contract.path))
            .at(&Span::whole(&contract.path));
        warnings
            .push(warning.hint("write a test of the same name, or name one under `test_hooks`"));
    }
    let tables = files
        .iter()
        .filter(|path| path.has_extension("csv"))
        .filter_map(|path| journeys::ids(&Text::read_plain(&workspace.tree, path).ok()?));
    for id in tables.flatten() {
        let name = subject(&id);
        let contract = contracts.iter().find(|contract| is_about(contract, &name));
        let missing = match (
            contract,
            contract.is_some_and(is_tested) || tests.iter().any(|(_, test)| *test == name),
        ) {
            (Some(_), true) => continue,
            (Some(_), false) => "test stub",
            (None, true) => "contract",
            (None, false) => "contract and no test stub",
        };
        let warning = rules::UNCOMPILED_JOURNEY
            .says(format!("the journey {id} in {} has no {missing}", id.span.file));
        warnings.push(warning.at(&id.span).hint("have the kf-contract-generator agent compile it"));
    }
    warnings
}

fn hooks(contract: &Contract) -> impl Iterator<Item = RelPath> {
    let hooks = &contract.file.test_hooks;
    hooks
        .tests
        .iter()
        .flat_map(|test| &test.file)
        .chain(&hooks.e2e_test_file)
        .filter_map(|file| RelPath::new(file))
}

fn is_about(contract: &Contract, name: &str) -> bool {
    [contract.path.stem(), contract.id()].iter().any(|own| subject(own) == name)
}

fn is_test(path: &RelPath) -> bool {
    let is_code = SCRIPTS.iter().chain(&LANGUAGES).any(|extension| path.has_extension(extension));
    is_code && words(path.stem()).any(|word| ["test", "tests", "spec"].contains(&word.as_str()))
}

/// Most unit tests have nothing to do with a contract.
fn needs_contract(path: &RelPath) -> bool {
    let is_script_test = path.stem().ends_with(".test") && path.parts().next() == Some("tests");
    is_script_test || path.parent().parts().any(|folder| ["contracts", "e2e"].contains(&folder))
}

/// `feature_user_auth`, `user-auth.test` and `UserAuthTest` are all about `userauth`.
fn subject(name: &str) -> String {
    words(name).filter(|word| !FILLERS.contains(&word.as_str())).collect()
}

fn words(name: &str) -> impl Iterator<Item = String> {
    let name =
        name.strip_suffix("Test").map_or(name.to_lowercase(), |rest| rest.to_lowercase() + "_test");
    name.split(|c: char| !c.is_alphanumeric()).map(String::from).collect::<Vec<_>>().into_iter()
}
