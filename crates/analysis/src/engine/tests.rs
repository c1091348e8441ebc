use std::sync::LazyLock;

use serde_json::json;

use super::{EssayResult, Findings};
use crate::advisories::AdvisoryCode;
use crate::engine::{Analysis, Evidence, Figures, FirstLanguage, Output, Registered, ScorePrediction, SourceUse, Task};
use crate::essay::{Essay, PromptSpec};
use crate::sources::{CopyKind, Models};
use crate::subject::{Prompt, Subject};
use text::{Fluency, Format};

static SPEC: LazyLock<PromptSpec> = LazyLock::new(|| {
    let mut prompts: Vec<serde_json::Map<_, _>> =
        serde_json::from_str(include_str!("../../../../samples/prompt.json")).unwrap();
    prompts[0].remove("id");
    serde_json::from_value(prompts.remove(0).into()).unwrap()
});
pub static PROMPT: LazyLock<Prompt> = LazyLock::new(|| Prompt::new(&SPEC, 1));

pub fn essays() -> impl Iterator<Item = Essay> {
    include_str!("../../../../samples/essays.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn analyse(text: &str, format: Format) -> (Figures, Evidence) {
    Task { prompt: Some(&PROMPT), similarity: true, ..Task::default() }.analyse(text, format)
}

#[test]
fn each_advisory_fires_on_an_essay_that_deserves_it() {
    use AdvisoryCode::*;
    let honest = essays().next().unwrap().text;
    let backwards = honest.split(' ').rev().collect::<Vec<_>>().join(" ");
    let paper: Essay = serde_json::from_str(include_str!("../../../../samples/paper.jsonl")).unwrap();
    assert_eq!(analyse(&honest, Format::Text).0.advisories, []);
    for (text, code) in [
        ("Groups are good.", TooShort),
        ("The group, the members and the work", NoClauses),
        ("Los grupos trabajan mejor porque cada miembro aporta conocimientos distintos.", NotEnglish),
        ("小组工作更好,因为每个成员都有不同的知识。", NotEnglish),
        (&backwards, Scrambled),
        (&paper.text, OffTopic),
        (&SPEC.sources[0].text, Copied),
        (SPEC.instructions.as_ref().unwrap(), RestatesQuestion),
        (&[&honest[..]; 2].join(" "), Repetitive),
    ] {
        let advisories = analyse(text, Format::Text).0.advisories;
        assert!(advisories.iter().any(|advisory| advisory.code == code), "{code:?}: {advisories:?}");
    }
}

#[test]
fn typography_spacing_line_ends_and_markup_change_no_figure() {
    let wrap = |text: &str| {
        text.split(' ').collect::<Vec<_>>().chunks(7).map(|line| line.join(" ")).collect::<Vec<_>>().join("\r\n")
    };
    for essay in essays().take(16) {
        let text = format!("{} They don't agree - it's a café's \"fine\" plan...", essay.text);
        let expected = analyse(&text, Format::Text).0.similarity;
        let html = format!(
            "<p>{}</p>",
            html_escape::encode_quoted_attribute(&text).replace("group", "<b>gro</b>up").replace('\n', "<br>")
        );
        for (variant, format) in [
            (
                text.replace('\'', "’").replace(" \"", " “").replace('"', "”").replace(" - ", "—").replace("...", "…"),
                Format::Text,
            ),
            (
                text.replace(' ', "\u{a0} ").replace("ou", "o\u{ad}u").replace('é', "e\u{301}").replace("fi", "ﬁ"),
                Format::Text,
            ),
            (text.replace(", ", ",").replace(". T", ".T"), Format::Text),
            (wrap(&text), Format::Text),
            (html, Format::Html),
        ] {
            assert_eq!(analyse(&variant, format).0.similarity, expected, "{variant}");
        }
    }
}

#[test]
fn earlier_essays_change_no_figure() {
    for essay in essays().take(6) {
        let unused = Prompt::new(&SPEC, 1);
        let first =
            Task { prompt: Some(&unused), similarity: true, ..Task::default() }.analyse(&essay.text, Format::Text);
        assert_eq!([(); 2].map(|()| analyse(&essay.text, Format::Text)), [first.clone(), first]);
    }
}

#[test]
fn evidence_adds_up_to_the_figures() {
    for essay in essays() {
        let (analysis, evidence) = analyse(&essay.text, Format::Text);
        let combined = analysis.similarity.unwrap().combined;
        let evidence = evidence.get::<SourceUse>().unwrap();
        let [matched, total] = [true, false].map(|matched| {
            evidence
                .clauses
                .iter()
                .map(|clause| clause.weight * if matched { clause.strength } else { 1.0 })
                .sum::<f32>()
        });
        assert!((f64::from(matched / total) - combined.paraphrase.unwrap()).abs() < 1e-5);
        let copied: u32 = evidence.copied.iter().filter(|run| run.kind == CopyKind::Copied).map(|run| run.words).sum();
        assert_eq!(Some(f64::from(copied) / analysis.words as f64), combined.copied);
    }
}

#[test]
fn a_long_quotation_is_not_called_copying() {
    let passage = SPEC.sources[0].text.split("\n\n").nth(1).unwrap();
    let is_called_copied = |text: String| {
        analyse(&text, Format::Text).0.advisories.iter().any(|advisory| advisory.code == AdvisoryCode::Copied)
    };
    assert!(is_called_copied(format!("The author writes: {passage} I doubt it.")));
    assert!(!is_called_copied(format!("The author writes: “{passage}” I doubt it.")));
}

#[test]
fn what_a_later_release_stored_is_passed_on_and_kept() {
    let stored = json!({
        "engine": super::ENGINE_VERSION, "words": 3, "similarity": null,
        "native_language": {"model": "m", "version": "1", "language": null, "abstained": "later", "probabilities": {}},
        "predicted_score": {"value": 3, "raw": 3.0, "scorer": 1, "needs_review": false, "concerns": []},
        "tone": {"status": "warm"},
        "advisories": [{"code": "later", "detail": "New.", "severity": 2}],
        "versions": {"predicted_score": 99, "tone": 1},
    });
    let findings = Findings::from_stored(&stored.to_string()).unwrap();
    assert_eq!(findings.advisories.codes(), ["later"]);
    assert!(findings.get::<FirstLanguage>().is_some());
    assert!(findings.has("predicted_score") && findings.get::<ScorePrediction>().is_none());

    let task = Task { prompt: Some(&PROMPT), similarity: true, ..Default::default() };
    assert!(task.adds_to(&findings));
    let added = task.examine_lacking("Teams share risk.", Format::Text, &findings);
    let mut result = EssayResult::new("e".to_owned(), &Essay::default(), None, findings);
    result.complete(added);
    assert!(result.findings.get::<SourceUse>().is_some() && !task.adds_to(&result.findings));
    let again: serde_json::Value = serde_json::from_str(&result.findings.to_stored()).unwrap();
    for kept in ["/tone", "/native_language", "/predicted_score", "/advisories/0", "/versions/tone"] {
        assert_eq!(again.pointer(kept), stored.pointer(kept), "{kept}");
    }
}

#[test]
fn a_new_analysis_needs_only_its_types_and_its_work() {
    #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
    struct Counts {
        questions: usize,
    }
    struct Questions;
    impl Analysis for Questions {
        const NAME: &'static str = "asking";
        const VERSION: u32 = 4;
        type Figures = Counts;
        type Evidence = Vec<text::Span>;

        fn applies(_: &Task) -> bool {
            true
        }

        fn run(_: &Task, subject: &Subject, output: &mut Output<Self>) {
            let marks = subject.document.tokens.iter().filter(|token| subject.document.folded(token) == "?");
            let spans: Vec<_> = marks.map(|token| token.span).collect();
            output.report(&Counts { questions: spans.len() }, &spans);
        }
    }

    let (findings, evidence) = Task::default().run(&[&Questions], "Why?", Format::Text, None);
    let findings = Findings::from_stored(&findings.to_stored()).unwrap();
    let evidence = super::Evidence::from_stored(&evidence.to_stored()).unwrap();
    assert_eq!(json!(evidence), json!({"asking": [{"start": 3, "end": 4}]}));
    let [column] = &Questions.export_columns(&Default::default())[..] else { panic!("one column") };
    assert_eq!((column.header.as_str(), (column.cell)(&findings.as_json("asking", 4))), ("asking.questions", json!(1)));
    let mut components = Vec::new();
    Questions.figures_schema(&mut components);
    assert_eq!(components[0].0, "Counts");
}

#[test]
fn the_engine_reads_with_the_models_that_it_is_given() {
    // No word has a class of its own, and every pair of neighbours is unnatural.
    static NOTHING_FOLLOWS: [u8; 9] = [0, 0, 0, 0, 1, 0, 0, 0, -16i8 as u8];
    let models = Models { fluency: Fluency::read(&NOTHING_FOLLOWS), ..Models::bundled().clone() };
    let task = Task { models: &models, ..Default::default() };
    assert_eq!(task.examine(&essays().next().unwrap().text, Format::Text).0.advisories.codes(), ["scrambled"]);
}
