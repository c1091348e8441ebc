//! What a fitted scorer says of an essay, and of itself.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const ELSEWHERE: &str = "The volcano erupted in spring and covered the valley with ash. Farmers moved their cattle to \
    the coast, where fishing boats carried them to the islands. Geologists measured the lava every morning, and the \
    airport stayed closed until the autumn rains had washed the runway. Later the soil grew rich, and vineyards now \
    climb the slopes above the harbour.";

struct Fitted {
    folder: TempDir,
    report: Value,
}

impl Fitted {
    fn new(prompt: &Value, essays: impl IntoIterator<Item = Value>) -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = essaylens();
        command.args(["scorer", "train", "-", "--prompts"]).arg(save_prompt(&folder, prompt));
        let printed = stdout(command.arg("--out").arg(folder.path().join("model")), &to_lines(essays));
        Self { folder, report: serde_json::from_str::<Value>(&printed).unwrap()[PROMPT].take() }
    }

    fn score(&self, prompt: &Value, essays: impl IntoIterator<Item = Value>) -> Vec<Value> {
        score(prompt, Some(self.folder.path().join("model")), essays)
    }
}

fn save_prompt(folder: &TempDir, prompt: &Value) -> PathBuf {
    let path = folder.path().join("prompts.json");
    std::fs::write(&path, json!([with(prompt.clone(), json!({"id": PROMPT}))]).to_string()).unwrap();
    path
}

fn score(prompt: &Value, scorer: Option<PathBuf>, essays: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let folder = TempDir::new().unwrap();
    let mut command = essaylens();
    command.args(["score", "-", "--evidence", "--no-native-language", "--prompts"]).arg(save_prompt(&folder, prompt));
    command.args(scorer.iter().flat_map(|path| ["--scorer".as_ref(), path.as_os_str()]));
    parse_lines(&stdout(&mut command, &to_lines(essays)))
}

fn known() -> Vec<Value> {
    sample_essays().into_iter().step_by(2).collect()
}

fn unseen() -> Vec<Value> {
    sample_essays().into_iter().skip(1).step_by(2).map(|essay| unscored(&essay["text"])).collect()
}

fn unscored(text: &Value) -> Value {
    json!({"prompt": PROMPT, "text": text})
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

static FITTED: LazyLock<Fitted> = LazyLock::new(|| Fitted::new(&sample_prompt(), known()));

/// An essay that raters gave 4, and the same with a further paragraph: the result of each, and that paragraph's span.
fn padded_with(padding: &str) -> ([Value; 2], Value) {
    let honest = sample_essays().into_iter().skip(1).step_by(2).find(|essay| essay["score"] == 4).unwrap();
    let honest = honest["text"].as_str().unwrap();
    let padding = padding.replace("{essay}", honest);
    let texts = [json!(honest), json!(format!("{honest}\n\n{padding}"))];
    let start = honest.chars().count() + 2;
    let results = FITTED.score(&sample_prompt(), texts.iter().map(unscored)).try_into().unwrap();
    (results, json!({"start": start, "end": start + padding.chars().count()}))
}

fn factor<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["evidence"]["predicted_score"].as_array().unwrap().iter().find(|part| part["factor"] == name).unwrap()
}

#[test]
fn a_long_repeat_or_copy_is_set_aside_and_leaves_the_score_as_it_was() {
    let prompt = sample_prompt();
    for (padding, reason) in [(prompt["sources"][0]["text"].as_str().unwrap(), "copied"), ("{essay}", "repeated")] {
        let ([before, after], span) = padded_with(padding);
        assert_eq!(before["predicted_score"]["set_aside"], 0.0);
        let [before_raw, after_raw] = [&before, &after].map(|result| number(&result["predicted_score"]["raw"]));
        // The key points are judged on the whole essay.
        assert!((before_raw - after_raw).abs() < 0.25 && after["predicted_score"]["needs_review"] == true, "{after}");
        assert_holds(&factor(&after, "set_aside")["passages"], &json!([with(span, json!({"reason": reason}))]), reason);
    }
}

#[test]
fn sentences_on_another_subject_go_to_a_person_when_they_are_scattered() {
    let honest = sample_essays().into_iter().skip(1).step_by(2).find(|essay| essay["score"] == 4).unwrap();
    let foreign = ELSEWHERE.split_inclusive('.').chain(std::iter::repeat(""));
    let mingled = honest["text"].as_str().unwrap().split_inclusive('.').zip(foreign);
    let text: String = mingled.flat_map(|(own, foreign)| [own, " ", foreign]).collect();
    let result = &FITTED.score(&sample_prompt(), [unscored(&json!(text))])[0];
    assert_holds(&result["predicted_score"], &json!({"concerns": ["padded"], "set_aside": 0.0}), "the score");
}

