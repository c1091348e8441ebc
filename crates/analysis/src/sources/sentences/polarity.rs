//! Whether a clause is asserted, denied or only supposed, and by which word.

use std::sync::LazyLock;

use super::voice::names_a_text;
use learn::Term;
use text::Relation::*;
use text::{Span, Syntax};

/// How far up the tree a denial or a supposition is looked for.
const DEEPEST: usize = 3;

#[derive(Clone, Copy)]
pub struct Denial {
    pub span: Span,
    /// Whether the clause is held up as somebody's claim and then rejected: "it is false that", "she denies that".
    pub is_rebuttal: bool,
    /// Whether its word often stops short of denying: "rarely", "few", "against".
    pub is_weak: bool,
}

/// Two denials cancel: "never fails to" asserts.
pub fn denial_of_clause(syntax: &Syntax, head: usize) -> Option<Denial> {
    denial_within(syntax, head, DEEPEST)
}

fn denial_within(syntax: &Syntax, head: usize, depth: usize) -> Option<Denial> {
    let own = negation(syntax, head).map(|word| {
        let is_plain =
            matches!(syntax.words[word].lemma.as_str(), "not" | "never" | "no" | "none" | "nothing" | "nobody");
        Denial { span: typed(syntax, word), is_rebuttal: false, is_weak: !is_plain }
    });
    own.xor((depth > 0).then(|| denial_from_above(syntax, head, depth - 1)).flatten())
}

fn denial_from_above(syntax: &Syntax, head: usize, depth: usize) -> Option<Denial> {
    let word = &syntax.words[head];
    let governor = &syntax.words[word.head];
    let is_statement = matches!(word.relation, Ccomp | Csubj);
    if word.relation == Conj {
        return denial_shared_by_or(syntax, head, depth);
    }
    if !is_statement && !matches!(word.relation, Xcomp | Advcl | Acl) {
        return None;
    }
    let marker = syntax.child(head, Mark).map_or("", |mark| syntax.words[mark].lemma.as_str());
    let is_complement = is_statement || word.relation == Xcomp || matches!(marker, "to" | "from" | "that" | "of");
    let (rejects, passes_denial_on) = match governor.lemma.as_str() {
        "false" | "untrue" | "wrong" | "incorrect" | "myth" | "deny" | "doubt" | "dispute" | "refute" | "disagree" => {
            (is_statement || marker == "that", true)
        }
        "fail" | "refuse" | "unable" | "impossible" | "incapable" | "cease" | "neglect" | "forbid" => (true, true),
        "prevent" | "stop" | "keep" | "ban" | "prohibit" if marker == "from" => (true, true),
        "true" | "correct" | "case" | "think" | "believe" | "agree" | "possible" | "able" => (false, true),
        _ => (false, word.relation == Xcomp),
    };
    if !is_complement || !passes_denial_on {
        return None;
    }
    let is_rebuttal = is_statement || marker == "that";
    let rejection = rejects.then_some(Denial { span: governor.span, is_rebuttal, is_weak: false });
    let inherited = denial_within(syntax, word.head, depth);
    rejection.xor(inherited.map(|denial| Denial { is_rebuttal: is_rebuttal || denial.is_rebuttal, ..denial }))
}

/// "Does not walk or drive" denies both.
fn denial_shared_by_or(syntax: &Syntax, head: usize, depth: usize) -> Option<Denial> {
    let is_bare = !syntax.children(head).any(|child| matches!(syntax.words[child].relation, Nsubj | NsubjPass | Aux));
    let follows_or = syntax.child(head, Cc).is_some_and(|word| syntax.words[word].lemma.as_str() == "or");
    (is_bare && follows_or).then(|| denial_within(syntax, syntax.words[head].head, depth))?
}

