//! Links the records of the log, and checks the links.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::serve::store::{AuditRow, Store};

const PAGE_SIZE: u32 = 1_000;

/// A record's number and hash, which stand for the whole log up to it. The default is the empty log.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct AuditHead {
    pub number: i64,
    pub hash: String,
}

/// Reads the log from its start, and stops at the first link that does not hold.
pub struct ChainWalk<'a> {
    /// A head that was noted earlier, which the log must still pass through.
    pub known_head: Option<&'a AuditHead>,
    /// Is given each record once its link has been checked.
    pub visit: &'a mut dyn FnMut(&AuditRow),
}

impl AuditHead {
    pub async fn of(store: &Store) -> Result<Self> {
        let last = store.last_audit_row().await?;
        Ok(last.map_or_else(Self::default, |row| Self { number: row.number, hash: row.hash }))
    }

    /// Moves on by one record, and returns the row that holds it.
    pub fn append(&mut self, record: String) -> AuditRow {
        self.number += 1;
        let linked = format!("{}\n{}\n{record}", self.number, self.hash);
        self.hash = blake3::hash(linked.as_bytes()).to_string();
        AuditRow { number: self.number, record, hash: self.hash.clone() }
    }
}

impl ChainWalk<'_> {
    pub async fn run(self, store: &Store) -> Result<AuditHead> {
        let mut head = AuditHead::default();
        loop {
            let page = store.audit_rows(head.number, PAGE_SIZE).await?;
            if page.is_empty() {
                break;
            }
            for row in page {
                if head.append(row.record.clone()) != row {
                    return Err(broken(head.number, "is missing, changed or out of place"));
                }
                if self
                    .known_head
                    .is_some_and(|known| known.number == head.number && *known != head)
                {
                    return Err(broken(head.number, "or one before it has been rewritten"));
                }
                (self.visit)(&row);
            }
        }
        if self.known_head.is_some_and(|known| known.number > head.number) {
            return Err(broken(head.number + 1, "and those after it have been removed"));
        }
        Ok(head)
    }
}

fn broken(number: i64, what: &str) -> Diagnostic {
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
        Ok(Self { number: number.parse().map_err(|_| FORM)?, hash: hash.into() })
    }
}
