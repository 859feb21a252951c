//! Text as people really save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

/// Text with LF line ends, no byte-order mark and, unless it is empty, a final newline.
pub struct Decoded {
    pub text: String,
    /// The bytes were not Unicode, and were read as Windows-1252.
    pub guessed: bool,
}

/// The ways in which a UTF-8 file differs from the text that [`decode`] makes of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    has_mark: bool,
    has_crlf: bool,
    lacks_final_newline: bool,
}

impl Saved {
    pub fn of(bytes: &[u8]) -> Self {
        let first_line_end = memchr::memchr(b'\n', bytes);
        Self {
            has_mark: bytes.starts_with("\u{feff}".as_bytes()),
            has_crlf: first_line_end.is_some_and(|end| bytes[..end].ends_with(b"\r")),
            lacks_final_newline: !bytes.ends_with(b"\n"),
        }
    }

    /// `text`, saved in the same way.
    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        let text = text.strip_suffix('\n').filter(|_| self.lacks_final_newline).unwrap_or(text);
        if !self.has_mark && !self.has_crlf {
            return text.as_bytes().into();
        }
        let mark = if self.has_mark { "\u{feff}" } else { "" };
        let line_end = if self.has_crlf { "\r\n" } else { "\n" };
        (mark.to_owned() + &text.replace('\n', line_end)).into_bytes().into()
    }
}

/// Fails with the number of the first line that is not text.
pub fn decode(bytes: Vec<u8>) -> Result<Decoded, usize> {
    let (mut text, guessed) = to_unicode(bytes)?;
    if text.contains('\r') {
        text = if text.contains('\n') {
            text.replace("\r\r\n", "\n").replace("\r\n", "\n")
        } else {
            text.replace('\r', "\n")
        };
    }
    // Tools that add a mark without looking leave two; DOS ended a file with Ctrl-Z.
    let trimmed = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    if trimmed.len() != text.len() {
        text = trimmed.to_owned();
    }
    if let Some(nul) = text.find('\0') {
        return Err(line_at(text.as_bytes(), nul));
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(Decoded { text, guessed })
}

/// The text with its line ends and byte-order mark as they are, and whether it was guessed at.
pub fn to_unicode(bytes: Vec<u8>) -> Result<(String, bool), usize> {
    if let Some(encoding) = wide(&bytes) {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
        return text.map(|text| (text.into_owned(), false)).ok_or(1);
    }
    String::from_utf8(bytes).map(|text| (text, false)).or_else(|error| {
        let bytes = error.as_bytes();
        // A file with some real UTF-8 in it is damaged, and a guess would garble the rest.
        if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
            return Err(line_at(bytes, error.utf8_error().valid_up_to()));
        }
        Ok((WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned(), true))
    })
}

/// `text`, which is as [`decode`] gives it, saved the way that `original` was.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (before, guessed) = to_unicode(original.to_vec()).unwrap_or_default();
    let mark = if before.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let is_crlf = 2 * before.matches("\r\n").count() > before.matches('\n').count();
    let text = mark.to_owned() + &if is_crlf { text.replace('\n', "\r\n") } else { text.into() };
    let (legacy, _, is_lossy) = WINDOWS_1252.encode(&text);
    match wide(original) {
        Some(encoding) if encoding == UTF_16LE => {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        Some(_) => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        None if guessed && !is_lossy => legacy.into(),
        None => text.into(),
    }
}

fn wide(bytes: &[u8]) -> Option<&'static Encoding> {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) if encoding == UTF_16LE || encoding == UTF_16BE => Some(encoding),
        (None, [1..=127, 0, 1..=127, 0, ..]) => Some(UTF_16LE),
        (None, [0, 1..=127, 0, 1..=127, ..]) => Some(UTF_16BE),
        _ => None,
    }
}

/// The line and the column of `offset`. Both count from one, and the column in characters.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    (
        line_at(before.as_bytes(), offset),
        1 + before.chars().rev().take_while(|&c| c != '\n').count(),
    )
}

/// The number of the line that holds `offset`, counted from one.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..offset.min(bytes.len())]).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_reads_as_the_clean_text() {
        let clean = "a café\nb\n";
        let utf16 =
            |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        let forms: [Vec<u8>; 8] = [
            "a café\r\nb\r\n".into(),
            "a café\rb\r".into(),
            "\u{feff}a café\nb".into(),
            b"a caf\xe9\nb\n".into(),
            utf16("\u{feff}a café\r\nb\r\n", u16::to_le_bytes),
            utf16("\u{feff}a café\nb\n", u16::to_be_bytes),
            utf16(clean, u16::to_le_bytes),
            utf16(clean, u16::to_be_bytes),
        ];
        for form in forms {
            assert_eq!(decode(form).map(|decoded| decoded.text).as_deref(), Ok(clean));
        }
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        assert_eq!(decode(b"caf\xc3\xa9\n\xe9\n".into()).err(), Some(2));
        assert_eq!(decode(b"one\ntwo\nthr\0ee".into()).err(), Some(3));
    }
}
