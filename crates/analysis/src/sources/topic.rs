//! How near an essay's subject is to a prompt's.

use foldhash::HashMap;

use super::content::{Concept, Content};
use learn::Term;
use text::idf;

/// The question is short, and each of its words says more of the topic than one of a source.
const QUESTION_EMPHASIS: f64 = 3.0;

/// The content words of a prompt, as one unit vector.
pub struct Topic(HashMap<Term, f64>);

impl Topic {
    pub fn new(sources: &Content, question: &Content) -> Self {
        let mut weights = HashMap::<Term, f64>::default();
        let mut squared_norm = 0.0;
        for (content, emphasis) in [(sources, 1.0), (question, QUESTION_EMPHASIS)] {
            for concept in &content.concepts {
                let weight = weights.entry(concept.term).or_default();
                let raised = *weight + emphasis * weight_of(concept);
                squared_norm += raised * raised - *weight * *weight;
                *weight = raised;
            }
        }
        weights.values_mut().for_each(|weight| *weight /= f64::sqrt(squared_norm));
        Self(weights)
    }

    pub fn relevance(&self, essay: &Content) -> Option<f64> {
        let product = |concept: &Concept| weight_of(concept) * self.0.get(&concept.term).unwrap_or(&0.0);
        let norm = essay.concepts.iter().map(|concept| weight_of(concept).powi(2)).sum::<f64>().sqrt();
        (norm > 0.0).then(|| super::unit(essay.concepts.iter().map(product).sum::<f64>() / norm))
    }
}

fn weight_of(concept: &Concept) -> f64 {
    // An idf starts at 1, which would leave the commonest words too much say.
    f64::from(concept.count).sqrt() * (idf(concept.entry).min(8.0) - 0.9)
}
