//! Finds the reference sentences that an essay's sentence may draw on, and sets the two side by side.

use super::conflict::{self, Conflict};
use super::prose::{Claim, Fact};
use super::{Overlap, Prose, Reference, Voice, share};
use crate::sources::closeness::Closeness;
use crate::sources::content::Item;
use crate::sources::judges::{About, Panel};
use crate::sources::roles::STEPS;
use learn::kernels::Cpu;
use learn::learners::inputs;
use learn::{Term, checkpoint};
use text::Entry;

/// Words at least this close may stand for each other, and these are the same word.
pub const SAME_THING: f32 = 0.55;
pub const SAME_WORD: f32 = 0.99;
/// The weight at which a reference sentence's length starts to count against it.
const SHORT_SENTENCE: f32 = 6.0;

pub type PairInputs = (Overlap, Voice, Context);

inputs! {
    /// How a pair stands among the others. A pull is the weight of the shared words, by their rarity.
    pub struct Context {
        pull,
        /// Against the strongest other sentence.
        lead,
        /// Of the reference sentences next to this one.
        pull_beside,
        /// Of this reference sentence and the two before it, on the essay's sentence before; likewise after.
        pull_on_previous,
        pull_before_on_previous,
        pull_on_next,
        pull_after_on_next,
        /// The share of the sentence's weight that the reference has anywhere, and that the question has.
        known_anywhere,
        from_question,
    }
}

/// A reference sentence that an essay's sentence may draw on.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub sentence: usize,
    pub overlap: Overlap,
    pub context: Context,
    pub probability: f32,
}

/// Goes through an essay, sentence by sentence.
pub struct Comparer<'a, 'b> {
    pub essay: &'a Prose,
    pub reference: &'a Reference,
    pub closeness: &'b mut Closeness<'a>,
    pub panel: &'b Panel<'b>,
    /// For each essay concept, the rarity of the nearest reference concept, and how near that is.
    nearest: Vec<(f32, f32)>,
    /// What each reference sentence's pull is multiplied by.
    brevity: Vec<f32>,
    /// The essay's sentence in hand, and the pulls on the one before it, on it, and on the one after.
    at: usize,
    pulls: [Vec<f32>; 3],
    rows: Vec<usize>,
}

impl<'a, 'b> Comparer<'a, 'b> {
    /// This widens `closeness` with the listed synonyms, so the measures that go without them come first.
    pub fn new(essay: &'a Prose, reference: &'a Reference, closeness: &'b mut Closeness<'a>, panel: &'b Panel) -> Self {
        closeness.widen(reference.synonyms.links(&essay.senses));
        let nearest = |concept: usize| {
            let links = closeness.links(concept);
            let link = links.reduce(|best, next| if next.closeness() > best.closeness() { next } else { best });
            link.map_or((0.0, 0.0), |link| (reference.rarity[link.concept as usize], link.closeness()))
        };
        let brevity = |distinction: &f32| (1.0 + distinction / SHORT_SENTENCE).sqrt().sqrt().recip();
        Self {
            nearest: (0..essay.content.concepts.len()).map(nearest).collect(),
            brevity: reference.distinction.iter().map(brevity).collect(),
            pulls: [(); 3].map(|()| vec![0.0; closeness.width()]),
            at: usize::MAX,
            rows: Vec::new(),
            essay,
            reference,
            closeness,
            panel,
        }
    }

    /// Takes a sentence in hand. Going in order is quickest.
    pub fn turn_to(&mut self, sentence: usize) {
        if sentence == self.at {
            return;
        }
        checkpoint();
        if self.at.checked_add(1) == Some(sentence) {
            self.pulls.rotate_left(1);
        } else {
            self.find_pulls(0, sentence.checked_sub(1));
            self.find_pulls(1, Some(sentence));
        }
        self.find_pulls(2, Some(sentence + 1).filter(|next| *next < self.essay.len()));
        self.closeness.find_rows(self.essay.items_of(sentence), &mut self.rows);
        self.at = sentence;
    }

