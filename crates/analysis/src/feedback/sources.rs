//! Advice on what an essay does with the sources and the key points.

use super::{AdviceCode, Fault};
use crate::key_points::PointStatus;
use crate::sources::{Comparison, CopyKind};
use crate::subject::Subject;

/// A shorter run may be a set phrase.
const FEWEST_COPIED_WORDS: u32 = 10;
/// A student is told of a missed point only when it is likely.
const MOST_TO_BE_MISSED: f32 = 0.3;
const MOST_POINTS: usize = 2;
const MOST_SOURCES_ALL_NEEDED: usize = 2;

pub(super) fn faults(subject: &Subject) -> Vec<Fault> {
    let mut faults = key_points(subject);
    if let Some(comparison) = subject.comparison() {
        faults.extend(copied(comparison));
        if subject.key_points().is_none() {
            faults.extend(unused(comparison));
        }
    }
    faults
}

fn key_points(subject: &Subject) -> Vec<Fault> {
    let Some((found, prompt)) = subject.key_points().zip(subject.prompt) else { return Vec::new() };
    let mut faults = Vec::new();
    for ((point, evidence), text) in found.results.iter().zip(&found.evidence).zip(&prompt.rubric.key_points) {
        let text = text.trim();
        match point.status {
            PointStatus::Contradicted => {
                let detail = format!("Check this sentence. It seems to go against a key point: “{text}”");
                faults.push(Fault::new(0.9, AdviceCode::KeyPointContradicted, evidence.essay.first().copied(), detail));
            }
            PointStatus::Missed if point.probability <= MOST_TO_BE_MISSED => {
                let detail = format!("A key point seems to be missing. Explain it in your own words: “{text}”");
                faults.push(Fault::new(0.75 - f64::from(point.probability), AdviceCode::KeyPointMissed, None, detail));
            }
            _ => {}
        }
    }
    faults.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    faults.truncate(MOST_POINTS);
    faults
}

fn copied(comparison: &Comparison) -> Option<Fault> {
    let runs = comparison.evidence.copied.iter().filter(|run| run.kind == CopyKind::Copied);
    let longest = runs.max_by_key(|run| run.words).filter(|run| run.words >= FEWEST_COPIED_WORDS)?;
    let share = comparison.similarity.combined.copied.unwrap_or(0.0);
    let detail = format!(
        "These {} words come straight from the source. Say the idea in your own words, \
        or put the part that you need in quotation marks and explain it.",
        longest.words
    );
    Some(Fault::new(0.5 + 3.0 * share, AdviceCode::Copied, Some(longest.essay), detail).citing(longest.source.as_ref()))
}

/// A source on which nothing draws, with its most important sentence. Of many sources, an essay may leave some out.
fn unused(comparison: &Comparison) -> Option<Fault> {
    let similarity = &comparison.similarity;
    if similarity.sources.len() > MOST_SOURCES_ALL_NEEDED && similarity.combined.drawn != Some(0.0) {
        return None;
    }
    let (name, _) = similarity.sources.iter().find(|(_, measures)| measures.drawn == Some(0.0))?;
    let missed = comparison.evidence.missed.iter().filter(|sentence| sentence.name == name.as_str());
    let detail = format!(
        "It is hard to see where you draw on the source “{name}”. \
        Choose an idea from it that supports your answer, and explain it in your own words."
    );
    Some(Fault::new(0.55, AdviceCode::SourceUnused, None, detail).citing(missed.min_by_key(|sentence| sentence.rank)))
}
