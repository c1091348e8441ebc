//! The words that count most for each label, for a model's card.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Training;
use super::fit::{Corpus, Fit};
use crate::analyses::first_language::{Recipe, TopFeature};
use crate::features::View;
use crate::features::habits::{WORDS, each_word_and_pair, hidden_names};
use crate::language::{Document, Entry, Kind, Part, Shape, Token, is_origin_name};

const TOP_FEATURES: usize = 20;

/// Each label's weightiest words and word pairs.
pub(super) fn top_features(corpus: &Corpus, fit: &Fit, settings: &Training) -> BTreeMap<String, Vec<TopFeature>> {
    let space = &fit.classifier.space;
    let weights = &fit.classifier.weights;
    let has_prompts = corpus.samples.iter().any(|sample| sample.prompt != corpus.samples[0].prompt);
    let of_class = |(class, label): (usize, &String)| {
        let words = (0..space.len() as u32).filter(|&column| space.feature(column).family() == WORDS);
        let mut ranked: Vec<_> = words
            .map(|column| (weights.get(column as usize, class), column))
            .filter(|(weight, _)| *weight > 0.0)
            .collect();
        let by_weight = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if ranked.len() > TOP_FEATURES {
            ranked.select_nth_unstable_by(TOP_FEATURES, by_weight);
            ranked.truncate(TOP_FEATURES);
        }
        ranked.sort_by(by_weight);
        let holders =
            corpus.bags.texts_with(&fit.columns, &ranked.iter().map(|(_, column)| *column).collect::<Vec<_>>());
        let describe = |(&(weight, column), texts): (&(f32, u32), &Vec<usize>)| {
            let sample = corpus.samples[*texts.first()?];
            let subject = sample.subject(settings.models);
            let document = &subject.document;
            let view = View { subject: &subject, hidden: &hidden_names(document, settings.keep_names) };
            let mut place = None;
            each_word_and_pair(&view, settings.recipe.capitals(), |feature, last, length| {
                place = place.take().or((feature == space.feature(column)).then(|| last + 1 - length..last + 1));
            });
            let tokens = &document.tokens[place?];
            let same_prompt = texts.iter().filter(|&&text| corpus.samples[text].prompt == sample.prompt).count();
            let is_confined = has_prompts && texts.len() >= 5 && same_prompt * 10 >= texts.len() * 9;
            Some(TopFeature {
                feature: tokens
                    .iter()
                    .map(|token| spelled(document, token, settings.recipe))
                    .collect::<Vec<_>>()
                    .join(" "),
                weight,
                looks_like_topic: is_confined || tokens.iter().any(|token| is_topical(document, token)),
            })
        };
        (label.clone(), ranked.iter().zip(&holders).filter_map(describe).collect())
    };
    corpus.labels.par_iter().enumerate().map(of_class).collect()
}

/// `best` tells a capitalised word from the same in lower case.
fn spelled(document: &Document, token: &Token, recipe: Recipe) -> String {
    let mut word = document.folded(token).to_owned();
    if let Some(initial) = word.get_mut(..1).filter(|_| recipe != Recipe::Paper && token.shape != Shape::Lower) {
        initial.make_ascii_uppercase();
    }
    word
}

fn is_topical(document: &Document, token: &Token) -> bool {
    const EVERYDAY_WORDS: usize = 600;
    let is_noun =
        |entry: Entry| entry.is_proper_name() || (entry.rank() > EVERYDAY_WORDS && entry.lemma(Part::Noun).is_some());
    let is_unknown_name = token.entry.is_none() && token.shape != Shape::Lower;
    token.kind.is_word()
        && (token.kind != Kind::Word
            || is_unknown_name
            || token.entry.is_some_and(is_noun)
            || is_origin_name(document.folded(token)))
}
