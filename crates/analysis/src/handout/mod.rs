//! The page that a student is handed. It is made from the stored result, so it agrees with what her teacher saw, and
//! it holds nothing that is only suspected.

mod drafts;
mod edits;
mod grade;
mod language;
mod next_steps;
mod paper;
mod strengths;

use serde::Serialize;
use utoipa::ToSchema;

pub use edits::{Edit, Edits};
pub use language::{CommonErrors, ErrorGroup, commonest_errors};
pub use paper::Paper;

use crate::essay::PromptSpec;
use grade::ShownGrade;
use learn::Term;
use text::{Format, Span};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Feedback {
    pub id: String,
    pub author: Option<String>,
    /// The name that the platform shows, if that is not `author`.
    pub author_name: Option<String>,
    /// The prompt's.
    pub title: Option<String>,
    /// Null until there is a final score.
    grade: Option<ShownGrade>,
    /// Those of the raters who decided the grade.
    comments: Vec<Item>,
    strengths: Vec<Item>,
    /// The weightiest first.
    next_steps: Vec<Item>,
    /// By kind, the commonest first.
    errors: Vec<ErrorGroup>,
    /// Since the draft that this one revises.
    mended: Vec<Item>,
    /// Where the essay draws on a source.
    marks: Vec<Item>,
    /// As it was posted. Null once retention has removed it, and then only the grade is left.
    text: Option<String>,
    format: Option<Format>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = FeedbackItem)]
pub struct Item {
    /// The same after a rescore.
    pub id: String,
    /// For the student.
    detail: String,
    /// Where it is in the essay, and the words there.
    #[serde(skip_serializing_if = "Option::is_none")]
    essay: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<String>,
    /// For an error: what replaces `quote`, and the words before and after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<[String; 2]>,
    /// Where the same slip or point is made again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    again: Vec<Span>,
    /// What the source says.
    #[serde(skip_serializing_if = "Option::is_none")]
    source_quote: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reworded: bool,
    /// Such items are listed only with `hidden=true`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
}

impl Item {
    fn new(id: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            detail: detail.into(),
            essay: None,
            quote: None,
            fix: None,
            context: None,
            again: Vec::new(),
            source_quote: None,
            reworded: false,
            hidden: false,
        }
    }

    fn quoting(self, paper: &Paper, span: Span) -> Self {
        Self { essay: Some(span), quote: Some(paper.quote(span)), ..self }
    }
}

/// Ids are stored with a teacher's changes, and hold none of anyone's words.
fn id_of(kind: &str, words: &str) -> String {
    format!("{kind}-{:08x}", Term::of(words).0 as u32)
}

impl Feedback {
    /// `rubric` has the levels to show. What the teacher hid in the earlier draft is not praised as mended.
    pub fn new(paper: &Paper, rubric: &PromptSpec, comments: &[String], earlier: Option<(&Paper, &Edits)>) -> Self {
        let result = &paper.result;
        let grade = ShownGrade::of(&result.details, rubric);
        let comments = comments.iter().filter(|_| grade.is_some());
        Self {
            id: result.id.clone(),
            author: result.details.author.clone(),
            author_name: result.details.metadata.get("author_name").and_then(|name| name.as_str()).map(str::to_owned),
            title: rubric.title.clone(),
            comments: comments.map(|comment| Item::new(id_of("comment", comment), comment)).collect(),
            grade,
            strengths: strengths::find(paper),
            next_steps: next_steps::find(paper),
            errors: language::by_kind(paper),
            mended: earlier.map(|(earlier, edits)| drafts::mended(earlier, edits, paper)).unwrap_or_default(),
            marks: paper.marks().iter().map(|mark| paper.mark_item(mark)).collect(),
            text: result.text.clone(),
            format: result.format,
        }
    }
}
