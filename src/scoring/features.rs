//! What a score model reads: measured qualities of an essay, and its wording.

use foldhash::{HashSet, HashSetExt};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::learn::{Feature, Weighting};
use crate::lexicon::{Term, idf};
use crate::similarity::{Comparison, MatchKind};
use crate::stats;
use crate::syntax::{Relation, Syntax, Upos, Word};
use crate::text::{Document, Kind, Shape, Signals};

/// Everything that is known of an essay's text.
pub struct Reading<'a> {
    pub document: &'a Document,
    pub syntax: &'a Syntax,
    pub signals: &'a Signals,
    pub comparison: Option<&'a Comparison>,
}

/// The groups under which a score's contributions are reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    Length,
    Vocabulary,
    Mechanics,
    Sentences,
    SourceUse,
    /// The words and phrases that raters rewarded on this prompt.
    Content,
    /// Credit withheld for copying, repetition, word salad or another topic.
    Concerns,
}

/// Words, characters, tags, word pairs, and the source clauses conveyed.
pub const WEIGHTING: Weighting = Weighting::TfIdf([0.3, 0.5, 0.15, 0.3, 0.08, 0.0, 0.0, 0.0]);

impl Reading<'_> {
    /// Word, character and tag n-grams, outside repeated passages; and which points of the sources are made.
    pub fn wording(&self, with_similarity: bool, found: &mut Vec<(Feature, u32)>) {
        found.reserve(16 * self.document.tokens.len());
        let mut emit = |family: usize, term: Term| found.push((Feature::new(family, term), 0));
        let clauses =
            self.comparison.filter(|_| with_similarity).into_iter().flat_map(|comparison| &comparison.evidence.clauses);
        for source in
            clauses.filter(|clause| clause.kind != MatchKind::None).filter_map(|clause| clause.source.as_ref())
        {
            emit(4, Term::of(&source.name).then(Term(source.start.into())));
        }
        let (mut previous, mut tags) = (Term::default(), [Term::default(); 2]);
        for word in self.fresh_words() {
            emit(0, word.form.term);
            emit(3, previous.then(word.form.term));
            let tag = Term::of(word.tag.penn);
            let [pair, triple] = tags.map(|before| before.then(tag));
            emit(2, triple);
            (previous, tags) = (word.form.term, [tag, pair]);
        }
        for (token, _) in self.document.tokens.iter().zip(&self.signals.is_repeat).filter(|(_, is_repeat)| !**is_repeat)
        {
            let mut window = u64::from(b' ');
            for (at, byte) in self.document.folded(token).bytes().chain([b' ']).enumerate() {
                window = window << 8 | u64::from(byte);
                (3..=5.min(at + 2)).for_each(|length| emit(1, Term((window & ((1 << (8 * length)) - 1)) << 8)));
            }
        }
    }

    /// Each distinct content lemma with its weight, in order of fingerprint.
    pub fn subject_matter(&self) -> Vec<(Term, f32)> {
        let is_content =
            |word: &&Word| matches!(word.tag.upos, Upos::Noun | Upos::ProperNoun | Upos::Verb | Upos::Adjective);
        let mut lemmas: Vec<_> =
            self.fresh_words().filter(is_content).map(|word| (word.lemma.term, word.lemma.entry)).collect();
        lemmas.sort_unstable();
        lemmas
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, (same.len() as f32).sqrt() * (idf(same[0].1).min(7.0) as f32 - 0.9)))
            .collect()
    }

    /// The same qualities in the same order for every essay. NaN is a missing one.
    pub fn qualities(&self, with_similarity: bool) -> Vec<(Factor, f32)> {
        let words: Vec<_> = self.fresh_words().filter(|word| word.tag.upos != Upos::Punctuation).collect();
        let groups = [
            (Factor::Length, self.length(&words)),
            (Factor::Vocabulary, vocabulary(&words)),
            (Factor::Mechanics, self.mechanics(&words)),
            (Factor::Sentences, self.sentences(&words)),
            (
                Factor::SourceUse,
                self.source_use(words.len() as f64)
                    .map(|value| if with_similarity { value } else { f64::NAN })
                    .to_vec(),
            ),
        ];
        groups
            .into_iter()
            .flat_map(|(factor, values)| values.into_iter().map(move |value| (factor, value as f32)))
            .collect()
    }

    fn fresh_words(&self) -> impl Iterator<Item = &Word> {
        self.syntax.words.iter().filter(|word| !self.signals.is_repeat[word.token as usize])
    }

    fn length(&self, words: &[&Word]) -> Vec<f64> {
        let letters = words.iter().map(|word| word.form.text.len()).sum();
        let distinct = distinct_lemmas(words, |_| true);
        let sentences = words.iter().filter(|word| word.relation == Relation::Root).count();
        let verbs = words.iter().filter(|word| word.tag.upos == Upos::Verb).count();
        [words.len(), letters, distinct, sentences, verbs]
            .iter()
            .flat_map(|&count| [(count as f64).sqrt(), (count as f64).ln_1p()])
            .collect()
    }

    fn mechanics(&self, words: &[&Word]) -> Vec<f64> {
        let (tokens, segments) = (&self.document.tokens, &self.document.segments);
        let marks = |marks: &[Term]| {
            tokens.iter().filter(|token| marks.contains(&token.term)).count() as f64 / words.len() as f64
        };
        let in_lower_case = segments.iter().filter(|segment| tokens[segment.start].shape == Shape::Lower).count();
        let crowded = tokens.windows(2).filter(|pair| {
            matches!(self.document.folded(&pair[0]), "." | ",") && pair[1].kind == Kind::Word && !pair[1].spaced
        });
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

    fn sentences(&self, words: &[&Word]) -> Vec<f64> {
        use Relation::*;
        let lengths: Vec<_> = self.document.segments.iter().map(|segment| segment.len() as f64).collect();
        let mut values = vec![
            stats::mean(&lengths).ln(),
            stats::deviation(&lengths).ln_1p(),
            self.syntax.sentences.len() as f64 / lengths.len() as f64,
            self.signals.fluency,
            self.signals.repeated,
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

    fn source_use(&self, words: f64) -> [f64; 18] {
        let Some(Comparison { similarity, evidence }) = self.comparison else { return [f64::NAN; 18] };
        let [amc, cva, _, _, one, two, _, four, paraphrase, coverage, copied, quoted, question] =
            similarity.combined.values().map(|value| value.unwrap_or(f64::NAN));
        let clauses =
            |kind: MatchKind| (evidence.clauses.iter().filter(|clause| clause.kind == kind).count() as f64).sqrt();
        let coverages = similarity.sources.values().filter_map(|measures| measures.coverage);
        [
            amc,
            cva,
            one,
            two,
            four,
            paraphrase,
            coverage,
            copied,
            quoted,
            question,
            similarity.relevance.unwrap_or(f64::NAN),
            similarity.amc_difference.unwrap_or(f64::NAN),
            coverages.fold(1.0, f64::min),
            clauses(MatchKind::Paraphrase),
            clauses(MatchKind::None),
            (words * (1.0 - copied - quoted - question).max(0.0)).sqrt(),
            (words * (1.0 - two)).sqrt(),
            (words * (1.0 - one)).sqrt(),
        ]
    }
}

fn vocabulary(words: &[&Word]) -> Vec<f64> {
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

fn share(words: &[&Word], holds: impl Fn(&Word) -> bool) -> f64 {
    words.iter().filter(|word| holds(word)).count() as f64 / words.len() as f64
}
