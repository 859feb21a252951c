//! Small operations on plain strings.

/// The lines of `text`, each with its line break, and after the offset at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |offset, line| {
        let start = *offset;
        *offset += line.len();
        Some((start, line))
    })
}

/// `text` on one line, with one space between words.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Lower-case words joined by hyphens, which is the one form of name that every client accepts.
pub fn slug(text: &str) -> String {
    let is_plain = |word: &[u8]| {
        !word.is_empty() && word.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    // Most names have that form already, and a build asks for each many times.
    if text.as_bytes().split(|&byte| byte == b'-').all(is_plain) {
        return text.into();
    }
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}
