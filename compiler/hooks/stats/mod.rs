//! What the hooks have been doing, from the local log.

mod html;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::log::{self, Outcome, Record};
use crate::files::LOCAL_DIR;
use crate::source::runtime::HookName;
use crate::workflow::wiki::Wiki;

#[derive(Default, Serialize)]
pub struct Stats {
    pub runs: usize,
    pub prompts: usize,
    /// How often each skill was suggested.
    pub routes: BTreeMap<String, usize>,
    pub hooks: BTreeMap<String, Latency>,
    /// How often each thing went wrong.
    pub failures: BTreeMap<String, usize>,
    pub stops: Stops,
    pub runs_by_day: BTreeMap<String, usize>,
    /// The number of entries at the end of each month in which one was created.
    pub wiki_growth: BTreeMap<String, usize>,
}

/// In milliseconds, without the start of the process.
#[derive(Serialize)]
pub struct Latency {
    pub runs: usize,
    pub failures: usize,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
}

#[derive(Default, Serialize)]
pub struct Stops {
    pub passed: usize,
    pub blocked: usize,
    /// Still incomplete after a block: each would have been a loop, had it not been let go.
    pub loops: usize,
}

/// The nearest folder, at or above `dir`, in which hooks have run.
pub fn find_log(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| dir.join(LOCAL_DIR).join(log::FILE).is_file())
}

impl Stats {
    pub fn gather(project: &Path, wiki: Option<&Wiki<'_>>) -> Self {
        let records = log::read(&project.join(LOCAL_DIR));
        let with = |outcome| records.iter().filter(move |record| record.outcome == outcome);
        let is_route = |record: &&Record| record.hook == HookName::Route.to_string();
        let day = |record: &Record| {
            Some(
                jiff::Timestamp::from_second(record.time)
                    .ok()?
                    .to_string()
                    .split_once('T')?
                    .0
                    .to_owned(),
            )
        };
        let mut by_hook: BTreeMap<String, Vec<&Record>> = BTreeMap::new();
        records
            .iter()
            .for_each(|record| by_hook.entry(record.hook.clone()).or_default().push(record));
        let mut total = 0;
        let months = tally(
            wiki.into_iter()
                .flat_map(Wiki::creation_dates)
                .map(|date| format!("{:04}-{:02}", date.year(), date.month())),
        );
        Self {
            runs: records.len(),
            prompts: records.iter().filter(is_route).count(),
            routes: tally(
                with(Outcome::Spoke).filter(is_route).filter_map(|record| record.detail.clone()),
            ),
            hooks: by_hook
                .into_iter()
                .map(|(hook, records)| (hook, Latency::of(&records)))
                .collect(),
            failures: tally(with(Outcome::Failed).map(|record| {
                format!("{}: {}", record.hook, record.detail.as_deref().unwrap_or_default())
            })),
            stops: Stops {
                passed: with(Outcome::Passed).count(),
                blocked: with(Outcome::Blocked).count(),
                loops: with(Outcome::LetGo).count(),
            },
            runs_by_day: tally(records.iter().filter_map(day)),
            wiki_growth: (months.into_iter())
                .map(|(month, added)| {
                    total += added;
                    (month, total)
                })
                .collect(),
        }
    }
}

impl Latency {
    fn of(records: &[&Record]) -> Self {
        let mut micros: Vec<u64> = records.iter().map(|record| record.micros).collect();
        micros.sort_unstable();
        let [p50, p95, p99] = [50, 95, 99]
            .map(|percent| micros[(micros.len() * percent).div_ceil(100) - 1] as f64 / 1000.0);
        Self {
            runs: records.len(),
            failures: records.iter().filter(|record| record.outcome == Outcome::Failed).count(),
            p50,
            p95,
            p99,
        }
    }
}

fn tally(items: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
