//! Constructions that first languages are known to affect. They are counted whether or not they are errors.

use super::HabitKind::{self, Grammar, Punctuation, Spelling, Wording};
use text::{Document, Kind, Relation, Shape, Syntax, Token, Upos, Word, is_origin_name};

pub struct Rule {
    pub code: &'static str,
    pub kind: HabitKind,
    pub description: &'static str,
    /// If the construction is at this word, the word at its other end.
    pub find: fn(&At) -> Option<usize>,
}

/// One word of an essay.
pub struct At<'a> {
    pub document: &'a Document,
    pub syntax: &'a Syntax,
    pub index: usize,
    pub word: &'a Word,
}

const fn rule(code: &'static str, kind: HabitKind, description: &'static str, find: fn(&At) -> Option<usize>) -> Rule {
    Rule { code, kind, description, find }
}

const UNCOUNTABLE_PLURALS: [&str; 10] = [
    "informations",
    "advices",
    "knowledges",
    "furnitures",
    "equipments",
    "homeworks",
    "evidences",
    "researches",
    "luggages",
    "feedbacks",
];

pub static RULES: &[Rule] = &[
    rule("definite_article", Grammar, "The definite article, “the”", |at| at.is(&["the"]).then_some(at.word.head)),
    rule("indefinite_article", Grammar, "The indefinite article, “a” or “an”", |at| {
        (at.is(&["a", "an"]) && at.word.relation == Relation::Det).then_some(at.word.head)
    }),
    rule("the_with_plural", Grammar, "“The” before a plural noun", |at| {
        (at.is(&["the"]) && at.head().tag.penn == "NNS").then_some(at.word.head)
    }),
    rule("uncountable_plural", Grammar, "A plural of an uncountable noun, such as “informations”", |at| {
        at.here_if(UNCOUNTABLE_PLURALS.contains(&at.document.folded(at.token())))
    }),
    rule("missing_subject", Grammar, "A verb with no subject, as in “because is good”", missing_subject),
    rule("adverb_before_object", Grammar, "An adverb between a verb and its object", |at| {
        let object = at.at(at.word.head).child(Relation::Obj)?;
        (at.word.relation == Relation::Advmod && at.word.head < at.index && at.index < object).then_some(at.word.head)
    }),
    rule("passive", Grammar, "The passive", |at| at.child(Relation::AuxPass)),
    rule("perfect", Grammar, "The perfect, with “have”", |at| at.is_auxiliary("have").then_some(at.word.head)),
    rule("progressive", Grammar, "The progressive, with “be” and “-ing”", |at| {
        (at.is_auxiliary("be") && at.head().tag.penn == "VBG").then_some(at.word.head)
    }),
    rule("past_tense", Grammar, "The past tense", |at| at.here_if(at.word.tag.penn == "VBD")),
    rule("modal", Grammar, "A modal verb", |at| at.here_if(at.word.tag.penn == "MD")),
    rule("relative_clause", Grammar, "A relative clause", |at| {
        (at.word.relation == Relation::AclRelcl).then_some(at.word.head)
    }),
    rule("that_clause", Grammar, "A clause introduced by “that”", |at| {
        at.here_if(at.is(&["that"]) && at.word.relation == Relation::Mark)
    }),
    rule("noun_compound", Grammar, "A noun that modifies a noun", |at| {
        (at.word.relation == Relation::Compound && at.word.tag.upos == Upos::Noun).then_some(at.word.head)
    }),
    rule("possessive_s", Grammar, "The possessive with “'s”", |at| {
        (at.word.tag.penn == "POS").then_some(at.word.head)
    }),
    rule(
        "opening_conjunction",
        Grammar,
        "A sentence that opens with “and”, “but”, “so” or “or”",
        |at| at.here_if(at.opens_sentence() && at.is(&["and", "but", "so", "or"])),
    ),
    rule("opening_because", Grammar, "A sentence that opens with “because”", |at| {
        at.here_if(at.opens_sentence() && at.is(&["because"]))
    }),
    rule("opening_adverb", Wording, "A sentence that opens with an adverb and a comma, such as “However,”", |at| {
        at.next_if(&[","]).filter(|_| at.opens_sentence() && at.word.tag.upos == Upos::Adverb)
    }),
    rule("contraction", Wording, "A contraction", |at| {
        let is_clitic = at.word.form.as_str().contains('\'') && at.word.tag.penn != "POS";
        at.previous().filter(|host| is_clitic && host.word.token == at.word.token).map(|host| host.index)
    }),
    rule("sentence", Punctuation, "A full stop: more of them means shorter sentences", |at| at.here_if(at.is(&["."]))),
    rule("comma", Punctuation, "A comma", |at| at.here_if(at.is(&[","]))),
    rule("comma_splice", Punctuation, "Two sentences joined by a comma alone", comma_splice),
    rule("comma_before_that", Punctuation, "A comma before “that”", |at| at.comma_before(&["that"])),
    rule(
        "comma_before_clause",
        Punctuation,
        "A comma before “because”, “if”, “when” or a question word",
        |at| at.comma_before(&["because", "if", "when", "whether", "what", "how", "why"]),
    ),
    rule("comma_before_and", Punctuation, "A comma before “and” or “but”", |at| {
        at.comma_before(&["and", "but"])
    }),
    rule("space_before_mark", Punctuation, "A space before a comma, full stop or question mark", |at| {
        at.previous().filter(|_| at.is(&[",", ".", "?", "!", ":", ";"]) && at.token().spaced).map(|word| word.index)
    }),
    rule("no_space_after_mark", Punctuation, "No space after a comma or full stop", |at| {
        let is_joined = |next: &At| !next.token().spaced && next.token().kind == Kind::Word;
        at.next().filter(|next| at.is(&[",", "."]) && is_joined(next)).map(|next| next.index)
    }),
    rule("exclamation_mark", Punctuation, "An exclamation mark", |at| {
        at.here_if(at.word.form.as_str().starts_with('!'))
    }),
    rule("question_mark", Punctuation, "A question mark", |at| at.here_if(at.word.form.as_str().starts_with('?'))),
    rule("ellipsis", Punctuation, "A row of dots", |at| at.here_if(at.word.form.as_str().starts_with(".."))),
    rule("colon", Punctuation, "A colon", |at| at.here_if(at.is(&[":"]))),
    rule("semicolon", Punctuation, "A semicolon", |at| at.here_if(at.is(&[";"]))),
    rule("dash", Punctuation, "A dash", |at| at.here_if(at.is(&["-"]) && at.token().spaced)),
    rule("brackets", Punctuation, "Brackets", |at| at.here_if(at.is(&["("]))),
    rule("misspelling", Spelling, "A misspelled word of any kind", |at| at.here_if(at.word.misspelled)),
    rule("lower_case_i", Spelling, "“i” for “I”", |at| {
        at.here_if(at.is(&["i"]) && at.token().shape == Shape::Lower)
    }),
    rule("lower_case_nationality", Spelling, "A language or country without its capital", |at| {
        let is_name = is_origin_name(at.word.form.as_str()) && at.word.form.entry.is_some_and(|word| word.rank() > 500);
        at.here_if(at.token().shape == Shape::Lower && (is_name || at.is(&["english"])))
    }),
];

