//! Who uses which pattern, and how often.

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::pattern::{Pattern, Place, each_pattern};
use crate::first_language::Sample;
use crate::sources::Models;
use learn::checkpoint;

/// Essays are read this many at a time, since their patterns take less room once they are numbered.
const CHUNK: usize = 256;

pub struct Tally<'a> {
    /// By label.
    pub languages: Vec<Language<'a>>,
    pub authors: Vec<Author>,
    pub essays: Vec<Entry<'a>>,
    pub prompts: usize,
    /// In the order of first use. Each one's uses are grouped by author.
    pub patterns: Vec<(Pattern, Vec<Use>)>,
}

#[derive(Default)]
pub struct Language<'a> {
    pub label: &'a str,
    pub essays: usize,
    pub authors: usize,
    pub words: usize,
}

pub struct Author {
    pub language: usize,
    /// How many words they wrote on each prompt.
    pub words: Vec<(usize, f64)>,
}

pub struct Entry<'a> {
    pub sample: &'a Sample,
    pub author: usize,
    pub prompt: usize,
}

/// One essay's uses of one pattern.
pub struct Use {
    pub essay: u32,
    pub count: u32,
    pub first: Place,
}

impl<'a> Tally<'a> {
    pub fn new(samples: &[&'a Sample], models: &Models) -> Self {
        let mut samples = samples.to_vec();
        samples.sort_by_key(|sample| (&sample.label, &sample.author, &sample.id));
        let mut tally =
            Self { languages: Vec::new(), authors: Vec::new(), essays: Vec::new(), prompts: 0, patterns: Vec::new() };
        let mut prompts = HashMap::default();
        let mut patterns = IndexMap::<Pattern, Vec<Use>, foldhash::fast::RandomState>::default();
        for chunk in samples.chunks(CHUNK) {
            checkpoint();
            let read: Vec<_> = chunk.par_iter().map(|sample| read(sample, models)).collect();
            for (sample, (words, found)) in chunk.iter().zip(read) {
                let essay = tally.essays.len() as u32;
                let next = prompts.len();
                tally.add(sample, *prompts.entry(&sample.prompt).or_insert(next), words);
                for (pattern, (count, first)) in found {
                    patterns.entry(pattern).or_default().push(Use { essay, count, first });
                }
            }
        }
        Self { prompts: prompts.len(), patterns: patterns.into_iter().collect(), ..tally }
    }

    pub fn author_of(&self, found: &Use) -> &Author {
        &self.authors[self.essays[found.essay as usize].author]
    }

    /// Samples come by language and then by author.
    fn add(&mut self, sample: &'a Sample, prompt: usize, words: usize) {
        let previous = self.essays.last().map(|essay| essay.sample).filter(|previous| previous.label == sample.label);
        if previous.is_none() {
            self.languages.push(Language { label: &sample.label, ..Language::default() });
        }
        let language = self.languages.len() - 1;
        if previous.is_none_or(|previous| previous.author.is_none() || previous.author != sample.author) {
            self.authors.push(Author { language, words: Vec::new() });
            self.languages[language].authors += 1;
        }
        let author = self.authors.len() - 1;
        self.authors[author].words.push((prompt, words as f64));
        self.languages[language].essays += 1;
        self.languages[language].words += words;
        self.essays.push(Entry { sample, author, prompt });
    }
}

/// The number of words, and each pattern's count and first place.
fn read(sample: &Sample, models: &Models) -> (usize, IndexMap<Pattern, (u32, Place)>) {
    let subject = sample.subject(models);
    let mut found = IndexMap::new();
    each_pattern(&subject, |pattern, place| found.entry(pattern).or_insert((0, place)).0 += 1);
    (subject.document.words().count().max(1), found)
}
