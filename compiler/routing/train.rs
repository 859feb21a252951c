//! Trains the router: from the lessons of a corpus to encoded weights.

use std::collections::BTreeSet;

use super::corpus::Lesson;
use super::features::{Extractor, Feature, FeatureFamily};
use super::index::{IndexedModule, RuntimeIndex};
use super::svm::{self, Column, Labels, SparseRow};
use super::vocabulary::{TrainingVocabulary, rarity};
use super::weights::{FeatureWeights, Head, HeadId, encode};
use crate::files::parallel;
use crate::source::module::Kind;
use crate::source::module::examples::Example;

/// With fewer examples than this, a mode is better found by its description.
const FEWEST_EXAMPLES: usize = 30;
/// Smaller weights change no answer, and would be most of the file.
const LEAST_WEIGHT: f32 = 0.005;

/// Returns the bytes that `Weights::open` reads.
pub fn train(index: &RuntimeIndex, lessons: &[Lesson]) -> Vec<u8> {
    let lessons = LessonsByUse::of(lessons);

    let mut heads = Vec::new();
    let mut features = train_classifiers(index, &lessons, &mut heads);
    features.extend(index_skills(&lessons.skills, &mut heads));

    // A word that no skill has is taken to be as rare as a word that just one has.
    let unseen_rarity = rarity(lessons.skills.len(), 1);
    encode(heads, unseen_rarity, &features)
}

#[derive(Default)]
struct LessonsByUse<'a> {
    /// What the classifiers tell apart: the modes with enough examples, and the always-on
    /// instructions, whose examples need no mode.
    classes: Vec<&'a Lesson>,
    documents: Vec<&'a Lesson>,
    /// What is found by similarity: the skills, and the other modes.
    skills: Vec<&'a Lesson>,
}

impl<'a> LessonsByUse<'a> {
    fn of(lessons: &'a [Lesson]) -> Self {
        // A classifier needs a mode to recognise, and something else to tell it from.
        let classes: Vec<_> = lessons.iter().filter(|lesson| can_be_class(lesson)).collect();
        let can_classify =
            classes.len() >= 2 && classes.iter().any(|class| class.kind == Kind::Mode);

        let mut sorted = Self::default();
        for lesson in lessons {
            match lesson.kind {
                _ if can_classify && can_be_class(lesson) => sorted.classes.push(lesson),
                Kind::Doc if can_classify => sorted.documents.push(lesson),
                Kind::Skill | Kind::Mode => sorted.skills.push(lesson),
                _ => {}
            }
        }
        sorted
    }
}

fn can_be_class(lesson: &Lesson) -> bool {
    match lesson.kind {
        Kind::Instructions => true,
        Kind::Mode => lesson.examples.len() >= FEWEST_EXAMPLES,
        _ => false,
    }
}

/// One text that the classifiers learn from. Each `is_` or `needs_` method is the right answer
/// to one classifier's question, or `None` if this text does not say.
struct TrainingText<'a> {
    lesson: &'a Lesson,
    /// `None` for a trigger or a description, which has no labels of its own.
    example: Option<&'a Example>,
    families: Vec<FeatureFamily>,
}

impl<'a> TrainingText<'a> {
    fn is_of_document(&self) -> bool {
        self.lesson.kind == Kind::Doc
    }

    fn mode(&self) -> Option<&'a str> {
        (self.lesson.kind == Kind::Mode).then_some(self.lesson.name.as_str())
    }

    fn decision(&self) -> Option<&'a str> {
        self.example?.decision.as_deref()
    }

    fn is_in_mode(&self, mode: Option<&str>) -> Option<bool> {
        if self.is_of_document() {
            return None;
        }
        Some(self.mode() == mode)
    }

    fn is_decision(&self, decision: &str) -> Option<bool> {
        Some(self.decision()? == decision)
    }

    fn needs_document(&self, document: &IndexedModule) -> Option<bool> {
        match self.lesson.kind {
            // A document's own triggers speak for it, but not against the other documents.
            Kind::Doc if self.lesson.name == document.name => Some(true),
            Kind::Mode => {
                let needed = self.example?.load.as_ref()?;
                Some(needed.iter().any(|name| document.is_called(name)))
            }
            _ => None,
        }
    }
}

fn training_texts<'a>(lessons: &LessonsByUse<'a>) -> Vec<TrainingText<'a>> {
    let lessons = [lessons.classes.as_slice(), &lessons.documents].concat();
    parallel::map(&lessons, |lesson| texts_of(lesson)).into_iter().flatten().collect()
}

fn texts_of(lesson: &Lesson) -> Vec<TrainingText<'_>> {
    // Lessons are read in parallel, and an extractor's cache cannot be shared between threads.
    let extractor = Extractor::default();
    let mut texts = Vec::new();
    // The description of always-on instructions is nothing like a prompt that needs no mode.
    if lesson.kind != Kind::Instructions {
        let phrases = lesson.triggers.iter().chain([&lesson.description]);
        for phrase in phrases.filter(|phrase| !phrase.is_empty()) {
            texts.push(TrainingText { lesson, example: None, families: extractor.intent(phrase) });
        }
    }
    for example in &lesson.examples {
        let families = extractor.intent(&example.prompt);
        texts.push(TrainingText { lesson, example: Some(example), families });
    }
    texts
}

