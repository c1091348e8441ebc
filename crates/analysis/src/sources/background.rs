//! A tuple's features, and the fixed table of how many background clauses have each.

use std::collections::{BTreeMap, BTreeSet};

use learn::{Term, TermTable};
use text::{Clause, Lexeme, Syntax};

/// A kind (`word`, `verb`, `subject`, `object` or `tuple`) with its lemmas.
#[derive(Clone, Copy)]
pub struct Feature<'a>(Kind, [Option<&'a Lexeme>; 3]);

#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    term: Term,
}

const fn kind(name: &'static str) -> Kind {
    Kind { name, term: Term::of(name) }
}

const WORD: Kind = kind("word");
const ROLES: [Kind; 3] = [kind("verb"), kind("subject"), kind("object")];
const TUPLE: Kind = kind("tuple");

/// The verb, subject and object as single words, each with its role, and all together.
pub fn features<'a>(syntax: &'a Syntax, clause: &Clause) -> impl Iterator<Item = Feature<'a>> {
    let (subject, object) = clause.written;
    let lemmas = [Some(clause.verb), subject, object].map(|word| word.map(|word| syntax.meaning(word)));
    let present = ROLES.into_iter().zip(lemmas).filter(|(_, lemma)| lemma.is_some());
    let single = present.flat_map(|(role, lemma)| [WORD, role].map(|kind| Feature(kind, [lemma, None, None])));
    single.chain([Feature(TUPLE, lemmas)])
}

impl Feature<'_> {
    pub fn term(self) -> Term {
        self.1
            .iter()
            .fold(self.0.term, |term, lemma| term.then(lemma.map_or(const { Term::of("") }, |lemma| lemma.term)))
    }
}

/// The table, as `models/tuples.tsv` holds it: the number of clauses, then each feature that recurs with its count.
pub fn count_tuple_features(texts: impl Iterator<Item = Syntax>) -> String {
    let mut counts = BTreeMap::<String, u32>::new();
    let mut clauses = 0;
    for syntax in texts {
        for clause in &syntax.clauses {
            let row = |feature: Feature| {
                format!("{}\t{}", feature.0.name, feature.1.map(|lemma| lemma.map_or("", Lexeme::as_str)).join("\t"))
            };
            features(&syntax, clause)
                .map(row)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .for_each(|row| *counts.entry(row).or_default() += 1);
            clauses += 1;
        }
    }
    let rows = counts.iter().filter(|(_, count)| **count > 1).map(|(row, count)| format!("{row}\t{count}\n"));
    std::iter::once(format!("{clauses}\n")).chain(rows).collect()
}

/// How rare each feature is among the clauses of a fixed body of text.
pub struct Background {
    known: TermTable<f64>,
    unseen: f64,
}

impl Background {
    /// Reads what [`count_tuple_features`] wrote.
    pub fn read(table: &str) -> Self {
        let mut lines = table.lines();
        let number = |text: &str| text.parse::<f64>().expect("the table holds counts");
        let clauses = lines.next().map_or(1.0, number);
        let idf = |count: f64| ((1.0 + clauses) / (1.0 + count)).ln() + 1.0;
        let row = |line: &str| {
            let (feature, count) = line.rsplit_once('\t').expect("a row has a count");
            (feature.split('\t').map(Term::of).reduce(Term::then).unwrap_or_default(), idf(number(count)))
        };
        Self { known: TermTable::new(lines.map(row).collect::<Vec<_>>().into_iter()), unseen: idf(1.0) }
    }

    pub fn idf(&self, term: Term) -> f64 {
        self.known.get(term).unwrap_or(self.unseen)
    }

    /// Makes a later [`Self::idf`] quicker.
    pub fn prefetch(&self, term: Term) {
        self.known.prefetch(term);
    }
}
