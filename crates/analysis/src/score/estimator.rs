//! From an essay's features to how far above or below the average essay it stands, for the score and each trait.

use serde::{Deserialize, Serialize};

use learn::learners::{Forest, Space, Standardiser};

/// A ridge regression with the wording, one without, and boosted trees on the qualities.
pub const MEMBERS: usize = 3;
/// What each member counts for.
pub type Shares = [f32; MEMBERS];

/// The lengths, in deviations, at which a regression's line may bend.
pub const BENDS: [f32; 6] = [-2.0, -1.2, -0.4, 0.4, 1.2, 2.4];

#[derive(Serialize, Deserialize)]
pub struct Estimator {
    pub space: Space,
    /// For the blocks of a reading.
    pub standardisers: [Standardiser; 3],
    /// For the score, then each trait.
    pub targets: Vec<Members>,
}

#[derive(Serialize, Deserialize)]
pub struct Members {
    pub ridges: [Ridge; 2],
    /// Few essays grow no trees.
    pub forest: Option<Forest>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Ridge {
    /// For each feature of the space, or none.
    pub wording: Vec<f32>,
    pub dense: Vec<f32>,
    /// Makes the wording's part 0 for the average essay.
    pub intercept: f32,
}

pub struct Inputs {
    pub wording: Vec<(u32, f32)>,
    /// The blocks in a row, standardised, then the nearness to each of the [`BENDS`].
    pub dense: Vec<f32>,
}

impl Inputs {
    pub fn new(mut wording: Vec<(u32, f32)>, blocks: &[Vec<f32>; 3], standardisers: &[Standardiser; 3]) -> Self {
        let mut dense: Vec<_> = standardisers.iter().zip(blocks).flat_map(|(own, block)| own.apply(block)).collect();
        let scale = wording_scale(&dense);
        wording.iter_mut().for_each(|(_, value)| *value *= scale);
        let length = dense.first().copied().unwrap_or(0.0);
        dense.extend(BENDS.map(|bend| nearness(length, bend)));
        Self { wording, dense }
    }
}

/// A bell curve, less its mean over lengths that are normally distributed.
fn nearness(length: f32, bend: f32) -> f32 {
    (-(length - bend).powi(2)).exp() - (-bend * bend / 3.0).exp() / 3f32.sqrt()
}

/// A longer essay's wording counts for more, as each good point adds to a grade. The first quality is the length.
pub fn wording_scale(standard: &[f32]) -> f32 {
    (0.25 * standard.first().unwrap_or(&0.0)).exp()
}

impl Members {
    /// The estimate, as the wording's part and each dense input's.
    pub fn explain(&self, inputs: &Inputs, shares: Shares) -> (f32, Vec<f32>) {
        let [.., forest_share] = shares;
        let mut parts = vec![0.0; inputs.dense.len()];
        if let Some(forest) = self.forest.as_ref().filter(|_| forest_share != 0.0) {
            forest.predict(&inputs.dense, &mut parts);
            parts.iter_mut().for_each(|part| *part *= forest_share);
        }
        let mut from_wording = 0.0;
        for (ridge, share) in self.ridges.iter().zip(shares).filter(|(_, share)| *share != 0.0) {
            for ((part, value), weight) in parts.iter_mut().zip(&inputs.dense).zip(&ridge.dense) {
                *part += share * value * weight;
            }
            let weighed = |&(column, value): &(u32, f32)| Some(value * ridge.wording.get(column as usize)?);
            from_wording += share * (ridge.intercept + inputs.wording.iter().filter_map(weighed).sum::<f32>());
        }
        (from_wording, parts)
    }

    pub fn estimate(&self, inputs: &Inputs, shares: Shares) -> f32 {
        let (from_wording, parts) = self.explain(inputs, shares);
        from_wording + parts.iter().sum::<f32>()
    }

    /// What each member says alone.
    pub fn opinions(&self, inputs: &Inputs) -> [f32; MEMBERS] {
        std::array::from_fn(|member| self.estimate(inputs, std::array::from_fn(|other| f32::from(other == member))))
    }
}

impl Estimator {
    pub fn is_sound(&self) -> bool {
        let mut forests = self.targets.iter().filter_map(|members| members.forest.as_ref());
        self.space.is_sound() && forests.all(|forest| forest.is_sound(self.standardisers[0].len()))
    }
}
