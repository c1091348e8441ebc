use std::sync::LazyLock;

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

fn with_points(points: &[&str], sources: &[(&str, &str)]) -> PromptSpec {
    let key_points = points.iter().map(|&text| KeyPoint { name: text.to_owned(), text: text.to_owned() }).collect();
    let sources =
        sources.iter().map(|&(name, text)| Passage { name: name.to_owned(), text: text.to_owned() }).collect();
    PromptSpec { key_points, sources, ..PromptSpec::default() }
}

/// Each point's status, with the sentences that show it.
fn found_in(essay: &str, spec: &PromptSpec) -> Vec<(PointStatus, String)> {
    static ENCODER: LazyLock<Arc<Encoder>> = LazyLock::new(|| {
        let folder =
            std::env::var_os("ESSAYLENS_ENCODER_DIR").expect("ESSAYLENS_ENCODER_DIR names an installed encoder");
        Arc::new(Encoder::open(folder.as_ref()).unwrap())
    });
    let prompt = Prompt::new(spec, 1);
    prompt.use_encoder(ENCODER.clone());
    let subject = Subject::new(essay, Format::Text, Some(&prompt), Models::bundled());
    let found = subject.key_points().unwrap();
    let shown = |point: &PointEvidence| point.essay.iter().map(|span| slice(essay, span.start, span.end)).collect();
    found.results.iter().zip(&found.evidence).map(|(result, evidence)| (result.status, shown(evidence))).collect()
}

#[test]
fn no_point_is_judged_without_the_encoder() {
    let prompt = Prompt::new(&spec(true), 1);
    assert!(prompt.lacks_encoder());
    assert!(Subject::new(POINTS[0].1, Format::Text, Some(&prompt), Models::bundled()).key_points().is_none());
    assert!(!Prompt::new(&with_points(&[], &[("bees", SOURCE)]), 1).lacks_encoder());
}

#[test]
#[ignore = "needs the encoder"]
fn points_are_made_missed_or_contradicted_with_or_without_a_source() {
    let made = "The bees take pollen from one flower to the next.";
    let denied = "Pesticides have increased the number of wild bees.";
    let essay = format!("I like insects. {made} {denied}");
    let expected = [(PointStatus::Made, made), (PointStatus::Missed, ""), (PointStatus::Contradicted, denied)];
    for has_source in [true, false] {
        assert_eq!(found_in(&essay, &spec(has_source)), expected.map(|(status, shown)| (status, shown.to_owned())));
    }
}

#[test]
#[ignore = "needs the encoder"]
fn a_point_is_made_by_its_claim_and_not_by_its_words() {
    for (point, essay, is_made) in [
        ("Customers sent back an unstable desk.", "The desk was unstable, so the customers sent it back.", true),
        ("The company lost a lot of money.", "The company did not lose any money.", false),
        ("The dog chased the postman.", "The postman chased the dog.", false),
        ("Bees spread pollen between flowers.", "Bees are interesting, and my uncle has some.", false),
        ("Bees spread pollen between flowers.", "?", false),
        ("The lake froze at -5 degrees.", "The lake froze at 5 degrees.", false),
        ("The lake froze at -5 degrees.", "The lake froze at five degrees below zero.", true),
        ("Shade cuts cooling bills by 20%.", "Shade cuts cooling bills by $20.", false),
        ("The sapling grew 2.5 metres.", "The sapling grew two and a half metres.", true),
        ("The sapling grew 2.5 metres.", "The sapling grew 250 centimetres.", true),
    ] {
        assert_eq!(found_in(essay, &with_points(&[point], &[]))[0].0 == PointStatus::Made, is_made, "{essay}");
    }
}

#[test]
#[ignore = "needs the encoder"]
fn a_lectures_point_is_not_made_by_the_readings_claim_or_with_the_sources_swapped() {
    let claim = "a new ring road would shorten journeys for commuters and attract shops to the town centre";
    let answer = "the ring road would not shorten journeys, because extra lorries would soon fill it";
    let other = "the tolls would be collected by a foreign company";
    let sources =
        [("reading", &format!("Surely {claim}.")[..]), ("lecture", &format!("In fact {answer}. And {other}."))];
    let spec = with_points(&["Journeys would be no shorter, since the road would fill with lorries."], &sources);
    for (essay, expected) in [
        (format!("The author says that {claim}. The professor says that {answer}."), PointStatus::Made),
        (sources[0].1.to_owned(), PointStatus::Missed),
        (format!("The professor says that {claim}. The author says that {answer}."), PointStatus::Missed),
    ] {
        assert_eq!(found_in(&essay, &spec)[0].0, expected, "{essay}");
    }
}

#[test]
fn suggestions_are_distinct_sentences_of_the_source_in_its_order() {
    let spec = spec(true);
    let points = suggest_key_points(&spec, Prompt::new(&spec, 1).sources.as_ref(), 3);
    let places: Vec<_> = points.iter().map(|point| SOURCE.find(&point.text).unwrap()).collect();
    assert!(places.len() == 3 && places.is_sorted_by(|first, second| first < second), "{places:?}");
}
