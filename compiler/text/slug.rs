//! Names that are safe in paths and slash commands.

/// Lower-case words joined by hyphens, which is the one form that every client accepts.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
