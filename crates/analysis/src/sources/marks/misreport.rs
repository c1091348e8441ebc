//! A misreport follows a source's sentence closely and changes one fact, which nothing else in the sources bears out.
//! Anything looser is wrong far more often than right on real essays.

use learn::Term;

use crate::sources::credits::{Speakers, Stretch};
use crate::sources::sentences::{Amount, Candidate, Change, ChangeKind, Comparer, Pair, SAME_WORD, changes};

/// Below this probability two sentences have too little in common to differ in one fact.
const LEAST_TO_COMPARE: f32 = 0.15;
const LEAST_TO_FOLLOW: f32 = 0.5;
/// A sentence follows another that has this share of its content, and this share of its words in their order.
const LEAST_KEPT: f32 = 0.7;
const FEWEST_KEPT: usize = 3;
const LEAST_IN_ORDER: f32 = 0.45;
/// An amount of the same thing, beside the same word, needs less of the sentence around it.
const LEAST_KEPT_AROUND_AMOUNT: f32 = 0.4;
/// "A is less than B" says what "B is more than A" does, so a comparison must keep more of the order.
const LEAST_IN_ORDER_OF_COMPARISON: f32 = 0.75;
/// A part of a sentence follows another with this many signs that the change stands in the very place.
const ANCHORS_OF_QUOTATION: usize = 4;
/// A denial needs nearly the whole of its clause to be the other's.
const LEAST_OF_DENIED_CLAUSE: f32 = 0.75;
/// Another sentence may bear a change out if it is a neighbour, or pulls with this share of the first's strength.
const LEAST_PULL_OF_WITNESS: f32 = 0.7;

/// How a sentence reports another.
#[derive(Clone, Copy, Default)]
pub enum Verdict {
    #[default]
    Faithful,
    /// It may well say the opposite, so it is neither accused nor passed as a paraphrase.
    Doubtful(Change),
    Misreport(Change),
}

impl Verdict {
    /// From the two sentences alone. Where the other is disputed, a denial is likelier to be meant.
    pub fn of_pair(pair: &Pair, candidate: &Candidate, is_disputed: bool) -> Self {
        let found = changes(pair);
        // A sentence with several other amounts is an example of the writer's own.
        let mut amounts = found.iter().filter(|change| change.kind == ChangeKind::Amount).map(|change| change.own);
        let has_several = amounts.next().is_some_and(|first| amounts.any(|other| other != first));
        let plain = found.iter().filter(|change| !has_several && is_plain(change, pair, candidate));
        let doubtful = found.iter().filter(|change| is_likely(change, pair, is_disputed));
        let misreport = plain.max_by_key(|change| change.anchors()).copied().map(Self::Misreport);
        misreport.or(doubtful.max_by_key(|change| change.anchors()).copied().map(Self::Doubtful)).unwrap_or_default()
    }

    /// On the sentence in hand, whose stretches these are, and the source's that it most likely draws on.
    pub fn of_source(comparer: &Comparer, best: &Candidate, speakers: &Speakers, stretches: &[Stretch]) -> Self {
        if best.probability < LEAST_TO_COMPARE {
            return Self::Faithful;
        }
        let pair = comparer.pair(best.sentence);
        let source = comparer.reference.prose.sentence(best.sentence).text;
        match Self::of_pair(&pair, best, speakers.are_opposed && speakers.spoken != Some(source)) {
            Self::Misreport(change) | Self::Doubtful(change) if is_borne_out(&change, &pair, comparer) => {
                if matches!(change.kind, ChangeKind::Denial | ChangeKind::Roles) {
                    Self::Doubtful(change)
                } else {
                    Self::Faithful
                }
            }
            Self::Misreport(change) if takes_a_side(&change, source, speakers, stretches) => Self::Doubtful(change),
            verdict => verdict,
        }
    }
}

fn is_likely(change: &Change, pair: &Pair, is_disputed: bool) -> bool {
    match change.kind {
        ChangeKind::Amount | ChangeKind::Opposite => change.anchors() >= 2,
        ChangeKind::Name => change.anchors() >= ANCHORS_OF_QUOTATION,
        ChangeKind::Roles => true,
        ChangeKind::Denial => {
            change.is_same_slot
                || ((is_disputed || change.clause.share >= LEAST_OF_DENIED_CLAUSE) && is_sole_denial(pair))
        }
    }
}

