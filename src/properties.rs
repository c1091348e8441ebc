//! Seeded property tests across the layers. PROPTEST_CASES and PROPTEST_RNG_SEED turn them into a long fuzzing run.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};

use crate::corpus::tests::{CELLS, read, workbook};
use crate::engine::tests::{PROMPT, essays};
use crate::engine::{Analysis, Essay, Evidence, Passage, Prompt, PromptSpec, Task};
use crate::nli::{Adaptation, Model, Recipe, Training};
use crate::scoring::ScorerFile;
use crate::syntax::{Syntax, to_conllu};
use crate::text::{Document, Format};

fn seeded() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random { ProptestConfig { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}

fn pieces(listed: &'static str, most: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => select(listed.split('|').collect::<Vec<_>>()).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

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
    let msda = crate::learn::MsdaSettings { features: 4, layers: 2, noise: 0.9 };
    let training = Training { recipe: Recipe::Paper, adaptation: Some(Adaptation::Msda), msda, ..Training::default() };
    training.train(&[], &crate::nli::tests::samples(&["a", "b"]), &[], &|_, _| ()).unwrap().file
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
        static SCORERS: LazyLock<ScorerFile> = LazyLock::new(|| ScorerFile::open(&SCORER).unwrap());
        let task = Task { prompt: Some(&PROMPT), similarity: true, model: Some(&Model::bundled()), scorer: Some(&SCORERS.0[""]) };
        let (analysis, evidence) = task.analyse(&text, format);
        for (_, measures) in analysis.similarity.as_ref().unwrap().columns() {
            prop_assert!(measures.values().into_iter().flatten().all(|value| (0.0..=1.0).contains(&value)), "{measures:?}");
        }
        let (document, found) = (Document::new(&text, format), evidence.similarity.as_ref().unwrap());
        let syntax = Syntax::new(&document);
        let spans = syntax.words.iter().map(|word| word.span).chain(found.clauses.iter().map(|clause| clause.essay)).chain(found.copied.iter().map(|run| run.essay));
        prop_assert!(spans.into_iter().all(|span| span.start < span.end && span.end as usize <= text.chars().count()));
        let trees = to_conllu("e", &text, &syntax);
        prop_assert_eq!(trees.matches("\t0\troot\t").count(), syntax.sentences.len());
        prop_assert_eq!(&serde_json::from_str::<Analysis>(&serde_json::to_string(&analysis).unwrap()).unwrap(), &analysis);
        prop_assert_eq!(postcard::from_bytes::<Evidence>(&postcard::to_stdvec(&evidence).unwrap()).unwrap(), evidence);
    }

    #[test]
    fn a_text_compared_with_itself_scores_one(text in text()) {
        let prompt = Prompt::new(&PromptSpec { sources: vec![Passage { name: "self".into(), text: text.clone() }], ..PromptSpec::default() }, 1);
        let measures = Task { prompt: Some(&prompt), similarity: true, ..Task::default() }.analyse(&text, Format::Text).0.similarity.unwrap().combined;
        prop_assert!(measures.values()[..11].iter().flatten().all(|value| *value == 1.0), "{measures:?}");
    }

    #[test]
    fn a_text_file_is_read_or_refused_with_a_cause(file in pieces("text|id|score|submitted_at|metadata.k|,|;|\t|\"|\n|\r|{\"text\":|[|{|}|]|3,5|1E+9|2026-03-02| |\u{feff}|\0", 40)) {
        prop_assert!(read(file.as_bytes()).map_or_else(|cause| cause.contains(": "), |rows| rows.is_array()));
    }

    #[test]
    fn a_damaged_workbook_is_read_or_refused_with_a_cause(
        rows in pieces("<row r=\"4\">|</row>|<c r=\"C4\"|<c r=\"ZZZZZZZZ9\"|<c r=\"C0\"|<c| t=\"s\"| t=\"d\"| s=\"9\"|>|<v>|</v>|</c>|99999999999|-1|1e999|7", 24),
        changes in prop::collection::vec(any::<(Index, u8)>(), 0..3),
    ) {
        let mut file = workbook(&(rows + CELLS));
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut file) = *byte);
        prop_assert!(read(&file).map_or_else(|cause| cause.contains(": "), |rows| rows.is_array()));
    }

    #[test]
    fn a_tampered_model_is_refused_or_still_gives_numbers(changes in prop::collection::vec(any::<(Index, u8)>(), 1..3)) {
        let (model, scorers) = (Model::open("m", &tampered(&MODEL, &changes)).ok(), ScorerFile::open(&tampered(&SCORER, &changes)).ok());
        let task = Task { model: model.as_ref(), scorer: scorers.as_ref().and_then(|file| file.0.values().next()), ..Task::default() };
        let analysis = task.analyse("We write aa here, as people do.", Format::Text).0;
        prop_assert!(analysis.native_language.is_none_or(|found| (found.probabilities.values().sum::<f64>() - 1.0).abs() < 1e-9));
        prop_assert!(analysis.predicted_score.is_none_or(|score| score.raw.is_finite()));
    }
}