    fn find_pulls(&mut self, slot: usize, sentence: Option<usize>) {
        let pulls = &mut self.pulls[slot];
        pulls.fill(0.0);
        let Some(sentence) = sentence else { return };
        Cpu::detect().vectorised(
            #[inline(always)]
            || {
                for (item, fact) in self.essay.items_of(sentence).iter().zip(self.essay.facts_of(sentence)) {
                    let (rarity, _) = self.nearest[item.concept()];
                    self.closeness.add_reach(item.concept(), fact.weight * rarity, pulls);
                }
                pulls.iter_mut().zip(&self.brevity).for_each(|(pull, brevity)| *pull *= brevity);
            },
        );
    }

    /// Each reference sentence's pull on the sentence in hand.
    pub fn pulls(&self) -> &[f32] {
        &self.pulls[1][..self.reference.prose.len()]
    }

    /// The reference sentences that pull most, strongest first, among those that `is_wanted`.
    pub fn strongest<const N: usize>(&self, is_wanted: impl Fn(usize) -> bool) -> [Option<(usize, f32)>; N] {
        let mut best = [None::<(usize, f32)>; N];
        for (sentence, &pull) in self.pulls().iter().enumerate() {
            let beats = |known: &Option<(usize, f32)>| pull > known.map_or(0.0, |(_, pull)| pull);
            if beats(&best[N - 1])
                && is_wanted(sentence)
                && let Some(place) = best.iter().position(beats)
            {
                best[place..].rotate_right(1);
                best[place] = Some((sentence, pull));
            }
        }
        best
    }

    /// `rival` is the strongest pull of any other sentence.
    pub fn measure(&self, sentence: usize, rival: f32) -> Candidate {
        let overlap = Overlap::new(&self.pair(sentence));
        Candidate { sentence, overlap, context: self.context(sentence, rival), probability: 0.0 }
    }

    /// The same, with the probability that the sentence in hand draws on it.
    pub fn judge(&self, sentence: usize, rival: f32) -> Candidate {
        let found = self.measure(sentence, rival);
        let inputs = (found.overlap, self.voice(), found.context);
        Candidate { probability: self.panel.ask(&self.panel.judges.pair, &inputs, self.about(sentence)), ..found }
    }

    /// The words by which the sentence in hand may contradict a candidate, if any can be shown.
    pub fn conflict(&self, candidate: &Candidate) -> Option<Conflict> {
        let (conflict, findings) = conflict::find(&self.pair(candidate.sentence))?;
        let inputs = (findings, candidate.overlap, self.voice());
        let probability = self.panel.ask(&self.panel.judges.conflict, &inputs, self.about(candidate.sentence));
        Some(Conflict { probability, ..conflict })
    }

    pub fn sentence_in_hand(&self) -> usize {
        self.at
    }

    pub fn is_identical(&self, sentence: usize) -> bool {
        self.essay.words_of(self.at) == self.reference.prose.words_of(sentence)
    }

    pub fn voice(&self) -> Voice {
        self.essay.lines[self.at].voice
    }

    pub fn about(&self, sentence: usize) -> About {
        let theirs = self.reference.prose.sentence(sentence);
        About { essay: self.essay.sentence(self.at).span, text: theirs.text, passage: theirs.span }
    }

    pub fn pair(&self, sentence: usize) -> Pair<'_> {
        Pair::new(Side::new(self.essay, self.at), Side::new(&self.reference.prose, sentence), self)
    }

    fn context(&self, sentence: usize, rival: f32) -> Context {
        let [previous, own, next] = &self.pulls;
        let strongest_of = |pulls: &[f32], offsets: [isize; 2]| {
            let pull_at = |offset| sentence.checked_add_signed(offset).and_then(|at| pulls.get(at)).copied();
            offsets.into_iter().filter_map(pull_at).fold(0.0, f32::max).sqrt()
        };
        let mut known = 0.0;
        let mut asked = 0.0;
        for (item, fact) in self.essay.items_of(self.at).iter().zip(self.essay.facts_of(self.at)) {
            let (_, closeness) = self.nearest[item.concept()];
            known += fact.weight * f32::from(closeness >= SAME_WORD);
            let term = self.essay.content.concepts[item.concept()].term;
            asked += fact.weight * f32::from(self.reference.question.contains(&term));
        }
        let weight = self.essay.lines[self.at].weight;
        Context {
            pull: own[sentence].sqrt(),
            lead: share(own[sentence], own[sentence] + rival),
            pull_beside: strongest_of(own, [-1, 1]),
            pull_on_previous: previous[sentence].sqrt(),
            pull_before_on_previous: strongest_of(previous, [-1, -2]),
            pull_on_next: next[sentence].sqrt(),
            pull_after_on_next: strongest_of(next, [1, 2]),
            known_anywhere: share(known, weight),
            from_question: share(asked, weight),
        }
    }
}

