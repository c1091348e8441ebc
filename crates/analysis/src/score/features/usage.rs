//! How well an essay handles English: its slips of grammar, and the range of what it builds. No measure names a topic.

use foldhash::{HashMap, HashSet};

use super::writing::share;
use crate::subject::{Extract, FeatureSet, View};
use learn::{Term, statistics};
use text::{Kind, Relation, Shape, Syntax, Upos, Word};

pub static SLIPS: FeatureSet = FeatureSet { name: "slips", version: 1, extract: Extract::Numbers(slips) };
pub static STRUCTURES: FeatureSet =
    FeatureSet { name: "structures", version: 1, extract: Extract::Numbers(structures) };
pub static VARIETY: FeatureSet = FeatureSet { name: "variety", version: 1, extract: Extract::Numbers(variety) };

/// Imagined faultless words, so that one slip in a short text is not a high rate.
const CLEAN_WORDS: f64 = 20.0;
/// A stretch of more tokens than this without a full stop runs on.
const RUN_ON: usize = 40;
/// Variety is counted in stretches of this many words, so that it does not fall with length.
const STRETCH: usize = 40;

fn slips(view: &View) -> Vec<f64> {
    let syntax = view.subject.syntax();
    let document = &view.subject.document;
    let tokens = &document.tokens;
    let rate = |count: usize| (count as f64 / (syntax.words.len() as f64 + CLEAN_WORDS)).sqrt();
    let rules: [fn(&Syntax, usize) -> bool; 7] = [
        disagrees_with_subject,
        follows_auxiliary_wrongly,
        disagrees_with_determiner,
        lacks_determiner,
        lacks_subject,
        is_untensed_clause,
        is_spliced,
    ];
    let found = rules.map(|rule| (0..syntax.words.len()).filter(|&at| rule(syntax, at)).count());
    let mut values = found.map(rate).to_vec();
    values.push(rate(found.iter().sum()));

    let misspellings: HashSet<_> = syntax.words.iter().filter(|word| word.misspelled).map(|word| word.token).collect();
    let distinct: HashSet<_> = misspellings.iter().map(|&token| tokens[token as usize].term).collect();
    let is_common = |word: &&Word| word.misspelled && word.form.entry.is_some_and(|entry| entry.rank() < 1500);
    let has_stray_capital = |pair: &&[Word]| {
        let is_capitalised = tokens[pair[1].token as usize].shape == Shape::Capitalised;
        let is_name = pair[1].tag.upos == Upos::ProperNoun || pair[1].form.as_str() == "i";
        is_capitalised && !is_name && pair[0].tag.upos != Upos::Punctuation && pair[0].token != pair[1].token
    };
    let is_lower_name =
        |word: &&Word| word.tag.upos == Upos::ProperNoun && tokens[word.token as usize].shape == Shape::Lower;
    let lacks_apostrophe =
        |word: &str| matches!(word, "dont" | "cant" | "wont" | "doesnt" | "didnt" | "isnt" | "im" | "thats");
    let stops = [Term::of(","), Term::of(".")];
    values.extend(
        [
            distinct.len(),
            syntax.words.iter().filter(is_common).count(),
            syntax.words.windows(2).filter(has_stray_capital).count(),
            syntax.words.iter().filter(is_lower_name).count(),
            tokens.iter().filter(|token| lacks_apostrophe(document.folded(token))).count(),
            tokens.iter().filter(|token| token.spaced && stops.contains(&token.term)).count(),
            document.segments.iter().map(|segment| segment.len().saturating_sub(RUN_ON)).sum(),
        ]
        .map(rate),
    );
    values.extend(word_order(view));
    values
}

/// How often neighbours are at odds and how often at home, once spelling is corrected.
fn word_order(view: &View) -> [f64; 6] {
    let fluency = &view.subject.models().fluency;
    let pairs = view.subject.syntax().words.windows(2);
    let associations: Vec<_> =
        pairs.map(|pair| f64::from(fluency.association(pair[0].form.entry, pair[1].form.entry))).collect();
    let count = associations.len() as f64;
    let under = |limit: f64| associations.iter().filter(|value| **value < limit).count() as f64 / count;
    let shortfall = associations.iter().map(|value| value.min(0.0).powi(2)).sum::<f64>() / count;
    [statistics::mean(&associations), under(-1.5).sqrt(), under(-0.7).sqrt(), under(0.0), under(1.5), shortfall.sqrt()]
}

