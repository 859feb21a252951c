//! The links that people have put among their clients' files.

use std::fs;
use std::path::Path;

use foldhash::HashMap;

use super::{Entry, RelPath};

/// As on Linux, a path that needs more steps than this is taken for a loop.
const MOST_STEPS: usize = 40;
/// In bytes. A larger file is not taken for a link that has become text.
const LONGEST_PATH: u64 = 300;

/// Links within one folder. It learns of them from the disk, and then answers without it.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// From each link to where it leads in one step. `None` if that is out of the folder.
    targets: HashMap<RelPath, Option<RelPath>>,
    leading_to: HashMap<RelPath, Vec<RelPath>>,
    /// Those that are text files holding their target, as git leaves them where it cannot make links.
    pub flattened: Vec<RelPath>,
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        self.targets.contains_key(path)
    }

    /// Learns of every link on the way to `path`, and gives where it really is.
    pub fn follow(&mut self, root: &Path, path: &RelPath) -> Option<RelPath> {
        let mut path = path.clone();
        for _ in 0..MOST_STEPS {
            let is_link = |step: &RelPath| self.contains(step) || self.look_at(root, step);
            let Some(link) = steps(&path).into_iter().find(is_link) else { return Some(path) };
            path = self.through(&link, &path)?;
        }
        None
    }

    /// As [`Self::follow`] for a file that a walk has found, which only a small one needs.
    pub fn follow_if_small(&mut self, root: &Path, entry: &Entry) -> Option<RelPath> {
        let real = self.resolve(&entry.path)?;
        if entry.stamp.is_some_and(|stamp| stamp.size <= LONGEST_PATH) && self.look_at(root, &real)
        {
            return self.follow(root, &real);
        }
        Some(real)
    }

    /// Where `path` really is. `None` if a link on the way loops or leaves the folder.
    pub fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        let mut path = path.clone();
        if self.is_empty() {
            return Some(path);
        }
        for _ in 0..MOST_STEPS {
            let Some(link) = steps(&path).into_iter().find(|step| self.contains(step)) else {
                return Some(path);
            };
            path = self.through(&link, &path)?;
        }
        None
    }

    /// Every path that leads to the file at `real`, itself first.
    pub fn names(&self, real: &RelPath) -> Vec<RelPath> {
        let mut names = vec![real.clone()];
        let mut next = 0;
        while let Some(name) = names.get(next).cloned().filter(|_| !self.is_empty()) {
            for target in steps(&name) {
                let links = self.leading_to.get(&target).into_iter().flatten();
                names.extend(links.filter_map(|link| Some(link.child(name.after(&target)?))));
            }
            names.truncate(MOST_STEPS);
            next += 1;
        }
        names
    }

    /// Forgets the links that `test` holds for, given each one's path and target.
    pub fn forget(&mut self, test: impl Fn(&RelPath, &RelPath) -> bool) {
        let kept = std::mem::take(&mut self.targets);
        self.leading_to.clear();
        for (link, target) in kept {
            if !target.as_ref().is_some_and(|target| test(&link, target)) {
                self.add(link, target);
            }
        }
        self.leading_to.values_mut().for_each(|links| links.sort());
    }

    fn add(&mut self, link: RelPath, target: Option<RelPath>) {
        if let Some(target) = &target {
            self.leading_to.entry(target.clone()).or_default().push(link.clone());
        }
        self.targets.insert(link, target);
    }

    fn through(&self, link: &RelPath, path: &RelPath) -> Option<RelPath> {
        Some(self.targets.get(link)?.as_ref()?.child(path.after(link)?))
    }

    /// Whether `path` is a link.
    fn look_at(&mut self, root: &Path, path: &RelPath) -> bool {
        let on_disk = path.under(root);
        let Ok(found) = fs::symlink_metadata(&on_disk) else { return false };
        if found.is_symlink() {
            let written = fs::read_link(&on_disk).unwrap_or_default();
            let relative = || path.parent().resolve(written.to_str()?);
            self.add(path.clone(), RelPath::below(root, &written).or_else(relative));
            return true;
        }
        if !found.is_file() || found.len() > LONGEST_PATH {
            return false;
        }
        // People end a file with a line break, and git does not add one to a link's target.
        let text = fs::read_to_string(&on_disk).unwrap_or_default();
        let is_path = !text.is_empty() && !text.contains(['\n', '\r']);
        let target = path.parent().resolve(&text).filter(|target| {
            is_path && target != path && !target.is_root() && target.under(root).exists()
        });
        if target.is_some() {
            self.flattened.push(path.clone());
            self.add(path.clone(), target);
        }
        self.contains(path)
    }
}

/// The folders on the way to `path`, outermost first, and then the path itself.
fn steps(path: &RelPath) -> Vec<RelPath> {
    let mut steps: Vec<_> = [path.clone()].into_iter().chain(path.ancestors()).collect();
    steps.reverse();
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn links(pairs: &[(&'static str, &'static str)]) -> Links {
        let mut links = Links::default();
        for (link, target) in pairs {
            links.add(RelPath::fixed(link), RelPath::new(target));
        }
        links
    }

    #[test]
    fn a_chain_of_links_is_followed_both_ways() {
        let links = links(&[("a/skills", "b/skills"), ("b/skills/x", "shared/x")]);
        let names = ["shared/x/S.md", "b/skills/x/S.md", "a/skills/x/S.md"].map(RelPath::fixed);
        assert_eq!(links.resolve(&names[2]).as_ref(), Some(&names[0]));
        assert_eq!(links.names(&names[0]), names);
    }

    #[test]
    fn a_loop_or_a_way_out_leads_nowhere() {
        let links = links(&[("a", "b"), ("b", "a"), ("out", "../x"), ("c/d", "c")]);
        assert_eq!(links.resolve(&RelPath::fixed("a/x")), None);
        assert_eq!(links.resolve(&RelPath::fixed("out")), None);
        assert_eq!(links.names(&RelPath::fixed("c/x")).len(), MOST_STEPS);
    }
}
