//! Text as people really save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

/// UTF-8, or what its byte-order mark says, without that mark.
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes were not text, and have been replaced.
    pub is_damaged: bool,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, is_damaged) = UTF_8.decode(bytes);
    Decoded { text, is_damaged }
}

impl Decoded<'_> {
    /// With LF line ends.
    pub fn lines(self) -> String {
        with_lf(self.text.into_owned())
    }

    pub fn first_damaged_line(&self) -> Option<usize> {
        let offset = self.text.find(char::REPLACEMENT_CHARACTER).filter(|_| self.is_damaged)?;
        Some(line_at(self.text.as_bytes(), offset))
    }
}

/// A source's text, with LF line ends, no byte-order mark and, unless it is empty, a final newline.
pub struct Source {
    pub text: String,
    /// The bytes were not Unicode, and were read as Windows-1252.
    pub is_legacy: bool,
}

/// The ways in which a UTF-8 file differs from the text that [`decode_source`] makes of it.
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
pub fn decode_source(bytes: Vec<u8>) -> Result<Source, usize> {
    let guessed = guess(&bytes);
    let mut text = match guessed {
        Some(encoding) => encoding.decode_without_bom_handling(&bytes).0.into_owned(),
        None => {
            let decoded = decode(&bytes);
            decoded.first_damaged_line().map_or(Ok(()), Err)?;
            decoded.text.into_owned()
        }
    };
    text = with_lf(text);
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
    Ok(Source { text, is_legacy: guessed == Some(WINDOWS_1252) })
}

fn with_lf(text: String) -> String {
    if !text.contains('\r') {
        text
    } else if text.contains('\n') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    } else {
        text.replace('\r', "\n")
    }
}

/// The encodings that sources may have without saying so. Nothing but a source is guessed at.
fn guess(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        _ if Encoding::for_bom(bytes).is_some() => None,
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ if str::from_utf8(bytes).is_ok() => None,
        // A file with some real UTF-8 in it is damaged, and a guess would garble the rest.
        _ => bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()).then_some(WINDOWS_1252),
    }
}

/// `text`, which has LF line ends, saved the way that `original` was. `None` if it would take a
/// guess to know that way.
pub fn encode_like(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let before = decode(original);
    if before.is_damaged || before.text.contains('\0') {
        return None;
    }
    let encoding = Encoding::for_bom(original).map(|(encoding, _)| encoding);
    let mark = if encoding.is_some() { "\u{feff}" } else { "" };
    let is_crlf = 2 * before.text.matches("\r\n").count() > before.text.matches('\n').count();
    let text = mark.to_owned() + &if is_crlf { text.replace('\n', "\r\n") } else { text.into() };
    Some(match encoding {
        Some(wide) if wide == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some(wide) if wide == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    })
}

/// A place in a text. Both numbers count from one, and the column counts characters.
#[allow(dead_code)]
#[derive(Clone, Copy)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

impl LineColumn {
    #[allow(dead_code)]
    pub fn at(text: &str, offset: usize) -> Self {
        let (line, column) = position(text, offset);
        Self { line, column }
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
            assert_eq!(decode_source(form).map(|decoded| decoded.text).as_deref(), Ok(clean));
        }
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        assert_eq!(decode_source(b"caf\xc3\xa9\n\xe9\n".into()).err(), Some(2));
        assert_eq!(decode_source(b"one\ntwo\nthr\0ee".into()).err(), Some(3));
    }
}
