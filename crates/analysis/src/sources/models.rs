//! The trained tables that the engine reads a text with.

use std::sync::{Arc, LazyLock};

use super::{Background, Judges};
use text::{Fluency, Parser, Thesaurus};

/// A test or a trainer may replace any of them. All number their words as the compiled-in lexicon does.
#[derive(Clone)]
pub struct Models {
    pub parser: Arc<Parser>,
    pub fluency: Fluency,
    pub thesaurus: Thesaurus,
    pub background: Arc<Background>,
    pub judges: Arc<Judges>,
}

impl Models {
    /// Those in `models/`, which are compiled in.
    pub fn bundled() -> &'static Self {
        static TUPLES: &str = include_str!("../../models/tuples.tsv");
        static JUDGES: &str = include_str!("../../models/judges.json");
        static BUNDLED: LazyLock<Models> = LazyLock::new(|| Models {
            parser: Arc::new(Parser::bundled()),
            fluency: Fluency::bundled(),
            thesaurus: Thesaurus::bundled(),
            background: Arc::new(Background::read(TUPLES)),
            judges: Arc::new(Judges::read(JUDGES).expect("the bundled judges fit this build")),
        });
        &BUNDLED
    }
}
