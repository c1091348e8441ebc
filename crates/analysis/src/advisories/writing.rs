//! Whether a text is English prose at all, whichever analyses run.

use super::{Advisories, AdvisoryCode, percent};
use text::Signals;

const LEAST_FLUENCY: f64 = -0.05;

pub fn advise_on_writing(signals: &Signals, advisories: &mut Advisories) {
    if signals.words < Signals::FEWEST_WORDS {
        let detail = format!(
            "The essay has {} words; under {} the measures are unsteady, and one that needs more words is null.",
            signals.words,
            Signals::FEWEST_WORDS
        );
        advisories.add(AdvisoryCode::TooShort, detail);
    }
    if is_not_english(signals) {
        let share = percent(signals.english);
        let detail = format!("Only {share} of the text is English words, and every analysis assumes English.");
        advisories.add(AdvisoryCode::NotEnglish, detail);
    } else if signals.words >= Signals::FEWEST_WORDS && signals.fluency < LEAST_FLUENCY {
        advisories.add(AdvisoryCode::Scrambled, "The words do not follow each other as they do in sentences.");
    }
}

pub fn is_not_english(signals: &Signals) -> bool {
    signals.words > 0 && signals.english < Signals::LEAST_ENGLISH
}
