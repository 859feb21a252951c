//! The modules, profiles, bindings and taxonomy that are compiled into the binary.

use super::RelPath;

const ROOT: &str = "@builtin";

/// Each file's bytes by its path below [`ROOT`]. `embed.rs` writes this table.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// The folder under which a [`Tree`](super::Tree) shows the built-in files.
pub fn builtin_root() -> RelPath {
    RelPath::fixed(ROOT)
}

/// Whether `path` lies in that folder. It need not exist.
pub fn holds(path: &RelPath) -> bool {
    path.parts().next() == Some(ROOT)
}

/// What follows that folder in `path`.
pub fn name_of(path: &RelPath) -> Option<&str> {
    path.as_str().strip_prefix(ROOT)?.strip_prefix('/')
}

pub fn read(path: &RelPath) -> Option<&'static [u8]> {
    let wanted = name_of(path)?;
    FILES.iter().find(|(name, _)| *name == wanted).map(|(_, bytes)| *bytes)
}

/// The built-in file that has these bytes, with or without the CRs that a checkout may add.
pub fn find(bytes: &[u8]) -> Option<RelPath> {
    let has_returns = bytes.contains(&b'\r');
    let without_returns = || bytes.iter().filter(|&&byte| byte != b'\r');
    let is_same = |own: &[u8]| own == bytes || (has_returns && without_returns().eq(own));
    let (name, _) = FILES.iter().find(|(_, own)| is_same(own))?;
    Some(builtin_root().child(name))
}

pub fn files_under(folder: &RelPath) -> impl Iterator<Item = RelPath> + '_ {
    let root = builtin_root();
    // Comparing the starts first spares making a path for every other file.
    let start = name_of(folder).unwrap_or_default();
    let candidates = FILES.iter().filter(move |(name, _)| name.starts_with(start));
    candidates.map(move |(name, _)| root.child(name)).filter(|path| path.is_within(folder))
}
