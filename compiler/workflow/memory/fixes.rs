//! The fixes that have been tried for each rule of a contract, and how often they worked.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::confidence::confidence;
use crate::text::squeezed;
use crate::workflow::clock::now;

const SUCCESSES_TO_LEARN: u32 = 3;

/// One attempt to fix a violation of a rule.
pub struct FixReport {
    pub rule: String,
    pub fix: String,
    pub agent: Option<String>,
    pub worked: bool,
}

#[derive(Serialize)]
pub struct KnownFix {
    pub fix: String,
    pub successes: u32,
    pub failures: u32,
    pub confidence: f64,
    /// It has worked several times, and more often than not.
    pub learned: bool,
}

impl KnownFix {
    fn new(fix: String, successes: u32, trials: u32) -> Self {
        let failures = trials.saturating_sub(successes);
        Self {
            fix,
            successes,
            failures,
            confidence: confidence(successes.into(), trials.into()),
            learned: successes >= SUCCESSES_TO_LEARN && successes > failures,
        }
    }
}

pub fn insert(store: &Connection, report: &FixReport) -> rusqlite::Result<()> {
    let fix = squeezed(&report.fix);
    let values = params![now(), report.rule.trim(), fix, report.agent, report.worked];
    store.execute("INSERT INTO fixes VALUES (?, ?, ?, ?, ?)", values)?;
    Ok(())
}

/// The most trusted first. Fixes that differ only in case or a final full stop are one fix.
pub fn of_rule(store: &Connection, rule: &str) -> rusqlite::Result<Vec<KnownFix>> {
    let mut select = store.prepare(
        "SELECT min(fix), sum(worked), count(*) FROM fixes WHERE rule = ? COLLATE NOCASE \
         GROUP BY lower(rtrim(fix, '.')) ORDER BY 1",
    )?;
    let rows = select.query_map([rule.trim()], |row| {
        let (fix, successes, trials) = row.try_into()?;
        Ok(KnownFix::new(fix, successes, trials))
    })?;
    let mut fixes = rows.collect::<rusqlite::Result<Vec<_>>>()?;
    fixes.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    Ok(fixes)
}
