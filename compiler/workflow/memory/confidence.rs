//! The arithmetic by which the memory ranks what it recalls.

use std::collections::BTreeSet;

use crate::routing::stems;

/// Below this, two tasks share a word only by chance.
const LEAST_SIMILARITY: f64 = 0.15;

/// The rate of success, counting one imagined success and one imagined failure (Laplace's rule).
/// So one success in one trial gives 0.667, and ranks below nine in ten.
pub fn confidence(successes: f64, trials: f64) -> f64 {
    rounded((successes + 1.0) / (trials + 2.0))
}

/// To three decimal places.
pub fn rounded(share: f64) -> f64 {
    (share * 1000.0).round() / 1000.0
}

/// The word stems of a task's description, by which tasks are compared.
pub struct TaskWords(BTreeSet<String>);

impl TaskWords {
    pub fn of(description: &str) -> Self {
        Self(stems(description))
    }

    /// The cosine similarity, up to 1 for the same words. `None` if it is too low to mean anything.
    pub fn similarity(&self, description: &str) -> Option<f64> {
        let other = stems(description);
        let shared = self.0.intersection(&other).count();
        let cosine = shared as f64 / ((self.0.len() * other.len()) as f64).sqrt();
        (cosine >= LEAST_SIMILARITY).then_some(cosine)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_lucky_result_ranks_below_a_good_record() {
        assert_eq!(confidence(1.0, 1.0), 0.667);
        assert_eq!(confidence(9.0, 10.0), 0.833);
    }

    #[test]
    fn tasks_are_similar_by_the_stems_that_they_share() {
        let task = TaskWords::of("fix the login");
        assert_eq!(task.similarity("Fixing logins"), Some(1.0));
        assert_eq!(task.similarity("fix the chart"), Some(0.5));
        assert_eq!(task.similarity("draw a chart"), None);
        assert_eq!(task.similarity(""), None);
    }
}
