//! A program written against the first release. It names every field and variant, so adding one stops it compiling.

use essaylens::*;

fn spec() -> PromptSpec {
    PromptSpec {
        title: None,
        instructions: Some("Say what the committee did.".into()),
        sources: vec![Passage { name: "reading".into(), text: "The committee rejected the plan.".into() }],
        contrast: None,
        score_min: Some(Score(1.0)),
        score_max: Some(Score(5.0)),
    }
}

#[test]
fn every_field_of_the_first_release_is_still_all_there_is() {
    let spec = spec();
    assert!(spec.check(&Default::default()).is_ok() && spec.scores_like(&spec));
    let prompt = Prompt::new(&spec, 3);
    assert_eq!((prompt.version, prompt.scale, prompt.has_sources()), (3, spec.scale(), true));
    let ScorerFile(scorers) = ScorerFile::open(include_bytes!("fixtures/format-1/sample.scorer")).unwrap();
    let model = Model::bundled();
    let task = Task { prompt: Some(&prompt), similarity: true, model: Some(&model), scorer: scorers.values().next() };

    let (analysis, evidence) = task.analyse("The plan was rejected by the committee.", Format::Text);
    let Analysis { engine, words, similarity, native_language, predicted_score, advisories } = analysis;
    assert_eq!((engine.as_str(), words), (ENGINE_VERSION, 7));
    let measures: Measures = similarity.map(|found: Similarity| found.combined).unwrap();
    let values: [Option<f64>; 13] = measures.values();
    assert_eq!((measures.paraphrase, values[8]), (Some(1.0), Some(1.0)));
    assert_eq!(native_language.and_then(|found: NativeLanguage| found.abstained), Some(Abstention::TooShort));
    assert!(predicted_score.is_some_and(|score: PredictedScore| score.concerns.contains(&Concern::UnusualLength)));
    assert_eq!(advisories.first().map(|advisory: &Advisory| advisory.code.name()).as_deref(), Some("too_short"));

    let Evidence { similarity, native_language, predicted_score } = evidence;
    let clause: ClauseMatch = similarity.map(|found: SimilarityEvidence| found.clauses[0].clone()).unwrap();
    assert_eq!((clause.kind, clause.source.map(|span: SourceSpan| span.start)), (MatchKind::Paraphrase, Some(0)));
    assert!(native_language.is_some_and(|spans: Vec<LanguageEvidence>| !spans.is_empty()));
    assert!(
        predicted_score.is_some_and(|parts: Vec<Contribution>| parts.iter().any(|part| part.factor == Factor::Length))
    );
}

#[test]
fn the_first_releases_enums_can_be_matched_in_full() {
    let kind = match Model::open("m", b"not a model").err().unwrap() {
        ModelError::Foreign(kind) => kind,
        ModelError::Newer(_) | ModelError::Damaged(_) => "",
    };
    assert_eq!(kind, "native-language");
    let is_plain = match Format::default() {
        Format::Text => true,
        Format::Html => false,
    };
    assert!(is_plain);
}
