//! An essay under analysis: the one way from its text to everything that is known of it.

mod features;
mod prompt;

use std::cell::{OnceCell, RefCell};

pub use features::{Extract, FeatureSet, Features, Terms};
pub use prompt::Prompt;

use crate::key_points::{PointsFound, Traced};
use crate::sources::{Comparison, Models, Panel, Prose, Question};
use text::{Document, Earlier, Format, Signals, Syntax, Upos, Word};

/// Changes whenever the same essay, prompt and models could give other figures.
pub const ENGINE_VERSION: &str = "4";

/// Each part is worked out when it is first asked for, and only once.
pub struct Subject<'a> {
    pub document: Document,
    pub prompt: Option<&'a Prompt>,
    models: &'a Models,
    signals: OnceCell<Signals>,
    syntax: OnceCell<Syntax>,
    prose: OnceCell<Prose>,
    comparison: OnceCell<Option<Comparison>>,
    key_points: OnceCell<Option<PointsFound>>,
    record: Option<&'a RefCell<Vec<Question>>>,
}

impl<'a> Subject<'a> {
    pub fn new(text: &str, format: Format, prompt: Option<&'a Prompt>, models: &'a Models) -> Self {
        Self::of_document(Document::of_essay(text, format), prompt, models)
    }

    pub fn of_document(document: Document, prompt: Option<&'a Prompt>, models: &'a Models) -> Self {
        Self {
            document,
            prompt,
            models,
            signals: OnceCell::new(),
            syntax: OnceCell::new(),
            prose: OnceCell::new(),
            key_points: OnceCell::new(),
            record: None,
            comparison: OnceCell::new(),
        }
    }

    pub fn already_parsed(self, syntax: Syntax) -> Self {
        Self { syntax: syntax.into(), ..self }
    }

    /// The same essay, given what [`Document::keeping`] left of it.
    pub fn shortened(&self, document: Document) -> Self {
        let earlier = Earlier { document: &self.document, syntax: self.syntax() };
        let syntax = self.models.parser.parse_shortened(&document, earlier);
        Self::of_document(document, self.prompt, self.models).already_parsed(syntax)
    }

    /// Keeps what the judges are asked, for their trainer.
    pub fn recording(self, record: &'a RefCell<Vec<Question>>) -> Self {
        Self { record: Some(record), ..self }
    }

    pub fn panel(&self) -> Panel<'a> {
        Panel { judges: &self.models.judges, record: self.record }
    }

    pub fn models(&self) -> &'a Models {
        self.models
    }

    pub fn signals(&self) -> &Signals {
        self.signals.get_or_init(|| Signals::new(&self.document, &self.models.fluency))
    }

    pub fn syntax(&self) -> &Syntax {
        self.syntax.get_or_init(|| self.models.parser.parse(&self.document))
    }

    fn prose(&self) -> &Prose {
        self.prose.get_or_init(|| Prose::new(std::slice::from_ref(self.syntax()), &self.models.thesaurus))
    }

    /// `None` unless the prompt has any, and its encoder.
    pub fn key_points(&self) -> Option<&PointsFound> {
        let find = || {
            let points = self.prompt?.key_points.as_ref()?;
            let traced =
                self.comparison().map(|found| Traced { shortlists: &found.shortlists, stretches: &found.stretches });
            points.find_in(self.syntax(), self.prose(), traced.unwrap_or_default(), &self.panel())
        };
        self.key_points.get_or_init(find).as_ref()
    }

    /// `None` unless the prompt has sources.
    pub fn comparison(&self) -> Option<&Comparison> {
        let compare =
            || Some(self.prompt?.sources.as_ref()?.compare(&self.document, self.syntax(), self.prose(), &self.panel()));
        self.comparison.get_or_init(compare).as_ref()
    }
}

/// An essay as one model sees it.
pub struct View<'a> {
    pub subject: &'a Subject<'a>,
    /// For each token, whether the model may not read it. Empty if it may read all.
    pub hidden: &'a [bool],
}

impl<'a> View<'a> {
    pub fn whole(subject: &'a Subject<'a>) -> Self {
        Self { subject, hidden: &[] }
    }

    pub fn shows(&self, word: &Word) -> bool {
        self.hidden.get(word.token as usize) != Some(&true)
    }

    pub fn words_and_marks(&self) -> impl Iterator<Item = &'a Word> {
        self.subject.syntax().words.iter().filter(|word| self.shows(word))
    }

    pub fn words(&self) -> Vec<&'a Word> {
        self.words_and_marks().filter(|word| word.tag.upos != Upos::Punctuation).collect()
    }
}
