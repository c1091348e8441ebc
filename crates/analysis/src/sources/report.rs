//! The figures of a comparison, as results carry them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How an essay relates to each source and to all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Similarity {
    /// By name, in the prompt's order.
    pub sources: IndexMap<String, Measures>,
    pub combined: Measures,
    /// The two sources that `amc_difference` compares.
    pub contrast: Option<[String; 2]>,
    /// The AMC of the first source in `contrast` less that of the second.
    pub amc_difference: Option<f64>,
    /// The cosine between the essay's content words and those of the sources and the question.
    pub relevance: Option<f64>,
}

/// Each lies between 0 and 1, and is null where it is undefined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Measures {
    /// Average maximum cosine between the essay's clauses and the source's.
    pub amc: Option<f64>,
    /// The cosine of the tf-idf word vectors.
    pub cva: Option<f64>,
    pub bleu: Option<f64>,
    /// The factor in `bleu` for an essay shorter than the source.
    pub brevity_penalty: Option<f64>,
    /// The share of the essay's distinct n-grams that the source has, for n = 1 to 4.
    pub overlap: [Option<f64>; 4],
    /// How much of the essay says what the source says, in any words.
    pub paraphrase: Option<f64>,
    /// How much of the source's content the essay conveys.
    pub coverage: Option<f64>,
    /// The share of the essay's words in verbatim runs, apart from `quoted` and `question_wording`.
    pub copied: Option<f64>,
    /// The share of its words in verbatim runs inside quotation marks.
    pub quoted: Option<f64>,
    /// The share of its words that repeat the question.
    pub question_wording: Option<f64>,
    /// The share of its words that are marked as drawing on the source.
    pub drawn: Option<f64>,
    /// The share of the source, by importance, that marks draw on.
    pub conveyed: Option<f64>,
}

/// The measures that vary by source, in the order of [`Measures::all`].
pub const MEASURES: [&str; 15] = [
    "amc",
    "cva",
    "bleu",
    "brevity_penalty",
    "overlap1",
    "overlap2",
    "overlap3",
    "overlap4",
    "paraphrase",
    "coverage",
    "copied",
    "quoted",
    "question_wording",
    "drawn",
    "conveyed",
];

/// How many of them the first release had.
pub const FIRST_MEASURES: usize = 13;

impl Measures {
    /// In the order of `amc` to `question_wording`, `drawn` and `conveyed`.
    pub fn all(&self) -> [Option<f64>; MEASURES.len()] {
        let mut all = [None; MEASURES.len()];
        all[..FIRST_MEASURES].copy_from_slice(&self.values());
        all[FIRST_MEASURES..].copy_from_slice(&[self.drawn, self.conveyed]);
        all
    }

    /// From `amc` to `question_wording`.
    pub fn values(&self) -> [Option<f64>; FIRST_MEASURES] {
        let Self {
            amc,
            cva,
            bleu,
            brevity_penalty,
            overlap,
            paraphrase,
            coverage,
            copied,
            quoted,
            question_wording,
            ..
        } = *self;
        let [one, two, three, four] = overlap;
        [amc, cva, bleu, brevity_penalty, one, two, three, four, paraphrase, coverage, copied, quoted, question_wording]
    }
}

impl Similarity {
    /// The name under which studies and exports list `combined`; no source may take it.
    pub const COMBINED: &str = crate::essay::COMBINED;

    /// Each source's measures, then the combined ones.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &Measures)> {
        self.sources.iter().map(|(name, measures)| (name.as_str(), measures)).chain([(Self::COMBINED, &self.combined)])
    }
}
