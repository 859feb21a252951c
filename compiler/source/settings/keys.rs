//! The keys that kfc passes on without knowing them.

/// Any keys, with any values.
pub type Keys = serde_json::Map<String, serde_json::Value>;
