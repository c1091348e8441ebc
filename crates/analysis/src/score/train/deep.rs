//! Fitting with the encoder.

use super::train::TooFewScores;
use super::{Rated, ScorerTraining};
use crate::score::{Encoding, Scorer};
use learn::learners::Progress;
use text::Encoder;

impl ScorerTraining<'_> {
    /// As [`Self::fit`], by the recipe `deep` if there is an encoder.
    pub fn fit_with(
        self,
        encoder: Option<&Encoder>,
        essays: &[Rated],
        progress: Progress,
    ) -> Result<(Scorer, Vec<f64>), TooFewScores> {
        let Some(encoder) = encoder else { return self.fit(essays, progress) };
        let encoding = Encoding { name: Encoder::NAME, encode: &|text| encoder.encode(text) };
        ScorerTraining { encoder: Some(encoding), ..self }.fit(essays, progress)
    }
}
