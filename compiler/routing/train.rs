//! From lessons to weights.

use std::collections::BTreeSet;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use super::corpus::Lesson;
use super::features::{Extractor, Family, Feature, hash, vector};
use super::index::Index;
use super::svm::{self, Row};
use super::weights::{Head, Posting, encode};
use crate::source::module::Kind;
use crate::source::module::examples::Example;

/// With fewer examples than this, a mode is better found by its description.
const FEWEST_EXAMPLES: usize = 30;
/// Smaller weights change no answer, and are most of the file.
const LEAST_WEIGHT: f32 = 0.005;

/// Every prompt has this feature.
pub(super) fn bias() -> Feature {
    hash("bias", &[])
}

/// The decision type and the documents are chosen knowing the mode, which is this feature.
pub(super) fn given(mode: Option<&str>) -> Feature {
    hash("given", &[mode.unwrap_or_default()])
}

/// The bytes that [`Weights`](super::Weights) reads.
pub fn train(index: &Index, lessons: &[Lesson]) -> Vec<u8> {
    let extractor = Extractor::default();
    let is_class = |lesson: &&Lesson| {
        lesson.kind == Kind::Instructions
            || (lesson.kind == Kind::Mode && lesson.examples.len() >= FEWEST_EXAMPLES)
    };
    let mut classes: Vec<&Lesson> = lessons.iter().filter(is_class).collect();
    if classes.len() < 2 || classes.iter().all(|class| class.kind != Kind::Mode) {
        classes.clear();
    }
    let is_skill = |lesson: &&Lesson| {
        matches!(lesson.kind, Kind::Skill | Kind::Mode)
            && !classes.iter().any(|class| std::ptr::eq(*class, *lesson))
    };
    let skills: Vec<&Lesson> = lessons.iter().filter(is_skill).collect();
    let documents: Vec<&Lesson> =
        lessons.iter().filter(|lesson| lesson.kind == Kind::Doc && !classes.is_empty()).collect();

    let mut heads = Vec::new();
    let mut postings = classify(index, &classes, &documents, &extractor, &mut heads);
    postings.extend(liken(&skills, &extractor, &mut heads));
    encode(heads, rarity(skills.len(), 1), &postings)
}

struct Sample<'a> {
    mode: Option<&'a str>,
    /// For the description or a trigger of a document, that document.
    document: Option<&'a str>,
    example: Option<&'a Example>,
    families: Vec<Family>,
}

fn classify(
    index: &Index,
    classes: &[&Lesson],
    documents: &[&Lesson],
    extractor: &Extractor,
    heads: &mut Vec<Head>,
) -> Vec<(Feature, Posting)> {
    let mut samples = Vec::new();
    for lesson in classes.iter().chain(documents) {
        let named = |kind| (lesson.kind == kind).then_some(lesson.name.as_str());
        let phrases = lesson
            .triggers
            .iter()
            .chain([&lesson.description])
            .filter(|text| !text.is_empty() && lesson.kind != Kind::Instructions);
        let texts = phrases
            .map(|text| (text, None))
            .chain(lesson.examples.iter().map(|example| (&example.prompt, Some(example))));
        samples.extend(texts.map(|(text, example)| Sample {
            mode: named(Kind::Mode),
            document: named(Kind::Doc),
            example,
            families: extractor.intent(text),
        }));
    }
    let mut columns = Columns::of(samples.iter().map(|sample| &sample.families[..]));
    let mut plain: Vec<Row> = samples.iter().map(|sample| columns.row(&sample.families)).collect();
    plain.iter_mut().for_each(|row| row.push((columns.constant(bias()), 1.0)));
    let with_mode = |(row, sample): (&Row, &Sample<'_>)| {
        row.iter()
            .copied()
            .chain(sample.document.is_none().then(|| (columns.constant(given(sample.mode)), 1.0)))
            .collect()
    };
    let knowing: Vec<Row> = plain.iter().zip(&samples).map(with_mode).collect();

    let mut fit = |head: Head, rows: &[Row], label: &dyn Fn(&Sample<'_>) -> Option<bool>| {
        let labelled: Vec<_> = rows
            .iter()
            .zip(&samples)
            .filter_map(|(row, sample)| Some((row, label(sample)?)))
            .collect();
        if labelled.iter().any(|(_, is_member)| *is_member)
            && labelled.iter().any(|(_, is_member)| !is_member)
        {
            let weights = svm::fit(&labelled, columns.0.len());
            let kept = columns
                .0
                .values_mut()
                .zip(weights)
                .filter(|(_, weight)| weight.abs() >= LEAST_WEIGHT);
            kept.for_each(|(posting, weight)| posting.weights.push((heads.len() as u32, weight)));
            heads.push(head);
        }
    };
    for mode in samples
        .iter()
        .filter(|sample| sample.document.is_none())
        .map(|sample| sample.mode)
        .collect::<BTreeSet<_>>()
    {
        fit(Head::Mode(mode.map(Into::into)), &plain, &|sample| {
            sample.document.is_none().then_some(sample.mode == mode)
        });
    }
    for decision in samples
        .iter()
        .filter_map(|sample| sample.example?.decision.as_ref())
        .collect::<BTreeSet<_>>()
    {
        fit(Head::Decision(decision.clone()), &knowing, &|sample| {
            Some(sample.example?.decision.as_ref()? == decision)
        });
    }
    for document in index.modules.iter().filter(|module| module.kind == Kind::Doc) {
        let label = |sample: &Sample<'_>| match sample.document {
            Some(name) => (name == document.name).then_some(true),
            None => sample.mode.and(Some(
                sample.example?.load.as_ref()?.iter().any(|name| document.is_called(name)),
            )),
        };
        fit(Head::Document(document.name.clone()), &knowing, &label);
    }
    columns.0.into_iter().collect()
}

