//! A linear support vector machine (SVM), which learns one yes-or-no question from examples.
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

/// How much a wrong score costs, compared with large weights. It is the paper's C.
const COST: f32 = 0.5;
/// Holds each influence back, so that one mislabelled example cannot take over. The paper's D.
const DAMPING: f32 = 0.5 / COST;
/// How often each example is visited.
const PASSES: usize = 10;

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

pub struct LabelledRow<'a> {
    pub row: &'a [RowValue],
    pub is_yes: bool,
}

/// Finds a weight for each column, such that the yes rows score above zero and the rest below.
pub fn fit(examples: &[LabelledRow<'_>], columns: usize) -> Vec<f32> {
    let mut weights = vec![0.0_f32; columns];
    let mut influences = vec![0.0_f32; examples.len()];
    // How far one more unit of influence moves each example towards its aim.
    let responses: Vec<f32> =
        examples.iter().map(|example| DAMPING + squared_length(example.row)).collect();

    // The examples come sorted by label, and the method converges well only in a mixed order.
    // The seed is fixed, so that the same examples always give the same weights.
    let mut order: Vec<usize> = (0..examples.len()).collect();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..PASSES {
        random.shuffle(&mut order);
        for &index in &order {
            let LabelledRow { row, is_yes } = examples[index];
            let sign = if is_yes { 1.0 } else { -1.0 };

            // How far the row is on its own side of zero. The aim is 1.
            let margin = sign * score(row, &weights);
            let old = influences[index];
            let excess = margin - 1.0 + DAMPING * old;
            let new = (old - excess / responses[index]).max(0.0);

            influences[index] = new;
            if new != old {
                add_row(&mut weights, row, sign * (new - old));
            }
        }
    }
    weights
}

fn score(row: &[RowValue], weights: &[f32]) -> f32 {
    row.iter().map(|each| weights[each.column.index()] * each.value).sum()
}

fn squared_length(row: &[RowValue]) -> f32 {
    row.iter().map(|each| each.value * each.value).sum()
}

fn add_row(weights: &mut [f32], row: &[RowValue], times: f32) {
    for each in row {
        weights[each.column.index()] += times * each.value;
    }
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
        let debugging = row(&[WHY, TEST]);
        let building = row(&[WRITE, TEST]);
        let examples = [
            LabelledRow { row: &debugging, is_yes: true },
            LabelledRow { row: &building, is_yes: false },
        ];

        let weights = fit(&examples, 3);

        assert!(weights[WHY.index()] > 0.4);
        assert!(weights[WRITE.index()] < -0.4);
        assert!(weights[TEST.index()].abs() < 0.01);
        assert!(score(&debugging, &weights) > 0.0 && score(&building, &weights) < 0.0);
    }
}
