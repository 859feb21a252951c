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
            let ready = left.iter().copied().find(|&task| self.waits_for(task, &left).is_none());
            let Some(ready) = ready else { return Err(self.cycle_from(first, &left)) };
            left.remove(&ready);
            order.push(ready);
        }
        Ok(order)
    }

    /// All that `task` depends on, however indirectly.
    pub fn upstream(&self, task: usize) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut unvisited = vec![task];
        while let Some(task) = unvisited.pop() {
            for &dependency in &self.0[task] {
                if found.insert(dependency) {
                    unvisited.push(dependency);
                }
            }
        }
        found
    }

    /// The first of the dependencies of `task` that is among those `left`.
    fn waits_for(&self, task: usize, left: &BTreeSet<usize>) -> Option<usize> {
        self.0[task].iter().copied().find(|dependency| left.contains(dependency))
    }

    /// Each task that is `left` waits for another, so following them must come back to one.
    fn cycle_from(&self, mut task: usize, left: &BTreeSet<usize>) -> Vec<usize> {
        let mut path = vec![task];
        while let Some(next) = self.waits_for(task, left) {
            let seen = path.iter().position(|&earlier| earlier == next);
            path.push(next);
            if let Some(start) = seen {
                return path.split_off(start);
            }
            task = next;
        }
        path
    }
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
