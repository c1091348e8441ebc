//! How much each source sentence matters: the likelihood that an answer draws on it.

use crate::sources::judges::{About, Panel};
use crate::sources::sentences::{Reference, Voice, WordClass, share};
use learn::learners::inputs;

pub type Standing = (Place, Voice, Substance);

inputs! {
    pub struct Place {
        /// From 0 at the start of its source to 1 at the end.
        position,
        opens,
        closes,
    }
}

inputs! {
    /// Each but the first is a share of the sentence's weight.
    pub struct Substance {
        weight,
        /// In words that come again in the sources, that the question has, and that are names.
        recurring,
        asked,
        named,
        /// In words that no earlier sentence has.
        novel,
    }
}

/// Never 0, so that every source has something to convey.
pub fn importances(sources: &Reference, panel: &Panel) -> Vec<f32> {
    const LEAST: f32 = 0.001;
    let prose = &sources.prose;
    let mut is_seen = vec![false; prose.content.concepts.len()];
    let mut importances = Vec::with_capacity(prose.len());
    for text in prose.content.sentences.chunk_by(|a, b| a.text == b.text) {
        for (place, sentence) in text.iter().enumerate() {
            let at = importances.len();
            let line = &prose.lines[at];
            let mut substance = Substance { weight: line.weight.sqrt(), ..Substance::default() };
            for (item, fact) in prose.items_of(at).iter().zip(prose.facts_of(at)) {
                let concept = &prose.content.concepts[item.concept()];
                let part = share(fact.weight, line.weight);
                substance.recurring += part * (1.0 - (concept.count as f32).sqrt().recip());
                substance.asked += part * f32::from(sources.question.contains(&concept.term));
                substance.named += part * f32::from(fact.class == WordClass::Name);
                substance.novel += part * f32::from(!std::mem::replace(&mut is_seen[item.concept()], true));
            }
            let place = Place {
                position: place as f32 / text.len() as f32,
                opens: f32::from(place == 0),
                closes: f32::from(place + 1 == text.len()),
            };
            let about = About { text: sentence.text, passage: sentence.span, ..About::default() };
            importances.push(panel.ask(&panel.judges.importance, &(place, line.voice, substance), about).max(LEAST));
        }
    }
    importances
}
