//! Seeded property tests of the whole pipeline.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sha2::{Digest, Sha256};

use super::tests::{PROMPT, essays};
use crate::engine::Task;
use crate::essay::{Essay, Passage, PromptSpec};
use crate::first_language::train::Training;
use crate::first_language::{Adaptation, Model, Recipe};
use crate::generators::{pieces, seeded};
use crate::score::ScorerFile;
use crate::sources::Models;
use crate::subject::Prompt;
use text::{Document, Format, to_conllu};

fn text() -> impl Strategy<Value = String> {
    pieces(
        " | | |\n|. |,|'|\"|“|’|-|—|?|(|)|…|teams |Groups |share |the risk |they |it |who |is |was shared by |not |n't|dont|'s|and |e.g.|3.5|1,000|U.S.|\
        re-|a@b.org|www.|@PERSON1|😀|é|\u{301}|\u{ad}|İ|ß|ﬁ|½|好|<b>|</p>|<!--|<style>|&amp;|&#x1F600;|&#0;|<|WHY ",
        60,
    )
}

static SCORER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let rated: Vec<_> = essays().take(24).filter_map(Essay::into_rated).collect();
    ScorerFile([(String::new(), PROMPT.scorer_training().train(&rated, &|_, _| ()).unwrap())].into()).to_bytes()
});

static MODEL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let msda = learn::learners::MsdaSettings { features: 4, layers: 2, noise: 0.9 };
    let training = Training { recipe: Recipe::Paper, adaptation: Some(Adaptation::Msda), msda, ..Training::default() };
    training.train(&[], &crate::first_language::train::tests::samples(&["a", "b"]), &[], &|_, _| ()).unwrap().file
});

/// Changes some bytes of a model's payload and seals it again, as only a hand-made file would be.
fn tampered(file: &[u8], changes: &[(Index, u8)]) -> Vec<u8> {
    let (mut file, checksum) = (file.to_vec(), file.iter().position(|byte| *byte == b'\n').unwrap() + 5);
    let (head, payload) = file.split_at_mut(checksum + 32);
    changes.iter().for_each(|(at, byte)| *at.get_mut(payload) = *byte);
    head[checksum..].copy_from_slice(&Sha256::digest(payload));
    file
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_gives_bounded_measures_clean_spans_and_a_result_that_reads_back(text in text(), format in select(&[Format::Text, Format::Html][..])) {
        static SCORERS: LazyLock<ScorerFile> = LazyLock::new(|| ScorerFile::read(&SCORER).unwrap());
        let task = Task { prompt: Some(&PROMPT), similarity: true, model: Some(&Model::bundled()), scorer: Some(&SCORERS.0[""]), ..Task::default() };
        let (analysis, evidence) = task.analyse(&text, format);
        for (_, measures) in analysis.similarity.as_ref().unwrap().columns() {
            prop_assert!(measures.values().into_iter().flatten().all(|value| (0.0..=1.0).contains(&value)), "{measures:?}");
        }
        let document = Document::new(&text, format);
        let found = evidence.get::<super::SourceUse>().unwrap();
        let syntax = Models::bundled().parser.parse(&document);
        let spans = syntax.words.iter().map(|word| word.span).chain(found.clauses.iter().map(|clause| clause.essay)).chain(found.copied.iter().map(|run| run.essay));
        prop_assert!(spans.into_iter().all(|span| span.start < span.end && span.end as usize <= text.chars().count()));
        let trees = to_conllu("e", &text, &syntax);
        prop_assert_eq!(trees.matches("\t0\troot\t").count(), syntax.sentences.len());
        let task = crate::engine::Task { prompt: Some(&PROMPT), similarity: true, ..Default::default() };
        let (findings, evidence) = task.examine(&text, format);
        prop_assert_eq!(super::Findings::from_stored(&findings.to_stored()).ok(), Some(findings));
        prop_assert_eq!(super::Evidence::from_stored(&evidence.to_stored()), Some(evidence));
    }

    #[test]
    fn a_text_compared_with_itself_scores_one(text in text()) {
        // On one line, since a heading is a sentence of a source and no part of an essay.
        let text = text.replace(char::is_whitespace, " ");
        let prompt = Prompt::new(&PromptSpec { sources: vec![Passage { name: "self".into(), text: text.clone() }], ..PromptSpec::default() }, 1);
        let measures = Task { prompt: Some(&prompt), similarity: true, ..Task::default() }.analyse(&text, Format::Text).0.similarity.unwrap().combined;
        prop_assert!(measures.values()[..11].iter().flatten().all(|value| *value == 1.0), "{measures:?}");
    }

    #[test]
    fn a_tampered_model_is_refused_or_still_gives_numbers(changes in prop::collection::vec(any::<(Index, u8)>(), 1..3)) {
        let model = Model::read("m", &tampered(&MODEL, &changes)).ok();
let scorers = ScorerFile::read(&tampered(&SCORER, &changes)).ok();
        let task = Task { model: model.as_ref(), scorer: scorers.as_ref().and_then(|file| file.0.values().next()), ..Task::default() };
        let analysis = task.analyse("We write aa here, as people do.", Format::Text).0;
        prop_assert!(analysis.native_language.is_none_or(|found| (found.probabilities.values().sum::<f64>() - 1.0).abs() < 1e-9));
        prop_assert!(analysis.predicted_score.is_none_or(|score| score.raw.is_finite()));
    }
}
