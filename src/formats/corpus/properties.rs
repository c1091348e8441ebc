//! Seeded property tests of the readers.

use proptest::prelude::*;
use proptest::sample::Index;

use super::tests::{CELLS, read, workbook};
use crate::generators::{pieces, seeded};

proptest! {
    #![proptest_config(seeded())]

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
}
