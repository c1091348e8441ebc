//! What an essay is about, from its words' vectors, and how its sentences hang together.

use crate::subject::{Extract, FeatureSet, View};
use learn::statistics;
use text::{DIMENSIONS, Entry, Kind, Thesaurus, Upos, Word, dot, idf};

pub static MEANING: FeatureSet = FeatureSet { name: "meaning", version: 1, extract: Extract::Vector(meaning) };
pub static COHESION: FeatureSet = FeatureSet { name: "cohesion", version: 1, extract: Extract::Numbers(cohesion) };

pub type Direction = [f32; DIMENSIONS];

/// The weighted sum of the content words' vectors, of length 1; all zeros if none has a vector.
fn direction<'a>(words: impl IntoIterator<Item = &'a Word>, thesaurus: &Thesaurus) -> Direction {
    use Upos::*;
    let content =
        words.into_iter().filter(|word| matches!(word.tag.upos, Noun | ProperNoun | Verb | Adjective | Adverb));
    direction_of(content.filter_map(|word| word.lemma.entry), thesaurus)
}

pub fn direction_of(entries: impl Iterator<Item = Entry>, thesaurus: &Thesaurus) -> Direction {
    let mut sum = [0.0; DIMENSIONS];
    for entry in entries {
        let Some(vector) = thesaurus.vector(entry) else { continue };
        let weight = idf(Some(entry)).min(5.0) as f32;
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * f32::from(*value));
    }
    normalised(sum)
}

pub fn normalised(mut vector: Direction) -> Direction {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}

fn meaning(view: &View) -> Vec<f32> {
    direction(view.words_and_marks(), &view.subject.models().thesaurus).to_vec()
}

fn cohesion(view: &View) -> Vec<f64> {
    const LINKS: [&[&str]; 5] = [
        &["because", "since", "so", "therefore", "thus", "cause", "result", "lead"],
        &["but", "however", "although", "though", "yet", "despite", "instead", "whereas"],
        &["say", "state", "accord", "quote", "mention", "author", "article", "text", "paragraph", "source"],
        &["show", "mean", "prove", "suggest", "explain", "demonstrate", "imply", "reveal", "represent"],
        &["first", "second", "third", "another", "also", "lastly", "next", "addition", "firstly", "secondly"],
    ];
    let syntax = view.subject.syntax();
    let thesaurus = &view.subject.models().thesaurus;
    let sentences = syntax.sentences.iter().map(|sentence| direction(&syntax.words[sentence.clone()], thesaurus));
    let directions: Vec<_> = sentences.filter(|direction| direction.iter().any(|value| *value != 0.0)).collect();
    let centre = normalised(std::array::from_fn(|at| directions.iter().map(|direction| direction[at]).sum()));
    let to_next: Vec<_> = directions.windows(2).map(|pair| f64::from(dot(&pair[0], &pair[1]))).collect();
    let to_centre: Vec<_> = directions.iter().map(|direction| f64::from(dot(direction, &centre))).collect();
    let quotations = view.subject.document.tokens.iter().filter(|token| token.kind == Kind::OpenQuote).count();
    let mut values = vec![
        statistics::mean(&to_next),
        statistics::deviation(&to_next),
        statistics::mean(&to_centre),
        to_centre.first().copied().unwrap_or(f64::NAN),
        to_centre.last().copied().unwrap_or(f64::NAN),
        (quotations as f64).sqrt(),
    ];
    let words = view.words();
    let uses = |links: &[&str]| words.iter().filter(|word| links.contains(&word.lemma.as_str())).count();
    values.extend(LINKS.map(|links| (uses(links) as f64).sqrt()));
    values
}