/// The first auxiliary or copula of a clause, or else its verb.
fn tensed_word(syntax: &Syntax, head: usize) -> &Word {
    let helps =
        |child: &usize| matches!(syntax.words[*child].relation, Relation::Aux | Relation::AuxPass | Relation::Cop);
    &syntax.words[syntax.children(head).find(helps).unwrap_or(head)]
}

fn is_subject(word: &Word) -> bool {
    matches!(word.relation, Relation::Nsubj | Relation::NsubjPass)
}

fn disagrees_with_subject(syntax: &Syntax, at: usize) -> bool {
    let subject = &syntax.words[at];
    if !is_subject(subject) || syntax.child(at, Relation::Conj).is_some() {
        return false;
    }
    let verb = tensed_word(syntax, subject.head);
    let form = subject.form.as_str();
    if subject.tag.penn == "NN" || matches!(form, "he" | "she" | "it" | "this") {
        verb.tag.penn == "VBP"
    } else if subject.tag.penn == "NNS" || matches!(form, "they" | "we" | "you") {
        verb.tag.penn == "VBZ" || verb.form.as_str() == "was"
    } else {
        false
    }
}

fn follows_auxiliary_wrongly(syntax: &Syntax, at: usize) -> bool {
    let word = &syntax.words[at];
    let next = syntax.words[at + 1..].iter().find(|next| !matches!(next.tag.upos, Upos::Adverb | Upos::Particle));
    let Some(verb) = next.filter(|next| matches!(next.tag.upos, Upos::Verb | Upos::Auxiliary)) else { return false };
    let is_base = verb.form.term == verb.lemma.term;
    match (word.tag.penn, word.tag.upos, word.lemma.as_str()) {
        ("MD" | "TO", ..) | (_, Upos::Auxiliary, "do") => !is_base,
        (_, Upos::Auxiliary, "be" | "have") => is_base && verb.tag.penn != "VBN",
        _ => false,
    }
}

fn disagrees_with_determiner(syntax: &Syntax, at: usize) -> bool {
    let word = &syntax.words[at];
    if !matches!(word.relation, Relation::Det | Relation::Amod) {
        return false;
    }
    let noun = syntax.words[word.head].tag.penn;
    let before_vowel = syntax.words.get(at + 1).is_some_and(|next| next.form.text.starts_with(['a', 'e', 'i', 'o']));
    match word.form.as_str() {
        "a" => noun == "NNS" || before_vowel,
        "an" | "this" | "that" | "each" | "every" | "another" | "much" => noun == "NNS",
        "these" | "those" | "many" | "several" | "few" | "both" => noun == "NN",
        _ => false,
    }
}

fn lacks_determiner(syntax: &Syntax, at: usize) -> bool {
    let word = &syntax.words[at];
    let determines = |child: usize| matches!(syntax.words[child].relation, Relation::Det | Relation::NmodPoss);
    let is_argument = is_subject(word) || matches!(word.relation, Relation::Obj | Relation::Root);
    word.tag.penn == "NN" && is_argument && !syntax.children(at).any(determines)
}

fn lacks_subject(syntax: &Syntax, at: usize) -> bool {
    let heads_clause = matches!(syntax.words[at].relation, Relation::Root | Relation::Ccomp | Relation::Parataxis);
    let stands_for_subject = |child: usize| {
        is_subject(&syntax.words[child]) || matches!(syntax.words[child].relation, Relation::Expl | Relation::Csubj)
    };
    heads_clause && !syntax.children(at).any(stands_for_subject)
}

fn is_untensed_clause(syntax: &Syntax, at: usize) -> bool {
    let word = &syntax.words[at];
    is_subject(word) && !matches!(tensed_word(syntax, word.head).tag.penn, "VBZ" | "VBP" | "VBD" | "MD")
}

fn is_spliced(syntax: &Syntax, at: usize) -> bool {
    let word = &syntax.words[at];
    let has_own_subject = || syntax.children(at).any(|child| is_subject(&syntax.words[child]));
    matches!(word.relation, Relation::Parataxis | Relation::Conj)
        && has_own_subject()
        && syntax.child(at, Relation::Cc).is_none()
}