/// One sentence of a pair. Its items are counted from its own start.
pub struct Side<'a> {
    pub prose: &'a Prose,
    pub sentence: usize,
    pub items: &'a [Item],
    pub facts: &'a [Fact],
    pub words: &'a [Term],
}

impl<'a> Side<'a> {
    fn new(prose: &'a Prose, sentence: usize) -> Self {
        let items = prose.items_of(sentence);
        Self { prose, sentence, items, facts: prose.facts_of(sentence), words: prose.words_of(sentence) }
    }

    pub fn claim_of(&self, item: usize) -> &Claim {
        &self.prose.claims[self.items[item].unit as usize]
    }

    pub fn entry(&self, item: usize) -> Option<Entry> {
        self.prose.content.concepts[self.items[item].concept()].entry
    }

    pub fn word_beside(&self, item: usize, offset: isize) -> Option<Term> {
        usize::from(self.facts[item].place).checked_add_signed(offset).and_then(|at| self.words.get(at)).copied()
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(&Term::of(word))
    }
}

/// An item's closest on the other side.
#[derive(Clone, Copy, Default)]
pub struct Partner {
    pub item: usize,
    pub closeness: f32,
}

pub struct Pair<'a> {
    pub own: Side<'a>,
    pub other: Side<'a>,
    pub reference: &'a Reference,
    /// For each own item, and for each of the other's.
    pub partners: Vec<Partner>,
    pub partners_back: Vec<Partner>,
    rows: &'a [usize],
    steps: &'a [i8],
    nearest: &'a [(f32, f32)],
}

impl<'a> Pair<'a> {
    fn new(own: Side<'a>, other: Side<'a>, comparer: &'a Comparer) -> Self {
        let steps = comparer.closeness.steps();
        let mut partners = vec![Partner::default(); own.items.len()];
        let mut partners_back = vec![Partner::default(); other.items.len()];
        for (at, (partner, &row)) in partners.iter_mut().zip(&comparer.rows).enumerate() {
            for (item, (theirs, back)) in other.items.iter().zip(&mut partners_back).enumerate() {
                let step = steps[row + theirs.concept()];
                if step != 0 {
                    let closeness = f32::from(step.abs()) / STEPS;
                    if closeness > partner.closeness {
                        *partner = Partner { item, closeness };
                    }
                    if closeness > back.closeness {
                        *back = Partner { item: at, closeness };
                    }
                }
            }
        }
        let Comparer { reference, rows, nearest, .. } = comparer;
        Self { own, other, reference, partners, partners_back, rows, steps, nearest }
    }

    pub fn closeness(&self, own: usize, other: usize) -> f32 {
        f32::from(self.steps[self.rows[own] + self.other.items[other].concept()].abs()) / STEPS
    }

    pub fn rarity(&self, other: usize) -> f32 {
        self.reference.rarity[self.other.items[other].concept()]
    }

    /// Whether any sentence of the reference has this own item's word.
    pub fn is_known(&self, own: usize) -> bool {
        self.nearest[self.own.items[own].concept()].1 >= SAME_WORD
    }

    /// Whether the two hang from words that mean the same, or both from none.
    pub fn share_governor(&self, own: usize, other: usize) -> bool {
        match (self.own.items[own].governor, self.other.items[other].governor) {
            (Some(ours), Some(theirs)) => self.closeness(ours.into(), theirs.into()) >= SAME_THING,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}