fn is_plain(change: &Change, pair: &Pair, candidate: &Candidate) -> bool {
    let in_order = candidate.overlap.said_in_order;
    // Fewer words are enough only where they are most of the other sentence too.
    let fewest = FEWEST_KEPT - usize::from(candidate.overlap.conveyed_in_order > 0.5);
    let is_kept = change.sentence.share >= LEAST_KEPT && change.sentence.words >= fewest;
    let follows = is_kept && in_order >= LEAST_IN_ORDER;
    let quotes = change.anchors() >= ANCHORS_OF_QUOTATION && change.sentence.words >= FEWEST_KEPT;
    let ends_sentence = usize::from(pair.own.facts[change.own].place) + 1 == pair.own.words.len();
    let is_enclosed = change.context[0] > 0 && (change.context[1] > 0 || ends_sentence);
    // A "should" or an "if" that the source has too is part of what is reported.
    let is_stated = (pair.own.stance_of(change.own).is_asserted || !pair.other.stance_of(change.other).is_asserted)
        && candidate.overlap.they_ask == 0.0;
    let is_close = match change.kind {
        ChangeKind::Amount => {
            // One that opens a sentence is often the tail of a number that a stray space has split.
            let opens_sentence = pair.own.facts[change.own].place == 0;
            let is_in_place = change.is_same_slot && change.anchors() >= 2;
            let is_partly_kept = change.sentence.share >= LEAST_KEPT_AROUND_AMOUNT && change.sentence.words >= 2;
            let has_a_sign = change.is_same_slot || change.anchors() >= 2;
            !opens_sentence && (quotes || (is_kept && has_a_sign) || (is_partly_kept && is_in_place))
        }
        ChangeKind::Roles => false,
        ChangeKind::Name => follows && quotes && is_enclosed,
        ChangeKind::Opposite => {
            let compares = [&pair.own, &pair.other].iter().any(|side| side.words.contains(&Term::of("than")));
            let has_same_denials = pair.own.line().negatives == pair.other.line().negatives;
            let may_be_turned = compares && in_order < LEAST_IN_ORDER_OF_COMPARISON;
            // Under another predicate, the opposite may be just as true.
            let head = pair.own.head_of(change.own);
            let keeps_predicate = head == change.own || pair.partners[head].closeness >= SAME_WORD;
            is_enclosed && (quotes || is_kept) && keeps_predicate && has_same_denials && !may_be_turned
        }
        ChangeKind::Denial => {
            let is_whole = change.clause.share >= LEAST_OF_DENIED_CLAUSE && change.clause.words >= 2;
            let is_refuted = pair.own.is_denied(change.own) && pair.own.stance_of(change.own).is_refuted;
            let is_direct = is_refuted || is_mere_insertion(change, pair);
            follows && is_whole && change.is_same_slot && is_sole_denial(pair) && is_direct
        }
    };
    is_close && is_stated && candidate.probability >= LEAST_TO_FOLLOW
}

/// Whether one sentence has no word that could deny anything, wherever the parse puts it.
fn is_sole_denial(pair: &Pair) -> bool {
    pair.own.line().negatives.min(pair.other.line().negatives) == 0
}

/// Whether the words on both sides of the denial meet in the other sentence, as "would exceed" for "would not exceed".
fn is_mere_insertion(change: &Change, pair: &Pair) -> bool {
    let sides = [(&pair.own, change.own), (&pair.other, change.other)];
    let [(denied, head), (plain, plain_head)] =
        if pair.own.is_denied(change.own) { sides } else { [sides[1], sides[0]] };
    let is_among = |word: &Term, words: &[&str]| words.iter().any(|listed| Term::of(listed) == *word);
    let Some(denial) = denied.words.iter().position(|word| is_among(word, &["not", "n't", "never", "no"])) else {
        return false;
    };
    let before = denied.words[..denial].iter().rfind(|word| !is_among(word, &["do", "does", "did"]));
    let before = before.map(|word| if *word == Term::of("ca") { Term::of("can") } else { *word });
    // "Did not lose" is "lost", so the predicate is looked for in the other's own form.
    let is_next_to_head = usize::from(denied.facts[head].place) == denial + 1;
    let after = if is_next_to_head {
        plain.words.get(usize::from(plain.facts[plain_head].place))
    } else {
        denied.words.get(denial + 1)
    };
    // The essay may name a subject for which the source has a pronoun.
    let may_be_named = is_next_to_head && pair.own.is_denied(change.own);
    let is_before = |word: Term| Some(word) == before || (may_be_named && is_among(&word, &["they", "he", "she"]));
    let meet = |words: &[Term; 2]| is_before(words[0]) && Some(&words[1]) == after;
    let without_filler: Vec<_> =
        plain.words.iter().copied().filter(|word| !is_among(word, &["also", "even", "already"])).collect();
    without_filler.array_windows().any(meet)
}

fn is_borne_out(change: &Change, pair: &Pair, comparer: &Comparer) -> bool {
    let amount = pair.own.amounts().find(|(item, _)| *item == change.own && change.kind == ChangeKind::Amount);
    let holds = |amounts: &[(usize, Amount)], ours: &Amount| {
        amounts.iter().any(|(_, exact)| ours.is_comparable_with(exact) && ours.agrees_with(exact))
    };
    let sources = &comparer.reference.prose;
    // Out of a quotation, an amount may have come from anywhere in the sources.
    if amount.is_some_and(|(_, ours)| change.anchors() < ANCHORS_OF_QUOTATION && holds(&sources.amounts, ours)) {
        return true;
    }
    if amount.is_some_and(|(_, ours)| ours.is_sum_of(pair.other.amounts().map(|(_, theirs)| theirs))) {
        return true;
    }
    let against = pair.other.sentence;
    let least = LEAST_PULL_OF_WITNESS * comparer.pulls()[against];
    let is_witness = |&(other, pull): &(usize, f32)| pull >= least || other.abs_diff(against) == 1;
    let mut witnesses = comparer.strongest::<4>(|other| other != against).into_iter().flatten().filter(is_witness);
    witnesses.any(|(other, _)| match amount {
        Some((_, ours)) => holds(sources.amounts_of(other), ours),
        None => {
            let witness = comparer.pair(other);
            let partner = witness.partners[change.own];
            partner.closeness >= SAME_WORD && witness.other.is_denied(partner.item) == pair.own.is_denied(change.own)
        }
    })
}

/// Going against one source is good use of another that disputes it, unless the essay credits the first with it.
fn takes_a_side(change: &Change, source: usize, speakers: &Speakers, stretches: &[Stretch]) -> bool {
    let stretch = stretches.iter().rfind(|stretch| stretch.span.start <= change.essay.start);
    let credited = stretch.and_then(|stretch| stretch.credited).or(speakers.spoken);
    speakers.are_opposed && matches!(change.kind, ChangeKind::Denial | ChangeKind::Opposite) && credited != Some(source)
}
