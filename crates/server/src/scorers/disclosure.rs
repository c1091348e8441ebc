//! What a `stats` key sees of a scorer's report.

use super::catalogue::ScorerReport;
use crate::platform::Disclosure::{Entries, Whole};
use crate::platform::{Aggregate, Fields};

impl Aggregate for ScorerReport {
    const FIELDS: Fields = &[
        (Whole, "prompt scorer version status live recipe prompt_version created_at progress error"),
        (Whole, "outdated cautions deleted_essays regraded_essays only_samples verdict flags comparison"),
        (Whole, "essays scale step agreement human_agreement intervals prmse length_only_qwk duplicates review_rate"),
        (Whole, "confidence_percentiles gain_from_ten_more"),
        (Entries, "groups confusions traits learning_curve review_curve left_out"),
    ];
}
