//! Passages on another subject, filler, nonsense and lists of words. A small network weighs each sentence.
//!
//! It compares an essay with its own prompt's texts and essays, and with how common words are in English.

use std::ops::Range;
use std::sync::LazyLock;

use super::runs::best_runs;
use super::topic::{is_telling, surprisal};
use super::{Finding, Peers, SetAsideReason, Text, Weight};
use crate::sources::{Given, stem};
use crate::subject::Subject;
use learn::learners::{Inputs, Judge, inputs};
use text::{Kind, Token};

/// A longer sentence is judged in parts.
const LONGEST_SENTENCE: usize = 40;
// Evidence is in log odds. No one sentence is proof.
const SUREST: f32 = 7.0;
const PASSAGE_COST: f32 = 1.5;
/// A passage with less than this share of another's evidence is probably the writer's own.
const FAINT: f32 = 0.1;
/// Of all an essay's passages together, so that scattering them hides nothing.
const GLARING: f32 = 6.0;

static JUDGE: LazyLock<Judge<Sentence>> = LazyLock::new(|| {
    let stored = serde_json::from_str(include_str!("../../../models/off-task.json"));
    Judge::new("off_task", stored.expect("the bundled judge is JSON")).expect("the bundled judge fits this build")
});

inputs! {
    pub struct Sentence {
        /// These five say what there is to go by.
        essays,
        usual_lift,
        usual_unseen,
        source_words,
        question_words,
        words,
        /// These are means over its words.
        surprisal,
        misspelled,
        common,
        commas,
        association,
        lift,
        /// The essays that have the word after the one before.
        pair_count,
        /// These count its telling words only.
        telling,
        stem_lift,
        unseen,
        in_sources,
        in_question,
        /// The cosine of its meaning to the topic's.
        to_topic,
    }
}

/// With the evidence of them all.
pub(super) fn find(text: &Text, subject: &Subject, peers: Peers) -> (Vec<Finding>, f32) {
    let sentences = text.sentences_of_up_to(LONGEST_SENTENCE);
    let weigh = |words| JUDGE.log_odds(&describe(text, words, subject, peers)).clamp(-SUREST, SUREST);
    let evidence: Vec<_> = sentences.iter().map(weigh).collect();
    let runs = best_runs(&evidence, |_| 0.0, PASSAGE_COST);
    let worth = |run: &Range<usize>| evidence[run.clone()].iter().sum::<f32>() - PASSAGE_COST;
    let (total, strongest) = (runs.iter().map(worth).sum(), runs.iter().map(worth).fold(0.0, f32::max));
    let finding = |run: Range<usize>| Finding {
        words: sentences[run.start].start..sentences[run.end - 1].end,
        reason: SetAsideReason::OffTask,
        weight: if total >= GLARING { Weight::Glaring } else { Weight::Suspected },
    };
    (runs.into_iter().filter(|run| worth(run) >= FAINT * strongest).map(finding).collect(), total)
}

/// For the judge's trainer: the names of its inputs, and for each sentence its middle's offset and its inputs.
pub fn sentence_inputs(subject: &Subject, peers: Peers) -> (Vec<&'static str>, Vec<Vec<f32>>) {
    let text = Text::new(&subject.document);
    let row = |words: &Range<usize>| {
        let mut row = vec![text.words[words.start.midpoint(words.end)].span.start as f32];
        describe(&text, words, subject, peers).each(&mut |value| row.push(value));
        row
    };
    (Sentence::names(), text.sentences_of_up_to(LONGEST_SENTENCE).iter().map(row).collect())
}

fn describe(text: &Text, sentence: &Range<usize>, subject: &Subject, peers: Peers) -> Sentence {
    let (document, models, nothing) = (text.document, subject.models(), Given::default());
    let [sources, question] =
        subject.prompt.map_or([&nothing; 2], |prompt| [&prompt.source_wording, &prompt.question_wording]);
    let words = &text.words[sentence.clone()];
    let count = words.len() as f32;
    let mean = |of: &dyn Fn(&Token) -> f32| words.iter().map(|word| of(word)).sum::<f32>() / count;
    let if_telling = |of: &dyn Fn(&Token) -> f32| mean(&|word| if is_telling(word) { of(word) } else { 0.0 });
    let after = |of: &dyn Fn(&Token, &Token) -> f32| {
        let places = text.places[sentence.clone()].iter().filter(|place| **place > 0);
        places.map(|&place| of(&document.tokens[place - 1], &document.tokens[place])).sum::<f32>() / count
    };
    Sentence {
        essays: (peers.topic.essays as f32).ln_1p(),
        usual_lift: peers.topic.usual[0],
        usual_unseen: peers.topic.usual[1],
        source_words: (sources.stems.len().min(700) as f32).ln_1p(),
        question_words: (question.stems.len().min(100) as f32).ln_1p(),
        words: count.ln(),
        surprisal: mean(&surprisal),
        misspelled: mean(&|word| {
            (word.kind != Kind::Word || word.entry.is_none_or(|entry| !entry.is_spelled_right())).into()
        }),
        common: mean(&|word| word.entry.is_some_and(|entry| entry.rank() < 100).into()),
        commas: after(&|before, _| (document.folded(before) == ",").into()),
        association: after(&|before, word| models.fluency.association(before.entry, word.entry)),
        lift: mean(&|word| peers.lift(word, word.term)),
        // A pair that one essay alone has is not kept.
        pair_count: after(&|before, word| peers.count(before.term.then(word.term)).max(1.0).ln()),
        telling: if_telling(&|_| 1.0),
        stem_lift: if_telling(&|word| peers.lift(word, stem(document, word))),
        unseen: if_telling(&|word| (peers.count(word.term) == 0.0).into()),
        in_sources: if_telling(&|word| sources.stems.contains(&stem(document, word)).into()),
        in_question: if_telling(&|word| question.stems.contains(&stem(document, word)).into()),
        to_topic: peers
            .topic
            .nearness(words.iter().filter(|word| is_telling(word)).filter_map(|word| word.entry), &models.thesaurus),
    }
}
