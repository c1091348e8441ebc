//! What a caller believes of the thing that it writes, as in RFC 9110's conditional requests.

use super::{Error, Result};

const ANY: &str = "*";

/// The entity tags of `If-Match` and `If-None-Match`, quotes included.
#[derive(Default)]
pub struct Precondition {
    pub one_of: Option<Vec<String>>,
    pub none_of: Option<Vec<String>>,
}

impl Precondition {
    pub(super) fn is_given(&self) -> bool {
        self.one_of.is_some() || self.none_of.is_some()
    }

    /// `own` is the tag of what is written, if that exists. The tag of a `whole` that contains it will do as well.
    pub(super) fn check(&self, what: &str, own: Option<&str>, whole: Option<&str>) -> Result<()> {
        let names = |tags: &Vec<String>| {
            tags.iter().any(|tag| if tag == ANY { own.is_some() } else { [own, whole].contains(&Some(tag.as_str())) })
        };
        if self.one_of.as_ref().is_some_and(|tags| !names(tags)) {
            return Err(Error::Stale(format!("`If-Match` does not name the {what} as it is now; read it again")));
        }
        if self.none_of.as_ref().is_some_and(names) {
            return Err(Error::Stale(format!("`If-None-Match` names the {what}, which exists")));
        }
        Ok(())
    }
}
