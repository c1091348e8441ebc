use super::*;
use crate::essay::{Passage, PromptSpec};
use crate::subject::Prompt;
use text::{Document, Format};

pub fn compare_with(essay: &str, passages: &[(&str, &str)], question: &str) -> Comparison {
    let models = Models::bundled();
    let sources =
        passages.iter().map(|&(name, text)| Passage { name: name.to_owned(), text: text.to_owned() }).collect();
    let spec = PromptSpec { sources, instructions: Some(question.to_owned()), ..PromptSpec::default() };
    let document = Document::new(essay, Format::Text);
    let syntax = models.parser.parse(&document);
    let prose = Prose::new(std::slice::from_ref(&syntax), &models.thesaurus);
    let panel = Panel { judges: &models.judges, record: None };
    Prompt::prepare(&spec, 1, models).sources.unwrap().compare(&document, &syntax, &prose, &panel)
}

fn measures(essay: &str, source: &str) -> Measures {
    compare_with(essay, &[("reading", source)], "").similarity.combined
}

pub fn slice(text: &str, start: u32, end: u32) -> String {
    text.chars().take(end as usize).skip(start as usize).collect()
}

#[test]
fn bleu_has_sacrebleus_values() {
    for (essay, source, expected, tolerance) in [
        ("teams share the risk of failure", "teams spread the risk among all members", 0.152_072, 5e-7),
        ("c b a", "a b c", 0.3969, 5e-5),
        ("Teams", "Teams work well", 0.1353, 5e-5),
        ("Groups fail", "Groups fail", 1.0, 0.0),
        ("Bananas", "Teams work", 0.0, 0.0),
    ] {
        let bleu = measures(essay, source).bleu.unwrap();
        assert!((bleu - expected).abs() <= tolerance, "{essay}: {bleu}");
    }
}

#[test]
fn overlap_counts_distinct_ngrams_and_none_spans_two_sources() {
    assert_eq!(measures("a b a b", "a b c").overlap, [Some(1.0), Some(0.5), Some(0.0), Some(0.0)]);
    assert_eq!(measures("a b", "a b c").overlap[2], None);
    let pooled = compare_with("b c", &[("one", "a b"), ("two", "c d")], "").similarity.combined;
    assert_eq!((pooled.overlap[0], pooled.overlap[1]), (Some(1.0), Some(0.0)));
    assert_eq!(pooled.brevity_penalty, Some((-1.0f64).exp()));
}

#[test]
fn amc_is_a_precision_and_coverage_the_other_direction() {
    let found =
        measures("Teams share the risk.", "Teams share the risk. Managers write long reports. Workers avoid blame.");
    assert_eq!(found.amc, Some(1.0));
    assert!(found.coverage.unwrap() < 0.6);
    assert_eq!(measures("The big red house", "Teams share the risk.").amc, None);
}

#[test]
fn naming_a_source_by_its_title_is_no_copying() {
    let title = "Why the town should keep its bees? Five reasons from a keeper of many years";
    let body = "The bees of the town visit every garden in spring, and the gardens bear more fruit for it.";
    let source = format!("{title}\n\n{body} They cost little to keep, and their honey pays for most of that.");
    let cited = measures(&format!("I read {title} last week."), &source);
    assert!(cited.copied == Some(0.0) && cited.quoted > Some(0.7), "{cited:?}");
    assert_eq!(measures(body, &source).copied, Some(1.0));
    assert_eq!(measures(&source, &source).copied, Some(1.0));
}

#[test]
fn a_passive_lowers_amc_but_not_paraphrase() {
    let found = measures("The plan was rejected by the committee.", "The committee rejected the plan.");
    assert!(found.amc.unwrap() < 0.6, "{found:?}");
    assert_eq!(found.paraphrase, Some(1.0));
}

#[test]
fn the_difference_is_the_first_source_less_the_second() {
    let passages = [("reading", "Teams share the risk."), ("lecture", "Birds eat seeds.")];
    let similarity = compare_with("Teams share the risk.", &passages, "").similarity;
    assert_eq!(
        (similarity.amc_difference, similarity.contrast),
        (Some(1.0), Some(["reading".into(), "lecture".into()]))
    );
    assert_eq!(compare_with("Teams share the risk.", &passages[..1], "").similarity.amc_difference, None);
}

#[test]
fn tells_the_kinds_of_match_apart() {
    let source = "The company bought a large factory. Prices rose quickly. The dog chased the boy.";
    let mut strengths = Vec::new();
    for (essay, kind, matched) in [
        ("The company bought a large factory.", MatchKind::Verbatim, "The company bought a large factory"),
        ("The company purchased a big factory.", MatchKind::Paraphrase, "The company bought a large factory"),
        ("The company did not buy a large factory.", MatchKind::Contradiction, "The company bought a large factory"),
        ("Prices fell quickly.", MatchKind::Contradiction, "Prices rose quickly"),
        ("The boy chased the dog.", MatchKind::None, "The dog chased the boy"),
    ] {
        let evidence = compare_with(essay, &[("reading", source)], "").evidence;
        let clause = &evidence.clauses[0];
        let theirs = evidence.clauses[0].source.as_ref().unwrap();
        assert_eq!((clause.kind, slice(source, theirs.start, theirs.end).as_str()), (kind, matched), "{essay}");
        strengths.push(clause.strength);
    }
    assert!(strengths[2..].iter().all(|contradiction| *contradiction < strengths[1] - 0.2), "{strengths:?}");
}

#[test]
fn text_with_no_clause_is_matched_by_its_words() {
    assert!(measures("A big automobile", "He drove a large car.").paraphrase.unwrap() > 0.7);
}

#[test]
fn quotations_and_the_questions_wording_are_not_copying() {
    let source =
        "A group of people has more knowledge than one person. Members share the blame for every bad decision.";
    let essay = "😀 Why do teams fail? A group of people has more knowledge, since “members share the blame for every bad decision”.";
    let Comparison { similarity, evidence, .. } =
        compare_with(essay, &[("reading", source)], "Explain why do teams fail.");
    let shares = [similarity.combined.copied, similarity.combined.quoted, similarity.combined.question_wording];
    assert_eq!(shares, [7.0, 8.0, 4.0].map(|words| Some(words / 20.0)));
    let runs: Vec<_> =
        evidence.copied.iter().map(|run| (run.kind, slice(essay, run.essay.start, run.essay.end))).collect();
    let expected = [
        (CopyKind::Question, "Why do teams fail"),
        (CopyKind::Copied, "A group of people has more knowledge"),
        (CopyKind::Quoted, "members share the blame for every bad decision"),
    ];
    assert_eq!(runs, expected.map(|(kind, text)| (kind, text.to_owned())));
}

#[test]
fn lists_the_sentences_that_the_essay_missed() {
    let source = "Teams share the risk. Volcanoes destroy villages.";
    let missed = compare_with("The risk is shared by teams.", &[("reading", source)], "").evidence.missed;
    assert_eq!(
        missed.iter().map(|span| slice(source, span.start, span.end)).collect::<Vec<_>>(),
        ["Volcanoes destroy villages."]
    );
}
