//! The hashes of all that kfc has ever written in a folder, which tell old output from a hand edit.
//!
//! The manifest is not enough for that, since git can move it and the output to different commits.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashSet;

use super::folder::{Folder, LocalRecord};
use super::manifest::{self, Manifest};
use crate::files::Digest;
use crate::files::atomic::{self, FileMode};
use crate::process::git_history;

/// A larger log loses its older half, which leaves some 60,000 hashes.
const MAX_LOG_BYTES: u64 = 4 << 20;
const HASH_HEX_DIGITS: usize = 32;

/// This machine's log, and every committed version of the manifest. Both are read lazily, so a
/// build that finds nothing unexpected never starts git.
pub struct History<'a> {
    folder: &'a Folder,
    log: PathBuf,
    on_this_machine: OnceLock<HashSet<Digest>>,
    in_commits: OnceLock<HashSet<Digest>>,
}

impl<'a> History<'a> {
    pub fn new(folder: &'a Folder, local_dir: &Path) -> Self {
        Self {
            folder,
            log: folder.local_file(local_dir, LocalRecord::WrittenLog),
            on_this_machine: OnceLock::new(),
            in_commits: OnceLock::new(),
        }
    }

    /// Whether kfc ever wrote a file or a settings entry with this hash.
    pub fn holds(&self, hash: Digest) -> bool {
        self.logged().contains(&hash) || self.committed().contains(&hash)
    }

    /// Logs the hashes that `now` lists and `already_logged` does not.
    pub fn add(&self, now: &Manifest, already_logged: &Manifest) -> io::Result<()> {
        let known: HashSet<_> = already_logged.hashes().collect();
        let new = now.hashes().filter(|hash| !known.contains(hash));
        let lines: String = new.map(|hash| format!("\"{hash}\"\n")).collect();

        // Appending would follow a link, which may have come with a clone and lead anywhere.
        if self.log.is_symlink() {
            fs::remove_file(&self.log)?;
        }
        let mut log = File::options().append(true).create(true).open(&self.log)?;
        log.write_all(lines.as_bytes())?;

        if log.metadata()?.len() > MAX_LOG_BYTES {
            let all = fs::read(&self.log)?;
            atomic::write(&self.log, &all[all.len() / 2..], FileMode::Plain)?;
        }
        Ok(())
    }

    /// A fresh clone has no log. A missing hash is safe: the file is then taken for a hand edit.
    fn logged(&self) -> &HashSet<Digest> {
        self.on_this_machine.get_or_init(|| hashes_in(&fs::read(&self.log).unwrap_or_default()))
    }

    /// Empty without git, or outside a repository.
    fn committed(&self) -> &HashSet<Digest> {
        self.in_commits.get_or_init(|| {
            hashes_in(&git_history::patches(&self.folder.dir, manifest::FILE).unwrap_or_default())
        })
    }
}

/// Every quoted string that is a hash. Nothing is parsed, so this reads the log, a patch, and a
/// manifest that a formatter has laid out anew.
fn hashes_in(bytes: &[u8]) -> HashSet<Digest> {
    bytes
        .split(|&byte| byte == b'"')
        .filter(|string| string.len() == HASH_HEX_DIGITS)
        .filter_map(|string| Digest::from_hex(str::from_utf8(string).ok()?))
        .collect()
}
