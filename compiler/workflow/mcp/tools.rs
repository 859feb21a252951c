//! The server's tools.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::diagnostic::{Diagnostics, rules, suggest};
use crate::engine::{Access, Session};
use crate::files::{builtin, builtin_root, real_path};
use crate::inspect::schema;
use crate::source::project::Project;
use crate::source::target::Request;
use crate::workflow::contracts;
use crate::workflow::memory::{ContractGraph, Memory, MemoryQuestion, OutcomeReport};
use crate::workflow::route::Routing;
use crate::workflow::verify::{self, Verifier};
use crate::workflow::wiki::{self, Wiki};
use crate::workflow::workspace::Workspace;

/// The pack's skill holds the manual, so that both say the same.
const MANUAL: &str = "modules/contracts/kf-contracts";

type Reply = Result<String, Diagnostics>;
type Handler = dyn Fn(&Path, Value) -> Reply + Send;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Map<String, Value>,
    pub only_reads: bool,
    pub call: Box<Handler>,
}

pub fn all() -> Vec<Tool> {
    let acting = |tool| Tool { only_reads: false, ..tool };
    vec![
        tool(
            "get_schema",
            "The format of a contract: its fields, and the syntax of patterns and scopes.",
            get_schema,
        ),
        tool("get_example", "A valid contract, with a comment on each field.", get_example),
        tool(
            "query_graph",
            "One read-only SQLite SELECT over nodes(id, kind, name, data) and edges(source, kind, target). An id is `kind:name`, and data is JSON. \
             Nodes: contract, rule, pattern, requirement, agent. Edges: has, checks, covers, follows, hands_to, fixed. \
             `in_scope(data, 'src/a.ts')` says whether a rule applies to a file. At most 200 rows.",
            query_graph,
        ),
        tool(
            "get_fix_suggestion",
            "What a contract's rule advises, and the fixes that have worked for it before.",
            get_fix_suggestion,
        ),
        acting(tool(
            "verify",
            "Runs contracts, import checks and the project's own linters and type checkers. A check that was not run has not passed.",
            run_verify,
        )),
        acting(tool(
            "observe",
            "Records how a task (description, model) or a fix (rule, fix) turned out.",
            observe,
        )),
        tool(
            "recall",
            "Recommends a model and a mode for a task, from the outcomes of similar ones.",
            recall,
        ),
        tool("route", "The mode, documents and skills that fit a prompt.", route),
        tool("wiki_search", "Searches the project's wiki of findings.", wiki_search),
    ]
}

