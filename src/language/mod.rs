//! What a text says: its tokens, its words' meanings and its grammar.

pub mod encoder;
pub mod lexicon;
mod names;
mod syntax;
mod text;

pub use encoder::{Encoder, EncoderError};
pub use lexicon::{DIMENSIONS, Entry, Fluency, Link, Part, Sections, Thesaurus, as_floats, dot, idf};
pub use names::{is_origin_name, language_code};
pub use syntax::{Clause, Earlier, Lexeme, Parser, Relation, Syntax, Upos, Word, to_conllu};
#[cfg(feature = "cli")]
pub use text::html_pieces;
pub use text::{Document, Format, Kind, Shape, Signals, Span, Token};
