//! Trained weights, laid out so that a prompt needs a few small reads and not the whole file.
//!
//! | Part | Contents |
//! |---|---|
//! | Prefix | The length of the header |
//! | Header | A [`WeightsHeader`], encoded by postcard |
//! | Table | A hash table with linear probing. Each [`TableSlot`] points to one record |
//! | Records | A feature's rarity, and then pairs of a head and a weight |
//!
//! The table and the records together are the *body*. Outside the header, each number is four
//! bytes, little-endian. Weights are only ever a cache, tied to one build of kfc, so the layout
//! has no version.

use std::io::{Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use super::features::Feature;

const PREFIX_BYTES: u64 = 4;
const SLOT_BYTES: usize = 12;

/// One possible answer, which gets a score for each prompt. Modules go by their names.
#[derive(Serialize, Deserialize)]
pub enum Head {
    /// `None` is the answer that the prompt needs no mode.
    Mode(Option<String>),
    Decision(String),
    Document(String),
    /// Its score is a similarity to the prompt. The other heads' scores come from classifiers.
    Skill(String),
}

impl Head {
    pub fn decision(&self) -> Option<&str> {
        if let Self::Decision(name) = self { Some(name) } else { None }
    }

    pub fn document(&self) -> Option<&str> {
        if let Self::Document(name) = self { Some(name) } else { None }
    }

    pub fn skill(&self) -> Option<&str> {
        if let Self::Skill(name) = self { Some(name) } else { None }
    }
}

/// A head's position in the list of heads.
#[derive(Clone, Copy)]
pub struct HeadId(pub u32);

pub struct HeadWeight {
    pub head: HeadId,
    pub weight: f32,
}

/// All that training has learnt about one feature.
pub struct FeatureWeights {
    pub feature: Feature,
    pub rarity: f32,
    /// A head that is not listed has a weight of zero.
    pub weights: Vec<HeadWeight>,
}

impl FeatureWeights {
    pub fn new(feature: Feature, rarity: f32) -> Self {
        Self { feature, rarity, weights: Vec::new() }
    }

    fn write_record(&self, body: &mut Vec<u8>) {
        body.extend_from_slice(&self.rarity.to_le_bytes());
        for each in &self.weights {
            body.extend_from_slice(&each.head.0.to_le_bytes());
            body.extend_from_slice(&each.weight.to_le_bytes());
        }
    }

    fn from_record(feature: Feature, record: &[u8]) -> Option<Self> {
        let (numbers, _) = record.as_chunks::<4>();
        let (rarity, rest) = numbers.split_first()?;
        let (pairs, _) = rest.as_chunks::<2>();
        let weights = pairs.iter().map(|&[head, weight]| HeadWeight {
            head: HeadId(u32::from_le_bytes(head)),
            weight: f32::from_le_bytes(weight),
        });
        Some(Self { feature, rarity: f32::from_le_bytes(*rarity), weights: weights.collect() })
    }
}

#[derive(Serialize, Deserialize)]
struct WeightsHeader {
    heads: Vec<Head>,
    slots: u32,
    body_bytes: u64,
    /// The rarity of a word that no skill has.
    unseen_rarity: f32,
}

/// Where in the body a feature's record is. An empty slot is all zeros.
struct TableSlot {
    feature: Feature,
    offset: u32,
    length: u32,
}

impl TableSlot {
    const EMPTY: Feature = Feature(0);

    fn to_bytes(&self) -> [[u8; 4]; 3] {
        [self.feature.0.to_le_bytes(), self.offset.to_le_bytes(), self.length.to_le_bytes()]
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&[feature, offset, length], _) = bytes.as_chunks::<4>() else { return None };
        Some(Self {
            feature: Feature(u32::from_le_bytes(feature)),
            offset: u32::from_le_bytes(offset),
            length: u32::from_le_bytes(length),
        })
    }
}

/// Where in the body to look for a feature's slot, after `probe` slots were taken by others.
fn slot_offset(feature: Feature, probe: u32, slots: u32) -> u64 {
    (u64::from(feature.0) + u64::from(probe)) % u64::from(slots) * SLOT_BYTES as u64
}

/// The bytes that [`Weights::open`] reads.
pub(super) fn encode(heads: Vec<Head>, unseen_rarity: f32, features: &[FeatureWeights]) -> Vec<u8> {
    // In a table that is less than half full, a search soon meets an empty slot.
    let slots = features.len() as u32 * 2 + 1;
    let mut body = vec![0; slots as usize * SLOT_BYTES];
    for each in features {
        let offset = body.len();
        each.write_record(&mut body);
        let length = body.len() - offset;
        let slot =
            TableSlot { feature: each.feature, offset: offset as u32, length: length as u32 };
        insert(&mut body, slots, &slot);
    }

    let header = WeightsHeader { heads, slots, body_bytes: body.len() as u64, unseen_rarity };
    // Encoding strings and numbers into memory cannot fail.
    let header = postcard::to_stdvec(&header).unwrap_or_default();
    let prefix = (header.len() as u32).to_le_bytes();
    [&prefix[..], &header, &body].concat()
}

