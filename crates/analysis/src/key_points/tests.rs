use super::*;
use crate::essay::{Passage, PromptSpec};
use crate::sources::tests::slice;
use crate::subject::{Prompt, Subject};

const SOURCE: &str = "Bees carry pollen from flower to flower, and so help plants to make seeds. \
    A hive stores honey to feed itself through the winter. Many people keep hives in their gardens. \
    Pesticides have reduced the number of wild bees.";
const POINTS: [(&str, &str); 3] = [
    ("pollen", "Bees spread pollen between flowers."),
    ("honey", "Honey is the hive's food in winter."),
    ("decline", "Pesticides have reduced the number of wild bees."),
];

fn spec(has_source: bool) -> PromptSpec {
    let source = Passage { name: "bees".to_owned(), text: SOURCE.to_owned() };
    let key_points = POINTS.map(|(name, text)| KeyPoint { name: name.to_owned(), text: text.to_owned() }).into();
    PromptSpec { sources: has_source.then_some(source).into_iter().collect(), key_points, ..PromptSpec::default() }
}

/// Each point's status, with the sentences that show it.
fn found_in(essay: &str, has_source: bool) -> Vec<(PointStatus, String)> {
    let models = Models::bundled();
    let prompt = Prompt::prepare(&spec(has_source), 1, models);
    let subject = Subject::new(essay, Format::Text, Some(&prompt), models);
    let found = subject.key_points().unwrap();
    let shown = |point: &PointEvidence| point.essay.iter().map(|span| slice(essay, span.start, span.end)).collect();
    found.results.iter().zip(&found.evidence).map(|(result, evidence)| (result.status, shown(evidence))).collect()
}

#[test]
fn points_are_made_missed_or_contradicted_with_or_without_a_source() {
    let made = "The bees take pollen from one flower to the next.";
    let denied = "Pesticides have increased the number of wild bees.";
    let essay = format!("I like insects. {made} {denied}");
    let expected = [(PointStatus::Made, made), (PointStatus::Missed, ""), (PointStatus::Contradicted, denied)];
    for has_source in [true, false] {
        assert_eq!(found_in(&essay, has_source), expected.map(|(status, shown)| (status, shown.to_owned())));
    }
}

#[test]
fn clauses_in_another_order_contradict_nothing() {
    let point = KeyPoint { name: "desk".to_owned(), text: "Customers sent back an unstable desk.".to_owned() };
    let models = Models::bundled();
    let prompt = Prompt::prepare(&PromptSpec { key_points: vec![point], ..PromptSpec::default() }, 1, models);
    let essay = "The desk was unstable, so the customers sent it back.";
    let subject = Subject::new(essay, Format::Text, Some(&prompt), models);
    assert_eq!(subject.key_points().unwrap().results[0].status, PointStatus::Made);
}

#[test]
fn naming_the_topic_makes_no_point() {
    for essay in ["Bees are interesting, and my uncle has some.", "The train was late again today.", "?"] {
        assert!(found_in(essay, true).iter().all(|(status, _)| *status == PointStatus::Missed), "{essay}");
    }
}

#[test]
fn suggestions_are_distinct_sentences_of_the_source_in_its_order() {
    let spec = spec(true);
    let points = suggest_key_points(&spec, &Prompt::prepare(&spec, 1, Models::bundled()), 3);
    let places: Vec<_> = points.iter().map(|point| SOURCE.find(&point.text).unwrap()).collect();
    assert!(places.len() == 3 && places.is_sorted_by(|first, second| first < second), "{places:?}");
}