/// Each skill's own vector, so that a prompt's score for it is the cosine of the two.
fn liken(
    skills: &[&Lesson],
    extractor: &Extractor,
    heads: &mut Vec<Head>,
) -> Vec<(Feature, Posting)> {
    let subject = |skill: &&Lesson| {
        let own = [&skill.name, &skill.description]
            .into_iter()
            .chain(&skill.triggers)
            .chain(skill.examples.iter().map(|example| &example.prompt));
        let mut families =
            extractor.subject(&own.map(String::as_str).collect::<Vec<_>>().join("\n"));
        families.extend(extractor.subject(if skill.words.is_empty() {
            &skill.description
        } else {
            &skill.words
        }));
        families
    };
    let subjects: Vec<_> = skills.iter().map(subject).collect();
    let mut columns = Columns::of(subjects.iter().map(Vec::as_slice));
    for (skill, families) in skills.iter().zip(&subjects) {
        for (column, value) in columns.row(families) {
            columns.0[column as usize].weights.push((heads.len() as u32, value));
        }
        heads.push(Head::Skill(skill.name.clone()));
    }
    columns.0.into_iter().collect()
}

fn rarity(texts: usize, holding: usize) -> f32 {
    1.0 + ((1 + texts) as f32 / (1 + holding) as f32).ln()
}

/// The features that some text has, in the order of first sight.
struct Columns(IndexMap<Feature, Posting, FixedState>);

impl Columns {
    fn of<'a>(texts: impl ExactSizeIterator<Item = &'a [Family]>) -> Self {
        let total = texts.len();
        // For each feature, the texts that hold it, and the last of them.
        let mut counts: IndexMap<Feature, (usize, usize), FixedState> = IndexMap::default();
        for (number, families) in (1..).zip(texts) {
            for &feature in families.iter().flat_map(|family| &family.features) {
                let (count, last) = counts.entry(feature).or_default();
                *count += usize::from(std::mem::replace(last, number) != number);
            }
        }
        Self(
            counts
                .into_iter()
                .map(|(feature, (count, _))| {
                    (feature, Posting { rarity: rarity(total, count), weights: Vec::new() })
                })
                .collect(),
        )
    }

    fn row(&self, families: &[Family]) -> Row {
        let vector = vector(families, |feature| Some(self.0.get(&feature)?.rarity));
        vector
            .into_iter()
            .filter_map(|(feature, value)| Some((self.0.get_index_of(&feature)? as u32, value)))
            .collect()
    }

    fn constant(&mut self, feature: Feature) -> u32 {
        let entry = self.0.entry(feature);
        let column = entry.index() as u32;
        entry.or_insert(Posting { rarity: 1.0, weights: Vec::new() });
        column
    }
}
