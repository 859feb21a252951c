//! Signs a policy's text, and checks the signature.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::hmac;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::file::PolicyOptions;
use super::secret::{self, SecretBytes};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::atomic::{self, FileMode};
use crate::files::encoding;

const FORMAT: u32 = 1;
/// Signed along with the policy, so that a signature made for another purpose is of no use here.
const SIGNATURE_CONTEXT: &str = "kfc policy 1\n";

/// A policy's text with its signature.
///
/// It does not say how it was signed. The access file does, since a forger could choose the
/// algorithm otherwise.
#[derive(Serialize, Deserialize)]
pub struct PolicyBundle {
    format: u32,
    /// YAML.
    policy: String,
    /// In base64.
    signature: String,
}

pub enum PolicySigner {
    Ed25519(Ed25519KeyPair),
    Hmac(hmac::Key),
}

impl PolicyBundle {
    pub(super) fn new(policy: String, signer: &PolicySigner) -> Self {
        let signature = signer.sign(&signed_message(&policy));
        Self { format: FORMAT, policy, signature }
    }

    /// The policy's text, if the bundle at `path` was signed with the key that `options` name.
    pub(super) fn read_verified(path: &Path, options: &PolicyOptions) -> Result<String> {
        let bundle = Self::read(path)?;
        if !bundle.has_valid_signature(options)? {
            return Err(rules::ACCESS
                .says(format!("the signature of {} is wrong", path.display()))
                .hint("sign the policy again, with `kfc admin policy sign`"));
        }
        Ok(bundle.policy)
    }

    fn read(path: &Path) -> Result<Self> {
        let bundle: Self = serde_json::from_str(&read_text(path)?).map_err(|error| {
            rules::ACCESS
                .says(format!("{} is not a policy bundle: {error}", path.display()))
                .hint("make one with `kfc admin policy sign`")
        })?;
        if bundle.format > FORMAT {
            return Err(Diagnostic::newer_format(path.display(), bundle.format, FORMAT));
        }
        Ok(bundle)
    }

    fn has_valid_signature(&self, options: &PolicyOptions) -> Result<bool> {
        let message = signed_message(&self.policy);
        // A signature that is not base64 is read as empty, and so fails like any other wrong one.
        let signature = BASE64_STANDARD.decode(&self.signature).unwrap_or_default();
        let verified = match (&options.public_key, &options.hmac_key_env) {
            (Some(public_key), None) => {
                let key = secret::decode(public_key).ok_or_else(needs_one_key)?;
                UnparsedPublicKey::new(&ED25519, key).verify(&message, &signature)
            }
            (None, Some(variable)) => hmac::verify(&hmac_key(variable)?, &message, &signature),
            (None, None) | (Some(_), Some(_)) => return Err(needs_one_key()),
        };
        Ok(verified.is_ok())
    }
}

impl PolicySigner {
    /// Reads a key that [`generate_signing_key`] wrote.
    pub fn from_key_file(path: &Path) -> Result<Self> {
        let Some(seed) = secret::decode(&read_text(path)?) else {
            let error = rules::ACCESS.says(format!("{} is not a signing key", path.display()));
            return Err(error.hint("make one with `kfc admin policy keygen`"));
        };
        Ok(Self::Ed25519(key_pair(&seed)?))
    }

    pub fn from_hmac_variable(name: &str) -> Result<Self> {
        Ok(Self::Hmac(hmac_key(name)?))
    }

    /// The signature, in base64.
    fn sign(&self, message: &[u8]) -> String {
        match self {
            Self::Ed25519(key) => BASE64_STANDARD.encode(key.sign(message)),
            Self::Hmac(key) => BASE64_STANDARD.encode(hmac::sign(key, message)),
        }
    }
}

/// Writes a new Ed25519 private key to `path`, and returns the public key in base64.
pub fn generate_signing_key(path: &Path) -> Result<String> {
    if path.symlink_metadata().is_ok() {
        let error = rules::USAGE.says(format!("{} exists already", path.display()));
        return Err(error.hint("name a new file, so that no key is lost"));
    }
    let seed: SecretBytes = secret::random()?;
    let text = BASE64_STANDARD.encode(seed) + "\n";
    atomic::write(path, text.as_bytes(), FileMode::Private)
        .map_err(|error| Diagnostic::io("write", path.display(), error))?;
    Ok(BASE64_STANDARD.encode(key_pair(&seed)?.public_key()))
}

fn signed_message(policy: &str) -> Vec<u8> {
    format!("{SIGNATURE_CONTEXT}{policy}").into_bytes()
}

fn needs_one_key() -> Diagnostic {
    rules::ACCESS
        .says("the policy needs one key to check its signature")
        .hint("give either `public_key`, as `keygen` printed it, or `hmac_key_env`")
}

fn key_pair(seed: &SecretBytes) -> Result<Ed25519KeyPair> {
    Ed25519KeyPair::from_seed_unchecked(seed).map_err(|error| rules::ACCESS.says(error.to_string()))
}

fn hmac_key(variable: &str) -> Result<hmac::Key> {
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &secret::from_variable(variable)?))
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| Diagnostic::io("read", path.display(), error))?;
    Ok(encoding::decode(&bytes).lines())
}
