//! Scores a prompt with trained weights, and decides which answers are sure enough to suggest.

use foldhash::HashMap;

use super::aside::is_aside;
use super::features::{Extractor, Feature, FeatureFamily, weigh};
use super::index::{IndexedModule, RuntimeIndex};
use super::route::{Route, SURE_OF_MODE};
use super::weights::{FeatureWeights, Head, Weights};
use super::words::ends;

// These numbers were chosen by cross-validation on the training prompts, never on a test suite.

/// How much of the probability goes to the mode with the best score. More is more decisive.
const SHARPNESS: f32 = 3.5;
/// The similarity at which a skill is worth suggesting.
const SURE_OF_SKILL: f32 = 0.25;
/// The score at which a document is loaded. It is below zero, which would be even odds, because
/// a needless document costs little.
const WORTH_LOADING: f32 = -0.85;
const MOST_DOCUMENTS: usize = 3;
const MOST_SKILLS: usize = 3;

pub struct Router<'a> {
    index: &'a RuntimeIndex,
    weights: Weights<'a>,
    extractor: Extractor,
}

/// A skill, a type of decision or a document, with its score.
struct ScoredName {
    name: String,
    score: f32,
}

struct ModeOdds {
    /// `None` is the answer that the prompt needs no mode.
    mode: Option<String>,
    probability: f32,
}

/// The mode that the router settles on, and what it is sure enough of to suggest.
struct ModeChoice {
    mode: Option<String>,
    found_by: FoundBy,
    confidence: f32,
    suggested: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum FoundBy {
    Classifier,
    Similarity,
}

impl<'a> Router<'a> {
    pub fn new(index: &'a RuntimeIndex, weights: Weights<'a>) -> Self {
        Self { index, weights, extractor: Extractor::default() }
    }

    pub fn route(&mut self, prompt: &str) -> Route {
        let mut scores = self.score(prompt);
        let modes = self.likeliest_modes(&scores);
        let skills = self.similar_skills(&scores);
        let mut choice = self.choose(modes.first(), skills.first());
        choice.suggested.retain(|name| self.may_be_hinted(name));

        // The classifiers of decisions and documents were trained knowing the mode.
        self.add_constant(Feature::chosen_mode(choice.mode.as_deref()), &mut scores);
        let mode = choice.mode.and_then(|name| self.index.mode(&name));
        let load = match mode {
            Some(mode) => self.documents(mode, choice.found_by, &scores),
            None => Vec::new(),
        };

        // If the classifiers saw no need of a mode that was found anyway, they have misread the
        // prompt, and their type of decision is not to be trusted either.
        let classifiers_saw_mode = modes.first().is_some_and(|best| best.mode.is_some());
        let is_misread = choice.found_by == FoundBy::Similarity && !classifiers_saw_mode;

        Route {
            mode: mode.map(|mode| mode.label().into()),
            decision: if is_misread { None } else { self.decision(&scores) },
            load,
            confidence: (f64::from(choice.confidence) * 1000.0).round() / 1000.0,
            speaks: !is_aside(prompt) && !choice.suggested.is_empty(),
            skills: best_skills(skills, modes),
            suggested: choice.suggested,
        }
    }

    /// A score for each head, in the order of the heads.
    fn score(&mut self, prompt: &str) -> Vec<f32> {
        let heads = self.weights.heads();
        let has_modes = heads.iter().any(|head| matches!(head, Head::Mode(_)));
        let has_skills = heads.iter().any(|head| matches!(head, Head::Skill(_)));

        let mut scores = vec![0.0; heads.len()];
        if has_modes {
            self.add_text(&self.extractor.intent(prompt), None, &mut scores);
            self.add_constant(Feature::bias(), &mut scores);
        }
        if has_skills {
            // Words that no skill has must still dilute the prompt. Otherwise a single shared
            // word would be a perfect match.
            let unseen_rarity = Some(self.weights.unseen_rarity());
            self.add_text(&self.extractor.subject(&ends(prompt)), unseen_rarity, &mut scores);
        }
        scores
    }

    /// A feature that training never saw has `unseen_rarity`, or is ignored if that is `None`.
    fn add_text(&mut self, text: &[FeatureFamily], unseen_rarity: Option<f32>, scores: &mut [f32]) {
        let features = text.iter().flat_map(|family| &family.features);
        let known: HashMap<Feature, FeatureWeights> =
            features.filter_map(|&feature| Some((feature, self.weights.get(feature)?))).collect();

        let rarity = |feature| known.get(&feature).map(|known| known.rarity).or(unseen_rarity);
        for each in weigh(text, &rarity) {
            if let Some(known) = known.get(&each.feature) {
                add_weights(known, each.value, scores);
            }
        }
    }

    fn add_constant(&mut self, feature: Feature, scores: &mut [f32]) {
        if let Some(known) = self.weights.get(feature) {
            add_weights(&known, 1.0, scores);
        }
    }

