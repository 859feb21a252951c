use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Value, json};

use super::options::{Format, Output};
use super::print::{self, BOLD, DIM, RED, Report, counted};
use super::{Context, Status, input};
use crate::diagnostic::{Diagnostics, Result};
use crate::engine::{Access, Session};
use crate::source::target::Request;
use crate::workflow::wiki::{self, Draft, Found, Hit, Query, Wiki};

/// Add to, search and tend the project's wiki
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    Add(Box<Add>),
    Search(Search),
    /// Report stale, orphaned and near-duplicate entries; exits with 1 if there are any
    Health,
    /// List the domains, topics and tags that an entry may use
    Vocabulary,
}

/// File a finished finding. Options override the text's own front matter
#[derive(clap::Args)]
struct Add {
    /// A Markdown file [default: stdin]
    file: Option<PathBuf>,
    /// The text itself, instead of a file
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    body: Option<String>,
    /// [default: the text's opening heading]
    #[arg(long)]
    title: Option<String>,
    /// From `kfc wiki vocabulary`
    #[arg(long)]
    domain: Option<String>,
    /// One of the domain's topics
    #[arg(long)]
    topic: Option<String>,
    /// From `kfc wiki vocabulary`, with commas between
    #[arg(long, alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// What the finding came from; one source gives one entry
    #[arg(long)]
    source: Option<String>,
    /// [default: a hash of the source, or else of the text]
    #[arg(long, alias = "source-fingerprint")]
    fingerprint: Option<String>,
    /// How well the evidence supports it, from 0 to 1
    #[arg(long, value_name = "SCORE")]
    grounding: Option<f64>,
    /// From 1 to 5
    #[arg(long)]
    importance: Option<u8>,
    /// How soon it may stop being true
    #[arg(long, value_parser = ["low", "medium", "high"])]
    staleness_risk: Option<String>,
    /// Entries that it bears on, as DOMAIN/NAME
    #[arg(long, value_delimiter = ',')]
    related: Vec<String>,
    /// Only a terminal finding is accepted
    #[arg(long, value_parser = ["terminal", "intermediate"])]
    state: Option<String>,
}