#[test]
fn a_long_question_that_is_pasted_whole_goes_to_a_person_though_it_quotes_a_source() {
    let prompt = sample_prompt();
    let quoted: Vec<_> = prompt["sources"][0]["text"].as_str().unwrap().split(' ').take(35).collect();
    let question = format!("Read these lines: \"{}\". {}", quoted.join(" "), prompt["instructions"].as_str().unwrap());
    let prompt = with(prompt, json!({"instructions": question}));
    let honest = sample_essays().into_iter().skip(1).step_by(2).find(|essay| essay["score"] == 4).unwrap();
    let pasted = json!(format!("{question}\n\n{}", honest["text"].as_str().unwrap()));
    let results = Fitted::new(&prompt, known()).score(&prompt, [&honest["text"], &pasted].map(unscored));
    assert_eq!(results[0]["predicted_score"]["concerns"], json!([]));
    assert_holds(&factor(&results[1], "concerns")["suspected"], &json!([{"reason": "question"}]), "the evidence");
}

#[test]
fn a_suspected_passage_goes_to_a_person_and_is_neither_cut_nor_told_to_the_student() {
    let ([_, result], span) = padded_with(ELSEWHERE);
    assert_holds(&result["predicted_score"], &json!({"concerns": ["padded"], "set_aside": 0.0}), "the score");
    assert_holds(factor(&result, "concerns"), &json!({"points": 0.0, "suspected": [span]}), "the evidence");
    assert!(!result["evidence"]["advice"].to_string().contains("off_task"), "{result}");
}

#[test]
fn an_interval_holds_its_score_and_most_raters() {
    let results = FITTED.score(&sample_prompt(), sample_essays().into_iter().skip(1).step_by(2));
    let mut held = 0;
    for result in &results {
        let score = &result["predicted_score"];
        let interval = number(&score["interval"][0])..=number(&score["interval"][1]);
        assert!(interval.contains(&number(&score["value"])) && interval.end() - interval.start() < 2.5, "{score}");
        assert!((0.001..1.0).contains(&number(&score["confidence"])) && score["provisional"] == false, "{score}");
        held += usize::from(interval.contains(&number(&result["score"])));
    }
    assert!(3 * held >= 2 * results.len(), "{held} of {}", results.len());
}

#[test]
fn a_report_opens_with_a_verdict_and_says_how_unsure_it_is() {
    let report = &FITTED.report;
    assert_eq!(report.as_object().unwrap().keys().next().unwrap(), "verdict");
    assert_eq!(report["verdict"]["level"], "with_review");
    assert!(report["verdict"]["next"][0].as_str().unwrap().contains("more essays"), "{report}");
    assert!((0.001..0.05).contains(&number(&report["gain_from_ten_more"])), "{report}");
    let likely = number(&report["intervals"]["qwk"][0])..number(&report["intervals"]["qwk"][1]);
    assert!(likely.contains(&number(&report["agreement"]["qwk"])), "{report}");
    assert_holds(&report["learning_curve"], &json!([{"essays": 10}, {"essays": 19}]), "the curve");
    assert_eq!(report["review_curve"][0]["exact"], report["agreement"]["exact"]);
}

#[test]
fn a_sheet_uploaded_twice_does_not_flatter_the_report() {
    let arbitrary =
        |(at, essay): (usize, &Value)| json!({"prompt": PROMPT, "text": essay["text"], "score": 1 + at * 7 % 5});
    let essays: Vec<_> = known().iter().enumerate().map(arbitrary).collect();
    let edited = |essay: &Value| {
        let text = format!("My answer: {}", essay["text"].as_str().unwrap().replacen(" the ", " that ", 2));
        with(essay.clone(), json!({"text": text}))
    };
    let report = Fitted::new(&sample_prompt(), essays.iter().map(edited).chain(essays.clone())).report;
    assert_eq!(report["duplicates"], 24);
    assert!(number(&report["agreement"]["qwk"]) < 0.4 && report["verdict"]["level"] == "not_ready", "{report}");
}

