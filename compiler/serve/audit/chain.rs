//! Links the records of the log, and checks the links.
//!
//! A record's hash covers its number, its text and the hash before it. So changing, removing or
//! moving a record breaks the chain, unless every later hash is made again. Only a head that was
//! kept elsewhere can show that, or that the end of the log was cut off.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::serve::store::{AuditNumber, AuditRow, Store};

const PAGE_SIZE: u32 = 1_000;

/// A record's number and hash, which identify the whole log up to it. The default is an empty log.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct AuditHead {
    pub number: AuditNumber,
    pub hash: String,
}

impl AuditHead {
    pub async fn of(store: &Store) -> Result<Self> {
        let last = store.last_audit_row().await?;
        Ok(last.map_or_else(Self::default, |row| Self { number: row.number, hash: row.hash }))
    }

    /// Moves on by one record, and returns the row that holds it.
    pub fn append(&mut self, record: String) -> AuditRow {
        self.number = self.number.next();
        let linked = format!("{}\n{}\n{record}", self.number, self.hash);
        self.hash = blake3::hash(linked.as_bytes()).to_string();
        AuditRow { number: self.number, record, hash: self.hash.clone() }
    }
}

/// Reads the log from its start, and gives `visit` each record once its link has been checked.
///
/// It fails at the first broken link, or if the log no longer passes through `known_head`.
pub async fn walk(
    store: &Store,
    known_head: Option<&AuditHead>,
    visit: &mut dyn FnMut(&AuditRow),
) -> Result<AuditHead> {
    let mut head = AuditHead::default();
    loop {
        let page = store.audit_rows(head.number, PAGE_SIZE).await?;
        if page.is_empty() {
            break;
        }
        for row in page {
            let expected = head.append(row.record.clone());
            if row != expected {
                return Err(broken(head.number, "is missing, changed or out of place"));
            }
            if let Some(known) = known_head
                && known.number == head.number
                && known.hash != head.hash
            {
                return Err(broken(head.number, "or one before it has been rewritten"));
            }
            visit(&row);
        }
    }
    if known_head.is_some_and(|known| known.number > head.number) {
        return Err(broken(head.number.next(), "and those after it have been removed"));
    }
    Ok(head)
}

fn broken(number: AuditNumber, what: &str) -> Diagnostic {
    rules::BROKEN_AUDIT
        .says(format!("record {number} {what}"))
        .hint("compare the log with an export")
}

impl fmt::Display for AuditHead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.number, self.hash)
    }
}

impl FromStr for AuditHead {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it as NUMBER:HASH, as `kfc admin audit verify` prints it";
        let (number, hash) = text.split_once(':').ok_or(FORM)?;
        let number = number.parse().map_err(|_| FORM)?;
        Ok(Self { number: AuditNumber(number), hash: hash.into() })
    }
}