fn insert(body: &mut [u8], slots: u32, slot: &TableSlot) {
    for probe in 0..slots {
        let offset = slot_offset(slot.feature, probe, slots) as usize;
        let bytes = &mut body[offset..offset + SLOT_BYTES];
        if *bytes == [0; SLOT_BYTES] {
            bytes.copy_from_slice(slot.to_bytes().as_flattened());
            return;
        }
    }
}

/// A file, or bytes in memory.
pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

/// Encoded weights, of which only the header has been read.
pub struct Weights<'a> {
    reader: Box<dyn ReadSeek + 'a>,
    header: WeightsHeader,
    body_start: u64,
}

impl<'a> Weights<'a> {
    /// `None` if the bytes are cut short or damaged, in which case they must be trained again.
    pub fn open(mut reader: Box<dyn ReadSeek + 'a>) -> Option<Self> {
        let total_bytes = reader.seek(SeekFrom::End(0)).ok()?;
        let prefix = read_at(&mut *reader, 0, PREFIX_BYTES)?;
        let header_bytes = u64::from(u32::from_le_bytes(*prefix.first_chunk()?));
        // The limit keeps a damaged length from asking for gigabytes.
        let header = read_at(&mut *reader, PREFIX_BYTES, header_bytes.min(total_bytes))?;
        let header: WeightsHeader = postcard::from_bytes(&header).ok()?;

        let body_start = PREFIX_BYTES + header_bytes;
        if header.slots == 0 || header.body_bytes.checked_add(body_start) != Some(total_bytes) {
            return None;
        }
        Some(Self { reader, header, body_start })
    }

    pub(super) fn heads(&self) -> &[Head] {
        &self.header.heads
    }

    pub(super) fn unseen_rarity(&self) -> f32 {
        self.header.unseen_rarity
    }

    /// `None` for a feature that no training text had.
    pub(super) fn get(&mut self, feature: Feature) -> Option<FeatureWeights> {
        let slot = self.find_slot(feature)?;
        let length = u64::from(slot.length).min(self.header.body_bytes);
        let record = self.read_body(slot.offset.into(), length)?;
        FeatureWeights::from_record(feature, &record)
    }

    fn find_slot(&mut self, feature: Feature) -> Option<TableSlot> {
        /// A damaged table may have no empty slot to end the search.
        const MOST_PROBES: u32 = 256;

        for probe in 0..MOST_PROBES {
            let offset = slot_offset(feature, probe, self.header.slots);
            let slot = TableSlot::from_bytes(&self.read_body(offset, SLOT_BYTES as u64)?)?;
            if slot.feature == feature {
                return Some(slot);
            }
            if slot.feature == TableSlot::EMPTY {
                return None;
            }
        }
        None
    }

    fn read_body(&mut self, offset: u64, length: u64) -> Option<Vec<u8>> {
        read_at(&mut *self.reader, self.body_start + offset, length)
    }
}

fn read_at(reader: &mut dyn ReadSeek, offset: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length.try_into().ok()?];
    reader.seek(SeekFrom::Start(offset)).ok()?;
    reader.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    /// Two features make a table of five slots, so 1 and 6 both want the same slot.
    fn encoded() -> Vec<u8> {
        let first = FeatureWeights::new(Feature(1), 2.0);
        let mut second = FeatureWeights::new(Feature(6), 3.0);
        second.weights.push(HeadWeight { head: HeadId(0), weight: -0.5 });
        encode(vec![Head::Mode(None)], 1.0, &[first, second])
    }

    #[test]
    fn features_that_want_the_same_slot_are_both_found() {
        let mut weights = Weights::open(Box::new(Cursor::new(encoded()))).unwrap();
        assert_eq!(weights.get(Feature(1)).unwrap().rarity, 2.0);
        assert_eq!(weights.get(Feature(6)).unwrap().weights[0].weight, -0.5);
        assert!(weights.get(Feature(11)).is_none());
    }

    #[test]
    fn weights_that_are_cut_short_do_not_open() {
        let bytes = encoded();
        for length in 0..bytes.len() {
            assert!(Weights::open(Box::new(Cursor::new(&bytes[..length]))).is_none());
        }
    }
}
