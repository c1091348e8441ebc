//! What was noticed when a document was read.

use super::{Advisories, AdvisoryCode};
use crate::essay::Reading;

pub fn advise_on_reading(reading: &Reading, advisories: &mut Advisories) {
    if reading.hidden_words > 0 {
        let words =
            if reading.hidden_words == 1 { "1 word".to_owned() } else { format!("{} words", reading.hidden_words) };
        let detail = format!("The document has {words} in white, tiny or hidden type, left out of the essay.");
        advisories.add(AdvisoryCode::HiddenText, detail);
    }
    if reading.unsure_layout {
        let detail =
            "The document's words may be out of order here, or a formula or object missing. Compare the original.";
        advisories.add(AdvisoryCode::UnsureLayout, detail);
    }
}

impl Advisories {
    /// Takes over those that only the original document could raise.
    pub fn keep_reading_of(&mut self, earlier: &Self) {
        let is_of_reading = |code| matches!(code, AdvisoryCode::HiddenText | AdvisoryCode::UnsureLayout);
        earlier.known().filter(|own| is_of_reading(own.code)).for_each(|own| self.add(own.code, &own.detail));
    }
}
