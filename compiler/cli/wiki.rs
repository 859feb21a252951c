//! `kfc wiki` adds to, searches and checks the project's wiki.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Value, json};

use super::options::{Format, FormatOption};
use super::print::{self, BOLD, DIM, RED, Report, counted};
use super::{CommandContext, CommandStatus, input};
use crate::diagnostic::{Diagnostics, Result};
use crate::engine::Access;
use crate::source::target::LoadRequest;
use crate::source::taxonomy::Taxonomy;
use crate::workflow::wiki::{
    self, Health, HitSource, SearchHit, SearchScope, Wiki, WikiDraft, WikiEntry, WikiQuery,
};

#[derive(clap::Args)]
pub struct WikiArgs {
    #[command(subcommand)]
    command: WikiCommand,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Subcommand)]
enum WikiCommand {
    Add(Box<WikiAddArgs>),
    Search(WikiSearchArgs),
    /// Report stale, orphaned and near-duplicate entries; exits with 1 if there are any
    Health,
    /// List the domains, topics and tags that an entry may use
    Vocabulary,
}

/// Add a finished finding as a new entry. Options override the text's own front matter
#[derive(clap::Args)]
struct WikiAddArgs {
    /// A Markdown file [default: stdin]
    file: Option<PathBuf>,
    /// The text itself, instead of a file
    #[arg(long, conflicts_with = "file", allow_hyphen_values = true)]
    body: Option<String>,
    /// The entry's title [default: the text's opening heading]
    #[arg(long)]
    title: Option<String>,
    /// One of the domains that `kfc wiki vocabulary` lists
    #[arg(long)]
    domain: Option<String>,
    /// One of the domain's topics
    #[arg(long)]
    topic: Option<String>,
    /// Tags that `kfc wiki vocabulary` lists, separated by commas
    #[arg(long, alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// What the finding came from; a second entry from the same source is refused
    #[arg(long)]
    source: Option<String>,
    /// What identifies a repeat [default: a hash of the source, or else of the text]
    #[arg(long, alias = "source-fingerprint")]
    fingerprint: Option<String>,
    /// How well the evidence supports it, from 0 to 1
    #[arg(long, value_name = "SCORE")]
    grounding: Option<f64>,
    /// How much it matters, from 1 to 5
    #[arg(long)]
    importance: Option<u8>,
    /// How likely it is to go out of date
    #[arg(long, value_parser = ["low", "medium", "high"])]
    staleness_risk: Option<String>,
    /// Related entries, as DOMAIN/NAME, separated by commas
    #[arg(long, value_delimiter = ',')]
    related: Vec<String>,
    /// Whether the finding is settled (terminal); an intermediate one is refused
    #[arg(long, value_parser = ["terminal", "intermediate"])]
    state: Option<String>,
}

