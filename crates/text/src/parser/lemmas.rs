//! The dictionary form of a tagged word.

use super::{Lexeme, Upos, Word};
use crate::{Entry, Part};

pub fn lemma(word: &Word) -> Lexeme {
    let form = word.form.as_str();
    let part = match (word.tag.upos, word.tag.penn) {
        (Upos::Noun, _) | (Upos::ProperNoun, "NNPS") => Part::Noun,
        (Upos::Verb, _) if !form.starts_with('\'') => Part::Verb,
        (Upos::Adjective, "JJR" | "JJS") => Part::Adjective,
        (Upos::ProperNoun | Upos::Adjective | Upos::Punctuation | Upos::Adposition, _) => return word.form.clone(),
        _ => {
            return closed_class(form, word.tag.upos)
                .map_or_else(|| word.form.clone(), |lemma| Entry::known(lemma).into());
        }
    };
    // "Physics" and "found" have entries of their own, which their tag says to keep.
    let is_bare = matches!(word.tag.penn, "NN" | "VB" | "VBP")
        && matches!(form, "found" | "lay" | "saw" | "data" | "physics" | "news");
    match word.form.entry.and_then(|entry| entry.lemma(part)) {
        Some(entry) if is_bare || Some(entry) == word.form.entry => word.form.clone(),
        Some(entry) => entry.into(),
        None => by_rule(form, word.tag.penn).map_or_else(|| word.form.clone(), |lemma| Lexeme::new(&lemma)),
    }
}

fn closed_class(form: &str, upos: Upos) -> Option<&'static str> {
    let is_verbal = matches!(upos, Upos::Auxiliary | Upos::Verb);
    Some(match form {
        "am" | "is" | "are" | "was" | "were" | "been" | "being" | "'m" | "'re" | "ai" => "be",
        "'s" | "s" if is_verbal => "be",
        "'s" if upos == Upos::Pronoun => "we",
        "has" | "had" | "having" | "'ve" => "have",
        "does" | "did" | "dose" if is_verbal => "do",
        "got" | "gets" | "getting" if is_verbal => "get",
        "ca" if is_verbal => "can",
        "wo" | "'ll" => "will",
        "'d" => "would",
        "n't" => "not",
        "na" | "ta" => "to",
        "an" => "a",
        "me" => "i",
        "him" => "he",
        "her" => "she",
        "us" => "we",
        "them" => "they",
        "these" => "this",
        "those" => "that",
        "whom" => "who",
        _ => return None,
    })
}

/// For words that the lexicon lacks.
fn by_rule(form: &str, penn: &str) -> Option<String> {
    let endings: &[(&str, &str)] = match penn {
        "NNS" | "NNPS" | "VBZ" => {
            &[("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", "")]
        }
        "VBD" | "VBN" => &[("ied", "y"), ("ized", "ize"), ("ised", "ise"), ("ated", "ate"), ("ed", "")],
        "VBG" => &[("izing", "ize"), ("ising", "ise"), ("ating", "ate"), ("ing", "")],
        _ => &[],
    };
    endings
        .iter()
        .find_map(|(ending, base)| Some(format!("{}{base}", form.strip_suffix(ending).filter(|stem| stem.len() > 1)?)))
}