fn tool<T: DeserializeOwned + JsonSchema + 'static>(
    name: &'static str,
    description: &'static str,
    call: fn(&Path, T) -> Reply,
) -> Tool {
    let read = |arguments| {
        serde_json::from_value(arguments).map_err(|error| rules::USAGE.says(error.to_string()))
    };
    Tool {
        name,
        description,
        schema: schema::plain::<T>().as_object().cloned().unwrap_or_default(),
        only_reads: true,
        call: Box::new(move |dir, arguments| call(dir, read(arguments)?)),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SchemaArguments {
    /// `full` if absent.
    section: Option<Section>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Section {
    Full,
    Fields,
    Patterns,
    Examples,
}

fn get_schema(dir: &Path, SchemaArguments { section }: SchemaArguments) -> Reply {
    let [fields, patterns] = ["references/fields.md", "references/patterns.md"].map(manual);
    match section.unwrap_or(Section::Full) {
        Section::Full => Ok(format!("{fields}\n{patterns}")),
        Section::Fields => Ok(fields),
        Section::Patterns => Ok(patterns),
        Section::Examples => get_example(dir, ExampleArguments { kind: None }),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExampleArguments {
    /// `feature` if absent.
    #[serde(rename = "type")]
    kind: Option<Example>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Example {
    Feature,
    Journey,
    Security,
    Defaults,
}

fn get_example(_: &Path, ExampleArguments { kind }: ExampleArguments) -> Reply {
    Ok(manual(match kind.unwrap_or(Example::Feature) {
        Example::Feature => "examples/feature.yml",
        Example::Journey => "examples/journey.yml",
        Example::Security => "examples/security.yml",
        Example::Defaults => "examples/defaults.yml",
    }))
}

fn manual(page: &str) -> String {
    String::from_utf8_lossy(
        builtin::read(&builtin_root().child(MANUAL).child(page)).unwrap_or_default(),
    )
    .into_owned()
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct QueryArguments {
    sql: String,
}

fn query_graph(dir: &Path, QueryArguments { sql }: QueryArguments) -> Reply {
    let (verifier, ignored) = (Verifier::open(dir, None)?, &mut Diagnostics::default());
    let contracts = verifier.contracts(ignored);
    let session = Session::open_or_built_in(dir, &Request::default(), None).ok();
    let modules: Vec<_> = session
        .iter()
        .flat_map(|session| session.modules(&mut Diagnostics::default()))
        .map(|(_, module)| module)
        .collect();
    let memory = Memory::open_to_read(verifier.workspace.root(), None)?;
    memory.replace_graph(&ContractGraph::of(
        &contracts,
        &contracts::rules(&contracts, ignored),
        &modules,
    ))?;
    Ok(json!(memory.query(&sql)?).to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FixArguments {
    /// Its id, such as SEC-001.
    #[serde(alias = "rule_id")]
    rule: String,
}

fn get_fix_suggestion(dir: &Path, FixArguments { rule: id }: FixArguments) -> Reply {
    let (verifier, ignored) = (Verifier::open(dir, None)?, &mut Diagnostics::default());
    let contracts = verifier.contracts(ignored);
    let rules = contracts::rules(&contracts, ignored);
    let fixes = Memory::open_to_read(verifier.workspace.root(), None)?.fixes(&id)?;
    let rule = rules.iter().map(|(_, rule)| rule).find(|rule| rule.id.eq_ignore_ascii_case(&id));
    if rule.is_none() && fixes.is_empty() {
        return Err(rules::USAGE
            .says(format!("nothing is known of a rule `{id}`"))
            .hint(suggest(&id, rules.iter().map(|(_, rule)| &rule.id)))
            .into());
    }
    let messages: Vec<_> =
        rule.iter().flat_map(|rule| &rule.clauses).map(|clause| &clause.message).collect();
    let (title, advice) = (rule.map(|rule| &rule.title), rule.map(|rule| &rule.advice));
    Ok(json!({ "rule": id, "title": title, "messages": messages, "advice": advice, "fixes": fixes }).to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VerifyArguments {
    /// A file or folder in the project. All of it if absent.
    path: Option<String>,
    /// The correction prompt if absent, or else the whole packet.
    format: Option<Form>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Form {
    Prompt,
    Json,
}

fn run_verify(dir: &Path, VerifyArguments { path, format }: VerifyArguments) -> Reply {
    let path = real_path(&dir.join(path.unwrap_or_default()));
    // A folder's linters run that folder's code, and only this project has been trusted.
    if !path.starts_with(Workspace::around(dir)?.root()) {
        return Err(rules::UNSAFE_PATH
            .says(format!("{} is outside the project", path.display()))
            .hint("give a path inside it")
            .into());
    }
    let packet = Verifier::open(&path, None)?.verify(&verify::Request::default())?;
    Ok(match format.unwrap_or(Form::Prompt) {
        Form::Prompt => packet.prompt(),
        Form::Json => json!(packet).to_string(),
    })
}

fn observe(dir: &Path, report: OutcomeReport) -> Reply {
    report.record(&Memory::open(Workspace::around(dir)?.root(), None)?)?;
    Ok("Recorded.".into())
}

fn recall(dir: &Path, question: MemoryQuestion) -> Reply {
    Ok(json!(question.ask(&Memory::open_to_read(Workspace::around(dir)?.root(), None)?)?)
        .to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RouteArguments {
    prompt: String,
}

fn route(dir: &Path, RouteArguments { prompt }: RouteArguments) -> Reply {
    let routing = Routing::find(dir, &Request::default())?;
    Ok(json!(routing.route(&prompt)?).to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchArguments {
    /// Any of these words may match.
    query: String,
    domain: Option<String>,
    tag: Option<String>,
}

fn wiki_search(dir: &Path, SearchArguments { query, domain, tag }: SearchArguments) -> Reply {
    let session =
        Session::open(&Project::find(dir)?, &Request::default(), Access::Read, Default::default())?;
    let wiki = Wiki::open(&session, &mut Diagnostics::default());
    let hits = wiki::search(
        &wiki,
        &wiki::WikiQuery {
            words: query,
            scope: wiki::SearchScope::filtered_by(domain, tag),
            limit: 10,
        },
    )?;
    Ok(json!({ "results": hits }).to_string())
}
