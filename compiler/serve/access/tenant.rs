//! A tenant, and the encryption of what is stored for it.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::Serialize;

use super::file::{DEFAULT_TENANT, TenantOptions};
use super::secret::{self, SecretBytes};
use crate::diagnostic::{Result, rules};
use crate::files::Digest;
use crate::source::api::ApiBudget;

/// Starts an encrypted value. A value that is not encrypted is JSON, so it starts with `{`.
const SEALED: &str = "aes256gcm:";

/// It has no `/`, so it can safely be joined to an id to make a key in a store.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct TenantName(String);

pub struct Tenant {
    pub name: TenantName,
    /// For each calendar month.
    pub budget: Option<ApiBudget>,
    key: Option<SecretBytes>,
}

impl TenantName {
    fn parse(name: &str) -> Result<Self> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if name.is_empty() || !name.chars().all(is_allowed) {
            let error = rules::ACCESS.says(format!("`{name}` cannot be a tenant's name"));
            return Err(error.hint("use letters, digits and `-_.`"));
        }
        Ok(Self(name.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TenantName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Tenant {
    /// The default tenant, with no budget and no encryption.
    pub fn unnamed() -> Self {
        Self { name: TenantName(DEFAULT_TENANT.into()), budget: None, key: None }
    }

    pub(super) fn new(name: &str, options: &TenantOptions) -> Result<Self> {
        let name = TenantName::parse(name)?;
        let key = options.key_env.as_deref().map(secret::from_variable).transpose()?;
        if key.is_none() && name.as_str() != DEFAULT_TENANT {
            let error = rules::ACCESS.says(format!("the tenant `{name}` has no encryption key"));
            return Err(error.hint("name the variable that holds it in `key_env`"));
        }
        Ok(Self { name, budget: options.budget, key })
    }

    pub fn is_default(&self) -> bool {
        self.name.as_str() == DEFAULT_TENANT
    }

    pub fn is_encrypted(&self) -> bool {
        self.key.is_some()
    }

    pub(super) fn shares_key_with(&self, other: &Self) -> bool {
        self.key.is_some() && self.key == other.key
    }

    /// A hash by which a store can find duplicates of `text` without learning it.
    ///
    /// It is keyed, so that two tenants' hashes of one text differ. The default tenant's is not,
    /// because it must match the hashes that kfc 0.1.0 stored.
    pub fn fingerprint(&self, text: &str) -> String {
        match &self.key {
            Some(key) if !self.is_default() => {
                let key = blake3::derive_key("kfc 1 fingerprints of findings", key);
                blake3::keyed_hash(&key, format!("{}/{text}", self.name).as_bytes()).to_string()
            }
            _ => Digest::of(text).to_string(),
        }
    }

    /// Encrypts `json`, if the tenant has a key. `place` names where it will be stored.
    ///
    /// The tenant's name and the place are authenticated with it, so a value that is copied to
    /// another tenant or another session does not open.
    pub fn seal(&self, place: &str, json: String) -> Result<String> {
        let Some(cipher) = self.cipher() else { return Ok(json) };
        let nonce: [u8; NONCE_LEN] = secret::random()?;
        let mut bytes = json.into_bytes();
        let unique = Nonce::assume_unique_for_key(nonce);
        cipher
            .seal_in_place_append_tag(unique, self.associated_data(place), &mut bytes)
            .map_err(|_| rules::STORE.says("a record is too large to encrypt"))?;
        Ok(format!("{SEALED}{}", BASE64_STANDARD.encode([&nonce[..], &bytes].concat())))
    }

    /// Undoes [`Self::seal`].
    pub fn open(&self, place: &str, stored: &str) -> Result<Vec<u8>> {
        let opened = match stored.strip_prefix(SEALED) {
            Some(sealed) => self.decrypt(place, sealed),
            // The default tenant may have stored this before it was given a key.
            None if self.is_default() => Some(stored.into()),
            None => None,
        };
        opened.ok_or_else(|| {
            rules::STORE
                .says(format!("a record of the tenant `{}` does not open with its key", self.name))
                .hint("give the tenant the key that its records were written with")
        })
    }

    fn decrypt(&self, place: &str, sealed: &str) -> Option<Vec<u8>> {
        let mut bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, encrypted) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let plain =
            self.cipher()?.open_in_place(nonce, self.associated_data(place), encrypted).ok()?;
        Some(plain.to_vec())
    }

    /// `None` if the tenant has no key.
    fn cipher(&self) -> Option<LessSafeKey> {
        let key = self.key.as_ref()?;
        // This fails only for a key of the wrong length, which `SecretBytes` rules out.
        UnboundKey::new(&AES_256_GCM, key).ok().map(LessSafeKey::new)
    }

    fn associated_data(&self, place: &str) -> Aad<String> {
        Aad::from(format!("{}/{place}", self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tenant(name: &str, key: u8) -> Tenant {
        Tenant { name: TenantName(name.into()), budget: None, key: Some([key; 32]) }
    }

    #[test]
    fn a_value_opens_only_for_its_tenant_its_key_and_its_place() {
        let sealed = tenant("a", 1).seal("turn/s", "{}".into()).unwrap();
        assert_eq!(tenant("a", 1).open("turn/s", &sealed).unwrap(), b"{}");
        assert!(tenant("b", 1).open("turn/s", &sealed).is_err());
        assert!(tenant("a", 2).open("turn/s", &sealed).is_err());
        assert!(tenant("a", 1).open("turn/t", &sealed).is_err());
    }

    #[test]
    fn only_the_default_tenant_has_records_in_the_clear() {
        assert!(tenant(DEFAULT_TENANT, 1).open("finding", "{}").is_ok());
        assert!(tenant("a", 1).open("finding", "{}").is_err());
    }
}
