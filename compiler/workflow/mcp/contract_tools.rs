//! The MCP tools that explain contracts: their format, examples, their graph, and known fixes.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::ToolResult;
use crate::diagnostic::{Diagnostics, rules, suggest};
use crate::engine::Session;
use crate::files::{builtin, builtin_root};
use crate::source::module::Module;
use crate::source::target::LoadRequest;
use crate::workflow::contracts::compile_rules;
use crate::workflow::memory::{ContractGraph, Memory};
use crate::workflow::verify::Verifier;

/// The tools quote the files of this built-in skill, so that the two cannot disagree.
const CONTRACTS_SKILL: &str = "modules/contracts/kf-contracts";
const FIELDS_PAGE: &str = "references/fields.md";
const PATTERNS_PAGE: &str = "references/patterns.md";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SchemaArguments {
    /// `full` if absent.
    section: Option<SchemaSection>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum SchemaSection {
    Full,
    Fields,
    Patterns,
    Examples,
}

pub fn get_schema(_: &Path, arguments: SchemaArguments) -> ToolResult {
    Ok(match arguments.section.unwrap_or(SchemaSection::Full) {
        SchemaSection::Full => format!("{}\n{}", page(FIELDS_PAGE), page(PATTERNS_PAGE)),
        SchemaSection::Fields => page(FIELDS_PAGE),
        SchemaSection::Patterns => page(PATTERNS_PAGE),
        SchemaSection::Examples => example(ExampleKind::Feature),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExampleArguments {
    /// `feature` if absent.
    #[serde(rename = "type")]
    kind: Option<ExampleKind>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ExampleKind {
    Feature,
    Journey,
    Security,
    Defaults,
}

pub fn get_example(_: &Path, arguments: ExampleArguments) -> ToolResult {
    Ok(example(arguments.kind.unwrap_or(ExampleKind::Feature)))
}

fn example(kind: ExampleKind) -> String {
    page(match kind {
        ExampleKind::Feature => "examples/feature.yml",
        ExampleKind::Journey => "examples/journey.yml",
        ExampleKind::Security => "examples/security.yml",
        ExampleKind::Defaults => "examples/defaults.yml",
    })
}

/// The pages are inside kfc's binary, so none can be missing at run time.
fn page(path: &str) -> String {
    let bytes = builtin::read(&builtin_root().child(CONTRACTS_SKILL).child(path));
    String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueryArguments {
    sql: String,
}

pub fn query_graph(dir: &Path, arguments: QueryArguments) -> ToolResult {
    // The graph holds what does load. `verify` and `check` report the contracts and modules that
    // do not, and a model that is mending those still needs its answer.
    let ignored = &mut Diagnostics::default();
    let verifier = Verifier::open(dir, None)?;
    let contracts = verifier.contracts(ignored);
    let rules = compile_rules(&contracts, ignored);
    let session = Session::open_or_built_in(dir, &LoadRequest::default(), None);
    let modules: Vec<&Module> = match &session {
        Ok(session) => session.parsed_modules(ignored).iter().map(|parsed| parsed.module).collect(),
        Err(_) => Vec::new(),
    };

    let memory = Memory::open_to_read(verifier.workspace.root(), None)?;
    memory.replace_graph(&ContractGraph::of(&contracts, &rules, &modules))?;
    let table = memory.query(&arguments.sql)?;
    Ok(json!(table).to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FixArguments {
    /// Its id, such as SEC-001.
    #[serde(alias = "rule_id")]
    rule: String,
}

pub fn get_fix_suggestion(dir: &Path, arguments: FixArguments) -> ToolResult {
    let id = &arguments.rule;
    // `verify` reports the contracts that do not load.
    let ignored = &mut Diagnostics::default();
    let verifier = Verifier::open(dir, None)?;
    let contracts = verifier.contracts(ignored);
    let known: Vec<_> =
        compile_rules(&contracts, ignored).into_iter().map(|each| each.rule).collect();

    // The memory also holds fixes for rules that are in no contract, such as a linter's.
    let rule = known.iter().find(|rule| rule.id.eq_ignore_ascii_case(id));
    let fixes = Memory::open_to_read(verifier.workspace.root(), None)?.fixes(id)?;
    if rule.is_none() && fixes.is_empty() {
        let error = rules::USAGE.says(format!("nothing is known of a rule `{id}`"));
        return Err(error.hint(suggest(id, known.iter().map(|rule| &rule.id))).into());
    }

    let clauses = rule.iter().flat_map(|rule| &rule.clauses);
    let suggestion = json!({
        "rule": id,
        "title": rule.map(|rule| &rule.title),
        "messages": clauses.map(|clause| &clause.message).collect::<Vec<_>>(),
        "advice": rule.map(|rule| &rule.advice),
        "fixes": fixes,
    });
    Ok(suggestion.to_string())
}
