//! A linear discriminant over a classifier's margins. Each margin sets one class against all the rest, so like
//! classes rise together; held-out margins show how, and so how to tell those classes apart.

use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::products::inverse;

/// The least share of the covariance that is replaced by its mean variance.
const LEAST_SHRINKAGE: f32 = 0.05;
/// Imagined examples of each class that favour their own margin alone, so that a rare class's mean is no accident.
const IMAGINED: f32 = 5.0;
/// At 1 it aims at accuracy, and at 0 it treats all classes as equally common.
const PRIOR_WEIGHT: f32 = 0.3;

pub struct Discriminant {
    /// A row for each margin that goes in, and a column for each that comes out.
    pub(super) matrix: Array2<f32>,
    offset: Array1<f32>,
}

impl Discriminant {
    /// From held-out margins, each with its true class. `None` if they are no better than chance.
    pub fn fit(held_out: &[(&[f32], usize)]) -> Option<Self> {
        let classes = held_out.first()?.0.len();
        let examples = held_out.len() as f32;
        let over_the_mean =
            |&(margins, class): &(&[f32], usize)| margins[class] - margins.iter().sum::<f32>() / classes as f32;
        let lead = Some(held_out.iter().map(over_the_mean).sum::<f32>() / examples).filter(|lead| *lead > 1e-3)?;

        let mut counts = Array1::from_elem(classes, IMAGINED);
        let mut means = (Array2::eye(classes) * classes as f32 - 1.0) * (IMAGINED * lead / (classes - 1) as f32);
        for &(margins, class) in held_out {
            counts[class] += 1.0;
            means.row_mut(class).scaled_add(1.0, &ArrayView1::from(margins));
        }
        means /= &counts.view().insert_axis(Axis(1));

        let residuals = Array2::from_shape_fn((held_out.len(), classes), |(row, column)| {
            held_out[row].0[column] - means[(held_out[row].1, column)]
        });
        let covariance = residuals.t().dot(&residuals) / examples;
        // Examples that are all alike would leave no variance to divide by.
        let variance = (covariance.diag().sum() / classes as f32).max((0.1 * lead).powi(2));
        let shrinkage = (4.0 * classes as f32 / examples).clamp(LEAST_SHRINKAGE, 1.0);
        let shrunk = covariance * (1.0 - shrinkage) + Array2::<f32>::eye(classes) * (shrinkage * variance);

        let matrix = inverse(&shrunk.as_standard_layout().into_owned()).dot(&means.t());
        let offset = counts.ln() * PRIOR_WEIGHT - (&matrix * &means.t()).sum_axis(Axis(0)) * 0.5;
        // What all classes share changes no probability, and would waste the precision of packed weights.
        let shared = matrix.mean_axis(Axis(1))?.insert_axis(Axis(1));
        Some(Self { matrix: matrix - shared, offset })
    }

    pub fn apply(&self, margins: &[f32]) -> Vec<f32> {
        (ArrayView1::from(margins).dot(&self.matrix) + &self.offset).to_vec()
    }

    /// Folds it into weights that hold a row of margins for each input. The bias takes [`Self::apply`].
    pub(super) fn fold_into(&self, rows: &mut [f32]) {
        for row in rows.chunks_exact_mut(self.offset.len()) {
            let mixed = ArrayView1::from(&*row).dot(&self.matrix);
            row.iter_mut().zip(mixed).for_each(|(weight, mixed)| *weight = mixed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::argmax;

    #[test]
    fn a_class_that_its_neighbour_always_outscores_is_recovered() {
        let centres = [[0.6, 0.0, -0.6], [0.4, 0.3, -0.7], [-0.3, -0.3, 0.6]];
        let example = |at: usize| (centres[at % 3].map(|margin| margin + (at % 7) as f32 * 0.01), at % 3);
        let examples: Vec<_> = (0..300).map(example).collect();
        let held_out: Vec<_> = examples.iter().map(|(margins, class)| (&margins[..], *class)).collect();
        let discriminant = Discriminant::fit(&held_out).unwrap();
        assert_eq!(centres.map(|margins| argmax(&margins)), [0, 0, 2]);
        assert_eq!(centres.map(|margins| argmax(&discriminant.apply(&margins))), [0, 1, 2]);
        assert!(Discriminant::fit(&[(&[0.0; 3], 0), (&[0.0; 3], 1)]).is_none());
    }
}
