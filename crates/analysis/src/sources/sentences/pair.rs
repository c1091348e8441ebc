//! Finds the reference sentences that an essay's sentence may draw on, and sets the two side by side.

use std::ops::Range;

use super::prose::{Fact, Line};
use super::stance::Stance;
use super::{Amount, Overlap, Prose, Reference, Voice, WordClass, share};
use crate::sources::closeness::Closeness;
use crate::sources::content::Item;
use crate::sources::judges::{About, Panel};
use crate::sources::roles::STEPS;
use learn::kernels::Cpu;
use learn::learners::inputs;
use learn::{Term, checkpoint};
use text::{Entry, Span};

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

    /// For each text of the reference, the strongest pull of its sentences on this part of one of the essay's.
    pub fn pulls_by_text(&mut self, sentence: usize, part: Span) -> Vec<f32> {
        let mut pulls = vec![0.0; self.closeness.width()];
        for (item, fact) in self.essay.items_of(sentence).iter().zip(self.essay.facts_of(sentence)) {
            if part.range().contains(&(fact.span.start as usize)) && fact.class != WordClass::Other {
                let (rarity, _) = self.nearest[item.concept()];
                self.closeness.add_reach(item.concept(), fact.weight * rarity, &mut pulls);
            }
        }
        let content = &self.reference.prose.content;
        let mut strongest = vec![0.0; content.texts];
        for ((theirs, pull), brevity) in content.sentences.iter().zip(pulls).zip(&self.brevity) {
            strongest[theirs.text] = f32::max(strongest[theirs.text], pull * brevity);
        }
        strongest
    }

    pub fn sentence_in_hand(&self) -> usize {
        self.at
    }

    pub fn has_new_name_or_amount(&self) -> bool {
        let mut words = self.essay.items_of(self.at).iter().zip(self.essay.facts_of(self.at));
        words.any(|(item, fact)| {
            matches!(fact.class, WordClass::Name | WordClass::Number) && self.nearest[item.concept()].1 < SAME_WORD
        })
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

    pub fn line(&self) -> &'a Line {
        &self.prose.lines[self.sentence]
    }

    /// Each after its first item.
    pub fn amounts(&self) -> impl Iterator<Item = (usize, &'a Amount)> + use<'a> {
        self.prose.amounts_of(self.sentence).iter().map(|(item, amount)| (*item, amount))
    }

    pub fn stance_of(&self, item: usize) -> &Stance {
        &self.prose.stances[self.items[item].unit as usize]
    }

    pub fn is_denied(&self, item: usize) -> bool {
        self.stance_of(item).denial.is_some()
    }

    pub fn is_within(&self, item: usize, span: Span) -> bool {
        span.range().contains(&(self.facts[item].span.start as usize))
    }

    /// Among the sentence's words, those of the item and of any others in the span.
    pub fn places_of(&self, item: usize, span: Span) -> Range<usize> {
        let items = (0..self.items.len()).filter(|&other| other == item || self.is_within(other, span));
        let places = items.map(|item| usize::from(self.facts[item].place));
        places.map(|place| place..place + 1).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    }

    /// The whole of "Heidrun Walter", for either word.
    pub fn name_around(&self, item: usize) -> Span {
        let name_at = |place: u8| self.facts.iter().find(|fact| fact.place == place && fact.class == WordClass::Name);
        let place = self.facts[item].place;
        let words = (0..place).rev().map_while(name_at).chain((place..u8::MAX).map_while(name_at));
        words.fold(self.facts[item].span, |name, word| name.through(word.span))
    }

    pub fn has_denial(&self) -> bool {
        self.prose.stances[self.prose.sentence(self.sentence).units.clone()]
            .iter()
            .any(|stance| stance.denial.is_some())
    }

    /// The items of each.
    pub fn clauses(&self) -> impl Iterator<Item = Range<usize>> {
        let sentence = self.prose.sentence(self.sentence);
        let first = sentence.items.start;
        let units = &self.prose.content.units[sentence.units.clone()];
        units.iter().map(move |unit| unit.items.start - first..unit.items.end - first)
    }

    pub fn clause_of(&self, item: usize) -> Range<usize> {
        self.clauses().find(|clause| clause.contains(&item)).expect("every item is in a clause")
    }

    /// The predicate of an item's clause, or the item itself where that is no content word.
    pub fn head_of(&self, item: usize) -> usize {
        let head = self.prose.content.units[self.items[item].unit as usize].head;
        head.map_or(item, |head| head - self.prose.sentence(self.sentence).items.start)
    }

    pub fn entry(&self, item: usize) -> Option<Entry> {
        self.prose.content.concepts[self.items[item].concept()].entry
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
        // A closeness above the inverse of a place: the greatest is the first of the closest, and is found without a branch.
        let ranked = |step: i8, place: usize| u32::from(step.unsigned_abs()) << 16 | u32::from(!(place as u16));
        let partner = |best: u32| Partner { item: usize::from(!(best as u16)), closeness: (best >> 16) as f32 / STEPS };
        let mut best_back = vec![ranked(0, 0); other.items.len()];
        let best_of = |(at, &row): (usize, &usize)| {
            let mut best = ranked(0, 0);
            for (item, (theirs, back)) in other.items.iter().zip(&mut best_back).enumerate() {
                let step = steps[row + theirs.concept()];
                (best, *back) = (best.max(ranked(step, item)), ranked(step, at).max(*back));
            }
            partner(best)
        };
        let partners = comparer.rows.iter().enumerate().map(best_of).collect();
        let partners_back = best_back.into_iter().map(partner).collect();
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
