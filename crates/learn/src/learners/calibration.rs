//! From margins to probabilities.

use super::argmax;

pub fn softmax(margins: &[f32], sharpness: f32) -> Vec<f64> {
    let top = f64::from(margins[argmax(margins)]);
    let odds: Vec<_> = margins.iter().map(|&margin| ((f64::from(margin) - top) * f64::from(sharpness)).exp()).collect();
    let total: f64 = odds.iter().sum();
    odds.iter().map(|odds| odds / total).collect()
}

/// The sharpness at which the mean confidence in held-out predictions equals their accuracy.
/// One imagined miss and one hit keep a small, flawless sample from claiming certainty.
pub fn fit_temperature(held_out: &[(&[f32], usize)]) -> f32 {
    let right = held_out.iter().filter(|(margins, class)| argmax(margins) == *class).count();
    let wanted = held_out.len() as f64 * (right + 1) as f64 / (held_out.len() + 2) as f64;
    let mut low = 1e-2f32;
    let mut high = 1e2f32;
    // Where the margins are all equal, no sharpness would reach the confidence wanted.
    if held_out.first().is_none_or(|(margins, _)| right * margins.len() <= held_out.len())
        || held_out.iter().all(|(margins, _)| margins.iter().all(|margin| *margin == margins[0]))
    {
        return low;
    }
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        let confidence: f64 = held_out.iter().map(|(margins, _)| softmax(margins, middle)[argmax(margins)]).sum();
        *(if confidence < wanted { &mut low } else { &mut high }) = middle;
    }
    high
}

/// The expected calibration error over ten equal bins, from confidences and whether each was right.
pub fn calibration_error(predictions: &[(f64, bool)]) -> f64 {
    let mut gaps = [0.0; 10];
    for &(confidence, right) in predictions {
        gaps[((confidence * 10.0) as usize).min(9)] += confidence - f64::from(right);
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / predictions.len().max(1) as f64
}