fn structures(view: &View) -> Vec<f64> {
    use Relation::*;
    let syntax = view.subject.syntax();
    let words = &view.words();
    let sentences = syntax.sentences.len() as f64;
    let depth = |mut at: usize| {
        let mut steps = 0;
        while syntax.words[at].head != at {
            at = syntax.words[at].head;
            steps += 1;
        }
        f64::from(steps)
    };
    let depths: Vec<_> = (0..syntax.words.len()).map(depth).collect();
    let reaches: Vec<_> = syntax.words.iter().enumerate().map(|(at, word)| at.abs_diff(word.head) as f64).collect();
    let openings = || syntax.sentences.iter().map(|sentence| &syntax.words[sentence.clone()]);
    let opening_share = |holds: fn(&[Word]) -> bool| openings().filter(|words| holds(words)).count() as f64 / sentences;
    let openers: HashSet<_> = openings().map(|words| words[0].form.term).collect();
    let mut values = vec![
        statistics::mean(&depths),
        statistics::mean(&reaches).ln_1p(),
        (syntax.clauses.len() as f64 / sentences).ln_1p(),
        (words.len() as f64 / sentences).ln(),
        openers.len() as f64 / sentences.sqrt(),
        opening_share(|words| words[0].tag.upos == Upos::Pronoun),
        opening_share(|words| words[0].tag.upos == Upos::Coordinator || words[0].form.as_str() == "because"),
        opening_share(|words| words.iter().take(5).any(|word| word.form.as_str() == ",")),
        opening_share(|words| words.iter().rev().take(2).any(|word| word.tag.penn == ".")),
    ];
    let tags = ["MD", "VBD", "VBG", "VBN", "VBZ", "VBP", "TO", "WDT", "CC", "PRP$", "POS", "NNS", "CD"];
    values.extend(tags.map(|penn| share(words, |word| word.tag.penn == penn).sqrt()));
    let relations = [Amod, Nmod, Xcomp, Mark, Compound, CompoundPrt, Cop, Csubj];
    values.extend(relations.map(|relation| share(words, |word| word.relation == relation).sqrt()));
    values.push(share(words, |word| word.form.as_str() == "because").sqrt());
    values
}

fn variety(view: &View) -> Vec<f64> {
    let words = &view.words();
    let count = words.len() as f64;
    let tokens = &view.subject.document.tokens;
    let mut last_seen = HashMap::<Term, usize>::default();
    let mut fresh = 0;
    for (at, word) in words.iter().enumerate() {
        fresh += usize::from(last_seen.insert(word.lemma.term, at).is_none_or(|before| at - before > STRETCH));
    }
    let distinct_runs = |length: usize, key: fn(&Word) -> Term| {
        let keys: Vec<_> = words.iter().map(|word| key(word)).collect();
        keys.windows(length).map(|run| run.iter().copied().collect::<Term>()).collect::<HashSet<_>>().len() as f64
    };
    let distinct_where = |wanted: &dyn Fn(&Word) -> bool| {
        let forms: HashSet<_> = words.iter().filter(|word| wanted(word)).map(|word| word.form.term).collect();
        (forms.len() as f64).sqrt()
    };
    let ends_with = |word: &Word, endings: &[&str]| {
        !word.misspelled && endings.iter().any(|ending| word.lemma.text.ends_with(ending))
    };
    let relations: HashSet<_> = words.iter().map(|word| word.relation as u8).collect();
    let rank_share = |from: usize, to: usize| {
        share(words, |word| {
            let is_plain = word.tag.upos != Upos::ProperNoun && tokens[word.token as usize].kind == Kind::Word;
            is_plain && !word.misspelled && word.form.entry.is_some_and(|entry| (from..to).contains(&entry.rank()))
        })
    };
    vec![
        fresh as f64 / count,
        distinct_runs(2, |word| word.form.term) / count,
        distinct_runs(3, |word| word.form.term) / count,
        distinct_runs(2, |word| Term::of(word.tag.penn)).ln_1p(),
        relations.len() as f64,
        distinct_where(&|word| word.form.entry.is_some_and(|entry| entry.rank() < 300)),
        distinct_where(&|word| word.tag.upos == Upos::Adverb && ends_with(word, &["ly"])),
        distinct_where(&|word| ends_with(word, &["tion", "sion", "ment", "ness", "ity", "ance", "ence"])),
        distinct_where(&|word| matches!(word.tag.penn, "VBG" | "VBN")),
        rank_share(0, 100),
        rank_share(100, 1000),
        rank_share(1000, 3000),
        rank_share(3000, 8000).sqrt(),
        rank_share(8000, usize::MAX).sqrt(),
    ]
}
