//! Reads each clause's tuple off the dependency trees.

use super::Relation::{self, *};
use super::{Syntax, Upos};

/// A clause in the active voice. Every field is a word's index.
#[derive(Clone, Debug)]
pub struct Clause {
    /// The top of the clause's subtree: the verb, or a copula's complement.
    pub head: usize,
    pub verb: usize,
    pub subject: Option<usize>,
    pub object: Option<usize>,
    /// Each preposition with its noun.
    pub pps: Vec<(usize, usize)>,
    pub passive: bool,
    pub negated: bool,
    /// The subject and object as the writer placed them: a passive's subject is its subject, and its agent is a phrase.
    pub written: (Option<usize>, Option<usize>),
}

pub fn extract(syntax: &Syntax) -> Vec<Clause> {
    let reader = Reader(syntax);
    let mut clauses = Vec::with_capacity(syntax.words.len() / 4);
    for head in 0..syntax.words.len() {
        clauses.extend(reader.outer_clause(head));
        clauses.extend(reader.verb(head).map(|verb| reader.clause(head, verb)));
    }
    clauses
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Syntax);

impl Reader<'_> {
    /// "The problem is that people waste money": a copula whose complement is a clause with a verb of its own.
    fn outer_clause(self, head: usize) -> Option<Clause> {
        let subject = self.0.child(head, NsubjOuter)?;
        let verb = self.0.child(head, Cop).filter(|&copula| Some(copula) != self.verb(head))?;
        let subject = Some(subject);
        let object = Some(head);
        Some(Clause {
            head: verb,
            verb,
            subject,
            object,
            pps: Vec::new(),
            passive: false,
            negated: false,
            written: (subject, object),
        })
    }

    fn verb(self, head: usize) -> Option<usize> {
        let word = &self.0.words[head];
        match word.tag.upos {
            Upos::Verb => {
                (!matches!(word.relation, Amod | Compound | Case | Mark | Fixed | Flat | Cop | Aux | AuxPass))
                    .then_some(head)
            }
            Upos::Auxiliary if !matches!(word.relation, Cop | Aux | AuxPass | Reparandum | Fixed) => Some(head),
            _ => self.0.children(head).filter(|&child| self.is(child, Cop)).last().or_else(|| self.shared_copula(head)),
        }
    }

    /// In "is cheap and safe" and "is a planet and a challenge", the second word is a complement too.
    fn shared_copula(self, head: usize) -> Option<usize> {
        let word = &self.0.words[head];
        let is_bare =
            || self.own_subject(head).or(self.0.child(head, Case)).or(self.0.child(word.head, Case)).is_none();
        let shares = word.relation == Conj && matches!(word.tag.upos, Upos::Adjective | Upos::Noun) && is_bare();
        shares.then(|| self.0.child(word.head, Cop)).flatten()
    }

    fn clause(self, head: usize, verb: usize) -> Clause {
        let passive = verb == head && self.is_passive(head);
        let written_subject = self.subject(head);
        let mut pps: Vec<_> =
            self.0.children(head).filter(|&child| self.is(child, Obl)).filter_map(|noun| self.phrase(noun)).collect();
        let (subject, object) = if verb != head {
            let phrase = self.phrase(head);
            pps.splice(0..0, phrase);
            (written_subject, phrase.is_none().then_some(head))
        } else if passive {
            let by = pps.iter().position(|&(preposition, _)| self.lemma(preposition) == "by");
            // In "they were given books", the books are what was given.
            (self.agent(head).or_else(|| Some(pps.remove(by?).1)), self.0.child(head, Obj).or(written_subject))
        } else {
            (written_subject, self.object(head))
        };
        let negated = self.is_negated(head) || [subject, object].into_iter().flatten().any(|noun| self.is_denied(noun));
        let written = if passive { (written_subject, self.0.child(head, Obj)) } else { (subject, object) };
        Clause { head, verb, subject, object, pps, passive, negated, written }
    }

    fn phrase(self, noun: usize) -> Option<(usize, usize)> {
        self.0
            .child(noun, Case)
            .filter(|&case| self.0.words[case].tag.penn != "POS")
            .map(|preposition| (preposition, noun))
    }

    fn own_subject(self, head: usize) -> Option<usize> {
        self.0.children(head).filter(|&child| matches!(self.0.words[child].relation, Nsubj | NsubjPass)).last()
    }

    /// The grammatical subject, inherited where the clause has none of its own.
    fn subject(self, head: usize) -> Option<usize> {
        let word = &self.0.words[head];
        let child = |relation| self.0.child(head, relation);
        if let Some(own) = self.own_subject(head).or_else(|| child(Csubj)).or_else(|| child(Expl)) {
            return Some(own);
        }
        match word.relation {
            Xcomp if self.lemma(word.head) != "promise" => {
                let controller = self.0.child(word.head, Obj).or_else(|| self.0.child(word.head, Iobj));
                controller.or_else(|| self.subject(word.head))
            }
            Advcl if self.0.words[word.head].tag.is_noun() && self.verb(word.head).is_none() => Some(word.head),
            Advcl if child(Mark).is_some_and(|mark| self.lemma(mark) == "from") => {
                self.0.child(word.head, Obj).or_else(|| self.subject(word.head))
            }
            Xcomp | Conj | Advcl => self.subject(word.head),
            Acl if matches!(word.tag.penn, "VBG" | "VBN") && child(Mark).is_none() => Some(word.head),
            AclRelcl => Some(word.head),
            _ => None,
        }
    }

    fn object(self, head: usize) -> Option<usize> {
        let is_predicate = |&child: &usize| self.0.words[child].tag.upos != Upos::Verb && self.verb(child).is_none();
        let own = self.0.child(head, Obj).or_else(|| self.0.child(head, Xcomp).filter(is_predicate));
        own.or_else(|| self.0.child(head, Iobj)).or_else(|| self.shared(head, Obj)).or_else(|| self.gap(head))
    }

    /// "Buy and sell cars", "written and signed by her": what hangs from the first verb but follows both belongs to both.
    fn shared(self, head: usize, relation: Relation) -> Option<usize> {
        self.0.child(self.0.words[head].head, relation).filter(|&word| self.is(head, Conj) && word > head)
    }

    fn agent(self, head: usize) -> Option<usize> {
        let of_next = || self.0.child(self.0.child(head, Conj).filter(|&next| next == head + 2)?, OblAgent);
        self.0.child(head, OblAgent).or_else(|| self.shared(head, OblAgent)).or_else(of_next)
    }

    /// "The book I read": the noun is the missing object.
    fn gap(self, head: usize) -> Option<usize> {
        let word = &self.0.words[head];
        let fills_gap = |child: usize| {
            let word = &self.0.words[child];
            word.tag.is_wh()
                || matches!(word.relation, Ccomp | Xcomp)
                || (word.relation == Obl && word.tag.upos == Upos::Adposition)
        };
        let is_circumstance =
            matches!(self.lemma(word.head), "way" | "time" | "reason" | "place" | "day" | "year" | "moment");
        let has_gap =
            word.relation == AclRelcl && self.own_subject(head).is_some() && !self.0.children(head).any(fills_gap);
        (has_gap && !is_circumstance).then_some(word.head)
    }

    fn is_passive(self, head: usize) -> bool {
        let word = &self.0.words[head];
        if self.0.children(head).any(|child| matches!(self.0.words[child].relation, AuxPass | NsubjPass | OblAgent)) {
            return true;
        }
        let is_bare_participle = word.tag.penn == "VBN" && self.0.child(head, Aux).or(self.own_subject(head)).is_none();
        is_bare_participle
            && (matches!(word.relation, Acl | Advcl | Xcomp) || word.relation == Conj && self.is_passive(word.head))
    }

    fn is_negated(self, head: usize) -> bool {
        let negates = |child: usize| match (self.0.words[child].relation, self.lemma(child)) {
            (Advmod, "not") => {
                !matches!(self.0.words.get(child + 1).map(|next| next.form.as_str()), Some("only" | "just"))
                    || self.0.words[child].form.as_str() == "n't"
            }
            (Advmod | Cc | CcPreconj, "never" | "no" | "hardly" | "scarcely" | "neither" | "nor")
            | (Mark, "without") => true,
            (Advmod, "longer" | "long") => self.0.children(child).any(|word| self.lemma(word) == "no"),
            _ => false,
        };
        let word = &self.0.words[head];
        let shares_auxiliary = word.relation == Conj
            && self.own_subject(head).or(self.0.child(head, Aux)).is_none()
            && self
                .0
                .children(word.head)
                .filter(|&later| later >= head)
                .filter_map(|later| self.0.child(later, Cc))
                .any(|cc| self.lemma(cc) == "or");
        self.0.children(head).any(negates) || (shares_auxiliary && self.is_negated(word.head))
    }

    fn is_denied(self, noun: usize) -> bool {
        let denies = |word: usize| matches!(self.lemma(word), "no" | "neither" | "nobody" | "nothing" | "none");
        let is_not = |word: usize| self.lemma(word) == "not" && word < noun && self.0.child(noun, Cop).is_none();
        let follows_not = self.0.children(noun).any(|child| {
            is_not(child) || matches!(self.0.words[child].relation, Det | Nummod) && self.0.children(child).any(is_not)
        });
        follows_not
            || denies(noun)
            || self
                .0
                .children(noun)
                .any(|child| matches!(self.0.words[child].relation, Det | CcPreconj) && denies(child))
    }

    fn is(self, word: usize, relation: Relation) -> bool {
        self.0.words[word].relation == relation
    }

    fn lemma(&self, word: usize) -> &str {
        self.0.words[word].lemma.as_str()
    }
}