    /// Best first. The scores become probabilities that add up to 1 by the softmax function.
    fn likeliest_modes(&self, scores: &[f32]) -> Vec<ModeOdds> {
        let mut modes = Vec::new();
        for (head, score) in self.weights.heads().iter().zip(scores) {
            if let Head::Mode(mode) = head {
                modes.push((mode, score));
            }
        }
        modes.sort_by(|(_, a), (_, b)| b.total_cmp(a));

        let total: f32 = modes.iter().map(|&(_, score)| (SHARPNESS * score).exp()).sum();
        modes
            .into_iter()
            .map(|(mode, score)| ModeOdds {
                mode: mode.clone(),
                probability: (SHARPNESS * score).exp() / total,
            })
            .collect()
    }

    /// The skills that share anything with the prompt, best first.
    fn similar_skills(&self, scores: &[f32]) -> Vec<ScoredName> {
        let mut skills = self.ranked(scores, Head::skill);
        skills.retain(|skill| skill.score > 0.0);
        skills
    }

    /// `classified` is `None` in a project that has no classifiers.
    fn choose(&self, classified: Option<&ModeOdds>, closest: Option<&ScoredName>) -> ModeChoice {
        let similarity = closest.map_or(0.0, |skill| skill.score.min(1.0));

        // No classifier knows a mode that has few examples, so a match with its description
        // overrules them.
        if let Some(ScoredName { name, score }) = closest
            && *score >= SURE_OF_SKILL
            && self.index.mode(name).is_some()
        {
            return ModeChoice {
                mode: Some(name.clone()),
                found_by: FoundBy::Similarity,
                confidence: similarity,
                suggested: vec![name.clone()],
            };
        }

        let mut suggested = Vec::new();
        let mut least_similarity = SURE_OF_SKILL;
        match classified {
            Some(ModeOdds { mode: Some(mode), probability }) if *probability >= SURE_OF_MODE => {
                suggested.push(mode.clone());
            }
            // A prompt that needs no mode is a simple one, and seldom needs a skill.
            Some(ModeOdds { mode: None, .. }) => least_similarity *= 2.0,
            _ => {}
        }
        if let Some(skill) = closest
            && skill.score >= least_similarity
        {
            suggested.push(skill.name.clone());
        }
        ModeChoice {
            mode: classified.and_then(|best| best.mode.clone()),
            found_by: FoundBy::Classifier,
            confidence: classified.map_or(similarity, |best| best.probability),
            suggested,
        }
    }

    fn may_be_hinted(&self, name: &str) -> bool {
        self.index.skill_or_mode(name).is_none_or(|module| !module.is_never_hinted)
    }

    fn decision(&self, scores: &[f32]) -> Option<String> {
        let best = self.ranked(scores, Head::decision).into_iter().next()?;
        Some(best.name)
    }

    /// The labels of the documents that the classifiers choose. Where they know nothing of the
    /// mode or of documents, the mode's own list is used.
    fn documents(&self, mode: &IndexedModule, found_by: FoundBy, scores: &[f32]) -> Vec<String> {
        let ranked = self.ranked(scores, Head::document);
        let names: Vec<&String> = if found_by == FoundBy::Classifier && !ranked.is_empty() {
            let worthwhile = ranked.iter().filter(|document| document.score >= WORTH_LOADING);
            worthwhile.map(|document| &document.name).collect()
        } else {
            mode.loads.iter().collect()
        };

        let documents = names.into_iter().filter_map(|name| self.index.document(name));
        let mut labels: Vec<String> =
            documents.take(MOST_DOCUMENTS).map(|document| document.label().into()).collect();
        labels.sort();
        labels
    }

    /// The heads for which `name_of` gives a name, best first.
    fn ranked(&self, scores: &[f32], name_of: fn(&Head) -> Option<&str>) -> Vec<ScoredName> {
        let mut ranked = Vec::new();
        for (head, &score) in self.weights.heads().iter().zip(scores) {
            if let Some(name) = name_of(head) {
                ranked.push(ScoredName { name: name.into(), score });
            }
        }
        sort_best_first(&mut ranked);
        ranked
    }
}

fn add_weights(feature: &FeatureWeights, value: f32, scores: &mut [f32]) {
    for each in &feature.weights {
        // A damaged cache could name a head that does not exist.
        if let Some(score) = scores.get_mut(each.head.0 as usize) {
            *score += each.weight * value;
        }
    }
}

/// Skills and modes in one ranking. Their scores are on different scales, so a mode that is
/// certain is ranked level with a skill that is only just worth suggesting.
fn best_skills(mut skills: Vec<ScoredName>, modes: Vec<ModeOdds>) -> Vec<String> {
    for ModeOdds { mode, probability } in modes {
        if let Some(name) = mode {
            skills.push(ScoredName { name, score: probability * SURE_OF_SKILL });
        }
    }
    sort_best_first(&mut skills);
    skills.into_iter().take(MOST_SKILLS).map(|skill| skill.name).collect()
}

fn sort_best_first(scored: &mut [ScoredName]) {
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
}
