//! Turns a text into features: the facts about it, such as its words, that the router weighs.

use super::signs::{FaultSign, fault_signs};
use super::words::{CachingStemmer, ends, subject_words, words};

/// One fact about a text, such as "it has the word `fail`". Only a hash of the fact is kept.
/// It is never zero, which marks an empty slot in the weights' table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(pub u32);

impl Feature {
    /// The feature that every prompt has. Its weight is a classifier's score before it has seen
    /// a word.
    pub fn bias() -> Self {
        Self::new("bias", &[])
    }

    /// The feature that tells the classifiers of decisions and documents which mode was chosen.
    pub fn chosen_mode(mode: Option<&str>) -> Self {
        Self::new("given", &[mode.unwrap_or_default()])
    }

    fn fault_sign(sign: FaultSign) -> Self {
        Self::new("sign", &[&(sign as u8).to_string()])
    }

    /// `kind` keeps features of different kinds apart when their text is the same. The hash is
    /// FNV-1a, because the process that trains is not the one that routes, and they must agree.
    fn new(kind: &str, parts: &[&str]) -> Self {
        const OFFSET_BASIS: u32 = 0x811c_9dc5;
        const PRIME: u32 = 0x0100_0193;

        let mut hash = OFFSET_BASIS;
        let mut add = |part: &str| {
            for &byte in part.as_bytes() {
                hash = (hash ^ u32::from(byte)).wrapping_mul(PRIME);
            }
            // This is the step for a zero byte, which ends the part.
            hash = hash.wrapping_mul(PRIME);
        };
        add(kind);
        for part in parts {
            add(part);
        }
        Self(hash.max(1))
    }
}

/// Features of one sort. Each family is scaled by itself, so that a text's many runs of letters
/// do not outweigh its few words.
pub struct FeatureFamily {
    /// Sorted and distinct: a word counts once, however often it is repeated.
    pub features: Vec<Feature>,
    /// How much the family counts as a whole. The figure for the signs of a fault was chosen on
    /// real prompts, and the others by cross-validation on the training prompts.
    importance: f32,
}

impl FeatureFamily {
    fn new(mut features: Vec<Feature>, importance: f32) -> Self {
        features.sort_unstable();
        features.dedup();
        Self { features, importance }
    }
}

#[derive(Default)]
pub struct Extractor {
    stemmer: CachingStemmer,
}

impl Extractor {
    /// The features that show what a prompt asks for, which the classifiers use. Small words and
    /// their order matter most here: "why does" and "should we" call for different modes.
    pub fn intent(&self, prompt: &str) -> Vec<FeatureFamily> {
        let text = ends(prompt).to_lowercase().replace('’', "'");
        let words: Vec<&str> = words(&text).collect();
        let stems: Vec<String> = words.iter().map(|word| self.stemmer.stem(word)).collect();
        let signs = fault_signs(prompt, &text, &words).into_iter().map(Feature::fault_sign);
        vec![
            FeatureFamily::new(stems_and_pairs(&stems), 1.0),
            FeatureFamily::new(letter_runs("letters", &words), 0.8),
            FeatureFamily::new(self.shape(&text, &stems), 0.4),
            FeatureFamily::new(signs.collect(), 0.7),
        ]
    }

    /// The features that show what a text is about, by which prompts are matched with skills.
    pub fn subject(&self, text: &str) -> Vec<FeatureFamily> {
        let text = text.to_lowercase();
        let words: Vec<&str> = subject_words(&text).collect();
        let stems = words.iter().map(|word| Feature::new("subject", &[&self.stemmer.stem(word)]));
        vec![
            FeatureFamily::new(stems.collect(), 0.8),
            FeatureFamily::new(letter_runs("subject letters", &words), 0.6),
        ]
    }

    /// How long a prompt is, how it opens, and what is said before and after anything pasted.
    fn shape(&self, text: &str, stems: &[String]) -> Vec<Feature> {
        const OPENING_WORDS: usize = 3;

        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        // On a logarithmic scale, so that prompts of about the same length share the feature.
        let length_class = (((stems.len() + 1) as f32).log2() * 1.5).min(8.0) as u8;
        let has_several_lines = lines.len() > 1;

        let mut features = vec![
            Feature::new("length", &[&length_class.to_string()]),
            Feature::new("lines", &[&has_several_lines.to_string()]),
        ];
        for stem in stems.iter().take(OPENING_WORDS) {
            features.push(Feature::new("opening", &[stem]));
        }
        if let [first, .., last] = lines[..] {
            for word in words(first).chain(words(last)) {
                features.push(Feature::new("around", &[&self.stemmer.stem(word)]));
            }
        }
        features
    }
}

/// Each stem, and each pair of neighbours. `^` and `$` stand for the start and the end.
fn stems_and_pairs(stems: &[String]) -> Vec<Feature> {
    let mut features = Vec::with_capacity(2 * stems.len() + 1);
    let mut previous = "^";
    for stem in stems {
        features.push(Feature::new("word", &[stem]));
        features.push(Feature::new("pair", &[previous, stem]));
        previous = stem;
    }
    features.push(Feature::new("pair", &[previous, "$"]));
    features
}

/// Each run of four letters in each word. Most of a word's runs survive a typing error.
fn letter_runs(kind: &str, words: &[&str]) -> Vec<Feature> {
    const RUN: usize = 4;

    let mut features = Vec::new();
    let mut padded = String::new();
    let mut boundaries = Vec::new();
    for word in words {
        padded.clear();
        padded.extend([" ", word, " "]);
        boundaries.clear();
        boundaries.extend(padded.char_indices().map(|(start, _)| start));
        boundaries.push(padded.len());
        for run in boundaries.windows(RUN + 1) {
            features.push(Feature::new(kind, &[&padded[run[0]..run[RUN]]]));
        }
    }
    features
}

/// A feature, and how much it counts in one text.
pub struct FeatureValue {
    pub feature: Feature,
    pub value: f32,
}

/// Gives each feature of a text its value.
///
/// A rare feature says more than a common one, so the value starts as the feature's rarity. Each
/// family is then scaled to a vector as long as its importance, so that a long text scores no
/// higher than a short one. A feature whose rarity is `None` is left out.
pub fn weigh(
    families: &[FeatureFamily],
    rarity: &dyn Fn(Feature) -> Option<f32>,
) -> Vec<FeatureValue> {
    let mut vector = Vec::new();
    for family in families {
        let start = vector.len();
        for &feature in &family.features {
            if let Some(value) = rarity(feature) {
                vector.push(FeatureValue { feature, value });
            }
        }

        let added = &mut vector[start..];
        let length = added.iter().map(|each| each.value * each.value).sum::<f32>().sqrt();
        let scale = family.importance / length.max(f32::EPSILON);
        for each in added {
            each.value *= scale;
        }
    }
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_word_keeps_most_of_its_letter_runs() {
        let right = letter_runs("letters", &["migration"]);
        let wrong = letter_runs("letters", &["migratoin"]);
        assert_eq!(right.len(), 8);
        assert_eq!(wrong.iter().filter(|run| right.contains(run)).count(), 4);
    }

    #[test]
    fn values_follow_rarity_and_a_family_is_as_long_as_its_importance() {
        let family = FeatureFamily::new(vec![Feature(3), Feature(4), Feature(3), Feature(9)], 10.0);
        let rarity = |Feature(hash)| if hash == 9 { None } else { Some(hash as f32) };
        let values: Vec<_> = weigh(&[family], &rarity).iter().map(|each| each.value).collect();
        assert_eq!(values, [6.0, 8.0]);
    }
}
