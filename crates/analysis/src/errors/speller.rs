//! The word that a misspelling stands for. Every cost is a negative log probability, so they add up.

use text::{Entry, Fluency, lexicon};

use super::words::MODEL;

const DOUBLING: f32 = 2.0;
const SWAP: f32 = 3.5;
const VOWEL: f32 = 4.0;
const LIKE_SOUND: f32 = 4.5;
const SILENT: f32 = 3.0;
const DROPPED: f32 = 4.8;
const ADDED: f32 = 6.5;
const OTHER_LETTER: f32 = 8.0;
const FIRST_LETTER: f32 = 2.5;
const LIKE_SOUNDS: [&str; 10] = ["bdp", "csz", "ckq", "mn", "vw", "vf", "vb", "td", "gj", "lr"];
/// A writer uses her essay's own words again.
const USED_ELSEWHERE: f32 = 2.5;
/// Rare words are misspelled more often, so a word's rarity counts for less than it would.
const RARITY_WEIGHT: f32 = 0.7;
const NEIGHBOURS_WEIGHT: f32 = 1.0;
/// Past this, the writer more likely meant a word that the lists lack.
const MOST_COST: f32 = 15.5;
/// A wrong correction teaches worse than none, so one word must be twice as likely as all the others together.
const MOST_ODDS_AGAINST: f32 = 0.5;

pub struct Context<'a> {
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    pub fluency: &'a Fluency,
    pub is_used: &'a dyn Fn(Entry) -> bool,
}

/// With its cost, if one is likely enough.
pub fn meant(typed: &str, context: &Context) -> Option<(Entry, f32)> {
    let cost = |entry: Entry| {
        let Context { before, after, fluency, is_used } = *context;
        let fit = fluency.association(before, Some(entry)) + fluency.association(Some(entry), after);
        let unlikelihood =
            RARITY_WEIGHT * entry.surprisal() - NEIGHBOURS_WEIGHT * fit - USED_ELSEWHERE * f32::from(is_used(entry));
        (entry, slips(typed.as_bytes(), entry.text().as_bytes()) + unlikelihood)
    };
    let is_listed = |entry: &Entry| {
        MODEL.words.has(entry.text()) || (entry.rank() < super::spelling::COMMON_NAMES && MODEL.names.has(entry.text()))
    };
    let near = lexicon::near(typed)
        .into_iter()
        .filter(|entry| entry.text() != typed && entry.text().len().abs_diff(typed.len()) <= 3);
    let mut costs: Vec<_> = near.map(cost).filter(|(_, cost)| *cost < MOST_COST).collect();
    costs.sort_by(|one, other| one.1.total_cmp(&other.1));
    let mut listed = costs.into_iter().filter(|(entry, _)| is_listed(entry));
    let (best, least) = listed.next()?;
    let others = listed.map(|(_, cost)| cost).chain([MOST_COST]);
    let odds_against: f32 = others.map(|cost| (least - cost).exp()).sum();
    (odds_against < MOST_ODDS_AGAINST).then_some((best, least))
}

/// The cheapest way from the word that was meant to the one that was typed.
fn slips(typed: &[u8], meant: &[u8]) -> f32 {
    let is_vowel = |letter: u8| b"aeiouy".contains(&letter);
    let gap = |word: &[u8], at: usize, usual: f32| match word[at] {
        letter if at > 0 && word[at - 1] == letter => DOUBLING,
        b'h' if at > 0 && word[at - 1] == b'w' => DOUBLING,
        b'e' if at + 1 == word.len() => SILENT,
        letter if is_vowel(letter) || letter == b'h' => VOWEL,
        _ => usual,
    };
    let change = |one: u8, other: u8| match () {
        () if one == other => 0.0,
        () if is_vowel(one) && is_vowel(other) => VOWEL,
        () if LIKE_SOUNDS.iter().any(|like| like.contains(char::from(one)) && like.contains(char::from(other))) => {
            LIKE_SOUND
        }
        () => OTHER_LETTER,
    };
    let width = meant.len() + 1;
    let mut costs = vec![0.0; (typed.len() + 1) * width];
    for at in 1..costs.len() {
        let (t, m) = (at / width, at % width);
        let is_swap = t > 1 && m > 1 && typed[t - 1] == meant[m - 2] && typed[t - 2] == meant[m - 1];
        let ways = [
            (t > 0).then(|| costs[at - width] + gap(typed, t - 1, ADDED)),
            (m > 0).then(|| costs[at - 1] + gap(meant, m - 1, DROPPED)),
            (t > 0 && m > 0).then(|| costs[at - width - 1] + change(typed[t - 1], meant[m - 1])),
            is_swap.then(|| costs[at - 2 * width - 2] + SWAP),
        ];
        costs[at] = ways.into_iter().flatten().fold(f32::INFINITY, f32::min);
    }
    costs[costs.len() - 1] + FIRST_LETTER * f32::from(typed.first() != meant.first())
}
