use std::sync::LazyLock;

use super::*;
use crate::similarity::CopyKind;

static SPEC: LazyLock<PromptSpec> = LazyLock::new(|| {
    let mut prompts: Vec<serde_json::Map<_, _>> =
        serde_json::from_str(include_str!("../../samples/prompt.json")).unwrap();
    prompts[0].remove("id");
    serde_json::from_value(prompts.remove(0).into()).unwrap()
});
pub static PROMPT: LazyLock<Prompt> = LazyLock::new(|| Prompt::new(&SPEC, 1));

pub fn essays() -> impl Iterator<Item = Essay> {
    include_str!("../../samples/essays.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn analyse(text: &str, format: Format) -> (Analysis, Evidence) {
    Task { prompt: Some(&PROMPT), similarity: true, ..Task::default() }.analyse(text, format)
}

#[test]
fn each_advisory_fires_on_an_essay_that_deserves_it() {
    use AdvisoryCode::*;
    let honest = essays().next().unwrap().text;
    let backwards = honest.split(' ').rev().collect::<Vec<_>>().join(" ");
    let paper: Essay = serde_json::from_str(include_str!("../../samples/paper.jsonl")).unwrap();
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
        let (combined, evidence) = (analysis.similarity.unwrap().combined, evidence.similarity.unwrap());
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
