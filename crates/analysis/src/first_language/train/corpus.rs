//! Labelled texts, read once for all the fits of a training.

use foldhash::{HashMap, HashSet};

use super::Training;
use crate::first_language::Sample;
use crate::first_language::features::habits::hidden_names;
use crate::first_language::features::register;
use crate::first_language::features::vocabulary::ContentWords;
use crate::subject::{Subject, View};
use learn::learners::{Bags, Progress};
use text::{Document, Format};

/// The lengths, in words, at which held-out texts are cut short and tried again.
pub const LENGTHS: [usize; 4] = [50, 100, 200, 400];

pub struct Corpus<'a> {
    pub samples: Vec<&'a Sample>,
    pub labels: Vec<String>,
    /// For each text, the number of its label and of its prompt.
    pub classes: Vec<usize>,
    pub prompts: Vec<usize>,
    pub bags: Bags,
    pub texts: Vec<Text>,
}

pub struct Text {
    pub ranks: Vec<u16>,
    pub content: ContentWords,
    /// For each of [`LENGTHS`] that the text exceeds, its last token and its share of the text.
    pub starts: Vec<(u16, f32)>,
}

/// A text, whole or cut short.
#[derive(Clone, Copy)]
pub struct Excerpt {
    pub text: usize,
    /// A place in [`LENGTHS`].
    pub cut: Option<usize>,
}

impl Excerpt {
    pub fn whole(text: usize) -> Self {
        Self { text, cut: None }
    }
}

impl Text {
    fn new(document: &Document) -> Self {
        let words: Vec<_> = (0..document.tokens.len()).filter(|&token| document.tokens[token].kind.is_word()).collect();
        let start =
            |&length: &usize| Some((u16::try_from(words.get(length)? - 1).ok()?, length as f32 / words.len() as f32));
        Self {
            ranks: register::ranks(document),
            content: ContentWords::of(document),
            starts: LENGTHS.iter().map_while(start).collect(),
        }
    }
}

impl<'a> Corpus<'a> {
    pub fn new(
        samples: Vec<&'a Sample>,
        read: fn(&str, Format) -> Document,
        settings: &Training,
        progress: Progress,
    ) -> Self {
        let features = settings.recipe.features(false);
        let (bags, texts) = Bags::new(samples.len(), |at, terms| {
            let subject = Subject::of_document(read(&samples[at].text, samples[at].format), None, settings.models);
            let hidden = hidden_names(&subject.document, settings.keep_names);
            features.add_terms(&View { subject: &subject, hidden: &hidden }, terms);
            progress("reading", samples.len());
            Text::new(&subject.document)
        });
        let mut labels: Vec<_> = samples.iter().map(|sample| sample.label.clone()).collect();
        labels.sort();
        labels.dedup();
        let classes = samples.iter().map(|sample| labels.partition_point(|label| *label < sample.label)).collect();
        let mut numbers = HashMap::default();
        let number = |(at, sample): (usize, &&'a Sample)| *numbers.entry(&sample.prompt).or_insert(at);
        let prompts = samples.iter().enumerate().map(number).collect();
        Self { samples, labels, classes, prompts, bags, texts }
    }

    /// The text whole, and at each length that it can be cut to.
    pub fn excerpts(&self, text: usize) -> impl Iterator<Item = Excerpt> {
        (0..self.texts[text].starts.len()).map(Some).chain([None]).map(move |cut| Excerpt { text, cut })
    }

    pub fn ranks(&self, Excerpt { text, cut }: Excerpt) -> &[u16] {
        let ranks = &self.texts[text].ranks;
        &ranks[..cut.map_or(ranks.len(), |cut| LENGTHS[cut])]
    }

    /// Those of `texts` that share no author with the held-out ones, and so may be trained on.
    pub fn by_others(&self, texts: impl Iterator<Item = usize>, held_out: &[Excerpt]) -> Vec<usize> {
        let author = |text: usize| self.samples[text].author.as_deref();
        let theirs: HashSet<_> = held_out.iter().filter_map(|excerpt| author(excerpt.text)).collect();
        texts.filter(|&text| author(text).is_none_or(|author| !theirs.contains(author))).collect()
    }
}