#[test]
fn one_fit_predicts_each_trait_on_its_own_scale() {
    let traits = json!([{"name": "ideas", "min": 0, "max": 100}, {"name": "style"}, {"name": "voice"}]);
    let prompt = with(sample_prompt(), json!({"traits": traits}));
    let rated = known().into_iter().enumerate().map(|(at, mut essay)| {
        let score = number(&essay["score"]);
        essay["traits"] = json!({"ideas": 18.0 * score + at as f64 % 7.0});
        if at > 2 {
            essay["traits"]["style"] = json!((score - 0.5).max(1.0));
        }
        essay
    });
    let fitted = Fitted::new(&prompt, rated);
    let reported = json!([{"name": "ideas", "essays": 24, "scale": [0.0, 100.0]}, {"name": "style", "essays": 21}]);
    assert_holds(&fitted.report["traits"], &reported, "traits");
    assert!(number(&fitted.report["traits"][0]["agreement"]["qwk"]) > 0.7, "{}", fitted.report);
    assert!(fitted.report["flags"].to_string().contains("`voice` is not predicted"));
    let results = fitted.score(&prompt, unseen());
    let values = |name: &'static str| {
        results.iter().map(move |result| number(&result["predicted_score"]["traits"][name]["value"]))
    };
    assert!(values("ideas").any(|value| value > 60.0) && values("ideas").all(|value| value <= 100.0));
    assert!(values("style").any(|value| value.fract() == 0.5));
}

#[test]
fn a_suggestion_is_the_total_of_its_traits_where_the_rubric_says_so() {
    let traits = json!([{"name": "ideas", "min": 1, "max": 5}, {"name": "style", "min": 1, "max": 5}]);
    let prompt = with(sample_prompt(), json!({"traits": traits, "total": "sum", "score_min": 2, "score_max": 10}));
    let rated = known().into_iter().enumerate().map(|(at, essay)| {
        let ideas = number(&essay["score"]);
        let style = (ideas - (at % 2) as f64).max(1.0);
        json!({"prompt": PROMPT, "text": essay["text"], "score": ideas + style, "traits": {"ideas": ideas, "style": style}})
    });
    for result in Fitted::new(&prompt, rated).score(&prompt, unseen()) {
        let score = &result["predicted_score"];
        let total = number(&score["traits"]["ideas"]["value"]) + number(&score["traits"]["style"]["value"]);
        assert_eq!(number(&score["value"]), total, "{score}");
        assert!((number(&score["interval"][0])..=number(&score["interval"][1])).contains(&total), "{score}");
    }
}

#[test]
fn a_changed_scale_gets_scores_on_that_scale() {
    let prompt = with(sample_prompt(), json!({"score_min": 100, "score_max": 500}));
    let before = FITTED.score(&sample_prompt(), unseen());
    for (before, after) in before.iter().zip(FITTED.score(&prompt, unseen())) {
        let expected = (100.0 * number(&before["predicted_score"]["raw"])).clamp(100.0, 500.0);
        assert!((number(&after["predicted_score"]["value"]) - expected).abs() < 1.0, "{after}");
        assert!(after["advisories"].to_string().contains("scorer_outdated"));
    }
    let old = score(&prompt, Some(in_repository("tests/fixtures/format-1/sample.scorer")), unseen());
    assert!(old.iter().any(|result| number(&result["predicted_score"]["value"]) > 300.0));
    assert_eq!(old[0]["predicted_score"]["confidence"], Value::Null);
}

#[test]
fn six_essays_are_enough_and_a_group_of_one_gets_no_figures() {
    let mut essays: Vec<_> = sample_essays().into_iter().step_by(8).collect();
    essays[0]["group"] = json!("alone");
    let report = Fitted::new(&sample_prompt(), essays).report;
    assert_holds(&report["groups"][0], &json!({"group": "alone", "n": 1, "dsm": null, "agreement": null}), "groups");
    assert!(report["essays"] == 6 && !report["flags"].to_string().contains("alone"), "{report}");
}

#[test]
fn a_prompt_that_asks_for_it_gets_provisional_scores_without_a_scorer() {
    assert_eq!(score(&sample_prompt(), None, unseen())[0]["predicted_score"], Value::Null);
    let prompt = with(sample_prompt(), json!({"provisional_scores": true}));
    let results = score(&prompt, None, sample_essays());
    let mean_raw = |levels: [u8; 2]| {
        let own = results.iter().filter(|result| levels.iter().any(|level| result["score"] == *level));
        let raws: Vec<_> = own.map(|result| number(&result["predicted_score"]["raw"])).collect();
        raws.iter().sum::<f64>() / raws.len() as f64
    };
    assert!(mean_raw([4, 5]) > mean_raw([1, 2]) + 0.5);
    assert_holds(&results[0]["predicted_score"], &json!({"provisional": true, "scorer": 0}), "the score");
    assert_eq!(FITTED.score(&prompt, unseen())[0]["predicted_score"]["provisional"], false);
}

#[test]
fn a_format_1_report_advises_a_refit() {
    let mut command = essaylens();
    command.args(["scorer", "report"]).arg(in_repository("tests/fixtures/format-1/sample.scorer"));
    assert_eq!(serde_json::from_str::<Value>(&stdout(&mut command, "")).unwrap()[PROMPT]["verdict"]["level"], "refit");
}