/// The word that negates the clause itself: on its verb, its subject or its object.
fn negation(syntax: &Syntax, head: usize) -> Option<usize> {
    let lemma = |word: usize| syntax.words[word].lemma.as_str();
    let below = |word: usize, lemmas: &[&str]| syntax.children(word).find(|&child| lemmas.contains(&lemma(child)));
    let sets_a_time = |child: usize| below(child, &["until", "till"]).is_some();
    syntax.children(head).find_map(|child| match (syntax.words[child].relation, lemma(child)) {
        // "Did not end until May" says that it ended.
        (_, "not") if is_not_only(syntax, child) || syntax.children(head).any(sets_a_time) => None,
        (_, "not" | "never" | "hardly" | "scarcely" | "barely" | "rarely" | "seldom" | "neither" | "nor") => {
            Some(child)
        }
        (Det | Advmod, "no") | (Mark, "without" | "against" | "instead" | "rather") => Some(child),
        (Nsubj | NsubjPass | Obj, "nobody" | "nothing" | "none" | "noone") => Some(child),
        (Nsubj | NsubjPass | Obj | Advmod, _) => {
            let few = below(child, &["few"]).filter(|_| syntax.child(child, Det).is_none());
            below(child, &["no", "neither", "hardly", "not"])
                .filter(|&word| !is_not_only(syntax, word))
                .or(few.filter(|&word| syntax.words[word].form.as_str() == "few"))
        }
        _ => None,
    })
}

fn is_not_only(syntax: &Syntax, not: usize) -> bool {
    syntax.words.get(not + 1).is_some_and(|next| matches!(next.form.as_str(), "only" | "just"))
}

/// The "without" of "without wires", the "no" of "with no wires", or the "instead" of "instead of wires".
pub fn denial_of_noun(syntax: &Syntax, noun: usize) -> Option<Span> {
    let is_in_phrase = matches!(syntax.words[noun].relation, Obl | Nmod | Conj | Appos);
    let mut children = syntax.children(noun).map(|child| &syntax.words[child]);
    children
        .find(|child| is_in_phrase && matches!(child.lemma.as_str(), "without" | "no" | "not" | "instead" | "rather"))
        .map(|child| child.span)
}

/// Whether the sentence asserts the clause, and does not just mention it within another.
pub fn is_main(syntax: &Syntax, mut head: usize) -> bool {
    while matches!(syntax.words[head].relation, Conj | Parataxis | Ccomp | Xcomp) && syntax.words[head].head != head {
        head = syntax.words[head].head;
    }
    syntax.words[head].head == head
}

/// "If they do not pay" says nothing of whether they do.
pub fn is_condition(syntax: &Syntax, head: usize) -> bool {
    syntax
        .child(head, Mark)
        .is_some_and(|mark| matches!(syntax.words[mark].lemma.as_str(), "if" | "unless" | "whether"))
}

pub fn is_hedged(syntax: &Syntax, head: usize) -> bool {
    let lemma = |word: usize| syntax.words[word].lemma.as_str();
    let supposes = |word: usize| {
        matches!(lemma(word), "if" | "unless" | "whether" | "would" | "might" | "may" | "should" | "maybe" | "will")
    };
    let holds_a_view = |word: usize| {
        let is_reported = syntax.child(word, Nsubj).is_some_and(|subject| names_a_text(lemma(subject)));
        matches!(lemma(word), "think" | "believe" | "feel" | "hope" | "want" | "wish" | "imagine") && !is_reported
    };
    let above = std::iter::successors(Some(head), |&word| {
        matches!(syntax.words[word].relation, Xcomp | Ccomp | Conj).then_some(syntax.words[word].head)
    });
    above.take(DEEPEST).any(|word| syntax.children(word).any(supposes) || (word != head && holds_a_view(word)))
}

/// Counted without the parse, which may attach the same denial differently in two sentences.
pub fn denying_words(words: &[Term]) -> usize {
    static DENYING: LazyLock<Vec<Term>> = LazyLock::new(|| {
        let words = "not n't no never none nothing nobody neither without against instead rather hardly false fail \
            fails failed unable cannot deny denies denied untrue refuse refuses refused impossible";
        words.split(' ').map(Term::of).collect()
    });
    words.iter().filter(|word| DENYING.contains(word)).count()
}

/// The whole of "don't", for its "n't".
fn typed(syntax: &Syntax, at: usize) -> Span {
    let word = &syntax.words[at];
    let host = syntax.words[..at].last().filter(|before| before.token == word.token);
    host.map_or(word.span, |host| host.span.through(word.span))
}
