//! What a text says: its tokens, its words' meanings and its grammar.

pub mod encoder;
pub mod lexicon;
mod names;
mod parser;
mod tokens;

pub use encoder::{Encoder, EncoderError};
pub use lexicon::{DIMENSIONS, Entry, Fluency, Link, Part, Sections, Thesaurus, as_floats, dot, idf};
pub use names::{is_origin_name, language_code};
pub use parser::{Clause, Earlier, Lexeme, Parser, Relation, Syntax, Upos, Word, to_conllu};
pub use tokens::html_pieces;
pub use tokens::{Document, Format, Kind, Shape, Signals, Span, Token};