fn missing_subject(at: &At) -> Option<usize> {
    let follows_opener = at.previous().filter(|before| before.is(&["because", "if", "when", "think", "although"]));
    let opener = follows_opener.map(|before| before.index).or(at.here_if(at.opens_sentence()))?;
    // A question may open with its verb.
    let is_inverted = at.next().is_some_and(|next| next.word.tag.upos == Upos::Pronoun || next.is(&["there"]));
    (at.is(&["is", "was"]) && !is_inverted).then_some(opener)
}

fn comma_splice(at: &At) -> Option<usize> {
    let subject = at.next().filter(|next| at.is(&[","]) && next.word.relation == Relation::Nsubj)?;
    let clause = at.at(subject.word.head);
    let is_main = matches!(clause.word.relation, Relation::Parataxis | Relation::Conj);
    (is_main && clause.child(Relation::Cc).is_none() && subject.word.tag.penn == "PRP").then_some(subject.index)
}

impl<'a> At<'a> {
    fn at(&self, index: usize) -> Self {
        Self { index, word: &self.syntax.words[index], ..*self }
    }

    fn previous(&self) -> Option<Self> {
        Some(self.at(self.index.checked_sub(1)?))
    }

    fn next(&self) -> Option<Self> {
        (self.index + 1 < self.syntax.words.len()).then(|| self.at(self.index + 1))
    }

    fn head(&self) -> &'a Word {
        &self.syntax.words[self.word.head]
    }

    fn token(&self) -> &'a Token {
        &self.document.tokens[self.word.token as usize]
    }

    fn child(&self, relation: Relation) -> Option<usize> {
        self.syntax.child(self.index, relation)
    }

    fn is(&self, forms: &[&str]) -> bool {
        forms.contains(&self.word.form.as_str())
    }

    fn is_auxiliary(&self, lemma: &str) -> bool {
        self.word.relation == Relation::Aux && self.word.lemma.as_str() == lemma
    }

    /// As the writer punctuated it, whatever the parser made of it.
    fn opens_sentence(&self) -> bool {
        self.document.segments.binary_search_by_key(&(self.word.token as usize), |segment| segment.start).is_ok()
    }

    fn here_if(&self, holds: bool) -> Option<usize> {
        holds.then_some(self.index)
    }

    fn next_if(&self, forms: &[&str]) -> Option<usize> {
        self.next().filter(|next| next.is(forms)).map(|next| next.index)
    }

    fn comma_before(&self, forms: &[&str]) -> Option<usize> {
        self.next_if(forms).filter(|_| self.is(&[","]))
    }
}
