//! A text of which some parts are not known.

const LONGEST_TEXT: usize = 8_000;
const LONGEST_UNKNOWN: usize = 120;

#[derive(Default)]
pub struct TextValue {
    pub text: String,
    unknowns: Vec<UnknownPart>,
}

struct UnknownPart {
    /// Where its `«` is in the value's text.
    offset: usize,
    /// Where it was put into a string, in the file.
    origin: usize,
}

impl TextValue {
    /// Where in the file the last unknown part before `end` came in. Two values that give the same
    /// answer share one fault.
    pub fn origin_before(&self, end: usize) -> Option<usize> {
        self.unknowns.iter().rfind(|part| part.offset < end).map(|part| part.origin)
    }

    pub fn push_known(&mut self, text: &str) {
        let room = LONGEST_TEXT.saturating_sub(self.text.len());
        let letters = text.chars().take(room);
        self.text.extend(letters.map(|c| if matches!(c, '«' | '»') { '"' } else { c }));
    }

    pub fn push_unknown(&mut self, code: &str, origin: usize) {
        self.unknowns.push(UnknownPart { offset: self.text.len(), origin });
        self.text.push('«');
        self.push_known(&code[..code.floor_char_boundary(LONGEST_UNKNOWN)]);
        self.text.push('»');
    }

    pub fn append(&mut self, other: Self) {
        let start = self.text.len();
        for UnknownPart { offset, origin } in other.unknowns {
            self.unknowns.push(UnknownPart { offset: start + offset, origin });
        }
        self.text += &other.text;
    }

    pub fn is_known(&self) -> bool {
        self.unknowns.is_empty()
    }

    /// The code of the unknown part, if the value is nothing but that.
    pub fn sole_unknown(&self) -> Option<&str> {
        if self.unknowns.len() != 1 {
            return None;
        }
        self.text.strip_prefix('«')?.strip_suffix('»')
    }
}
