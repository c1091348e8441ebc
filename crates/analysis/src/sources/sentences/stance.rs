//! Whether a clause is asserted, and whether it is denied.

use text::Relation::*;
use text::{Span, Syntax, Word};

pub struct Stance {
    /// The word that denies it.
    pub denial: Option<Span>,
    /// Whether a clause above says outright that it is not so: "is not true that it went", "failed to go".
    pub is_refuted: bool,
    /// Whether it is given as fact, and not asked, wished for or supposed.
    pub is_asserted: bool,
}

impl Stance {
    pub fn new(syntax: &Syntax, head: usize) -> Self {
        // Two denials cancel: "never fails to" asserts.
        let denials = frames(syntax, head).flat_map(|at| [negation(syntax, at), rejection(syntax, at)]);
        let supposes = |at: usize| {
            let mut own = syntax.children(at).map(|child| syntax.words[child].lemma.as_str());
            own.any(|lemma| matches!(lemma, "if" | "unless" | "whether" | "should" | "might" | "may" | "maybe" | "?"))
        };
        let holds_a_view = |at: usize| {
            matches!(
                syntax.words[at].lemma.as_str(),
                "think" | "believe" | "feel" | "agree" | "hope" | "wish" | "imagine"
            )
        };
        let mut above = std::iter::successors(Some(head), |&at| Some(syntax.words[at].head).filter(|head| *head != at));
        Self {
            denial: denials.fold(None, Option::xor).map(|word| typed(syntax, word)),
            is_refuted: frames(syntax, head).skip(1).any(|at| refutes(syntax, at)),
            is_asserted: !above.any(|at| supposes(at) || (at != head && holds_a_view(at))),
        }
    }
}

/// The clause's head, and those whose denial reaches it: "does not want to go", "is not true that it went".
fn frames(syntax: &Syntax, head: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(head), |&at| {
        let word = &syntax.words[at];
        let is_weighed = matches!(syntax.words[word.head].lemma.as_str(), "true" | "think" | "believe");
        let is_alternative = syntax.child(at, Cc).is_some_and(|word| syntax.words[word].lemma.as_str() == "or");
        let is_reached = match word.relation {
            Xcomp => true,
            Conj => is_alternative && syntax.child(at, Nsubj).or(syntax.child(at, Aux)).is_none(),
            Ccomp | Csubj | Advcl => is_weighed || rejection(syntax, at).is_some(),
            _ => false,
        };
        is_reached.then_some(word.head)
    })
}

/// The "not", "never" or "no" on the head, its subject or its object.
fn negation(syntax: &Syntax, head: usize) -> Option<usize> {
    let is_negation = |at: &usize| {
        let adds = syntax.words.get(at + 1).is_some_and(|next| matches!(next.form.as_str(), "only" | "just"));
        is_plain_denial(&syntax.words[*at]) && !adds
    };
    let is_argument = |at: &usize| matches!(syntax.words[*at].relation, Nsubj | NsubjPass | Obj | Advmod);
    let below = syntax.children(head).filter(is_argument).flat_map(|argument| syntax.children(argument));
    syntax.children(head).chain(below).find(is_negation)
}

/// The word above that rejects the clause: "false that", "fails to".
fn rejection(syntax: &Syntax, head: usize) -> Option<usize> {
    let word = &syntax.words[head];
    let rejects = matches!(
        syntax.words[word.head].lemma.as_str(),
        "false" | "untrue" | "deny" | "doubt" | "dispute" | "fail" | "refuse" | "unable" | "impossible"
    );
    (rejects && matches!(word.relation, Ccomp | Csubj | Xcomp)).then_some(word.head)
}

/// Whether the word speaks of the fact itself. Other rejections speak of what is possible, or of someone's view.
fn refutes(syntax: &Syntax, at: usize) -> bool {
    match syntax.words[at].lemma.as_str() {
        "true" => negation(syntax, at).is_some(),
        "false" | "untrue" | "fail" => negation(syntax, at).is_none(),
        _ => false,
    }
}

fn is_plain_denial(word: &Word) -> bool {
    matches!(word.lemma.as_str(), "not" | "never" | "no" | "none" | "nothing" | "nobody" | "neither" | "nor")
}

/// Whether the word may do a denial's work, wherever the parse puts it.
pub fn is_negative(word: &Word) -> bool {
    is_plain_denial(word)
        || word.form.as_str().starts_with("non-")
        || matches!(
            word.lemma.as_str(),
            "without"
                | "against"
                | "instead"
                | "rather"
                | "hardly"
                | "barely"
                | "scarcely"
                | "rarely"
                | "seldom"
                | "lack"
                | "fail"
                | "unable"
                | "impossible"
                | "false"
                | "deny"
                | "refuse"
                | "prevent"
                | "unless"
                | "until"
                | "ban"
                | "forbid"
                | "prohibit"
                | "avoid"
                | "stop"
        )
}

/// The whole of "don't", for its "n't".
fn typed(syntax: &Syntax, at: usize) -> Span {
    let word = &syntax.words[at];
    let host = syntax.words[..at].last().filter(|before| before.token == word.token);
    host.map_or(word.span, |host| host.span.through(word.span))
}