/// Trains a yes-or-no classifier for each mode, each type of decision and each document.
fn train_classifiers(
    index: &RuntimeIndex,
    lessons: &LessonsByUse<'_>,
    heads: &mut Vec<Head>,
) -> Vec<FeatureWeights> {
    let texts = training_texts(lessons);
    let families: Vec<_> = texts.iter().map(|text| text.families.as_slice()).collect();
    let mut vocabulary = TrainingVocabulary::of(&families);
    let mut rows = parallel::map(&families, |text| vocabulary.row(text));
    for row in &mut rows {
        row.push(vocabulary.constant(Feature::bias()));
    }

    add_classifiers(mode_questions(&texts), &rows, &mut vocabulary, heads);

    // The router chooses the mode first, so the remaining classifiers may use it as a feature.
    for (row, text) in rows.iter_mut().zip(&texts) {
        if !text.is_of_document() {
            row.push(vocabulary.constant(Feature::chosen_mode(text.mode())));
        }
    }

    let mut questions = decision_questions(&texts);
    questions.extend(document_questions(index, &texts));
    add_classifiers(questions, &rows, &mut vocabulary, heads);
    vocabulary.into_weights()
}

/// "Is it this mode?", for each mode and for no mode.
fn mode_questions(texts: &[TrainingText<'_>]) -> Vec<Question> {
    let modes: BTreeSet<_> =
        texts.iter().filter(|text| !text.is_of_document()).map(TrainingText::mode).collect();
    let mut questions = Vec::new();
    for mode in modes {
        let head = Head::Mode(mode.map(Into::into));
        questions.push(Question::new(head, texts, &|text| text.is_in_mode(mode)));
    }
    questions
}

/// "Is it this type of decision?", for each type that an example has.
fn decision_questions(texts: &[TrainingText<'_>]) -> Vec<Question> {
    let decisions: BTreeSet<_> = texts.iter().filter_map(TrainingText::decision).collect();
    let mut questions = Vec::new();
    for decision in decisions {
        let head = Head::Decision(decision.into());
        questions.push(Question::new(head, texts, &|text| text.is_decision(decision)));
    }
    questions
}

/// "Does it need this document?", for each document.
fn document_questions(index: &RuntimeIndex, texts: &[TrainingText<'_>]) -> Vec<Question> {
    let mut questions = Vec::new();
    for document in index.documents() {
        let head = Head::Document(document.name.clone());
        questions.push(Question::new(head, texts, &|text| text.needs_document(document)));
    }
    questions
}

/// What one classifier is to learn.
struct Question {
    head: Head,
    labels: Labels,
}

impl Question {
    fn new(
        head: Head,
        texts: &[TrainingText<'_>],
        answer: &dyn Fn(&TrainingText<'_>) -> Option<bool>,
    ) -> Self {
        Self { head, labels: texts.iter().map(answer).collect() }
    }

    fn has_both_answers(&self) -> bool {
        self.labels.contains(&Some(true)) && self.labels.contains(&Some(false))
    }
}

/// A question gets no classifier unless there are examples of both answers.
fn add_classifiers(
    mut questions: Vec<Question>,
    rows: &[SparseRow],
    vocabulary: &mut TrainingVocabulary,
    heads: &mut Vec<Head>,
) {
    questions.retain(Question::has_both_answers);
    let labels: Vec<_> = questions.iter().map(|question| &question.labels).collect();
    let fitted = svm::fit(rows, &labels, vocabulary.columns());

    for (question, weights) in questions.into_iter().zip(fitted) {
        let head = add_head(heads, question.head);
        for (column, weight) in (0..).zip(weights) {
            if weight.abs() >= LEAST_WEIGHT {
                vocabulary.add_weight(Column(column), head, weight);
            }
        }
    }
}

/// Takes each skill's own feature values as its weights. A prompt's score for the skill is then
/// the dot product of two scaled vectors, which is their cosine similarity.
fn index_skills(skills: &[&Lesson], heads: &mut Vec<Head>) -> Vec<FeatureWeights> {
    let extractor = Extractor::default();
    let subjects: Vec<_> = skills.iter().map(|skill| skill_subject(skill, &extractor)).collect();
    let subjects: Vec<_> = subjects.iter().map(Vec::as_slice).collect();
    let mut vocabulary = TrainingVocabulary::of(&subjects);
    for (skill, subject) in skills.iter().zip(subjects) {
        let head = add_head(heads, Head::Skill(skill.name.clone()));
        for each in vocabulary.row(subject) {
            vocabulary.add_weight(each.column, head, each.value);
        }
    }
    vocabulary.into_weights()
}

/// What a skill says about itself, and the start of its text. Each gets families of its own, so
/// that a long text does not drown a short description.
fn skill_subject(skill: &Lesson, extractor: &Extractor) -> Vec<FeatureFamily> {
    let mut about = vec![skill.name.as_str(), skill.description.as_str()];
    about.extend(skill.triggers.iter().map(String::as_str));
    about.extend(skill.examples.iter().map(|example| example.prompt.as_str()));
    let text = if skill.words.is_empty() { &skill.description } else { &skill.words };

    let mut families = extractor.subject(&about.join("\n"));
    families.extend(extractor.subject(text));
    families
}

fn add_head(heads: &mut Vec<Head>, head: Head) -> HeadId {
    let id = HeadId(heads.len() as u32);
    heads.push(head);
    id
}
