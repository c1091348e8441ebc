//! Passages on another subject, filler, nonsense and lists of words. A small network weighs each word in its place.
//!
//! It compares an essay with its own prompt's texts and essays, and with how common words are in English.

use std::ops::Range;
use std::sync::LazyLock;

use super::runs::best_runs;
use super::topic::{is_telling, surprisal};
use super::{Finding, SetAsideReason, Text, Topic, Weight};
use crate::sources::{Given, stem};
use crate::subject::Subject;
use learn::learners::{Inputs, Judge, inputs};
use text::Kind;

/// A word's neighbours are those of its sentence within so many words.
const REACH: usize = 7;
/// No one word is proof. In log odds.
const SUREST: f32 = 3.9;
const BORDER_COST: f32 = 10.0;
/// The evidence that a passage needs, and that which makes it glaring.
const PASSAGE_COST: f32 = 40.0;
const GLARING: f32 = 130.0;

static JUDGE: LazyLock<Judge<(Setting, Traits, Around)>> = LazyLock::new(|| {
    let stored = serde_json::from_str(include_str!("../../../models/off-task.json"));
    Judge::new("off_task", stored.expect("the bundled judge is JSON")).expect("the bundled judge fits this build")
});

inputs! {
    /// What there is to go by.
    pub struct Setting {
        essays,
        usual_lift,
        usual_unseen,
        source_words,
        question_words,
    }
}

inputs! {
    pub struct Traits {
        surprisal,
        is_misspelled,
        is_telling,
        is_common,
        lift,
        stem_lift,
        /// It is telling, and no other essay has it.
        is_unseen,
        /// The essays that have it after the word before.
        pair_count,
        /// These three count for telling words only.
        in_sources,
        in_question,
        nearness,
        association,
        follows_comma,
    }
}

inputs! {
    /// The means over a word's neighbours.
    pub struct Around {
        around_surprisal,
        around_misspelled,
        around_telling,
        around_common,
        around_lift,
        around_stem_lift,
        around_unseen,
        around_pair_count,
        around_in_sources,
        around_in_question,
        around_nearness,
        around_association,
        around_commas,
        neighbours,
    }
}

pub(super) fn find(text: &Text, subject: &Subject, topic: &Topic, is_known: bool) -> Vec<Finding> {
    let weigh = |inputs| JUDGE.log_odds(&inputs).clamp(-SUREST, SUREST);
    let evidence: Vec<_> = describe(text, subject, topic, is_known).map(weigh).collect();
    let finding = |words: Range<usize>| {
        let is_glaring = evidence[words.clone()].iter().sum::<f32>() >= GLARING;
        Finding {
            words,
            reason: SetAsideReason::OffTask,
            weight: if is_glaring { Weight::Glaring } else { Weight::Suspected },
        }
    };
    best_runs(&evidence, &text.borders, PASSAGE_COST, BORDER_COST).into_iter().map(finding).collect()
}

/// For the judge's trainer: the names of its inputs, and each word's offset and inputs.
pub fn word_inputs(subject: &Subject, topic: &Topic) -> (Vec<&'static str>, Vec<Vec<f32>>) {
    let text = Text::new(&subject.document);
    let row = |(at, inputs): (usize, (Setting, Traits, Around))| {
        let mut row = vec![text.words[at].span.start as f32];
        inputs.each(&mut |value| row.push((value * 100.0).round() / 100.0));
        row
    };
    (<(Setting, Traits, Around)>::names(), describe(&text, subject, topic, false).enumerate().map(row).collect())
}

fn describe<'a>(
    text: &'a Text,
    subject: &Subject,
    topic: &Topic,
    is_known: bool,
) -> impl Iterator<Item = (Setting, Traits, Around)> + use<'a> {
    let nothing = Given::default();
    let given = subject.prompt.map_or([&nothing; 2], |prompt| [&prompt.source_wording, &prompt.question_wording]);
    let setting = Setting {
        essays: (topic.essays as f32).ln_1p(),
        usual_lift: topic.usual[0],
        usual_unseen: topic.usual[1],
        source_words: (given[0].stems.len().min(700) as f32).ln_1p(),
        question_words: (given[1].stems.len().min(100) as f32).ln_1p(),
    };
    for pair in text.words.windows(2) {
        topic.prefetch(pair[1].term);
        topic.prefetch(stem(text.document, pair[1]));
        topic.prefetch(pair[0].term.then(pair[1].term));
    }
    let traits: Vec<_> = (0..text.words.len()).map(|at| traits(text, at, subject, topic, is_known, given)).collect();
    (0..traits.len()).map(move |at| {
        let is_near = |other: &usize| text.sentences[*other] == text.sentences[at];
        let first = (at.saturating_sub(REACH)..at).find(is_near).unwrap_or(at);
        let last = (at..traits.len().min(at + REACH + 1)).rfind(is_near).unwrap_or(at);
        (setting, traits[at], around(&traits[first..=last]))
    })
}

fn traits(text: &Text, at: usize, subject: &Subject, topic: &Topic, is_known: bool, given: [&Given; 2]) -> Traits {
    let word = text.words[at];
    let models = subject.models();
    let stem = stem(text.document, word);
    let count = topic.count(word.term, is_known);
    let is_telling = is_telling(word);
    let before = text.places[at].checked_sub(1).map(|place| &text.document.tokens[place]);
    let pair_count = at.checked_sub(1).map_or(0.0, |last| topic.count(text.words[last].term.then(word.term), is_known));
    Traits {
        surprisal: surprisal(word),
        is_misspelled: f32::from(word.kind != Kind::Word || word.entry.is_none_or(|entry| !entry.is_spelled_right())),
        is_telling: f32::from(is_telling),
        is_common: f32::from(word.entry.is_some_and(|entry| entry.rank() < 100)),
        lift: topic.lift(word, count, is_known),
        stem_lift: topic.lift(word, topic.count(stem, is_known), is_known),
        is_unseen: f32::from(is_telling && count == 0.0),
        // A pair that one essay alone has is not kept.
        pair_count: pair_count.max(1.0).ln(),
        in_sources: f32::from(is_telling && given[0].stems.contains(&stem)),
        in_question: f32::from(is_telling && given[1].stems.contains(&stem)),
        nearness: if is_telling { topic.nearness(word, &models.thesaurus) } else { 0.0 },
        association: before.map_or(0.0, |before| models.fluency.association(before.entry, word.entry)),
        follows_comma: f32::from(before.is_some_and(|before| text.document.folded(before) == ",")),
    }
}

fn around(words: &[Traits]) -> Around {
    let count = words.len() as f32;
    let mean = |of: fn(&Traits) -> f32| words.iter().map(of).sum::<f32>() / count;
    Around {
        around_surprisal: mean(|word| word.surprisal),
        around_misspelled: mean(|word| word.is_misspelled),
        around_telling: mean(|word| word.is_telling),
        around_common: mean(|word| word.is_common),
        around_lift: mean(|word| word.lift),
        around_stem_lift: mean(|word| word.stem_lift),
        around_unseen: mean(|word| word.is_unseen),
        around_pair_count: mean(|word| word.pair_count),
        around_in_sources: mean(|word| word.in_sources),
        around_in_question: mean(|word| word.in_question),
        around_nearness: mean(|word| word.nearness),
        around_association: mean(|word| word.association),
        around_commas: mean(|word| word.follows_comma),
        neighbours: count.ln(),
    }
}
