//! Counts routes, failures and stops, and works out each hook's latency.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::engine::Session;
use crate::files::LOCAL_DIR;
use crate::hooks::log::{self, HookOutcome, LogRecord};
use crate::source::runtime::HookName;
use crate::workflow::wiki::Wiki;

#[derive(Default, Serialize)]
pub struct Stats {
    pub runs: usize,
    pub prompts: usize,
    /// How often each skill was suggested.
    pub routes: BTreeMap<String, usize>,
    pub hooks: BTreeMap<String, Latency>,
    /// How often each error occurred.
    pub failures: BTreeMap<String, usize>,
    pub stops: Stops,
    pub runs_by_day: BTreeMap<String, usize>,
    /// The number of entries at the end of each month in which one was created.
    pub wiki_growth: BTreeMap<String, usize>,
}

/// The percentiles are in milliseconds, and leave out the start of the process.
#[derive(Serialize)]
pub struct Latency {
    pub runs: usize,
    pub failures: usize,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

/// What the stop gate did with final answers.
#[derive(Default, Serialize)]
pub struct Stops {
    pub passed: usize,
    pub blocked: usize,
    /// Answers that were still incomplete after a block, and were let go to avoid a loop.
    pub loops: usize,
}

/// The folder whose log to read: the nearest, at or above `dir`, in which hooks have run. If
/// they have run nowhere, it is the session's project, or else `dir` itself.
pub fn logging_project<'a>(dir: &'a Path, session: Option<&'a Session>) -> &'a Path {
    let with_log = dir.ancestors().find(|dir| dir.join(LOCAL_DIR).join(log::FILE).is_file());
    with_log.or(session.map(|session| session.project.tree.root())).unwrap_or(dir)
}

impl Stats {
    /// The wiki's growth is known only with a session.
    pub fn gather(project: &Path, session: Option<&Session>) -> Self {
        let records = log::read(&project.join(LOCAL_DIR));
        let mut stats = Self { hooks: latencies(&records), ..Self::default() };
        for record in &records {
            stats.count(record);
        }
        if let Some(session) = session {
            stats.wiki_growth = wiki_growth(session);
        }
        stats
    }

    fn count(&mut self, record: &LogRecord) {
        self.runs += 1;
        if let Some(day) = day_of(record.time) {
            *self.runs_by_day.entry(day).or_default() += 1;
        }

        let is_prompt = record.is_of(HookName::Route);
        if is_prompt {
            self.prompts += 1;
        }
        match (record.outcome, &record.detail) {
            (HookOutcome::Spoke, Some(skill)) if is_prompt => {
                *self.routes.entry(skill.clone()).or_default() += 1;
            }
            (HookOutcome::Failed, error) => {
                let failure = format!("{}: {}", record.hook, error.as_deref().unwrap_or_default());
                *self.failures.entry(failure).or_default() += 1;
            }
            (HookOutcome::Passed, _) => self.stops.passed += 1,
            (HookOutcome::Blocked, _) => self.stops.blocked += 1,
            (HookOutcome::LetGo, _) => self.stops.loops += 1,
            (HookOutcome::Spoke | HookOutcome::Silent, _) => {}
        }
    }
}

/// `YYYY-MM-DD` in UTC. `None` for a time so far off that the record must be damaged.
fn day_of(seconds: i64) -> Option<String> {
    let time = jiff::Timestamp::from_second(seconds).ok()?;
    Some(jiff::tz::Offset::UTC.to_datetime(time).date().to_string())
}

fn latencies(records: &[LogRecord]) -> BTreeMap<String, Latency> {
    let mut by_hook: BTreeMap<&str, Vec<&LogRecord>> = BTreeMap::new();
    for record in records {
        by_hook.entry(&record.hook).or_default().push(record);
    }
    by_hook.into_iter().map(|(hook, runs)| (hook.into(), Latency::of(&runs))).collect()
}

impl Latency {
    /// There must be at least one run.
    fn of(runs: &[&LogRecord]) -> Self {
        let mut micros: Vec<u64> = runs.iter().map(|run| run.micros).collect();
        micros.sort_unstable();
        Self {
            runs: runs.len(),
            failures: runs.iter().filter(|run| run.outcome == HookOutcome::Failed).count(),
            p50: percentile_millis(&micros, 50),
            p95: percentile_millis(&micros, 95),
            p99: percentile_millis(&micros, 99),
        }
    }
}

/// By the nearest-rank method: the shortest time that `percent` of the runs did not exceed.
fn percentile_millis(sorted_micros: &[u64], percent: usize) -> f64 {
    let rank = (sorted_micros.len() * percent).div_ceil(100);
    sorted_micros[rank - 1] as f64 / 1000.0
}

fn wiki_growth(session: &Session) -> BTreeMap<String, usize> {
    // An entry that does not load is for `kfc check` to report, and is just not counted here.
    let wiki = Wiki::open(session, &mut Diagnostics::default());
    let mut dates = wiki.creation_dates();
    dates.sort();

    // The last entry of each month leaves the month's total.
    let mut growth = BTreeMap::new();
    for (total, date) in (1..).zip(dates) {
        growth.insert(format!("{:04}-{:02}", date.year(), date.month()), total);
    }
    growth
}
