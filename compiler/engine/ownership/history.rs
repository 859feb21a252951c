//! All that kfc has ever written in a folder, by which stale output is told from a hand edit.
//!
//! A manifest cannot tell them apart, since git may move it and the output separately.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashSet;

use super::folder::Folder;
use super::manifest::{self, Manifest};
use crate::files::Digest;
use crate::files::atomic::{self, Mode};
use crate::process::git;

/// Once this machine's log is larger, its older half goes. It then still has some 60,000 hashes.
const LOG_BYTES: usize = 4 << 20;

/// Each of its two sources is read only when it is needed, so a build with no doubt starts no git.
pub struct History<'a> {
    folder: &'a Folder,
    log: PathBuf,
    on_this_machine: OnceLock<HashSet<Digest>>,
    in_commits: OnceLock<HashSet<Digest>>,
}

impl<'a> History<'a> {
    pub fn new(folder: &'a Folder, local: &Path) -> Self {
        Self {
            folder,
            log: folder.local_file(local, "written").with_extension("log"),
            on_this_machine: OnceLock::new(),
            in_commits: OnceLock::new(),
        }
    }

    /// Whether a file or an entry with this hash was ever kfc's.
    pub fn holds(&self, hash: Digest) -> bool {
        let logged = || hashes_in(&fs::read(&self.log).unwrap_or_default());
        // Without git, or outside a repository, there are no commits to have any.
        let committed =
            || hashes_in(&git::patches(&self.folder.dir, manifest::FILE).unwrap_or_default());
        self.on_this_machine.get_or_init(logged).contains(&hash)
            || self.in_commits.get_or_init(committed).contains(&hash)
    }

    /// Logs what `now` lists and `before` does not.
    pub fn add(&self, now: &Manifest, before: &Manifest) -> io::Result<()> {
        let known: HashSet<_> = before.hashes().collect();
        let new = now.hashes().filter(|hash| !known.contains(hash));
        let lines: String = new.map(|hash| format!("\"{hash}\"\n")).collect();
        if self.log.is_symlink() {
            fs::remove_file(&self.log)?;
        }
        let mut log = File::options().append(true).create(true).open(&self.log)?;
        log.write_all(lines.as_bytes())?;
        if log.metadata()?.len() > LOG_BYTES as u64 {
            let all = fs::read(&self.log)?;
            atomic::write(&self.log, &all[all.len() / 2..], Mode::Plain)?;
        }
        Ok(())
    }
}

/// Every string that is a hash. That holds for a patch, and however a formatter has laid it out.
fn hashes_in(bytes: &[u8]) -> HashSet<Digest> {
    let strings = bytes.split(|&byte| byte == b'"').filter(|string| string.len() == 32);
    strings.filter_map(|string| Digest::from_hex(str::from_utf8(string).ok()?)).collect()
}
