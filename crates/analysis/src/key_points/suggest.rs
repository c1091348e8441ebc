//! Key points for a teacher to start from: the sources' most important sentences that do not repeat each other.

use crate::essay::{KeyPoint, PromptSpec};
use crate::sources::Sources;
use crate::sources::sentences::{Reference, WordClass};

/// Unless the caller says otherwise.
pub const SUGGESTED_KEY_POINTS: usize = 6;
/// A point has at least this many words, and is a statement.
const FEWEST_WORDS: usize = 5;
const WORDS_IN_NAME: usize = 3;
/// Sentences whose meanings are closer than this begin to count as one.
const UNRELATED: f32 = 0.3;
/// What is left of a sentence's importance for each point that its source already has, so that all are heard.
const SAME_SOURCE: f32 = 0.85;

/// Up to `count`, in the sources' order. `sources` were prepared from `spec`.
pub fn suggest_key_points(spec: &PromptSpec, sources: Option<&Sources>, count: usize) -> Vec<KeyPoint> {
    let Some(sources) = sources else { return Vec::new() };
    let prose = &sources.reference.prose;
    let states_something = |at: &usize| prose.words_of(*at).len() >= FEWEST_WORDS && prose.lines[*at].voice.asks == 0.0;
    let mut left: Vec<_> = (0..prose.len()).filter(states_something).map(|at| (at, sources.importances[at])).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count
        && let Some(best) = (0..left.len()).rev().max_by(|&a, &b| left[a].1.total_cmp(&left[b].1))
    {
        let (taken, _) = left.remove(best);
        for (at, worth) in &mut left {
            let repeated = (prose.lines[*at].cosine(&prose.lines[taken]) - UNRELATED).max(0.0) / (1.0 - UNRELATED);
            *worth *= (1.0 - repeated)
                * if prose.sentence(*at).text == prose.sentence(taken).text { SAME_SOURCE } else { 1.0 };
        }
        chosen.push(taken);
    }
    chosen.sort_unstable();
    let texts: Vec<Vec<char>> = spec.sources.iter().map(|source| source.text.chars().collect()).collect();
    let mut points = Vec::<KeyPoint>::new();
    for at in chosen {
        let source = &texts[prose.sentence(at).text];
        let text: String = source[prose.sentence(at).span.range()].iter().collect();
        let mut name = name(&sources.reference, at, source);
        if name.is_empty() || points.iter().any(|point| point.name == name) {
            name = format!("point-{}", points.len() + 1);
        }
        points.push(KeyPoint { name, text: text.split_whitespace().collect::<Vec<_>>().join(" ") });
    }
    points
}

/// The sentence's most telling words, in their order.
fn name(sources: &Reference, sentence: usize, text: &[char]) -> String {
    const LONGEST_WORD: usize = 30;
    let words = sources.prose.items_of(sentence).iter().zip(sources.prose.facts_of(sentence));
    let mut words: Vec<_> = words
        .filter(|(_, fact)| fact.class != WordClass::Other && fact.span.range().len() <= LONGEST_WORD)
        .map(|(item, fact)| (fact.weight * sources.rarity[item.concept()], fact.span))
        .collect();
    words.sort_by(|a, b| b.0.total_cmp(&a.0));
    words.truncate(WORDS_IN_NAME);
    words.sort_by_key(|(_, span)| span.start);
    let spelled = |span: text::Span| text[span.range()].iter().filter(|c| c.is_alphanumeric()).collect::<String>();
    words.into_iter().map(|(_, span)| spelled(span).to_lowercase()).collect::<Vec<_>>().join("-")
}
