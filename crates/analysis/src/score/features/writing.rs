//! The qualities of an essay's writing, and its wording.

use foldhash::{HashSet, HashSetExt};

use crate::score::padding::share_repeated;
use crate::subject::{Extract, FeatureSet, Terms, View};
use learn::learners::Feature;
use learn::{Term, statistics};
use text::{Kind, Relation, Shape, Upos, Word};

pub static LENGTH: FeatureSet = FeatureSet { name: "length", version: 1, extract: Extract::Numbers(length) };
pub static VOCABULARY: FeatureSet =
    FeatureSet { name: "vocabulary", version: 1, extract: Extract::Numbers(vocabulary) };
pub static MECHANICS: FeatureSet = FeatureSet { name: "mechanics", version: 1, extract: Extract::Numbers(mechanics) };
pub static SENTENCES: FeatureSet = FeatureSet { name: "sentences", version: 1, extract: Extract::Numbers(sentences) };
pub static WORDING: FeatureSet = FeatureSet { name: "wording", version: 1, extract: Extract::Terms(wording) };

// The families, each of which is normalised by itself.
const WORDS: usize = 0;
const CHARACTERS: usize = 1;
const TAGS: usize = 2;
const WORD_PAIRS: usize = 3;
pub const SOURCE_PASSAGES: usize = 4;

/// Word, character and tag n-grams.
fn wording(view: &View, terms: &mut Terms) {
    let document = &view.subject.document;
    terms.reserve(16 * document.tokens.len());
    let mut previous = Term::default();
    let mut tags = [Term::default(); 2];
    for word in view.words_and_marks() {
        let tag = Term::of(word.tag.penn);
        let [pair, triple] = tags.map(|before| before.then(tag));
        terms.push((Feature::new(WORDS, word.form.term), word.token));
        terms.push((Feature::new(WORD_PAIRS, previous.then(word.form.term)), word.token));
        terms.push((Feature::new(TAGS, triple), word.token));
        previous = word.form.term;
        tags = [tag, pair];
    }
    for (at, token) in document.tokens.iter().enumerate() {
        let mut window = u64::from(b' ');
        for (byte, filled) in document.folded(token).bytes().chain([b' ']).zip(2..) {
            window = window << 8 | u64::from(byte);
            for length in 3..=filled.min(5) {
                terms.push((Feature::of_last_bytes(CHARACTERS, window, length), at as u32));
            }
        }
    }
}

fn length(view: &View) -> Vec<f64> {
    let words = &view.words();
    let letters = words.iter().map(|word| word.form.text.len()).sum();
    let distinct = distinct_lemmas(words, |_| true);
    let sentences = words.iter().filter(|word| word.relation == Relation::Root).count();
    let verbs = words.iter().filter(|word| word.tag.upos == Upos::Verb).count();
    [words.len(), letters, distinct, sentences, verbs]
        .iter()
        .flat_map(|&count| [(count as f64).sqrt(), (count as f64).ln_1p()])
        .collect()
}

fn mechanics(view: &View) -> Vec<f64> {
    let words = &view.words();
    let document = &view.subject.document;
    let tokens = &document.tokens;
    let segments = &document.segments;
    let marks =
        |marks: &[Term]| tokens.iter().filter(|token| marks.contains(&token.term)).count() as f64 / words.len() as f64;
    let in_lower_case = segments.iter().filter(|segment| tokens[segment.start].shape == Shape::Lower).count();
    let crowded = tokens
        .windows(2)
        .filter(|pair| matches!(document.folded(&pair[0]), "." | ",") && pair[1].kind == Kind::Word && !pair[1].spaced);
    vec![
        share(words, |word| word.misspelled).sqrt(),
        share(words, |word| word.form.entry.is_none()).sqrt(),
        share(words, |word| word.form.as_str() == "i" && tokens[word.token as usize].shape == Shape::Lower).sqrt(),
        share(words, |word| tokens[word.token as usize].shape == Shape::Capitalised),
        in_lower_case as f64 / segments.len() as f64,
        (crowded.count() as f64 / segments.len() as f64).sqrt(),
        marks(&[Term::of(",")]),
        marks(&[Term::of("\"")]).sqrt(),
        marks(&[";", ":", "(", "-"].map(Term::of)).sqrt(),
        marks(&["?", "!"].map(Term::of)).sqrt(),
    ]
}

fn sentences(view: &View) -> Vec<f64> {
    use Relation::*;
    let words = &view.words();
    let document = &view.subject.document;
    let lengths: Vec<_> = document.segments.iter().map(|segment| segment.len() as f64).collect();
    let mut values = vec![
        statistics::mean(&lengths).ln(),
        statistics::deviation(&lengths).ln_1p(),
        view.subject.syntax().sentences.len() as f64 / lengths.len() as f64,
        view.subject.signals().fluency,
        share_repeated(document),
        share(words, |word| matches!(word.lemma.as_str(), "i" | "you" | "my" | "your")),
    ];
    let relations: [&[Relation]; 6] = [&[Advcl], &[AclRelcl, Acl], &[AuxPass], &[Parataxis], &[Conj], &[Ccomp]];
    values.extend(relations.map(|relations| share(words, |word| relations.contains(&word.relation))));
    let tags = [
        Upos::Noun,
        Upos::ProperNoun,
        Upos::Verb,
        Upos::Adjective,
        Upos::Adverb,
        Upos::Pronoun,
        Upos::Adposition,
        Upos::Determiner,
    ];
    values.extend(tags.map(|upos| share(words, |word| word.tag.upos == upos)));
    values
}

fn vocabulary(view: &View) -> Vec<f64> {
    const CONNECTIVES: [&str; 16] = [
        "however",
        "although",
        "therefore",
        "thus",
        "furthermore",
        "moreover",
        "additionally",
        "consequently",
        "despite",
        "whereas",
        "while",
        "example",
        "instance",
        "conclusion",
        "overall",
        "finally",
    ];
    let words = &view.words();
    let distinct = |wanted: &dyn Fn(&Word) -> bool| (distinct_lemmas(words, wanted) as f64).sqrt();
    let is_rarer_than = |rank: usize| move |word: &Word| word.lemma.entry.is_some_and(|entry| entry.rank() > rank);
    let count = words.len() as f64;
    vec![
        words.iter().map(|word| word.form.text.len().min(20) as f64).sum::<f64>() / count,
        words.iter().filter_map(|word| word.lemma.entry).map(|entry| f64::from(entry.surprisal())).sum::<f64>() / count,
        distinct(&|_| true).powi(2) / count.sqrt(),
        distinct(&|word| word.form.text.len() >= 8 && !word.misspelled),
        distinct(&is_rarer_than(1000)),
        distinct(&is_rarer_than(4000)),
        distinct(&|word| word.tag.upos == Upos::Verb),
        distinct(&|word| word.tag.upos == Upos::Noun),
        distinct(&|word| matches!(word.tag.upos, Upos::Adjective | Upos::Adverb)),
        distinct(&|word| matches!(word.tag.upos, Upos::Adposition | Upos::Subordinator)),
        distinct(&|word| CONNECTIVES.contains(&word.lemma.as_str())),
    ]
}

fn distinct_lemmas(words: &[&Word], wanted: impl Fn(&Word) -> bool) -> usize {
    let mut seen = HashSet::with_capacity(words.len());
    words.iter().filter(|word| wanted(word) && seen.insert(word.lemma.term)).count()
}

pub(super) fn share(words: &[&Word], holds: impl Fn(&Word) -> bool) -> f64 {
    words.iter().filter(|word| holds(word)).count() as f64 / words.len() as f64
}
