//! Scores the router on a suite of prompts whose right answers are known.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::route::Route;
use super::router::Router;
use crate::source::module::unprefixed;
use crate::text::slug;

const NO_MODE: &str = "none";

#[derive(Deserialize)]
pub struct RoutingSuite {
    tests: Vec<RoutingCase>,
    /// Unknown keys are allowed, since people keep notes beside their tests.
    #[serde(flatten)]
    _other: BTreeMap<String, serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct RoutingCase {
    prompt: String,
    /// Every mode that would be fair, best first. `none` or `null` stands for no mode.
    #[serde(default)]
    expected_mode: Option<Vec<Option<String>>>,
    expected_decision: Option<String>,
    /// The ids of the documents that should be loaded.
    #[serde(default)]
    expected_cross_cutting: Vec<String>,
    /// With this, the case is about the ranking of skills, and not about modes.
    expected_skill: Option<String>,
    #[serde(flatten)]
    _other: BTreeMap<String, serde::de::IgnoredAny>,
}

impl RoutingCase {
    /// Never empty: a case that lists no mode expects none.
    fn fair_modes(&self) -> Vec<&str> {
        match self.expected_mode.as_deref() {
            None | Some([]) => vec![NO_MODE],
            Some(listed) => {
                listed.iter().map(|mode| mode.as_deref().map_or(NO_MODE, unprefixed)).collect()
            }
        }
    }
}

/// A fraction. It is serialised as a number, or as null if nothing was counted.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub hits: usize,
    pub of: usize,
}

impl Share {
    fn count(&mut self, is_hit: bool) {
        self.hits += usize::from(is_hit);
        self.of += 1;
    }

    pub fn ratio(self) -> Option<f64> {
        (self.of > 0).then(|| self.hits as f64 / self.of as f64)
    }
}

impl Serialize for Share {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.ratio().serialize(serializer)
    }
}

#[derive(Default, Serialize)]
pub struct Scores {
    pub prompts: usize,
    pub mode_accuracy: Share,
    pub decision_accuracy: Share,
    /// Of the hints that name a mode, those that name the right one.
    pub precision: Share,
    /// Of the prompts that need a mode, those whose hint names one.
    pub coverage: Share,
    /// Of the prompts that need a mode, those whose hint names a right one.
    pub right_hints: Share,
    /// Of the prompts that need no mode, those whose hint names one.
    pub needless_hints: Share,
    /// Of the documents that should be loaded, those that are.
    pub cross_cutting_recall: Share,
    /// The mean number of documents for a prompt that is given a mode.
    pub mean_load: Share,
    pub skill_top_1: Share,
    pub skill_top_3: Share,
    /// For each mode, of the prompts that need it, those that get it.
    pub recall: BTreeMap<String, Share>,
    /// The number of prompts, by the expected mode and then by the one that they got.
    pub confusion: BTreeMap<String, BTreeMap<String, usize>>,
    pub misses: Vec<Miss>,
}

#[derive(Serialize)]
pub struct Miss {
    pub prompt: String,
    pub expected: String,
    pub got: String,
}

pub fn score(suite: &RoutingSuite, router: &mut Router<'_>) -> Scores {
    let mut scores = Scores { prompts: suite.tests.len(), ..Scores::default() };
    for case in &suite.tests {
        let route = router.route(&case.prompt);
        if let Some(skill) = &case.expected_skill {
            scores.count_skill(skill, &route);
        } else {
            scores.count_mode(case, &route);
            scores.count_decision(case, &route);
            scores.count_documents(case, &route);
        }
    }
    scores
}

impl Scores {
    fn count_skill(&mut self, expected: &str, route: &Route) {
        let position = route.skills.iter().position(|name| slug(name) == slug(expected));
        self.skill_top_1.count(position == Some(0));
        self.skill_top_3.count(position.is_some());
    }

    fn count_mode(&mut self, case: &RoutingCase, route: &Route) {
        let fair = case.fair_modes();
        let got = route.mode.as_deref().unwrap_or(NO_MODE);
        let is_right = fair.contains(&got);
        let expected = if is_right { got } else { fair[0] };

        self.mode_accuracy.count(is_right);
        self.recall.entry(expected.into()).or_default().count(is_right);
        *self.confusion.entry(expected.into()).or_default().entry(got.into()).or_default() += 1;
        if !is_right {
            let prompt = case.prompt.clone();
            self.misses.push(Miss { prompt, expected: expected.into(), got: got.into() });
        }

        let is_hinted = route.speaks && route.suggested.iter().any(|name| unprefixed(name) == got);
        if is_hinted {
            self.precision.count(is_right);
        }
        // If both a mode and no mode would be fair, the prompt is neither of these.
        let needs_mode = !fair.contains(&NO_MODE);
        let needs_no_mode = fair == [NO_MODE];
        if needs_mode {
            self.coverage.count(is_hinted);
            self.right_hints.count(is_hinted && is_right);
        } else if needs_no_mode {
            self.needless_hints.count(is_hinted);
        }
    }

    fn count_decision(&mut self, case: &RoutingCase, route: &Route) {
        if case.expected_decision.is_some() {
            self.decision_accuracy.count(route.decision == case.expected_decision);
        }
    }

    fn count_documents(&mut self, case: &RoutingCase, route: &Route) {
        for id in &case.expected_cross_cutting {
            self.cross_cutting_recall.count(route.load.contains(id));
        }
        if route.mode.is_some() {
            self.mean_load.hits += route.load.len();
            self.mean_load.of += 1;
        }
    }
}
