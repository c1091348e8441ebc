//! Finds the noun that a relative or third-person pronoun stands for.

use super::Relation::*;
use super::{Syntax, Upos};
use crate::Entry;

/// How many sentences back an antecedent may lie.
const WINDOW: usize = 3;
/// Below this salience, no candidate is a clear antecedent.
const CLEAR: f32 = -0.5;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    He,
    She,
    It,
    They,
}

struct Mention {
    word: usize,
    sentence: usize,
    noun: usize,
    /// Set if the mention is itself a pronoun.
    class: Option<Class>,
}

pub fn resolve(syntax: &mut Syntax) {
    let mut mentions: Vec<Mention> = Vec::new();
    for sentence in 0..syntax.sentences.len() {
        mentions.retain(|mention| mention.sentence + WINDOW >= sentence);
        for at in syntax.sentences[sentence].clone() {
            let word = &syntax.words[at];
            if word.tag.is_noun() && !matches!(word.relation, Compound | Flat | NmodDesc | Goeswith | Fixed) {
                mentions.push(Mention { word: at, sentence, noun: at, class: None });
            } else if word.tag.upos == Upos::Pronoun && word.tag.is_wh() {
                syntax.words[at].antecedent = relative_antecedent(syntax, at);
            } else if let Some(class) = class(syntax, at) {
                let Some(noun) = most_salient(syntax, &mentions, at, sentence, class) else { continue };
                syntax.words[at].antecedent = Some(noun as u32);
                mentions.push(Mention { word: at, sentence, noun, class: Some(class) });
            }
        }
    }
}

fn relative_antecedent(syntax: &Syntax, pronoun: usize) -> Option<u32> {
    let above = std::iter::successors(Some(syntax.words[pronoun].head), |&word| Some(syntax.words[word].head));
    let clause = std::iter::once(pronoun).chain(above).take(4).find(|&word| syntax.words[word].relation == AclRelcl)?;
    let noun = syntax.words[clause].head;
    (noun < pronoun && syntax.words[pronoun].form.as_str() != "what")
        .then(|| syntax.words[noun].antecedent.unwrap_or(noun as u32))
}

fn class(syntax: &Syntax, at: usize) -> Option<Class> {
    let word = &syntax.words[at];
    if word.tag.upos != Upos::Pronoun || word.relation == Expl {
        return None;
    }
    match word.form.as_str() {
        "he" | "him" | "his" | "himself" => Some(Class::He),
        "she" | "her" | "hers" | "herself" => Some(Class::She),
        "it" | "its" | "itself" => Some(Class::It),
        "they" | "them" | "their" | "theirs" | "themselves" => Some(Class::They),
        _ => None,
    }
}

fn most_salient(syntax: &Syntax, mentions: &[Mention], pronoun: usize, sentence: usize, class: Class) -> Option<usize> {
    let word = &syntax.words[pronoun];
    let is_reflexive = word.form.as_str().contains("sel");
    let is_argument =
        |word: usize| matches!(syntax.words[word].relation, Nsubj | NsubjPass | Obj | Iobj | Obl | OblAgent);
    let is_co_argument =
        |other: usize| syntax.words[other].head == word.head && is_argument(other) && is_argument(pronoun);
    let is_free = is_reflexive || word.relation == Obl;
    let barred: Vec<_> = mentions
        .iter()
        .filter(|mention| !is_free && is_co_argument(mention.word))
        .map(|mention| mention.noun)
        .collect();
    let salience = |mention: &Mention| {
        let other = &syntax.words[mention.word];
        let same_clause = is_co_argument(mention.word);
        // "Teams help them" cannot mean the teams, and neither can "the members of them" mean the members.
        if barred.contains(&mention.noun) || word.head == mention.word {
            return None;
        }
        let agreement = match mention.class {
            Some(own) => (own == class).then_some(1.2)?,
            None => agreement(syntax, mention.word, class)?,
        };
        let role = match other.relation {
            Nsubj | NsubjPass | NsubjOuter => 1.6,
            Obj | Iobj | NmodPoss => 0.8,
            Root | Obl | OblAgent | Appos => 0.2,
            _ => 0.0,
        };
        let parallel = 0.4 * f32::from(other.relation == word.relation);
        let repeats = mentions
            .iter()
            .filter(|m| syntax.words[m.noun].lemma.term == syntax.words[mention.noun].lemma.term)
            .count();
        let distance = 0.8 * (sentence - mention.sentence) as f32 + 0.025 * (pronoun - mention.word) as f32;
        Some(
            agreement
                + role
                + parallel
                + 0.25 * (repeats.min(4) - 1) as f32
                + 2.0 * f32::from(same_clause && is_reflexive)
                - distance,
        )
    };
    let scored = mentions.iter().rev().take(40).filter_map(|mention| Some((salience(mention)?, mention.noun)));
    scored.filter(|(salience, _)| *salience > CLEAR).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, noun)| noun)
}

/// How well the noun suits the pronoun; `None` if it cannot be meant.
fn agreement(syntax: &Syntax, noun: usize, class: Class) -> Option<f32> {
    let word = &syntax.words[noun];
    let lemma = word.lemma.as_str();
    let is_plural = matches!(word.tag.penn, "NNS" | "NNPS");
    let is_name = word.tag.upos == Upos::ProperNoun;
    let is_person =
        !is_name && word.lemma.entry.is_some_and(Entry::is_person) || matches!(lemma, "person" | "man" | "woman");
    let is_place = || {
        let has_article = syntax.child(noun, Det).is_some();
        has_article
            || syntax
                .child(noun, Case)
                .is_some_and(|case| matches!(syntax.words[case].form.as_str(), "in" | "at" | "on"))
    };
    let gender = match lemma {
        "man" | "boy" | "father" | "dad" | "brother" | "son" | "husband" | "king" | "uncle" | "guy" | "mr." => {
            Some(Class::He)
        }
        "woman" | "girl" | "mother" | "mom" | "sister" | "daughter" | "wife" | "queen" | "aunt" | "lady" | "mrs." => {
            Some(Class::She)
        }
        _ => None,
    };
    match class {
        Class::They if is_plural => Some(0.3 * f32::from(is_person || lemma == "people")),
        Class::They if syntax.child(noun, Conj).is_some() => Some(-0.3),
        Class::They => {
            (is_person || matches!(lemma, "team" | "group" | "government" | "company" | "family")).then_some(-1.2)
        }
        _ if is_plural => None,
        Class::It if is_name => Some(if is_place() { 0.0 } else { -0.8 }),
        Class::It => (!is_person).then_some(0.0),
        _ if is_name => Some(if is_place() { -1.5 } else { 0.8 }),
        _ => gender.map_or(is_person.then_some(0.5), |gender| (gender == class).then_some(1.2)),
    }
}
