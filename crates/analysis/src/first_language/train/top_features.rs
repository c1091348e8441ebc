//! The words that count most for each label, for a model's card.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Training;
use super::corpus::Corpus;
use super::fit::Fit;
use crate::first_language::features::habits::{WORDS, each_word_and_pair, hidden_names};
use crate::first_language::features::names::{FEWEST_AUTHORS, is_name};
use crate::first_language::sample::count_authors;
use crate::first_language::{Recipe, TopFeature};
use crate::subject::View;
use text::{Document, Entry, Kind, Part, Shape, Token, is_origin_name};

const TOP_FEATURES: usize = 20;
/// How many of a label's weightiest features are looked at, since some may not be shown.
const CANDIDATES: usize = 200;
const EVERYDAY_NOUNS: usize = 600;
const EVERYDAY_WORDS: usize = 3000;

/// Each label's weightiest words and word pairs, of those that hold no name and that enough of its authors use.
/// `used` are the texts of the fit, in ascending order.
pub(super) fn top_features(
    corpus: &Corpus,
    fit: &Fit,
    used: &[usize],
    settings: &Training,
) -> BTreeMap<String, Vec<TopFeature>> {
    let of_class = |(class, label): (usize, &String)| {
        let members: Vec<_> = used.iter().copied().filter(|&text| corpus.classes[text] == class).collect();
        let (weights, columns): (Vec<_>, Vec<_>) = weightiest(fit, class).into_iter().unzip();
        let holders = corpus.bags.texts_with(&fit.columns, &columns, &members);
        let describe = |((weight, column), texts): ((f32, u32), Vec<usize>)| {
            let authors = count_authors(texts.iter().map(|&text| corpus.samples[text])).into_values().sum();
            let subject = (authors >= FEWEST_AUTHORS).then(|| corpus.samples[texts[0]].subject(settings.models))?;
            let document = &subject.document;
            let view = View { subject: &subject, hidden: &hidden_names(document, settings.keep_names) };
            let mut place = None;
            each_word_and_pair(&view, settings.recipe.capitals(), |feature, last, length| {
                if feature == fit.classifier.space.feature(column) {
                    place.get_or_insert(last + 1 - length..last + 1);
                }
            });
            let place = place?;
            let is_origin = |token: usize| is_origin_name(document.folded(&document.tokens[token]));
            if place.clone().any(|token| is_name(document, token) && !is_origin(token)) {
                return None;
            }
            let tokens = &document.tokens[place];
            let words: Vec<_> = tokens.iter().map(|token| spelled(document, token, settings.recipe)).collect();
            let looks_like_topic =
                is_confined(corpus, &texts, &members) || tokens.iter().any(|token| is_topical(document, token));
            Some(TopFeature { feature: words.join(" "), weight, looks_like_topic, authors: Some(authors) })
        };
        let candidates = weights.into_iter().zip(columns).zip(holders);
        (label.clone(), candidates.filter_map(describe).take(TOP_FEATURES).collect())
    };
    corpus.labels.par_iter().enumerate().map(of_class).collect()
}

/// Weights with their columns, the greatest first.
fn weightiest(fit: &Fit, class: usize) -> Vec<(f32, u32)> {
    let space = &fit.classifier.space;
    let words = (0..space.len() as u32).filter(|&column| space.feature(column).family() == WORDS);
    let mut ranked: Vec<_> = words
        .map(|column| (fit.classifier.weights.get(column as usize, class), column))
        .filter(|(weight, _)| *weight > 0.0)
        .collect();
    let by_weight = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if ranked.len() > CANDIDATES {
        ranked.select_nth_unstable_by(CANDIDATES, by_weight);
        ranked.truncate(CANDIDATES);
    }
    ranked.sort_by(by_weight);
    ranked
}

/// Whether nearly all of a feature's texts answer one prompt, though most of the label's texts do not.
fn is_confined(corpus: &Corpus, texts: &[usize], members: &[usize]) -> bool {
    let share = |texts: &[usize], prompt: &Option<String>| {
        texts.iter().filter(|&&text| corpus.samples[text].prompt == *prompt).count() as f64 / texts.len() as f64
    };
    texts
        .iter()
        .take(3)
        .map(|&text| &corpus.samples[text].prompt)
        .any(|prompt| share(texts, prompt) >= 0.9 && share(members, prompt) < 0.5)
}

/// `best` tells a capitalised word from the same in lower case.
fn spelled(document: &Document, token: &Token, recipe: Recipe) -> String {
    let mut word = document.folded(token).to_owned();
    if let Some(initial) = word.get_mut(..1).filter(|_| recipe != Recipe::Paper && token.shape != Shape::Lower) {
        initial.make_ascii_uppercase();
    }
    word
}

/// A misspelling, a function word and an everyday word can be used on any subject.
fn is_topical(document: &Document, token: &Token) -> bool {
    let is_subject_matter = |entry: Entry| {
        let [noun, verb, adjective] = [Part::Noun, Part::Verb, Part::Adjective].map(|part| entry.lemma(part));
        let rank = [noun, verb, adjective].into_iter().flatten().map(Entry::rank).min().unwrap_or(0);
        let is_only_a_noun = verb.is_none() && adjective.is_none();
        entry.is_spelled_right() && rank > if is_only_a_noun { EVERYDAY_NOUNS } else { EVERYDAY_WORDS }
    };
    token.kind == Kind::Number
        || (token.kind == Kind::Word
            && (token.entry.is_some_and(is_subject_matter) || is_origin_name(document.folded(token))))
}
