//! Relative paths that look the same on every system and cannot leave their root.

use std::borrow::Cow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use memchr::{memchr, memrchr};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

/// People may type either, on any system.
const SEPARATORS: [char; 2] = ['/', '\\'];

/// A path below some root, separated by `/`, with no `.` or `..` in it. Empty is the root itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct RelPath(Arc<str>);

impl RelPath {
    /// Reads a path as people type it. `None` if it is absolute or climbs out of the root.
    pub fn new(typed: &str) -> Option<Self> {
        Self::default().resolve(typed)
    }

    /// A literal in kfc's own code. It is not checked.
    pub fn fixed(path: &'static str) -> Self {
        Self(path.into())
    }

    /// `path` relative to `root`, if it lies below it.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        Self::new(path.strip_prefix(root).ok()?.to_str()?)
    }

    /// Where `typed` leads from this folder. `None` if it is absolute or climbs out of the root.
    pub fn resolve(&self, typed: &str) -> Option<Self> {
        if is_absolute(typed) || memchr(0, typed.as_bytes()).is_some() {
            return None;
        }
        // Most paths need no clean-up, and so no list of parts.
        if is_clean(typed) {
            return Some(self.child(typed));
        }

        let mut parts: Vec<&str> = self.parts().collect();
        for part in typed.split(SEPARATORS) {
            match part {
                "" | "." => {}
                ".." => {
                    parts.pop()?;
                }
                // `./C:x` would come out as `C:x`.
                _ if parts.is_empty() && is_drive(part) => return None,
                _ => parts.push(part),
            }
        }
        Some(Self(parts.join("/").into()))
    }

    /// Appends a name without checking it. It must hold no `..`, as one from a folder listing.
    pub fn child(&self, name: &str) -> Self {
        match (self.as_str(), name) {
            ("", only) | (only, "") => Self(only.into()),
            (folder, name) => Self([folder, "/", name].concat().into()),
        }
    }

    pub fn join(&self, other: &Self) -> Self {
        if self.is_root() { other.clone() } else { self.child(other.as_str()) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    /// The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0[..memrchr(b'/', self.0.as_bytes()).unwrap_or(0)].into())
    }

    /// The folders that hold this path, innermost first, without the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + '_ {
        self.0.rmatch_indices('/').map(|(slash, _)| Self(self.0[..slash].into()))
    }

    /// The last part.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The last part, without its extension.
    pub fn stem(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }

    /// Letter case does not count.
    pub fn has_extension(&self, wanted: &str) -> bool {
        self.name().rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(wanted))
    }

    /// What follows `folder`, if this path is that folder or lies below it.
    pub fn after(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(folder.as_str())?;
        if rest.is_empty() || folder.is_root() { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// Whether this path is `folder` or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self.after(folder).is_some()
    }

    /// The relative link that leads from `folder` to this path.
    pub fn seen_from(&self, folder: &Self) -> String {
        let shared = self.parts().zip(folder.parts()).take_while(|(a, b)| a == b).count();
        let up = folder.parts().skip(shared).map(|_| "..");
        let link = up.chain(self.parts().skip(shared)).collect::<Vec<_>>().join("/");
        if link.is_empty() { ".".into() } else { link }
    }

    /// This path on the disk, given where its root is.
    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = PathBuf::with_capacity(root.as_os_str().len() + self.0.len() + 1);
        path.push(root);
        path.extend(self.parts());
        path
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_root() { "." } else { &self.0 })
    }
}

impl<'de> Deserialize<'de> for RelPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(RelPathVisitor)
    }
}

struct RelPathVisitor;

impl de::Visitor<'_> for RelPathVisitor {
    type Value = RelPath;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a relative path")
    }

    fn visit_str<E: de::Error>(self, typed: &str) -> Result<RelPath, E> {
        RelPath::new(typed)
            .ok_or_else(|| E::custom(format!("the path `{typed}` leads out of its folder")))
    }
}

fn is_absolute(typed: &str) -> bool {
    // Windows reads even `a/C:x` as a path on another drive.
    let has_drive =
        if cfg!(windows) { typed.split(SEPARATORS).any(is_drive) } else { is_drive(typed) };
    has_drive || typed.starts_with(SEPARATORS)
}

/// Whether `typed` already has the form that a [`RelPath`] keeps.
fn is_clean(typed: &str) -> bool {
    let mut parts = typed.as_bytes().split(|&byte| byte == b'/');
    memchr(b'\\', typed.as_bytes()).is_none() && parts.all(|it| !matches!(it, b"" | b"." | b".."))
}

/// Whether Windows would read `name` as starting with a drive, such as `C:`.
pub(super) fn is_drive(name: &str) -> bool {
    name.as_bytes().get(1) == Some(&b':')
}

/// A name as a file system that ignores letter case sees it.
pub fn fold_case(name: &str) -> Cow<'_, str> {
    let is_folded = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_folded { Cow::Borrowed(name) } else { Cow::Owned(name.to_lowercase()) }
}

/// Removes `.` and `..` from an absolute path without looking at the disk.
pub fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean
}

/// An absolute path with links resolved as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    for ancestor in path.ancestors() {
        if let Ok(real) = dunce::canonicalize(ancestor)
            && let Ok(rest) = path.strip_prefix(ancestor)
        {
            return normalise(&real.join(rest));
        }
    }
    path.to_owned()
}

/// The user's home folder, with links resolved.
pub fn home() -> Option<PathBuf> {
    std::env::home_dir().map(|home| real_path(&home))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_the_root() {
        for typed in ["..", "a/../../x", "/etc", "\\x", "C:\\x", "c:x", "./C:x", "a\\..\\..\\x"] {
            assert_eq!(RelPath::new(typed), None, "{typed}");
        }
        assert_eq!(RelPath::new("./a//b\\c/../d/"), Some(RelPath::fixed("a/b/d")));
    }

    #[test]
    fn a_link_resolves_to_what_it_was_made_for() {
        let paths = ["", "a", "a/b", "a/b/c.md", "ab/c", "x/y/z"].map(RelPath::fixed);
        for from in &paths {
            for to in &paths {
                assert_eq!(from.resolve(&to.seen_from(from)).as_ref(), Some(to));
            }
        }
    }

    #[test]
    fn a_shared_prefix_is_not_a_parent() {
        assert!(!RelPath::fixed("modules-old/a").is_within(&RelPath::fixed("modules")));
    }
}
