//! The features of the training texts: how rare each is, and the weights learnt for it so far.

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::features::{Feature, FeatureFamily, weigh};
use super::svm::{Column, RowValue, SparseRow};
use super::weights::{FeatureWeights, HeadId, HeadWeight};

/// A feature's column is its position here, which is the order in which they were first seen.
pub struct TrainingVocabulary(IndexMap<Feature, FeatureWeights, FixedState>);

#[derive(Default)]
struct Occurrences {
    texts: usize,
    /// So that a feature which two families of one text have is counted once.
    last_text: Option<usize>,
}

impl TrainingVocabulary {
    pub fn of(texts: &[&[FeatureFamily]]) -> Self {
        let mut seen: IndexMap<Feature, Occurrences, FixedState> = IndexMap::default();
        for (text, families) in texts.iter().enumerate() {
            for &feature in families.iter().flat_map(|family| &family.features) {
                let occurrences = seen.entry(feature).or_default();
                if occurrences.last_text != Some(text) {
                    occurrences.last_text = Some(text);
                    occurrences.texts += 1;
                }
            }
        }
        let features = seen.into_iter().map(|(feature, occurrences)| {
            (feature, FeatureWeights::new(feature, rarity(texts.len(), occurrences.texts)))
        });
        Self(features.collect())
    }

    pub fn columns(&self) -> usize {
        self.0.len()
    }

    /// One of the texts, as a row for training.
    pub fn row(&self, text: &[FeatureFamily]) -> SparseRow {
        let values = weigh(text, &|feature| Some(self.0.get(&feature)?.rarity));
        values
            .into_iter()
            .filter_map(|each| {
                let column = Column(self.0.get_index_of(&each.feature)? as u32);
                Some(RowValue { column, value: each.value })
            })
            .collect()
    }

    /// The value of a feature that does not come from the text, and so is not scaled with it.
    /// The feature is added if it is new.
    pub fn constant(&mut self, feature: Feature) -> RowValue {
        let entry = self.0.entry(feature);
        let column = Column(entry.index() as u32);
        entry.or_insert(FeatureWeights::new(feature, 1.0));
        RowValue { column, value: 1.0 }
    }

    pub fn add_weight(&mut self, column: Column, head: HeadId, weight: f32) {
        self.0[column.index()].weights.push(HeadWeight { head, weight });
    }

    pub fn into_weights(self) -> Vec<FeatureWeights> {
        self.0.into_values().collect()
    }
}

/// The inverse document frequency: 1 for a feature that every text has, and more for a rarer one.
pub fn rarity(all_texts: usize, texts_with_it: usize) -> f32 {
    1.0 + ((1 + all_texts) as f32 / (1 + texts_with_it) as f32).ln()
}
