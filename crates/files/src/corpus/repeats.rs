//! When two rows are the same essay.

use analysis::essay::Essay;
use learn::Term;

/// Equal for essays with the same author, text and prompt. An essay with an id of its own and no author has none:
/// two students may have handed in the same words.
pub fn likeness(essay: &Essay, has_own_id: bool) -> Option<u64> {
    let of_all = || Term::of(&serde_json::json!([Term::of(&essay.text).0, essay.author, essay.prompt]).to_string()).0;
    (essay.author.is_some() || !has_own_id).then(of_all)
}
