//! A linear support vector machine (SVM), which learns yes-or-no questions from examples.
//!
//! Each example is a row of numbers, with a column for each feature. The machine finds a weight
//! for each column, and a row's *score* is the sum of its values times their weights. It aims for
//! a score of at least 1 for each yes and at most -1 for each no, with weights as small as
//! possible, since small weights carry over better to prompts that it has not seen.
//!
//! The weights are always a sum of the examples' rows, each times that example's *influence*:
//! added for a yes, and subtracted for a no. Training visits the examples one at a time. One that
//! scores too poorly gains influence, and one that scores better than it needs to loses some.
//! The examples that end with some influence are the support vectors.
//!
//! In the literature this is dual coordinate descent with squared hinge loss (Hsieh and others,
//! 2008), and the influences are the dual variables. The crates that offer it need dense vectors
//! or a C library.
//!
//! Each question is learnt independently of the others. But most of the time goes into walking the
//! rows, so eight questions share one walk, each in its own lane of the processor's vectors.

use wide::f32x8;

use crate::files::parallel;

/// How much a wrong score costs, compared with large weights. It is the paper's C.
const COST: f32 = 0.5;
/// Holds each influence back, so that one mislabelled example cannot take over. The paper's D.
const DAMPING: f32 = 0.5 / COST;
/// How often each example is visited.
const PASSES: usize = 10;
const LANES: usize = 8;

/// A feature's position among the weights.
#[derive(Clone, Copy)]
pub struct Column(pub u32);

impl Column {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub struct RowValue {
    pub column: Column,
    pub value: f32,
}

/// The values of a row that are not zero. A text has very few of all the features.
pub type SparseRow = Vec<RowValue>;

/// One question's right answer for each row, or `None` where that row does not say.
pub type Labels = Vec<Option<bool>>;

/// A row, with a lane for each question that is being learnt.
struct LabelledRow<'a> {
    row: &'a [RowValue],
    /// 1 for a yes and -1 for a no. With 0, the row never changes that question's weights.
    sign: f32x8,
    influence: f32x8,
    /// How far one more unit of influence moves the row towards its aim.
    response: f32,
}

/// For each question, finds a weight for each column, such that its yes rows score above zero and
/// its no rows below.
pub fn fit(rows: &[SparseRow], questions: &[&Labels], columns: usize) -> Vec<Vec<f32>> {
    let batches: Vec<_> = questions.chunks(LANES).collect();
    let fitted = parallel::map(&batches, |batch| {
        let weights = fit_lanes(labelled_rows(rows, batch), columns);
        (0..batch.len()).map(|lane| weights_in_lane(&weights, lane)).collect::<Vec<_>>()
    });
    fitted.into_iter().flatten().collect()
}

fn weights_in_lane(weights: &[f32x8], lane: usize) -> Vec<f32> {
    weights.iter().map(|column| column.to_array()[lane]).collect()
}

/// The rows that answer at least one of the questions, of which there are at most [`LANES`].
fn labelled_rows<'a>(rows: &'a [SparseRow], questions: &[&Labels]) -> Vec<LabelledRow<'a>> {
    let mut examples = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let mut signs = [0.0; LANES];
        for (sign, labels) in signs.iter_mut().zip(questions) {
            *sign = match labels[index] {
                Some(true) => 1.0,
                Some(false) => -1.0,
                None => 0.0,
            };
        }
        if signs != [0.0; LANES] {
            let response = DAMPING + squared_length(row);
            examples.push(LabelledRow {
                row,
                sign: signs.into(),
                influence: f32x8::ZERO,
                response,
            });
        }
    }
    examples
}

/// Returns the weights of each column, with a lane for each question.
fn fit_lanes(mut examples: Vec<LabelledRow<'_>>, columns: usize) -> Vec<f32x8> {
    let mut weights = vec![f32x8::ZERO; columns];

    // The examples come sorted by label, and the method converges well only in a mixed order.
    // The seed is fixed, so that the same examples always give the same weights.
    let mut order: Vec<usize> = (0..examples.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..PASSES {
        random.shuffle(&mut order);
        for &index in &order {
            let example = &mut examples[index];

            // How far the row is on its own side of zero. The aim is 1.
            let margin = example.sign * score(example.row, &weights);
            let old = example.influence;
            let excess = margin - 1.0 + DAMPING * old;
            let new = (old - excess / example.response).max(f32x8::ZERO);

            example.influence = new;
            if new != old {
                add_row(&mut weights, example.row, example.sign * (new - old));
            }
        }
    }
    weights
}

fn score(row: &[RowValue], weights: &[f32x8]) -> f32x8 {
    let mut sum = f32x8::ZERO;
    for each in row {
        sum += weights[each.column.index()] * in_every_lane(each.value);
    }
    sum
}

fn squared_length(row: &[RowValue]) -> f32 {
    row.iter().map(|each| each.value * each.value).sum()
}

fn add_row(weights: &mut [f32x8], row: &[RowValue], times: f32x8) {
    for each in row {
        weights[each.column.index()] += times * in_every_lane(each.value);
    }
}

/// The same as `f32x8::splat`, but faster when kfc is optimised for size.
///
/// The compiler then fills an array of equal values with a loop, which triples the work of
/// training. The `* 1.0` hides that the values are equal, and the result is one instruction.
fn in_every_lane(value: f32) -> f32x8 {
    f32x8::from([value, value, value, value, value, value, value, value * 1.0])
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHY: Column = Column(0);
    const WRITE: Column = Column(1);
    const TEST: Column = Column(2);

    fn row(columns: &[Column]) -> SparseRow {
        columns.iter().map(|&column| RowValue { column, value: 1.0 }).collect()
    }

    #[test]
    fn only_the_words_that_tell_the_examples_apart_get_weight() {
        let rows = [row(&[WHY, TEST]), row(&[WRITE, TEST])];
        let is_debugging = vec![Some(true), Some(false)];

        let weights = &fit(&rows, &[&is_debugging], 3)[0];

        assert!(weights[WHY.index()] > 0.4);
        assert!(weights[WRITE.index()] < -0.4);
        assert!(weights[TEST.index()].abs() < 0.01);
    }

    #[test]
    fn a_question_learns_only_from_the_rows_that_answer_it() {
        let rows = [row(&[WHY]), row(&[WRITE]), row(&[TEST])];
        let is_debugging = vec![Some(true), Some(false), None];
        let is_testing = vec![Some(false), None, Some(true)];
        // The last question starts a second batch.
        let mut questions = vec![&is_testing; LANES + 1];
        questions[1] = &is_debugging;

        let weights = fit(&rows, &questions, 3);

        assert_eq!(weights[1], [0.5, -0.5, 0.0]);
        assert_eq!(weights[0], [-0.5, 0.0, 0.5]);
        assert_eq!(weights[LANES], weights[0]);
    }
}