/// Rank entries, and then backed-up transcripts, by how well they match
#[derive(clap::Args)]
struct Search {
    /// Any of these may match, in any inflection
    #[arg(required = true)]
    words: Vec<String>,
    /// Only entries of this domain
    #[arg(long)]
    domain: Option<String>,
    /// Only entries with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only transcripts
    #[arg(long, conflicts_with_all = ["domain", "tag"])]
    transcripts: bool,
    /// The most results to show
    #[arg(long, default_value_t = 10)]
    limit: u32,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    // Read before the lock is taken, so that a slow pipe holds up no build.
    let draft = match &args.command {
        Command::Add(add) => match add.draft(context) {
            Ok(draft) => Some(draft),
            Err(error) => return context.fail(error, format),
        },
        _ => None,
    };
    let session = match context
        .open(&Request::default(), if draft.is_some() { Access::Write } else { Access::Read })
    {
        Ok(session) => session,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let mut diagnostics = Diagnostics::default();
    let wiki = Wiki::open(&session, &mut diagnostics);
    let is_text = format == Format::Text;
    let result = match (&args.command, draft) {
        (_, Some(draft)) => add(&wiki, draft, is_text),
        (Command::Search(query), _) => search(&wiki, query, is_text),
        (Command::Health, _) => Ok(health(&wiki, is_text)),
        _ => Ok(vocabulary(&session, is_text)),
    };
    let (status, data) =
        result.map_err(|errors| diagnostics.extend(errors)).unwrap_or((Status::Success, json!({})));
    Report::new(Some(&session.project.tree), diagnostics).with_status(status).finish(format, data)
}

impl Add {
    fn draft(&self, context: &Context) -> Result<Draft> {
        let text = self
            .body
            .clone()
            .map_or_else(|| input::read(context, self.file.as_deref()), |body| Ok(body.into()))?;
        let list = |items: &Vec<String>| (!items.is_empty()).then(|| items.clone());
        let keys = json!({
            "title": self.title, "domain": self.domain, "topic": self.topic, "tags": list(&self.tags),
            "grounding_score": self.grounding, "staleness_risk": self.staleness_risk, "importance": self.importance,
            "source": self.source, "source_fingerprint": self.fingerprint, "related_entries": list(&self.related), "state": self.state,
        });
        Ok(Draft { text, keys })
    }
}

fn add(wiki: &Wiki<'_>, draft: Draft, is_text: bool) -> Result<(Status, Value), Diagnostics> {
    let path = wiki::add(wiki, draft)?;
    if is_text {
        print::line(format_args!("Added {path}. `kfc build` puts it in each target's index."));
    }
    Ok((Status::Success, json!({ "path": path })))
}

fn search(wiki: &Wiki<'_>, args: &Search, is_text: bool) -> Result<(Status, Value), Diagnostics> {
    let query = Query {
        words: args.words.join(" "),
        domain: args.domain.clone(),
        tag: args.tag.clone(),
        only_transcripts: args.transcripts,
        limit: args.limit,
    };
    let hits = wiki::search(wiki, &query)?;
    for Hit { found, excerpt, .. } in hits.iter().filter(|_| is_text) {
        let heading = match found {
            Found::Entry(entry) if entry.stale => format!(
                "{}{BOLD:#}  {}  {RED}stale: {}{RED:#}",
                entry.path,
                entry.title,
                age(entry)
            ),
            Found::Entry(entry) => format!("{}{BOLD:#}  {}", entry.path, entry.title),
            Found::Transcript { path, line, speaker } => {
                format!("{path}:{line}{BOLD:#}  {}", speaker.as_deref().unwrap_or_default())
            }
        };
        print::line(format_args!("{BOLD}{heading}\n  {DIM}{excerpt}{DIM:#}"));
    }
    if is_text && hits.is_empty() {
        print::note(format_args!(
            "Nothing matches in {}",
            if wiki.len() == 1 { "1 entry".into() } else { format!("{} entries", wiki.len()) }
        ));
    }
    Ok((Status::Success, json!({ "results": hits })))
}

fn age(entry: &wiki::Entry<'_>) -> String {
    format!(
        "{} days old, and its half-life is {}",
        entry.age_days.unwrap_or_default(),
        entry.half_life_days
    )
}

fn health(wiki: &Wiki<'_>, is_text: bool) -> (Status, Value) {
    let health = wiki::health(wiki);
    if is_text {
        health
            .stale
            .iter()
            .for_each(|entry| print::line(format_args!("stale: {} is {}", entry.path, age(entry))));
        health.undated.iter().for_each(|path| {
            print::line(format_args!("undated: {path} needs `created: YYYY-MM-DD`"))
        });
        health.orphaned.iter().for_each(|path| {
            print::line(format_args!("orphaned: {path} is related to no other entry"))
        });
        for pair in &health.near_duplicates {
            print::line(format_args!(
                "near-duplicate: {} and {} are {:.0}% alike",
                pair.paths[0],
                pair.paths[1],
                pair.similarity * 100.0
            ));
        }
        for dead in &health.dead_relations {
            print::line(format_args!(
                "dead relation: {} names `{}`, which does not exist",
                dead.path, dead.related
            ));
        }
        print::line(format_args!(
            "Checked {} of the wiki's entries: {}",
            health.entries,
            counted(health.findings(), "problem")
        ));
    }
    (if health.findings() == 0 { Status::Success } else { Status::Findings }, json!(health))
}

fn vocabulary(session: &Session, is_text: bool) -> (Status, Value) {
    let taxonomy = &session.project.library.taxonomy;
    let joined = |words: &std::collections::BTreeSet<String>| {
        words.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
    };
    if is_text {
        let days = |days: Option<u32>| days.map(|days| format!("{days} days")).unwrap_or_default();
        let rows = taxonomy.domains.iter().map(|(name, domain)| {
            [name.clone(), days(domain.half_life_days), joined(&domain.topics)]
        });
        print::table(["domain", "half-life", "topics"], rows);
        print::line(format_args!("\n{BOLD}TAGS{BOLD:#}\n{}", joined(&taxonomy.tags)));
    }
    (Status::Success, json!({ "domains": taxonomy.domains, "tags": taxonomy.tags }))
}
