//! What a `stats` key sees of a summary and of a study.

use analysis::study::Study;

use super::summary::Summary;
use crate::platform::Disclosure::{Entries, Tally, Whole};
use crate::platform::{Aggregate, Fields};

impl Aggregate for Summary {
    const FIELDS: Fields = &[
        (Whole, "prompt prompt_version prompt_versions engine essays versions smallest_cell band"),
        (Whole, "overall histograms key_points traits"),
        (Entries, "by_score by_group by_day"),
        (Tally, "predicted_scores languages declared_languages advisories"),
    ];
}

impl Aggregate for Study {
    const FIELDS: Fields = &[
        (
            Whole,
            "finding prompt prompt_version prompt_versions band engine group_by essays held_back contrast smallest_cell",
        ),
        (Entries, "left_out distributions trends rankings"),
    ];
}
