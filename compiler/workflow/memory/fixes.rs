//! What has been tried against each rule, and how often it worked.

use rusqlite::params;
use serde::Serialize;

use super::{Memory, confidence};
use crate::diagnostic::Result;
use crate::text::squeezed;
use crate::workflow::clock::now;

const SUCCESSES_TO_LEARN: u32 = 3;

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

impl Memory {
    pub fn record_fix(&self, report: &FixReport) -> Result<()> {
        let fix = squeezed(&report.fix);
        let values = params![now(), report.rule.trim(), fix, report.agent, report.worked];
        self.with(|store| store.execute("INSERT INTO fixes VALUES (?, ?, ?, ?, ?)", values))
            .map(drop)
    }

    /// The most trusted first.
    pub fn fixes(&self, rule: &str) -> Result<Vec<KnownFix>> {
        let mut fixes: Vec<KnownFix> = self.with(|store| {
            let mut select = store.prepare("SELECT min(fix), sum(worked), count(*) FROM fixes WHERE rule = ? COLLATE NOCASE GROUP BY lower(rtrim(fix, '.')) ORDER BY 1")?;
            let rows = select.query_map([rule.trim()], |row| {
                let (fix, successes, trials): (String, u32, u32) = row.try_into()?;
                let failures = trials.saturating_sub(successes);
                let learned = successes >= SUCCESSES_TO_LEARN && successes > failures;
                Ok(KnownFix { fix, successes, failures, confidence: confidence(successes.into(), trials.into()), learned })
            });
            rows?.collect()
        })?;
        fixes.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        Ok(fixes)
    }
}
