//! The file that one build leaves for the next, which counts as empty if anything in it is wrong.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use super::cached::{CompiledUnit, RoutingSignals, ScannedModule};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, LOCAL_DIR, Memo, RelPath, Stamp, StampCache};
use crate::source::target::LoadRequest;
use crate::text::unstyled::Unstyled;

/// Differs for every change to kfc's code or built-in data, so the format needs no other version.
const COMPILER: &str = env!("KFC_IDENTITY");

#[derive(Default)]
pub struct Cache {
    pub stamps: StampCache,
    pub headers: Memo<RelPath, Arc<ScannedModule>>,
    pub units: Memo<Digest, Arc<CompiledUnit>>,
    /// From a text's digest to the number of its tokens.
    pub tokens: Memo<Digest, usize>,
    pub signals: Memo<Digest, Arc<RoutingSignals>>,
    /// From a file's digest to what it says apart from its formatting.
    pub styles: Memo<Digest, Option<Unstyled>>,
    /// Why nothing could be reused, if so. `--why` prints it.
    pub why_empty: Option<&'static str>,
}

/// Each table is encoded by itself, so that the large ones can be handled in parallel.
#[derive(Serialize, Deserialize)]
struct CacheFile<'a> {
    compiler: &'a str,
    #[serde(borrow)]
    stamps: EncodedTable<'a>,
    #[serde(borrow)]
    headers: EncodedTable<'a>,
    #[serde(borrow)]
    units: EncodedTable<'a>,
    #[serde(borrow)]
    tokens: EncodedTable<'a>,
    #[serde(borrow)]
    signals: EncodedTable<'a>,
    #[serde(borrow)]
    styles: EncodedTable<'a>,
}

#[derive(Serialize, Deserialize)]
struct EncodedTable<'a> {
    checksum: Digest,
    #[serde(serialize_with = "in_one_piece")]
    bytes: &'a [u8],
}

impl Cache {
    pub fn empty(reason: &'static str) -> Self {
        Self { why_empty: Some(reason), ..Self::default() }
    }

    /// `start` is when this run began. Only files that last changed before it are trusted.
    pub fn load(root: &Path, request: &LoadRequest, start: Stamp) -> Self {
        let mut cache = Self::read(&path_for(root, request)).unwrap_or_else(Self::empty);
        cache.stamps.start = start;
        cache
    }

    /// A failure costs the next build only time, so it is not reported.
    pub fn save(&self, root: &Path, request: &LoadRequest) {
        if !self.has_learned() {
            return;
        }
        // Only a build of the whole project shows which entries are no longer needed.
        let prune = request.is_plain();
        let (units, (stamps, headers)) = rayon::join(
            || self.units.encode(prune),
            || (self.stamps.memo.encode(prune), self.headers.encode(prune)),
        );
        let tokens = self.tokens.encode(prune);
        let signals = self.signals.encode(prune);
        let styles = self.styles.encode(prune);
        let file = CacheFile {
            compiler: COMPILER,
            stamps: EncodedTable::new(&stamps),
            headers: EncodedTable::new(&headers),
            units: EncodedTable::new(&units),
            tokens: EncodedTable::new(&tokens),
            signals: EncodedTable::new(&signals),
            styles: EncodedTable::new(&styles),
        };
        if let Ok(bytes) = postcard::to_stdvec(&file) {
            atomic::write(&path_for(root, request), &bytes, FileMode::Plain).ok();
        }
    }

    /// There may be none, and one that stays does no harm, so a failure is not reported.
    pub fn remove(root: &Path, request: &LoadRequest) {
        fs::remove_file(path_for(root, request)).ok();
    }

    /// The error is the reason to give for starting with an empty cache.
    fn read(path: &Path) -> Result<Self, &'static str> {
        const MISSING: &str = "there was no cache";
        const DAMAGED: &str = "the cache was damaged";
        // Reading anything else, such as a named pipe, might never end.
        if !path.is_file() {
            return Err(MISSING);
        }
        let bytes = fs::read(path).map_err(|_| MISSING)?;
        let file: CacheFile<'_> = postcard::from_bytes(&bytes).map_err(|_| DAMAGED)?;
        if file.compiler != COMPILER {
            return Err("kfc itself changed");
        }
        Self::decode(&file).ok_or(DAMAGED)
    }

    fn decode(file: &CacheFile<'_>) -> Option<Self> {
        let (units, (stamps, headers)) =
            rayon::join(|| file.units.decode(), || (file.stamps.decode(), file.headers.decode()));
        Some(Self {
            stamps: StampCache { memo: stamps?, ..StampCache::default() },
            headers: headers?,
            units: units?,
            tokens: file.tokens.decode()?,
            signals: file.signals.decode()?,
            styles: file.styles.decode()?,
            why_empty: None,
        })
    }

    fn has_learned(&self) -> bool {
        self.stamps.memo.has_learned()
            || self.headers.has_learned()
            || self.units.has_learned()
            || self.tokens.has_learned()
            || self.signals.has_learned()
            || self.styles.has_learned()
    }
}

impl<'a> EncodedTable<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { checksum: Digest::of(bytes), bytes }
    }

    fn decode<K: Eq + Hash, V>(&self) -> Option<Memo<K, V>>
    where
        (K, V): DeserializeOwned,
    {
        (Digest::of(self.bytes) == self.checksum).then(|| Memo::decode(self.bytes))
    }
}

/// The personal build has its own file, so that neither build prunes what the other needs.
fn path_for(root: &Path, request: &LoadRequest) -> PathBuf {
    root.join(LOCAL_DIR).join(if request.personal { "personal-cache" } else { "cache" })
}

/// serde would write a plain slice byte by byte.
fn in_one_piece<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