/// Search the entries, and then the backed-up transcripts; the best matches come first
#[derive(clap::Args)]
struct WikiSearchArgs {
    /// Words, any of which may match; `cache` also finds `caching`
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

/// What a subcommand has to report, besides the text that it has printed.
struct WikiOutcome {
    status: CommandStatus,
    json: Value,
}

impl WikiOutcome {
    fn success(json: Value) -> Self {
        Self { status: CommandStatus::Success, json }
    }
}

pub(super) fn run(args: &WikiArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    match &args.command {
        // The text is read before the lock is taken, so that a slow pipe holds up no build.
        WikiCommand::Add(options) => match options.draft(context) {
            Ok(draft) => with_wiki(context, Access::Write, format, |wiki| add(wiki, draft, format)),
            Err(error) => context.fail(error, format),
        },
        WikiCommand::Search(options) => {
            with_wiki(context, Access::Read, format, |wiki| search(wiki, &options.query(), format))
        }
        WikiCommand::Health => {
            with_wiki(context, Access::Read, format, |wiki| Ok(health(wiki, format)))
        }
        WikiCommand::Vocabulary => {
            with_wiki(context, Access::Read, format, |wiki| Ok(vocabulary(wiki, format)))
        }
    }
}

/// Opens the wiki, runs a subcommand on it, and reports the diagnostics of both.
fn with_wiki(
    context: &CommandContext,
    access: Access,
    format: Format,
    subcommand: impl FnOnce(&Wiki<'_>) -> Result<WikiOutcome, Diagnostics>,
) -> CommandStatus {
    let session = match context.open(&LoadRequest::default(), access) {
        Ok(session) => session,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let mut diagnostics = Diagnostics::default();
    let wiki = Wiki::open(&session, &mut diagnostics);
    let outcome = match subcommand(&wiki) {
        Ok(outcome) => outcome,
        Err(errors) => {
            diagnostics.extend(errors);
            // The errors decide the status.
            WikiOutcome::success(json!({}))
        }
    };
    Report::new(Some(&session.project.tree), diagnostics)
        .with_status(outcome.status)
        .finish(format, outcome.json)
}

impl WikiAddArgs {
    fn draft(&self, context: &CommandContext) -> Result<WikiDraft> {
        let text = match &self.body {
            Some(body) => body.clone().into_bytes(),
            None => input::read(context, self.file.as_deref())?,
        };
        let keys = json!({
            "title": self.title,
            "domain": self.domain,
            "topic": self.topic,
            "tags": unless_empty(&self.tags),
            "grounding_score": self.grounding,
            "staleness_risk": self.staleness_risk,
            "importance": self.importance,
            "source": self.source,
            "source_fingerprint": self.fingerprint,
            "related_entries": unless_empty(&self.related),
            "state": self.state,
        });
        Ok(WikiDraft { text, keys })
    }
}

/// An option that was not given must not override the text's own list with an empty one.
fn unless_empty(items: &[String]) -> Option<&[String]> {
    if items.is_empty() { None } else { Some(items) }
}

impl WikiSearchArgs {
    fn query(&self) -> WikiQuery {
        let scope = if self.transcripts {
            SearchScope::Transcripts
        } else {
            SearchScope::filtered_by(self.domain.clone(), self.tag.clone())
        };
        WikiQuery { words: self.words.join(" "), scope, limit: self.limit }
    }
}

fn add(wiki: &Wiki<'_>, draft: WikiDraft, format: Format) -> Result<WikiOutcome, Diagnostics> {
    let path = wiki::add(wiki, draft)?;
    if format == Format::Text {
        print::line(format_args!("Added {path}. `kfc build` puts it in each target's index."));
    }
    Ok(WikiOutcome::success(json!({ "path": path })))
}

fn search(wiki: &Wiki<'_>, query: &WikiQuery, format: Format) -> Result<WikiOutcome, Diagnostics> {
    let hits = wiki::search(wiki, query)?;
    if format == Format::Text {
        for hit in &hits {
            print_hit(hit);
        }
        if hits.is_empty() {
            let count = wiki.entry_count();
            let noun = if count == 1 { "entry" } else { "entries" };
            print::note(format_args!("Nothing matches in {count} {noun}"));
        }
    }
    Ok(WikiOutcome::success(json!({ "results": hits })))
}

fn print_hit(hit: &SearchHit<'_>) {
    let heading = match &hit.source {
        HitSource::Entry(entry) => {
            let mut heading = format!("{BOLD}{}{BOLD:#}  {}", entry.path, entry.title);
            if entry.stale {
                heading += &format!("  {RED}stale: {}{RED:#}", describe_age(entry));
            }
            heading
        }
        HitSource::Transcript { path, line, speaker } => {
            format!("{BOLD}{path}:{line}{BOLD:#}  {}", speaker.as_deref().unwrap_or_default())
        }
    };
    print::line(format_args!("{heading}\n  {DIM}{}{DIM:#}", hit.excerpt));
}

/// For a stale entry, which always has an age.
fn describe_age(entry: &WikiEntry<'_>) -> String {
    let age = entry.age_days.unwrap_or_default();
    format!("{age} days old, and its half-life is {}", entry.half_life_days)
}

fn health(wiki: &Wiki<'_>, format: Format) -> WikiOutcome {
    let health = wiki::health(wiki);
    if format == Format::Text {
        print_health(&health);
    }
    let status =
        if health.problem_count() == 0 { CommandStatus::Success } else { CommandStatus::Findings };
    WikiOutcome { status, json: json!(health) }
}

fn print_health(health: &Health<'_>) {
    for entry in &health.stale {
        print::line(format_args!("stale: {} is {}", entry.path, describe_age(entry)));
    }
    for path in &health.undated {
        print::line(format_args!("undated: {path} needs `created: YYYY-MM-DD`"));
    }
    for path in &health.orphaned {
        print::line(format_args!("orphaned: {path} is related to no other entry"));
    }
    for duplicate in &health.near_duplicates {
        let [first, second] = duplicate.paths;
        let percent = duplicate.similarity * 100.0;
        print::line(format_args!("near-duplicate: {first} and {second} are {percent:.0}% alike"));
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
        counted(health.problem_count(), "problem")
    ));
}

fn vocabulary(wiki: &Wiki<'_>, format: Format) -> WikiOutcome {
    let taxonomy = wiki.taxonomy();
    if format == Format::Text {
        print_vocabulary(taxonomy);
    }
    WikiOutcome::success(json!({ "domains": taxonomy.domains, "tags": taxonomy.tags }))
}

fn print_vocabulary(taxonomy: &Taxonomy) {
    let rows = taxonomy.domains.iter().map(|(name, domain)| {
        let half_life = domain.half_life_days.map(|days| format!("{days} days"));
        [name.clone(), half_life.unwrap_or_default(), with_commas(&domain.topics)]
    });
    print::table(["domain", "half-life", "topics"], rows);
    print::line(format_args!("\n{BOLD}TAGS{BOLD:#}\n{}", with_commas(&taxonomy.tags)));
}

fn with_commas(words: &BTreeSet<String>) -> String {
    words.iter().map(String::as_str).collect::<Vec<_>>().join(", ")
}
