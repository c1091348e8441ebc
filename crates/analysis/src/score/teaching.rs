//! Which essays of a class to have rated first, for a scorer to learn from.

use ndarray::Array2;
use rayon::prelude::*;

use super::features;
use super::prior::{Directions, Priors};
use crate::essay::Essay;
use crate::sources::Models;
use crate::subject::{Prompt, Subject, View};
use learn::checkpoint;
use learn::learners::Standardiser;
use text::Format;

pub struct Candidate<'a> {
    pub text: &'a str,
    pub format: Format,
    /// The share of the prompt's key points that it makes, if that is known.
    pub points_made: Option<f64>,
    /// It is rated, or on offer already.
    pub is_taken: bool,
}

impl<'a> Candidate<'a> {
    pub fn of(essay: &'a Essay) -> Self {
        let format = essay.format.unwrap_or_default();
        Self { text: &essay.text, format, points_made: None, is_taken: essay.score.is_some() }
    }
}

/// The positions of up to `count` more essays to rate.
///
/// The prior ranks the class, and they are spread evenly over the stretches of that ranking that nothing covers yet.
/// So the rated essays come to span the scale in about the proportions of the whole.
pub fn choose(prompt: Option<&Prompt>, class: &[Candidate], count: usize) -> Vec<usize> {
    choose_by(Priors::bundled(), prompt, class, count)
}

pub fn choose_by(priors: &Priors, prompt: Option<&Prompt>, class: &[Candidate], count: usize) -> Vec<usize> {
    let with_sources = prompt.is_some_and(Prompt::has_sources);
    let features = features::of_text(with_sources);
    let measure = |essay: &Candidate| {
        checkpoint();
        let subject = Subject::new(essay.text, essay.format, prompt, Models::bundled());
        let mut qualities = features.numbers(&View::whole(&subject));
        qualities.push(essay.points_made.map_or(f32::NAN, |share| share as f32));
        qualities
    };
    let rows: Vec<_> = class.par_iter().map(measure).collect();
    let Some(width) = rows.first().map(Vec::len) else { return Vec::new() };
    let standardiser = Standardiser::new(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let standard = rows.iter().flat_map(|row| standardiser.apply(row)).collect();
    let standard = Array2::from_shape_vec((rows.len(), width), standard).expect("the rows are alike");
    let expected = standard.dot(&Directions::new(priors, standard.view(), with_sources, Some(width - 1)).expected);
    let mut ranking: Vec<_> = (0..class.len()).collect();
    ranking.sort_by(|&a, &b| expected[a].total_cmp(&expected[b]));
    spread(&ranking, |at| class[at].is_taken, count)
}

fn spread(ranking: &[usize], is_taken: impl Fn(usize) -> bool, count: usize) -> Vec<usize> {
    let uncovered = ranking.split(|&at| is_taken(at)).filter(|run| !run.is_empty());
    let mut stretches: Vec<_> = uncovered.map(|essays| Stretch { essays, picks: 0 }).collect();
    for _ in 0..count {
        let open = stretches.iter_mut().filter(|stretch| stretch.picks < stretch.essays.len());
        let Some(widest) = open.max_by(|a, b| a.gap().total_cmp(&b.gap())) else { break };
        widest.picks += 1;
    }
    stretches.iter().flat_map(Stretch::picked).collect()
}

struct Stretch<'a> {
    essays: &'a [usize],
    picks: usize,
}

impl Stretch<'_> {
    fn gap(&self) -> f64 {
        self.essays.len() as f64 / (self.picks + 1) as f64
    }

    /// The middle of each of its equal parts.
    fn picked(&self) -> impl Iterator<Item = usize> {
        (0..self.picks).map(|part| self.essays[(2 * part + 1) * self.essays.len() / (2 * self.picks)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_the_stretches_that_are_not_covered() {
        let ranking: Vec<_> = (0..15).rev().collect();
        assert_eq!(spread(&ranking, |_| false, 3), [12, 7, 2]);
        assert_eq!(spread(&ranking, |at| at < 10, 1), [12]);
        assert_eq!(spread(&ranking, |at| at != 4, 3), [4]);
    }
}
