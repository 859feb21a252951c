//! Named API keys. The file holds only their hashes, and a server reads it again when it changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::caller::TokenClaims;
use super::file::AccessFile;
use super::roles::CallerRole;
use super::secret::{self, SecretBytes};
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::files::atomic::{self, FileMode};
use crate::files::{Stamp, encoding};

/// Tells a key from an OIDC token, and lets secret scanners find one that has leaked.
pub const KEY_PREFIX: &str = "kfc_";
const FORMAT: u32 = 1;

pub struct KeyFile {
    path: PathBuf,
    cache: Mutex<Option<CachedKeyList>>,
}

/// It is valid for as long as the file has the same stamp.
struct CachedKeyList {
    stamp: Stamp,
    list: Arc<KeyList>,
}

#[derive(Serialize, Deserialize)]
struct KeyList {
    format: u32,
    keys: Vec<ApiKey>,
}

#[derive(Serialize, Deserialize)]
pub struct ApiKey {
    pub name: String,
    pub role: CallerRole,
    pub tenant: String,
    /// A revoked key stays listed, so that a name in the audit log never means two keys.
    pub revoked: bool,
    /// A key is 256 random bits, so a fast hash is enough.
    blake3: String,
}

impl KeyFile {
    /// `None` if the access file names no file of keys.
    pub(super) fn named_in(access: &AccessFile) -> Option<Self> {
        let path = access.path_of(access.keys.as_ref()?);
        Some(Self { path, cache: Mutex::default() })
    }

    pub fn require(access: &AccessFile) -> Result<Self> {
        Self::named_in(access).ok_or_else(|| {
            rules::ACCESS
                .says("the access file names no file of keys")
                .hint("add `keys: keys.json` to it")
        })
    }

    pub fn list(&self) -> Result<Vec<ApiKey>> {
        Ok(KeyList::read(&self.path)?.keys)
    }

    /// Returns the new key. Only its hash is stored, so it cannot be shown again.
    pub fn add(
        &self,
        access: &AccessFile,
        name: &str,
        role: CallerRole,
        tenant: &str,
    ) -> Result<String> {
        if !access.has_tenant(tenant) {
            let error = rules::USAGE.says(format!("there is no tenant `{tenant}`"));
            return Err(error.hint(suggest(tenant, access.tenants.keys())));
        }
        let bytes: SecretBytes = secret::random()?;
        let key = format!("{KEY_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes));
        self.edit(|keys| {
            if keys.iter().any(|key| key.name == name) {
                let error = rules::USAGE.says(format!("the name `{name}` is taken"));
                return Err(error.hint("choose another; a revoked key keeps its name too"));
            }
            let blake3 = blake3::hash(key.as_bytes()).to_string();
            keys.push(ApiKey {
                name: name.into(),
                role,
                tenant: tenant.into(),
                revoked: false,
                blake3,
            });
            Ok(())
        })?;
        Ok(key)
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        self.edit(|keys| {
            let Some(index) = keys.iter().position(|key| key.name == name) else {
                let error = rules::USAGE.says(format!("there is no key named `{name}`"));
                return Err(error.hint(suggest(name, keys.iter().map(|key| &key.name))));
            };
            keys[index].revoked = true;
            Ok(())
        })
    }

    /// While the file is missing or damaged, no key is accepted.
    pub(super) fn identify(&self, offered: &str) -> Option<TokenClaims> {
        let list = self.current()?;
        let hash = blake3::hash(offered.as_bytes());
        let key = list.keys.iter().find(|key| !key.revoked && key.has_hash(hash))?;
        let name = format!("key:{}", key.name);
        Some(TokenClaims { name, roles: vec![key.role], tenant: key.tenant.clone() })
    }

    /// `None` if the file cannot be read. A stranger is not told why; `kfc admin key list` says.
    fn current(&self) -> Option<Arc<KeyList>> {
        let stamp = Stamp::of(&self.path.metadata().ok()?);
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cached) = &*cache
            && cached.stamp == stamp
        {
            return Some(cached.list.clone());
        }
        let list = Arc::new(KeyList::read(&self.path).ok()?);
        *cache = Some(CachedKeyList { stamp, list: list.clone() });
        Some(list)
    }

    fn edit(&self, change: impl FnOnce(&mut Vec<ApiKey>) -> Result<()>) -> Result<()> {
        let cannot_write = |error| Diagnostic::io("write", self.path.display(), error);
        // Without the lock, a command that adds one key could undo the revocation of another.
        let lock =
            fs::File::create(self.path.with_added_extension("lock")).map_err(cannot_write)?;
        lock.lock().map_err(cannot_write)?;

        let mut list = KeyList::read(&self.path)?;
        change(&mut list.keys)?;
        let json = format!("{:#}\n", serde_json::json!(list));
        atomic::write(&self.path, json.as_bytes(), FileMode::Kept).map_err(cannot_write)
    }
}

impl ApiKey {
    fn has_hash(&self, hash: blake3::Hash) -> bool {
        // BLAKE3's hashes are compared in constant time, and strings are not.
        blake3::Hash::from_hex(&self.blake3).is_ok_and(|own| own == hash)
    }
}

impl KeyList {
    /// A file that does not exist yet is an empty list.
    fn read(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Self { format: FORMAT, keys: Vec::new() });
            }
            Err(error) => return Err(Diagnostic::io("read", path.display(), error)),
        };
        let list: Self =
            serde_json::from_str(&encoding::decode(&bytes).lines()).map_err(|error| {
                rules::ACCESS
                    .says(format!("{} is not a file of keys: {error}", path.display()))
                    .hint("restore it, or remove it and add the keys again")
            })?;
        if list.format > FORMAT {
            return Err(Diagnostic::newer_format(path.display(), list.format, FORMAT));
        }
        Ok(list)
    }
}
