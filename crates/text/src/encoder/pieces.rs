//! Cuts a text into the encoder's word pieces, by the unigram model of its `tokenizer.json`, and those into windows.

use std::fs::File;
use std::io;

use foldhash::HashMap;
use serde::Deserialize;

pub type Piece = u32;

const START: Piece = 1;
const END: Piece = 2;
const UNKNOWN: Piece = 3;
/// The pieces before it are marks such as `[SEP]`, which no essay may write.
const FIRST_OF_TEXT: Piece = 260;
const WORD_START: char = '▁';
/// Below that of any piece.
const UNKNOWN_LOG_PROBABILITY: f64 = -100.0;

pub struct Pieces {
    known: HashMap<Box<str>, (Piece, f64)>,
    longest_bytes: usize,
}

/// The last piece of the likeliest way to write a word up to some byte.
#[derive(Clone, Copy)]
struct Step {
    log_probability: f64,
    start: usize,
    piece: Piece,
}

impl Pieces {
    pub fn read(tokenizer_json: File) -> io::Result<Self> {
        #[derive(Deserialize)]
        struct Tokenizer {
            model: Unigram,
        }
        #[derive(Deserialize)]
        struct Unigram {
            vocab: Vec<(Box<str>, f64)>,
        }

        let vocabulary = serde_json::from_str::<Tokenizer>(&io::read_to_string(tokenizer_json)?)?.model.vocab;
        Ok(Self::new(vocabulary.into_iter().skip(FIRST_OF_TEXT as usize)))
    }

    fn new(vocabulary: impl Iterator<Item = (Box<str>, f64)>) -> Self {
        let numbered = vocabulary.zip(FIRST_OF_TEXT..);
        let known: HashMap<_, _> = numbered.map(|((text, weight), piece)| (text, (piece, weight))).collect();
        Self { longest_bytes: known.keys().map(|text| text.len()).max().unwrap_or(0), known }
    }

    /// Runs of whole sentences, each of at most `length` pieces with its two marks. There is always one.
    pub fn windows(&self, text: &str, length: usize) -> Vec<Vec<Piece>> {
        let room = length - 2;
        let words: Vec<_> = text.split_whitespace().collect();
        let mut windows = Vec::new();
        let mut open = Vec::new();
        for sentence in words.split_inclusive(|word| word.ends_with(['.', '!', '?'])) {
            let pieces: Vec<_> = sentence.iter().flat_map(|word| self.cut(word)).collect();
            for part in pieces.chunks(room) {
                if open.len() + part.len() > room {
                    windows.push(std::mem::take(&mut open));
                }
                open.extend(part);
            }
        }
        windows.push(open);
        windows.iter().map(|window| [&[START], &window[..], &[END]].concat()).collect()
    }

    /// Two texts with their three marks, in at most `length` pieces, and where the second starts.
    pub fn pair(&self, first: &str, second: &str, length: usize) -> (Vec<Piece>, usize) {
        let room = length - 3;
        let [first, second] = [first, second]
            .map(|text| text.split_whitespace().flat_map(|word| self.cut(word)).take(room).collect::<Vec<_>>());
        let of_second = second.len().min(room - first.len().min(room / 2));
        let of_first = first.len().min(room - of_second);
        ([&[START], &first[..of_first], &[END], &second[..of_second], &[END]].concat(), of_first + 2)
    }

    fn cut(&self, word: &str) -> Vec<Piece> {
        let word = format!("{WORD_START}{word}");
        let mut best = vec![Step { log_probability: f64::NEG_INFINITY, start: 0, piece: UNKNOWN }; word.len() + 1];
        best[0].log_probability = 0.0;
        for (start, first) in word.char_indices() {
            let ends = start + 1..=word.len().min(start + self.longest_bytes);
            let known = ends.filter_map(|end| Some((end, *self.known.get(word.get(start..end)?)?)));
            for (end, (piece, own)) in known.chain([(start + first.len_utf8(), (UNKNOWN, UNKNOWN_LOG_PROBABILITY))]) {
                let log_probability = best[start].log_probability + own;
                if log_probability > best[end].log_probability {
                    best[end] = Step { log_probability, start, piece };
                }
            }
        }
        let backwards = std::iter::successors(best.last(), |step| (step.start > 0).then(|| &best[step.start]));
        let mut pieces: Vec<_> = backwards.map(|step| step.piece).collect();
        pieces.dedup_by(|a, b| (*a, *b) == (UNKNOWN, UNKNOWN));
        pieces.reverse();
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_get_their_likeliest_pieces_and_sentences_stay_whole() {
        let vocabulary = [("▁a", -1.0), ("▁ab", -1.0), ("bc", -1.0), ("c", -5.0), (".", -1.0)];
        let pieces = Pieces::new(vocabulary.into_iter().map(|(text, weight)| (text.into(), weight)));
        let [a, ab, bc, _, stop] = std::array::from_fn(|at| FIRST_OF_TEXT + at as Piece);
        for (text, expected) in [
            ("", vec![vec![]]),
            ("abc", vec![vec![a, bc]]),
            ("aé字.", vec![vec![a, UNKNOWN, stop]]),
            ("a.\n ab ab.", vec![vec![a, stop], vec![ab, ab, stop]]),
            ("a a a a a", vec![vec![a; 4], vec![a]]),
        ] {
            let marked: Vec<_> = expected.iter().map(|window| [&[START], &window[..], &[END]].concat()).collect();
            assert_eq!(pieces.windows(text, 6), marked, "{text}");
        }
        assert_eq!(pieces.pair("a.", "ab", 9), (vec![START, a, stop, END, ab, END], 4));
        assert_eq!(pieces.pair("a a a a a", "ab", 7).0, [START, a, a, a, END, ab, END]);
        assert_eq!(pieces.pair("a a a", "ab ab ab", 7).0, [START, a, a, END, ab, ab, END]);
    }
}
