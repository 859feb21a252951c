//! Decodes files and normalises their line ends, and writes text back in a file's own style.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

/// The byte-order mark.
const BOM: &str = "\u{feff}";
/// DOS ended a text file with this.
const CTRL_Z: char = '\u{1a}';

/// A file's text, without its byte-order mark.
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes were not text, and have been replaced.
    pub is_damaged: bool,
}

/// Reads `bytes` as UTF-8, unless a byte-order mark says otherwise. Nothing is guessed.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, is_damaged) = UTF_8.decode(bytes);
    Decoded { text, is_damaged }
}

impl Decoded<'_> {
    /// The text, with LF line ends.
    pub fn lines(self) -> String {
        with_lf(self.text.into_owned())
    }

    pub fn first_damaged_line(&self) -> Option<usize> {
        if !self.is_damaged {
            return None;
        }
        let offset = self.text.find(char::REPLACEMENT_CHARACTER)?;
        Some(line_at(self.text.as_bytes(), offset))
    }
}

/// A source's text, with LF line ends, no byte-order mark and, unless it is empty, a final newline.
pub struct DecodedSource {
    pub text: String,
    /// The bytes were not Unicode, and were read as Windows-1252.
    pub is_legacy: bool,
}

/// A source holds bytes that are not text.
#[derive(Debug, PartialEq, Eq)]
pub struct NotText {
    /// The first line that has any.
    pub line: usize,
}

/// Reads a source, however an editor may have saved it.
pub fn decode_source(bytes: Vec<u8>) -> Result<DecodedSource, NotText> {
    let guessed = guess_unmarked_encoding(&bytes);
    let text = match guessed {
        Some(encoding) => encoding.decode_without_bom_handling(&bytes).0,
        None => {
            let decoded = decode(&bytes);
            if let Some(line) = decoded.first_damaged_line() {
                return Err(NotText { line });
            }
            decoded.text
        }
    };
    let mut text = with_lf(text.into_owned());

    // Decoding removes one mark, but a tool that adds one without looking leaves two.
    let trimmed = text.trim_start_matches(BOM).trim_end_matches(CTRL_Z);
    if trimmed.len() != text.len() {
        text = trimmed.to_owned();
    }
    if let Some(nul) = text.find('\0') {
        return Err(NotText { line: line_at(text.as_bytes(), nul) });
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Ok(DecodedSource { text, is_legacy: guessed == Some(WINDOWS_1252) })
}

/// The encoding of a source that has no byte-order mark and is not meant to be UTF-8.
fn guess_unmarked_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    if Encoding::for_bom(bytes).is_some() {
        return None;
    }
    // In UTF-16, every other byte of ASCII text is zero.
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => return Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => return Some(UTF_16BE),
        _ => {}
    }
    if str::from_utf8(bytes).is_ok() {
        return None;
    }
    // A file with some real UTF-8 in it is damaged, and a guess would garble the rest.
    let has_real_utf8 = bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    if has_real_utf8 { None } else { Some(WINDOWS_1252) }
}

fn with_lf(text: String) -> String {
    if !text.contains('\r') {
        text
    } else if text.contains('\n') {
        // A file that was converted to CRLF twice has two CRs.
        text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    } else {
        // Classic Mac OS ended a line with CR alone.
        text.replace('\r', "\n")
    }
}

/// How a UTF-8 file was saved: the ways in which it differs from its [`DecodedSource`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedStyle {
    has_bom: bool,
    has_crlf: bool,
    lacks_final_newline: bool,
}

impl SavedStyle {
    pub fn of(bytes: &[u8]) -> Self {
        let has_bom = bytes.starts_with(BOM.as_bytes());
        // A copy of a UTF-16 file is UTF-8, with the same line ends.
        let decoded = decode(bytes).text;
        let bytes = decoded.as_bytes();
        let first_line_end = memchr::memchr(b'\n', bytes);
        Self {
            has_bom,
            has_crlf: first_line_end.is_some_and(|end| bytes[..end].ends_with(b"\r")),
            lacks_final_newline: !bytes.ends_with(b"\n"),
        }
    }

    /// `text`, saved in the same way.
    pub fn encode(self, mut text: &str) -> Cow<'_, [u8]> {
        if self.lacks_final_newline {
            text = text.strip_suffix('\n').unwrap_or(text);
        }
        if !self.has_bom && !self.has_crlf {
            return text.as_bytes().into();
        }
        let bom = if self.has_bom { BOM } else { "" };
        let line_end = if self.has_crlf { "\r\n" } else { "\n" };
        (bom.to_owned() + &text.replace('\n', line_end)).into_bytes().into()
    }
}

/// Encodes `text`, which has LF line ends, with the encoding and the usual line end of `original`.
///
/// `None` if the encoding of `original` could only be guessed.
pub fn encode_like(original: &[u8], text: &str) -> Option<Vec<u8>> {
    let old = decode(original);
    if old.is_damaged || old.text.contains('\0') {
        return None;
    }

    let is_mostly_crlf = 2 * old.text.matches("\r\n").count() > old.text.matches('\n').count();
    let text = if is_mostly_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
    let Some((encoding, _)) = Encoding::for_bom(original) else { return Some(text.into()) };

    let text = BOM.to_owned() + &text;
    if encoding == UTF_16LE {
        Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
    } else if encoding == UTF_16BE {
        Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
    } else {
        Some(text.into())
    }
}

/// A place in a text. Both numbers count from one, and the column counts characters.
#[derive(Clone, Copy)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

impl LineColumn {
    pub fn at(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        Self {
            line: line_at(before.as_bytes(), offset),
            column: 1 + before.chars().rev().take_while(|&letter| letter != '\n').count(),
        }
    }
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
        assert_eq!(decode_source(b"caf\xc3\xa9\n\xe9\n".into()).err(), Some(NotText { line: 2 }));
        assert_eq!(decode_source(b"one\ntwo\nthr\0ee".into()).err(), Some(NotText { line: 3 }));
    }

    #[test]
    fn a_file_is_rewritten_in_its_own_style() {
        assert_eq!(encode_like(b"a\r\nb\r\nc\n", "x\n").unwrap(), b"x\r\n");
        assert_eq!(encode_like(b"\xff\xfea\0", "x").unwrap(), b"\xff\xfex\0");
        assert_eq!(encode_like(b"caf\xe9", "x"), None);
    }
}
