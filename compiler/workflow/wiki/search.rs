//! Full-text search. The index is built in memory for each query, so it is never out of date.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::{Entry, Wiki};
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::text::squeezed;
use crate::workflow::transcript::{self, Message};

#[derive(Default)]
pub struct Query {
    pub words: String,
    pub domain: Option<String>,
    pub tag: Option<String>,
    pub only_transcripts: bool,
    pub limit: u32,
}

#[derive(Serialize)]
pub struct Hit<'s> {
    #[serde(flatten)]
    pub found: Found<'s>,
    /// BM25; higher is better.
    pub score: f64,
    pub excerpt: String,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Found<'s> {
    Entry(Entry<'s>),
    Transcript { path: String, line: usize, speaker: Option<String> },
}

/// The best matches, entries before transcripts: an entry has been checked, and talk has not.
pub fn search<'s>(wiki: &Wiki<'s>, query: &Query) -> Result<Vec<Hit<'s>>> {
    // Quoted, so that no word is taken for an operator.
    let words = query.words.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let terms: Vec<_> = words.map(|word| format!("\"{}\"", word.replace('"', " "))).collect();
    if terms.is_empty() {
        return Err(rules::USAGE
            .says("there is no word to search for")
            .hint("give one or more words"));
    }
    let taxonomy = &wiki.session.project.library.taxonomy;
    let filings = || wiki.entries.iter().map(|entry| &entry.filing);
    let domains: Vec<_> =
        taxonomy.domains.keys().chain(filings().flat_map(|filing| &filing.domain)).collect();
    let tags: Vec<_> =
        taxonomy.tags.iter().chain(filings().flat_map(|filing| &filing.tags)).collect();
    for (what, word, known) in [("domain", &query.domain, domains), ("tag", &query.tag, tags)] {
        if let Some(word) = word.as_ref().filter(|word| !known.contains(word)) {
            return Err(rules::USAGE
                .says(format!("there is no {what} `{word}`"))
                .hint(suggest(word, known)));
        }
    }
    let is_filed_so = |entry: &&Entry<'_>| {
        let (domain, tag) = (query.domain.as_ref(), query.tag.as_ref());
        domain.is_none_or(|domain| entry.filing.domain.as_ref() == Some(domain))
            && tag.is_none_or(|tag| entry.filing.tags.contains(tag))
    };
    let entries =
        wiki.entries.iter().filter(|_| !query.only_transcripts).filter(is_filed_so).map(|entry| {
            let labels =
                entry.filing.domain.iter().chain(&entry.filing.topic).chain(&entry.filing.tags);
            (
                Found::Entry(entry.clone()),
                [entry.title.into(), labels.cloned().collect::<Vec<_>>().join(" "), entry.body()],
            )
        });
    let is_filtered = query.domain.is_some() || query.tag.is_some();
    let backups = if is_filtered {
        Vec::new()
    } else {
        transcript::backups(wiki.session.project.tree.root())
    };
    let messages = backups.into_iter().flat_map(|(path, messages)| {
        messages.into_iter().map(move |Message { line, speaker, text }| {
            (
                Found::Transcript { path: path.clone(), line, speaker },
                [String::new(), String::new(), text],
            )
        })
    });
    rank(entries.chain(messages).collect(), &terms.join(" OR "), query.limit)
        .map_err(|error| Diagnostic::io("search", "the wiki", error))
}

/// Each document has a title, labels and a body.
fn rank<'s>(
    documents: Vec<(Found<'s>, [String; 3])>,
    terms: &str,
    limit: u32,
) -> rusqlite::Result<Vec<Hit<'s>>> {
    let mut database = Connection::open_in_memory()?;
    let index = database.transaction()?;
    index.execute("CREATE VIRTUAL TABLE page USING fts5(title, labels, body, is_talk UNINDEXED, tokenize = 'porter unicode61')", [])?;
    let mut insert = index
        .prepare("INSERT INTO page (rowid, title, labels, body, is_talk) VALUES (?, ?, ?, ?, ?)")?;
    for (row, (found, [title, labels, body])) in (0_u32..).zip(&documents) {
        insert.execute(params![
            row,
            title,
            labels,
            body,
            matches!(found, Found::Transcript { .. })
        ])?;
    }
    let mut select = index.prepare(
        "SELECT rowid, -bm25(page, 5, 3, 1) AS score, snippet(page, 2, '', '', '…', 32) FROM page
         WHERE page MATCH ? ORDER BY is_talk, score DESC, rowid LIMIT ?",
    )?;
    let hits = select.query_map(params![terms, limit], |row| {
        let excerpt = squeezed(&row.get::<_, String>(2)?);
        Ok(Hit {
            found: documents[row.get::<_, u32>(0)? as usize].0.clone(),
            score: row.get(1)?,
            excerpt,
        })
    })?;
    hits.collect()
}
