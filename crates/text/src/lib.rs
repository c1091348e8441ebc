//! What a text says: its tokens, its words' meanings and its grammar.

pub mod encoder;
pub mod lexicon;
mod names;
mod parser;
mod tokens;

pub use encoder::{Encoder, EncoderError, Inference};
pub use lexicon::{DIMENSIONS, Entry, Fluency, Link, Part, Sections, Thesaurus, as_floats, dot, idf};
pub use names::{is_origin_name, language_code};
pub use parser::{Clause, Earlier, Lexeme, Parser, Relation, Syntax, Tagger, Upos, Word, to_conllu};
pub use tokens::{
    Colour, Document, EssayPart, Format, HiddenWords, Kind, Look, PartKind, Shape, Signals, Span, Token, html,
    is_one_word, line_start, raised,
};
