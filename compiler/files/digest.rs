//! Hashes of content.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The first 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 16]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::of_bytes(bytes.as_ref())
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let mut digest = Self::default();
        digest.0.copy_from_slice(&blake3::hash(bytes).as_bytes()[..16]);
        digest
    }

    /// The hash of a value's JSON.
    pub fn of_value(value: &impl Serialize) -> Self {
        // Writing JSON to memory fails only for a map whose keys are not text, and kfc has none.
        Self::of(serde_json::to_vec(value).unwrap_or_default())
    }

    pub fn from_hex(hex: &str) -> Option<Self> {
        u128::from_str_radix(hex, 16).ok().map(|number| Self(number.to_be_bytes()))
    }

    /// One hash for several, which depends on their order.
    pub fn combine(digests: impl Iterator<Item = Self>) -> Self {
        digests.reduce(|all, next| Self::of([all.0, next.0].as_flattened())).unwrap_or_default()
    }
}

/// The hashes of a file, as it is and as git would store it with LF line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub exact: Digest,
    /// The same in every checkout, so this is what a manifest records.
    pub portable: Digest,
}

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        let exact = Digest::of(bytes);
        // git takes a file with a NUL for binary, and leaves its line ends alone.
        let is_converted =
            memchr::memchr(b'\r', bytes).is_some() && memchr::memchr(0, bytes).is_none();
        let portable = if is_converted { Digest::of(crlf_to_lf(bytes)) } else { exact };
        Self { exact, portable }
    }
}

fn crlf_to_lf(bytes: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    let mut start = 0;
    for crlf in memchr::memmem::find_iter(bytes, b"\r\n") {
        converted.extend_from_slice(&bytes[start..crlf]);
        start = crlf + 1;
    }
    converted.extend_from_slice(&bytes[start..]);
    converted
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Hexadecimal in JSON and YAML, and raw bytes in the cache.
impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return serializer.collect_str(self);
        }
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Deserialize::deserialize(deserializer).map(Self);
        }
        let hex = String::deserialize(deserializer)?;
        Self::from_hex(&hex).ok_or_else(|| de::Error::custom(format!("`{hex}` is not a hash")))
    }
}
