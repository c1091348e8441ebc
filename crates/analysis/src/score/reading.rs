//! All that a scorer takes from one essay, in training and in prediction alike.

use super::padding::{self, SetAside, Topic};
use super::{Concern, Factor, Guards, Profile};
use crate::score::features::{meaning, sources, usage, writing};
use crate::subject::{Features, Subject, Terms, View};

/// An essay of which less is left is also judged whole, as one that is all copied or all on another subject is.
const LEAST_KEPT: f64 = 0.4;
/// Fewer words than this are not worth a person's time.
const FEWEST_PADDED_WORDS: u32 = 40;

/// The prior reads the first qualities, so those that a prompt may lack come last.
pub fn scorer_features(with_similarity: bool) -> Features {
    let mut sets = vec![
        &writing::LENGTH,
        &writing::VOCABULARY,
        &usage::VARIETY,
        &writing::MECHANICS,
        &usage::SLIPS,
        &writing::SENTENCES,
        &usage::STRUCTURES,
        &meaning::COHESION,
    ];
    if with_similarity {
        sets.extend([&sources::SOURCE_USE, &sources::KEY_POINTS, &sources::SOURCE_SENTENCES]);
    }
    sets.extend([&meaning::MEANING, &writing::WORDING, &writing::SUBJECT_MATTER]);
    Features(sets)
}

/// A frozen encoder, for the recipe `deep`.
#[derive(Clone, Copy)]
pub struct Encoding<'a> {
    pub name: &'a str,
    /// From the plain text of an essay without its padding, to a vector that is always as long.
    pub encode: &'a (dyn Fn(&str) -> Vec<f32> + Sync),
}

pub struct Reader<'a> {
    pub features: &'a Features,
    pub topic: &'a Topic,
    pub encoding: Option<Encoding<'a>>,
}

pub struct Reading {
    pub passages: Vec<SetAside>,
    /// Before anything was set aside.
    pub words: usize,
    /// The qualities, the meaning and the encoder's vector.
    pub blocks: [Vec<f32>; 3],
    /// For each quality.
    pub factors: Vec<Factor>,
    pub kept: Profile,
    /// If anything was set aside.
    whole: Option<Profile>,
}

impl Reader<'_> {
    /// Adds the wording to `terms`. `is_known` says whether the topic was learned from this essay too.
    pub fn read(&self, subject: &Subject, is_known: bool, terms: &mut Terms) -> Reading {
        let passages = padding::find(subject, self.topic, is_known);
        let shortened =
            (!passages.is_empty()).then(|| subject.shortened(padding::without(&subject.document, &passages)));
        let view = View::without_repeats(shortened.as_ref().unwrap_or(subject));
        self.features.add_terms(&view, terms);
        let measured = self.features.named_numbers(&view).into_iter();
        let (factors, qualities) = measured.map(|(set, value)| (Factor::of_features(set), value)).unzip();
        let encoded = self.encoding.map(|encoding| (encoding.encode)(&view.subject.document.plain_text()));
        Reading {
            passages,
            words: subject.signals().words,
            blocks: [qualities, self.features.vectors(&view), encoded.unwrap_or_default()],
            factors,
            kept: Profile::new(&view),
            whole: shortened.is_some().then(|| Profile::new(&View::without_repeats(subject))),
        }
    }
}

impl Reading {
    fn words_set_aside(&self) -> u32 {
        self.passages.iter().map(|passage| passage.words).sum()
    }

    pub fn share_set_aside(&self) -> f64 {
        f64::from(self.words_set_aside()) / self.words.max(1) as f64
    }

    /// As [`Guards::judge`]. An essay is padded if more than `most_set_aside` of it was set aside.
    pub fn judge(&self, guards: &Guards, most_set_aside: f64) -> (f64, Vec<Concern>) {
        let (mut credit, mut concerns) = guards.judge(&self.kept);
        if let Some((whole_credit, whole_concerns)) = self.whole.as_ref().map(|whole| guards.judge(whole)) {
            let lost_credit = credit < 1.0;
            concerns.retain(|concern| lost_credit && !whole_concerns.contains(concern));
            concerns.splice(..0, whole_concerns);
            if 1.0 - self.share_set_aside() < LEAST_KEPT {
                credit = credit.min(whole_credit);
            }
        }
        if self.share_set_aside() > most_set_aside && self.words_set_aside() >= FEWEST_PADDED_WORDS {
            concerns.push(Concern::Padded);
        }
        (credit, concerns)
    }
}
