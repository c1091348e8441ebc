//! What a `stats` key sees of a model's card and of the report on first languages.

use analysis::first_language::Card;

use super::report::StoredLanguageReport;
use crate::platform::Disclosure::{Entries, Object, Tally, Whole, Words};
use crate::platform::database::Stored;
use crate::platform::{Aggregate, Fields};

const ACCURACY: Fields = &[(Whole, "essays accuracy interval mean_recall"), (Tally, "confusions")];

impl Aggregate for Stored<Card> {
    const FIELDS: Fields = &[
        (Whole, "label data licence recipe adaptation methods_tried keeps_names uses_similarity features learned_from"),
        (Whole, "calibration_error by_length precision new_subjects answers candidates comparison"),
        (Tally, "languages left_out"),
        (Object(ACCURACY), "cross_validation held_out_prompts"),
        (Words, "top_features"),
    ];
}

impl Aggregate for StoredLanguageReport {
    const FIELDS: Fields = &[(Whole, "essays samples newest_only"), (Entries, "languages"), (Tally, "left_out")];
}
