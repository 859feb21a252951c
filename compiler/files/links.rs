//! Follows the symbolic links that people have put among their clients' files.

use std::fs;
use std::path::Path;

use foldhash::HashMap;

use super::{RelPath, TreeEntry};

/// As on Linux, a path that passes through more links than this is taken for a loop.
const MAX_HOPS: usize = 40;
/// A larger file is never taken for a flattened link.
const MAX_FLATTENED_BYTES: u64 = 300;

/// The links within one root folder.
///
/// The `follow` methods read the disk and record the links that they meet. The others answer from
/// that record alone, so pure code can use them.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// From each link to where it leads in one hop. `None` if that is out of the root.
    targets: HashMap<RelPath, Option<RelPath>>,
    /// The reverse: from each target to the links that name it.
    leading_to: HashMap<RelPath, Vec<RelPath>>,
    /// The links that are really text files holding their target. git checks a link out that way
    /// where it cannot make one.
    pub flattened: Vec<RelPath>,
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Whether `path` itself is a recorded link.
    pub fn contains(&self, path: &RelPath) -> bool {
        self.targets.contains_key(path)
    }

    /// As [`Self::resolve`], but first records every link on the way from the disk.
    pub fn follow(&mut self, root: &Path, path: &RelPath) -> Option<RelPath> {
        let mut path = path.clone();
        for _ in 0..MAX_HOPS {
            let is_link = |step: &RelPath| self.contains(step) || self.record_if_link(root, step);
            let Some(link) = prefixes(&path).into_iter().find(is_link) else { return Some(path) };
            path = self.hop(&link, &path)?;
        }
        None
    }

    /// As [`Self::follow`], for a file from a walk whose symbolic links are recorded already.
    ///
    /// It could still be a flattened link, but only if it is small, so no other file is read.
    pub fn follow_if_small(&mut self, root: &Path, entry: &TreeEntry) -> Option<RelPath> {
        let real = self.resolve(&entry.path)?;
        let is_small = entry.stamp.is_some_and(|stamp| stamp.size <= MAX_FLATTENED_BYTES);
        if is_small && self.record_if_link(root, &real) {
            return self.follow(root, &real);
        }
        Some(real)
    }

    /// Where `path` really is. `None` if a link on the way loops or leaves the root.
    pub fn resolve(&self, path: &RelPath) -> Option<RelPath> {
        let mut path = path.clone();
        if self.is_empty() {
            return Some(path);
        }
        for _ in 0..MAX_HOPS {
            let Some(link) = prefixes(&path).into_iter().find(|step| self.contains(step)) else {
                return Some(path);
            };
            path = self.hop(&link, &path)?;
        }
        None
    }

    /// Every path that leads to the file at `real`, itself first.
    pub fn names(&self, real: &RelPath) -> Vec<RelPath> {
        let mut names = vec![real.clone()];
        if self.is_empty() {
            return names;
        }

        // Breadth first: each name that is found may be behind further links.
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            for target in prefixes(&name) {
                let links = self.leading_to.get(&target).into_iter().flatten();
                names.extend(links.filter_map(|link| Some(link.child(name.after(&target)?))));
            }
            // A link to a folder that holds it gives names without end.
            names.truncate(MAX_HOPS);
            next += 1;
        }
        names
    }

    /// Removes the links for which `is_unwanted(link, target)` is true.
    pub fn forget(&mut self, is_unwanted: impl Fn(&RelPath, &RelPath) -> bool) {
        self.leading_to.clear();
        for (link, target) in std::mem::take(&mut self.targets) {
            if !target.as_ref().is_some_and(|target| is_unwanted(&link, target)) {
                self.record(link, target);
            }
        }
        // They came back in the hash map's order, which differs from run to run.
        for links in self.leading_to.values_mut() {
            links.sort();
        }
    }

    /// `path`, with the `link` at its start replaced by that link's target.
    fn hop(&self, link: &RelPath, path: &RelPath) -> Option<RelPath> {
        let target = self.targets.get(link)?.as_ref()?;
        Some(target.child(path.after(link)?))
    }

    /// Looks at `path` on the disk, and says whether it is a link.
    fn record_if_link(&mut self, root: &Path, path: &RelPath) -> bool {
        let Ok(metadata) = fs::symlink_metadata(path.under(root)) else { return false };
        if metadata.is_symlink() {
            self.record(path.clone(), symlink_target(root, path));
            return true;
        }
        if !metadata.is_file() || metadata.len() > MAX_FLATTENED_BYTES {
            return false;
        }
        if let Some(target) = flattened_target(root, path) {
            self.flattened.push(path.clone());
            self.record(path.clone(), Some(target));
        }
        self.contains(path)
    }

    fn record(&mut self, link: RelPath, target: Option<RelPath>) {
        if let Some(target) = &target {
            self.leading_to.entry(target.clone()).or_default().push(link.clone());
        }
        self.targets.insert(link, target);
    }
}

/// Where a symbolic link leads, if that is within the root.
fn symlink_target(root: &Path, link: &RelPath) -> Option<RelPath> {
    // This fails only if the link has been removed since it was seen a moment ago.
    let written = fs::read_link(link.under(root)).unwrap_or_default();
    RelPath::below(root, &written).or_else(|| link.parent().resolve(written.to_str()?))
}

/// Where a file leads, if it holds nothing but the path of another that exists.
fn flattened_target(root: &Path, file: &RelPath) -> Option<RelPath> {
    let text = fs::read_to_string(file.under(root)).ok()?;
    // People end a file with a line break, and git does not add one to a link's target.
    if text.is_empty() || text.contains(['\n', '\r']) {
        return None;
    }
    let target = file.parent().resolve(&text)?;
    let is_another_path = target != *file && !target.is_root() && target.under(root).exists();
    is_another_path.then_some(target)
}

/// For `a/b/c`: `a`, `a/b` and `a/b/c`.
fn prefixes(path: &RelPath) -> Vec<RelPath> {
    let mut prefixes = vec![path.clone()];
    prefixes.extend(path.ancestors());
    prefixes.reverse();
    prefixes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn links(pairs: &[(&'static str, &'static str)]) -> Links {
        let mut links = Links::default();
        for (link, target) in pairs {
            links.record(RelPath::fixed(link), RelPath::new(target));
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
        assert_eq!(links.names(&RelPath::fixed("c/x")).len(), MAX_HOPS);
    }
}
