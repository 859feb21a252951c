//! A heading with the lines below it, and the records that headings with an id make.

use super::field::OutlineField;
use super::id::ItemId;
use super::inline::plain;
use super::line::OutlineLine;
use crate::text::yaml::Spanned;

#[derive(Clone, Default)]
pub struct OutlineSection {
    /// 0 for what comes before the first heading.
    pub level: usize,
    pub heading: OutlineLine,
    pub lines: Vec<OutlineLine>,
}

/// A file, split into the records of one kind and the rest.
#[derive(Default)]
pub struct OutlineRecords {
    pub records: Vec<OutlineRecord>,
    /// Every line that is in no record.
    pub rest: OutlineSection,
}

/// A section whose heading starts with an id, such as a phase or a task, with its subsections.
pub struct OutlineRecord {
    pub id: Spanned<ItemId>,
    /// What follows the id in the heading.
    pub title: String,
    pub section: OutlineSection,
}

impl OutlineSection {
    /// Whether its heading starts with `name`, in any case and after any number.
    pub fn is_called(&self, name: &str) -> bool {
        plain(&self.heading.text)
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with(&plain(name))
    }

    /// The lines that have text and are not code.
    pub fn prose(&self) -> impl Iterator<Item = &OutlineLine> {
        self.lines.iter().filter(|line| !line.is_code() && !line.text.is_empty())
    }

    /// The offset at which to add to it: before the blank lines and dividers at its end.
    pub fn end(&self) -> usize {
        let last = self.lines.iter().rfind(|line| !line.is_blank && !line.is_divider());
        last.unwrap_or(&self.heading).range.end
    }

    /// All that it says under any of `keys`.
    pub fn field(&self, keys: &[&str]) -> Option<OutlineField<'_>> {
        OutlineField::find(&self.lines, keys)
    }

    /// Takes in another section, whose heading then reads as a key: `#### Test` is `Test:`.
    fn absorb(&mut self, other: &Self) {
        let mut key = other.heading.clone();
        if !key.text.contains(':') {
            key.text.push(':');
        }
        self.lines.push(key);
        self.lines.extend_from_slice(&other.lines);
    }
}

impl OutlineRecords {
    pub fn of(sections: &[OutlineSection], is_wanted: fn(&ItemId) -> bool) -> Self {
        let mut split = Self::default();
        // The level of the last record's heading, until a heading as high as that ends the record.
        let mut open_level = None;
        for section in sections {
            if let Some(definition) = section.heading.definition()
                && is_wanted(&definition.id)
            {
                let title = definition.text.into();
                let record = OutlineRecord { id: definition.id, title, section: section.clone() };
                split.records.push(record);
                open_level = Some(section.level);
            } else if open_level.is_some_and(|level| level < section.level)
                && let Some(record) = split.records.last_mut()
            {
                record.section.absorb(section);
            } else {
                open_level = None;
                split.rest.absorb(section);
            }
        }
        split
    }
}
