//! A Gaussian kernel, through an example's nearness to a few hundred others (Nyström's method). It lets a linear
//! learner fit effects that bend and interact, in time that grows only with the number of examples.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::products::inverse_root;

/// Added to the kernel's diagonal, since two landmarks may coincide.
const JITTER: f32 = 0.01;

#[derive(Clone, Serialize, Deserialize)]
pub struct Landmarks {
    /// What each input is multiplied by. The kernel is `exp(-distance²)` between the products.
    scales: Vec<f32>,
    /// A row of scaled inputs for each landmark.
    points: Vec<f32>,
    /// The kernel between each landmark and the origin.
    to_origin: Vec<f32>,
}

/// An example among the landmarks.
pub struct Position {
    scaled: Array1<f32>,
    /// For each landmark, the squared distance to it less the origin's.
    further: Array1<f32>,
    /// For each landmark, the kernel to it less the origin's.
    pub nearer: Array1<f32>,
}

impl Landmarks {
    /// Of each example, only as many inputs count as there are scales.
    pub fn new<'a>(scales: Vec<f32>, examples: impl Iterator<Item = &'a [f32]>) -> Self {
        let points: Vec<_> = examples.flat_map(|inputs| scaled(inputs, &scales)).collect();
        let squared_length = |point: &[f32]| point.iter().map(|value| value * value).sum::<f32>();
        let to_origin = points.chunks(scales.len()).map(|point| (-squared_length(point)).exp()).collect();
        Self { scales, points, to_origin }
    }

    pub fn count(&self) -> usize {
        self.to_origin.len()
    }

    fn points(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.count(), self.scales.len()), &self.points).expect("checked by `is_sound`")
    }

    pub fn locate(&self, inputs: &[f32]) -> Position {
        let scaled = scaled(inputs, &self.scales);
        let further = scaled.dot(&scaled) - 2.0 * self.points().dot(&scaled);
        let nearer = further.mapv(|further| (-further).exp_m1()) * ArrayView1::from(&self.to_origin);
        Position { scaled, further, nearer }
    }

    /// [`Position::nearer`] times this gives features whose ridge regression is the kernel's Gaussian process.
    pub fn whitening(&self) -> Array2<f32> {
        let products = self.points().dot(&self.points().t());
        inverse_root(&Array2::from_shape_fn(products.dim(), |(a, b)| {
            let squared_distance = products[(a, a)] + products[(b, b)] - 2.0 * products[(a, b)];
            (-squared_distance).exp() + if a == b { JITTER } else { 0.0 }
        }))
    }

    /// Shares `weights · nearer` out among the inputs, by what each adds to the squared distances.
    pub fn attribute(&self, position: &Position, weights: &[f32]) -> Array1<f32> {
        let mut total = 0.0;
        let mut pull = Array1::zeros(self.scales.len());
        for (at, point) in self.points().axis_iter(Axis(0)).enumerate().filter(|(at, _)| position.further[*at] != 0.0) {
            let rate = weights[at] * position.nearer[at] / position.further[at];
            total += rate;
            pull.scaled_add(rate, &point);
        }
        (total * &position.scaled - 2.0 * pull) * &position.scaled
    }

    pub fn is_sound(&self, inputs: usize) -> bool {
        self.scales.len() <= inputs && self.count().checked_mul(self.scales.len()) == Some(self.points.len())
    }
}

fn scaled(inputs: &[f32], scales: &[f32]) -> Array1<f32> {
    inputs.iter().zip(scales).map(|(value, scale)| value * scale).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXAMPLES: [[f32; 2]; 3] = [[1.0, 0.0], [-1.0, 2.0], [0.0, -2.0]];

    fn landmarks() -> Landmarks {
        Landmarks::new(vec![1.0, 0.5], EXAMPLES.iter().map(|example| &example[..]))
    }

    #[test]
    fn the_features_of_two_landmarks_are_as_far_apart_as_the_kernel_says() {
        let landmarks = landmarks();
        let [first, second, _] = EXAMPLES.map(|example| landmarks.locate(&example).nearer.dot(&landmarks.whitening()));
        let squared_distance = (first - second).pow2().sum();
        assert!((squared_distance - 2.0 * (1.0 - (-5f32).exp())).abs() < 3.0 * JITTER, "{squared_distance}");
    }

    #[test]
    fn the_parts_add_up_and_an_average_input_has_none() {
        let landmarks = landmarks();
        let weights = [0.5, -1.0, 2.0];
        let position = landmarks.locate(&[0.0, -1.5]);
        let parts = landmarks.attribute(&position, &weights);
        assert_eq!(parts[0], 0.0);
        assert!((parts.sum() - position.nearer.dot(&ArrayView1::from(&weights))).abs() < 1e-6);
    }
}
