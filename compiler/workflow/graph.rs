//! The dependency graph of a plan's phases, or of any other list of tasks.

use std::collections::BTreeSet;

/// For each task, the positions of those that must come before it.
pub struct Graph(Vec<Vec<usize>>);

impl Graph {
    pub fn new(dependencies: impl IntoIterator<Item = Vec<usize>>) -> Self {
        Self(dependencies.into_iter().collect())
    }

    /// Each task after its dependencies, and otherwise as listed. The error is a cycle, whose
    /// first task is repeated at its end.
    pub fn order(&self) -> Result<Vec<usize>, Vec<usize>> {
        let mut left: BTreeSet<usize> = (0..self.0.len()).collect();
        let mut order = Vec::new();
        while let Some(&first) = left.first() {
            let waits_for =
                |task: usize| self.0[task].iter().copied().find(|other| left.contains(other));
            match left.iter().copied().find(|&task| waits_for(task).is_none()) {
                Some(ready) => order.extend(left.take(&ready)),
                None => {
                    return Err(cycle(std::iter::successors(Some(first), |&task| waits_for(task))));
                }
            }
        }
        Ok(order)
    }

    /// All that `task` depends on, however indirectly.
    pub fn upstream(&self, task: usize) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![task]);
        while let Some(task) = pending.pop() {
            pending.extend(self.0[task].iter().filter(|&&other| found.insert(other)));
        }
        found
    }
}

fn cycle(walk: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut path = Vec::new();
    for task in walk {
        let seen = path.iter().position(|&earlier| earlier == task);
        path.push(task);
        if let Some(start) = seen {
            return path.split_off(start);
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_respects_every_edge_and_a_cycle_is_a_real_one() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut cycles = 0;
        for _ in 0..500 {
            let edges: Vec<Vec<usize>> =
                (0..7).map(|_| (0..7).filter(|_| random.u8(..8) == 0).collect()).collect();
            match Graph::new(edges.clone()).order() {
                Ok(order) => {
                    assert_eq!(order.len(), 7);
                    assert!(order.iter().enumerate().all(|(at, &task)| {
                        edges[task].iter().all(|before| order[..at].contains(before))
                    }));
                }
                Err(cycle) => {
                    cycles += 1;
                    assert!(cycle.len() > 1 && cycle.first() == cycle.last());
                    assert!(cycle.windows(2).all(|pair| edges[pair[0]].contains(&pair[1])));
                }
            }
        }
        assert!((50..450).contains(&cycles));
    }
}
