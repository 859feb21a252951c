//! Full-text search of the wiki and of backed-up transcripts. The index is built in memory for
//! each query, so it is never out of date.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::contents::Wiki;
use super::entry::WikiEntry;
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::source::wiki::Filing;
use crate::text::squeezed;
use crate::workflow::transcript::{self, TranscriptMessage};

pub struct WikiQuery {
    /// Any of them may match.
    pub words: String,
    pub scope: SearchScope,
    pub limit: u32,
}

pub enum SearchScope {
    Everything,
    /// The entries with this domain and this tag, where they are given.
    Entries {
        domain: Option<String>,
        tag: Option<String>,
    },
    Transcripts,
}

impl SearchScope {
    /// A transcript has no domain or tag, so asking for either leaves the transcripts out.
    pub fn filtered_by(domain: Option<String>, tag: Option<String>) -> Self {
        if domain.is_none() && tag.is_none() {
            Self::Everything
        } else {
            Self::Entries { domain, tag }
        }
    }

    fn includes_entry(&self, filing: &Filing) -> bool {
        match self {
            Self::Everything => true,
            Self::Entries { domain, tag } => {
                (domain.is_none() || filing.domain == *domain)
                    && tag.as_ref().is_none_or(|tag| filing.tags.contains(tag))
            }
            Self::Transcripts => false,
        }
    }

    fn includes_transcripts(&self) -> bool {
        matches!(self, Self::Everything | Self::Transcripts)
    }
}

#[derive(Serialize)]
pub struct SearchHit<'s> {
    #[serde(flatten)]
    pub source: HitSource<'s>,
    /// BM25; higher is better.
    pub score: f64,
    pub excerpt: String,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum HitSource<'s> {
    Entry(WikiEntry<'s>),
    Transcript { path: String, line: usize, speaker: Option<String> },
}

/// An entry or a message, as the index sees it.
struct SearchPage<'s> {
    source: HitSource<'s>,
    title: &'s str,
    /// The domain, the topic and the tags.
    labels: String,
    body: String,
}

/// The best matches. Entries come before transcripts, because an entry has been checked.
pub fn search<'s>(wiki: &Wiki<'s>, query: &WikiQuery) -> Result<Vec<SearchHit<'s>>> {
    let expression = match_expression(&query.words)?;
    check_filters(wiki, &query.scope)?;

    let entries = wiki.entries.iter().filter(|entry| query.scope.includes_entry(&entry.filing));
    let mut pages: Vec<_> = entries.map(entry_page).collect();
    if query.scope.includes_transcripts() {
        for backup in transcript::backups(wiki.project.tree.root()) {
            let messages = backup.messages.into_iter();
            pages.extend(messages.map(|message| message_page(&backup.path, message)));
        }
    }
    rank(&pages, &expression, query.limit)
        .map_err(|error| Diagnostic::io("search", "the wiki", error))
}

/// An FTS5 query for any of the words. Each is quoted, so that none is taken for an operator.
fn match_expression(words: &str) -> Result<String> {
    let terms: Vec<_> = words
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphanumeric))
        .map(|word| format!("\"{}\"", word.replace('"', " ")))
        .collect();
    if terms.is_empty() {
        let error = rules::USAGE.says("there is no word to search for");
        return Err(error.hint("give one or more words"));
    }
    Ok(terms.join(" OR "))
}

/// A domain or tag that neither the taxonomy nor any entry has is probably a typing error.
fn check_filters(wiki: &Wiki<'_>, scope: &SearchScope) -> Result<()> {
    let SearchScope::Entries { domain, tag } = scope else { return Ok(()) };
    if let Some(domain) = domain {
        let in_use = wiki.entries.iter().flat_map(|entry| &entry.filing.domain);
        require_known("domain", domain, wiki.taxonomy().domains.keys().chain(in_use).collect())?;
    }
    if let Some(tag) = tag {
        let in_use = wiki.entries.iter().flat_map(|entry| &entry.filing.tags);
        require_known("tag", tag, wiki.taxonomy().tags.iter().chain(in_use).collect())?;
    }
    Ok(())
}

fn require_known(what: &str, word: &str, known: Vec<&String>) -> Result<()> {
    if known.iter().any(|each| *each == word) {
        return Ok(());
    }
    Err(rules::USAGE.says(format!("there is no {what} `{word}`")).hint(suggest(word, known)))
}

fn entry_page<'s>(entry: &WikiEntry<'s>) -> SearchPage<'s> {
    let Filing { domain, topic, tags } = &entry.filing;
    let labels: Vec<_> = domain.iter().chain(topic).chain(tags).map(String::as_str).collect();
    SearchPage {
        source: HitSource::Entry(entry.clone()),
        title: entry.title,
        labels: labels.join(" "),
        body: entry.body(),
    }
}

fn message_page(path: &str, message: TranscriptMessage) -> SearchPage<'static> {
    let TranscriptMessage { line, speaker, text } = message;
    SearchPage {
        source: HitSource::Transcript { path: path.into(), line, speaker },
        title: "",
        labels: String::new(),
        body: text,
    }
}

fn rank<'s>(
    pages: &[SearchPage<'s>],
    expression: &str,
    limit: u32,
) -> rusqlite::Result<Vec<SearchHit<'s>>> {
    let mut database = Connection::open_in_memory()?;
    // One transaction for all the inserts is much faster. It need never be committed.
    let index = database.transaction()?;
    fill_index(&index, pages)?;

    // A match counts 5 times in the title, 3 in the labels and once in the body. SQLite's BM25
    // is negative, and lower is better. The excerpt is up to 32 words of column 2, the body.
    let mut select = index.prepare(
        "SELECT rowid, -bm25(page, 5, 3, 1) AS score, snippet(page, 2, '', '', '…', 32)
         FROM page WHERE page MATCH ?
         ORDER BY is_transcript, score DESC, rowid LIMIT ?",
    )?;
    let hits = select.query_map(params![expression, limit], |row| {
        let (position, score, excerpt): (u32, f64, String) = row.try_into()?;
        let source = pages[position as usize].source.clone();
        Ok(SearchHit { source, score, excerpt: squeezed(&excerpt) })
    })?;
    hits.collect()
}

/// A page's row id is its position in `pages`. The Porter tokenizer lets `caches` find `caching`.
fn fill_index(index: &Connection, pages: &[SearchPage<'_>]) -> rusqlite::Result<()> {
    index.execute(
        "CREATE VIRTUAL TABLE page
         USING fts5(title, labels, body, is_transcript UNINDEXED, tokenize = 'porter unicode61')",
        [],
    )?;
    let mut insert = index.prepare(
        "INSERT INTO page (rowid, title, labels, body, is_transcript) VALUES (?, ?, ?, ?, ?)",
    )?;
    for (position, page) in (0_u32..).zip(pages) {
        let is_transcript = matches!(page.source, HitSource::Transcript { .. });
        insert.execute(params![position, page.title, page.labels, page.body, is_transcript])?;
    }
    Ok(())
}
