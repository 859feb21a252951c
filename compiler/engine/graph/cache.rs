//! What one build leaves for the next. It is only ever a shortcut: if anything about it is wrong,
//! it counts as empty.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalogue::Scanned;
use super::unit::Compiled;
use crate::engine::assemble::runtime::Signals;
use crate::files::atomic::{self, Mode};
use crate::files::{Digest, LOCAL_DIR, Memo, RelPath, Stamp, Stamps};
use crate::source::target::Request;
use crate::text::unstyled::Unstyled;

/// Differs for every change to kfc's code or built-in data, so the format needs no other version.
const COMPILER: &str = env!("KFC_IDENTITY");

#[derive(Default)]
pub struct Cache {
    pub stamps: Stamps,
    pub headers: Memo<RelPath, Arc<Scanned>>,
    pub units: Memo<Digest, Arc<Compiled>>,
    /// From a text's digest to its tokens.
    pub tokens: Memo<Digest, usize>,
    pub signals: Memo<Digest, Arc<Signals>>,
    /// From the digest of a file that a formatter has been at, or of what kfc would write there.
    pub styles: Memo<Digest, Option<Unstyled>>,
    /// Why nothing could be reused, if so.
    pub loss: Option<&'static str>,
}

/// The compiler's identity, and each table with its checksum.
type Stored<'a> = (&'a str, [(Digest, &'a [u8]); 6]);

impl Cache {
    /// The personal build has its own file, so that neither build prunes what the other needs.
    pub fn file(root: &Path, request: &Request) -> PathBuf {
        root.join(LOCAL_DIR).join(if request.personal { "personal-cache" } else { "cache" })
    }

    pub fn empty(reason: &'static str) -> Self {
        Self { loss: Some(reason), ..Self::default() }
    }

    pub fn load(file: &Path, start: Stamp) -> Self {
        let mut cache = Self::read(file).unwrap_or_else(Self::empty);
        cache.stamps.start = start;
        cache
    }

    fn read(path: &Path) -> Result<Self, &'static str> {
        const DAMAGED: &str = "the cache was damaged";
        let bytes =
            path.is_file().then(|| fs::read(path).ok()).flatten().ok_or("there was no cache")?;
        let (compiler, [stamps, headers, units, tokens, signals, styles]): Stored<'_> =
            postcard::from_bytes(&bytes).map_err(|_| DAMAGED)?;
        if compiler != COMPILER {
            return Err("kfc itself changed");
        }
        let (units, (memo, headers)) =
            rayon::join(|| table(units), || (table(stamps), table(headers)));
        let cache = || {
            Some(Self {
                stamps: Stamps { memo: memo?, ..Stamps::default() },
                headers: headers?,
                units: units?,
                tokens: table(tokens)?,
                signals: table(signals)?,
                styles: table(styles)?,
                loss: None,
            })
        };
        cache().ok_or(DAMAGED)
    }

    /// With `prune`, forgets what this build did not use. A failure costs only time, so it is ignored.
    pub fn save(&self, file: &Path, prune: bool) {
        if !(self.stamps.memo.has_learned()
            || self.headers.has_learned()
            || self.units.has_learned()
            || self.tokens.has_learned()
            || self.signals.has_learned()
            || self.styles.has_learned())
        {
            return;
        }
        let (units, (stamps, headers)) = rayon::join(
            || self.units.encode(prune),
            || (self.stamps.memo.encode(prune), self.headers.encode(prune)),
        );
        let (tokens, signals) = (self.tokens.encode(prune), self.signals.encode(prune));
        let styles = self.styles.encode(prune);
        let tables = [&stamps, &headers, &units, &tokens, &signals, &styles]
            .map(|table| (Digest::of(table), Bytes(table)));
        if let Ok(bytes) = postcard::to_stdvec(&(COMPILER, tables)) {
            atomic::write(file, &bytes, Mode::Plain).ok();
        }
    }

    pub fn remove(file: &Path) {
        fs::remove_file(file).ok();
    }
}

fn table<K: Eq + std::hash::Hash, V>((checksum, bytes): (Digest, &[u8])) -> Option<Memo<K, V>>
where
    (K, V): serde::de::DeserializeOwned,
{
    (Digest::of(bytes) == checksum).then(|| Memo::decode(bytes))
}

/// Written in one piece, where a plain slice would go byte by byte.
struct Bytes<'a>(&'a [u8]);

impl serde::Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}
