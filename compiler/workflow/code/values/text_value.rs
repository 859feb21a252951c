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
    /// The offset in the file at which it was put into a string.
    origin: usize,
}

impl TextValue {
    /// The origin of the last unknown part that starts before `end`. Values that give the same
    /// origin were built from one another, and so share one fault.
    pub fn origin_before(&self, end: usize) -> Option<usize> {
        self.unknowns.iter().rfind(|part| part.offset < end).map(|part| part.origin)
    }

    /// A `«` or `»` in the code itself becomes `"`, so that it cannot pass for an unknown part.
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

    /// An empty value does not count, since it may be a list that is filled later.
    pub fn is_constant(&self) -> bool {
        self.is_known() && !self.text.is_empty()
    }

    /// The code of the unknown part, if the value is nothing but that.
    pub fn sole_unknown(&self) -> Option<&str> {
        if self.unknowns.len() != 1 {
            return None;
        }
        self.text.strip_prefix('«')?.strip_suffix('»')
    }
}
