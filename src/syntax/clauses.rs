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
}

impl Clause {
    /// The subject and object as the writer placed them: a passive's subject is its subject, and its agent is a phrase.
    pub fn as_written(&self) -> (Option<usize>, Option<usize>) {
        if self.passive { (self.object, None) } else { (self.subject, self.object) }
    }
}

pub fn extract(syntax: &Syntax) -> Vec<Clause> {
    (0..syntax.words.len()).filter_map(|head| Some(Reader(syntax).clause(head, Reader(syntax).verb(head)?))).collect()
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Syntax);

impl Reader<'_> {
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

    /// In "is cheap and safe", the second adjective is a complement too.
    fn shared_copula(self, head: usize) -> Option<usize> {
        let word = &self.0.words[head];
        let shares = word.relation == Conj
            && word.tag.upos == Upos::Adjective
            && self.0.words[word.head].tag.upos == Upos::Adjective;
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
            (self.0.child(head, OblAgent).or_else(|| Some(pps.remove(by?).1)), written_subject)
        } else {
            (written_subject, self.object(head))
        };
        let negated = self.is_negated(head) || [subject, object].into_iter().flatten().any(|noun| self.is_denied(noun));
        Clause { head, verb, subject, object, pps, passive, negated }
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
        let (word, child) = (&self.0.words[head], |relation| self.0.child(head, relation));
        if let Some(own) =
            self.own_subject(head).or_else(|| child(Csubj)).or_else(|| child(NsubjOuter)).or_else(|| child(Expl))
        {
            return Some(own);
        }
        match word.relation {
            Xcomp if self.lemma(word.head) != "promise" => {
                let controller = self.0.child(word.head, Obj).or_else(|| self.0.child(word.head, Iobj));
                controller.or_else(|| self.subject(word.head))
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
        own.or_else(|| self.0.child(head, Iobj)).or_else(|| self.shared_object(head)).or_else(|| self.gap(head))
    }

    /// "Buy and sell cars": the object after both verbs belongs to both, whichever the tree hangs it from.
    fn shared_object(self, head: usize) -> Option<usize> {
        let word = &self.0.words[head];
        if word.relation == Conj {
            return self.0.child(word.head, Obj).filter(|&object| object > head);
        }
        let next = self.0.child(head, Conj).filter(|&next| next == head + 2 && self.0.words[next].tag == word.tag)?;
        self.0.child(next, Obj)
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
            && self.0.child(head, Cc).is_some_and(|cc| self.lemma(cc) == "or");
        self.0.children(head).any(negates) || (shares_auxiliary && self.is_negated(word.head))
    }

    fn is_denied(self, noun: usize) -> bool {
        let denies = |word: usize| matches!(self.lemma(word), "no" | "neither" | "nobody" | "nothing" | "none");
        denies(noun)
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
