//! Recommends a model and a way of delegating, from how similar tasks have ended.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde::Serialize;

use super::confidence::{TaskWords, confidence, rounded};
use super::decompositions::{self, PastDecomposition};
use super::observations::{self, Delegation, PastTask};
use crate::workflow::clock::{SECONDS_PER_DAY, now};

/// Models change, so a result counts half as much after this long.
const HALF_LIFE_DAYS: f64 = 90.0;
/// How much a result in another programming language counts.
const OTHER_LANGUAGE: f64 = 0.5;

#[derive(Serialize)]
pub struct Recall {
    /// The best candidate that has ever passed a similar task.
    pub recommendation: Option<TrackRecord>,
    /// The most trusted first.
    pub candidates: Vec<TrackRecord>,
    pub decompositions: Vec<PastDecomposition>,
}

/// How one model has done on similar tasks, with one way of delegating.
#[derive(Clone, Serialize)]
pub struct TrackRecord {
    pub model: String,
    /// The stored name of a [`Delegation`].
    pub mode: String,
    pub observations: usize,
    /// Weighted by similarity and age.
    pub pass_rate: f64,
    /// The pass rate, pulled towards a half while there are few results behind it.
    pub confidence: f64,
}

impl TrackRecord {
    /// `None` if a newer kfc stored a way of delegating that this one lacks.
    pub fn delegation(&self) -> Option<Delegation> {
        serde_json::from_value(self.mode.as_str().into()).ok()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Approach {
    model: String,
    mode: String,
}

#[derive(Default)]
struct WeightedResults {
    count: usize,
    total_weight: f64,
    passed_weight: f64,
}

pub fn recall(
    store: &Connection,
    description: &str,
    language: Option<&str>,
) -> rusqlite::Result<Recall> {
    let task = TaskWords::of(description);
    let candidates = track_records(observations::newest(store)?, &task, language);
    Ok(Recall {
        recommendation: candidates.iter().find(|record| record.pass_rate > 0.0).cloned(),
        candidates,
        decompositions: decompositions::similar_to(store, &task)?,
    })
}

fn track_records(
    history: Vec<PastTask>,
    task: &TaskWords,
    language: Option<&str>,
) -> Vec<TrackRecord> {
    let mut by_approach: BTreeMap<Approach, WeightedResults> = BTreeMap::new();
    for past in history {
        let Some(weight) = relevance(&past, task, language) else { continue };
        let approach = Approach { model: past.model, mode: past.mode };
        let results = by_approach.entry(approach).or_default();
        results.count += 1;
        results.total_weight += weight;
        if past.passed {
            results.passed_weight += weight;
        }
    }

    let mut records: Vec<_> = by_approach
        .into_iter()
        .map(|(Approach { model, mode }, results)| TrackRecord {
            model,
            mode,
            observations: results.count,
            pass_rate: rounded(results.passed_weight / results.total_weight),
            confidence: confidence(results.passed_weight, results.total_weight),
        })
        .collect();
    records.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    records
}

/// How much an earlier result says about the task at hand: 1 for the same task, done just now.
fn relevance(past: &PastTask, task: &TaskWords, language: Option<&str>) -> Option<f64> {
    let age_days = now().saturating_sub(past.time).max(0) as f64 / SECONDS_PER_DAY as f64;
    let mut weight = task.similarity(&past.description)? * 0.5_f64.powf(age_days / HALF_LIFE_DAYS);
    if let (Some(language), Some(past_language)) = (language, &past.language)
        && !language.eq_ignore_ascii_case(past_language)
    {
        weight *= OTHER_LANGUAGE;
    }
    // Never zero, since the pass rate divides by the sum of the weights.
    Some(weight.max(f64::MIN_POSITIVE))
}
