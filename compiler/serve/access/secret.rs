//! Makes and reads 32-byte secrets: API keys, tenants' encryption keys and signing keys.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::rand::{SecureRandom, SystemRandom};

use crate::diagnostic::{Result, rules};
use crate::llm::client::env_value;

pub type SecretBytes = [u8; 32];

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    match SystemRandom::new().fill(&mut bytes) {
        Ok(()) => Ok(bytes),
        Err(_) => Err(rules::ACCESS.says("the system gives no random numbers")),
    }
}

/// `None` unless the text is exactly 32 bytes in base64.
pub fn decode(text: &str) -> Option<SecretBytes> {
    BASE64_STANDARD.decode(text.trim()).ok()?.try_into().ok()
}

pub fn from_variable(name: &str) -> Result<SecretBytes> {
    env_value(name).as_deref().and_then(decode).ok_or_else(|| {
        rules::ACCESS
            .says(format!("the variable {name} does not hold 32 bytes in base64"))
            .hint("make them with `openssl rand -base64 32`, and keep them safe")
    })
}
