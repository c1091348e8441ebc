//! The trained tables that the engine reads a text with.

use std::sync::{Arc, LazyLock};

use super::Background;
use crate::language::{Fluency, Parser, Thesaurus};

/// A test or a trainer may replace any of them. All number their words as the compiled-in lexicon does.
#[derive(Clone)]
pub struct Models {
    pub parser: Arc<Parser>,
    pub fluency: Fluency,
    pub thesaurus: Thesaurus,
    pub background: Arc<Background>,
}

impl Models {
    /// Those in `models/`, which are compiled in.
    pub fn bundled() -> &'static Self {
        static PARSER: &[u8] = include_bytes!("../../models/parser.bin");
        static FLUENCY: &[u8] = include_bytes!("../../models/fluency.bin");
        static THESAURUS: &[u8] = include_bytes!("../../models/thesaurus.bin");
        static TUPLES: &str = include_str!("../../models/tuples.tsv");
        static BUNDLED: LazyLock<Models> = LazyLock::new(|| Models {
            parser: Arc::new(Parser::read(PARSER)),
            fluency: Fluency::read(FLUENCY),
            thesaurus: Thesaurus::read(THESAURUS),
            background: Arc::new(Background::read(TUPLES)),
        });
        &BUNDLED
    }
}
