//! From the tagger's labels to edits of the text.

use text::{Shape, Span, Upos, Word};

use super::sureness::LEAST_PROBABILITY;
use super::words::{MODEL, indefinite_article};
use super::{ErrorKind, Finding, Sentence, capitalised, explain};

/// What one of the tagger's labels says to do at a word.
pub struct Mend {
    pub kind: ErrorKind,
    /// How many words to replace, from that one on. With none, the fix goes before it.
    pub words: usize,
    /// `{VBG}` in it stands for that form of the last word replaced.
    pub fix: &'static str,
}

impl Mend {
    /// From `kind|words|fix`.
    pub fn read(label: &'static str) -> Option<Self> {
        let mut fields = label.split('|');
        let kind = serde_json::from_value(fields.next()?.into()).ok()?;
        Some(Self { kind, words: fields.next()?.parse().ok()?, fix: fields.next()? })
    }

    /// The name of the form that the fix asks for.
    pub fn form(&self) -> Option<&'static str> {
        Some(self.fix.split_once('{')?.1.split_once('}')?.0)
    }
}

/// The surest first.
pub fn find(sentence: &Sentence) -> Vec<Finding> {
    let finding = |(at, label, probability): (usize, usize, f32)| {
        let mend = MODEL.mends.get(label)?.as_ref().filter(|_| probability >= LEAST_PROBABILITY)?;
        // The tagger has seen too few verbs to know all that take a preposition.
        let probability =
            probability.powi(if mend.kind == ErrorKind::Preposition && mend.fix.is_empty() { 2 } else { 1 });
        (!is_given(sentence, at)).then(|| Some(Finding { probability, ..apply(sentence, at, mend)? }))?
    };
    let labelled = MODEL.tagger.label(sentence.words).into_iter().filter_map(finding);
    let mut findings: Vec<_> =
        labelled.chain((1..sentence.words.len()).filter_map(|at| bare_verb(sentence, at))).collect();
    findings.sort_by(|one, other| other.probability.total_cmp(&one.probability));
    findings
}

/// "He go" is surely wrong, but one sentence seldom tells the tagger whether "goes" or "went" was meant.
fn bare_verb(sentence: &Sentence, at: usize) -> Option<Finding> {
    const PROBABILITY: f32 = 0.8;
    let (subject, verb) = (&sentence.words[at - 1], &sentence.words[at]);
    let entry = verb.form.entry.filter(|_| matches!(subject.form.as_str(), "he" | "she") && !verb.misspelled)?;
    let is_bare = MODEL.form(entry, "VB") == Some(entry) && MODEL.form(entry, "VBD") != Some(entry);
    let may_be_bare = |before: &Word| {
        before.tag.upos == Upos::Auxiliary || matches!(before.form.as_str(), "n't" | "and" | "or" | "that")
    };
    if !is_bare
        || verb.tag.upos != Upos::Verb
        || sentence.words[..at - 1].last().is_some_and(may_be_bare)
        || is_given(sentence, at)
    {
        return None;
    }
    let (kind, fix) =
        if sentence.is_in_past { (ErrorKind::VerbForm, "{VBD}") } else { (ErrorKind::Agreement, "{VBZ}") };
    Some(Finding { probability: PROBABILITY, ..apply(sentence, at, &Mend { kind, words: 1, fix })? })
}

/// Whether the prompt has the word between the same neighbours.
fn is_given(sentence: &Sentence, at: usize) -> bool {
    let token = sentence.words[at].token as usize;
    let phrase = token.checked_sub(1).and_then(|before| sentence.document.tokens.get(before..before + 3));
    sentence.prompt.zip(phrase).is_some_and(|(prompt, phrase)| prompt.has_phrase(phrase))
}

fn apply(sentence: &Sentence, at: usize, mend: &Mend) -> Option<Finding> {
    let after = at + mend.words;
    let replaced = sentence.words.get(at..after).filter(|_| sentence.starts_token(at))?;
    // Half of a contraction is not replaced, and neither is a name.
    let next = sentence.words.get(after).filter(|_| sentence.starts_token(after));
    let is_name = replaced.iter().any(|word| word.shape() != Shape::Lower) && at > 0;
    let precedes_name = replaced.is_empty() && mend.kind == ErrorKind::Article && is_unlisted_name(sentence, at);
    if is_name
        || precedes_name
        || (next.is_none() && after < sentence.words.len() && !is_negative_verb(sentence, at, mend))
    {
        return None;
    }
    let mut fix = mend.fix.to_owned();
    if let Some(form) = mend.form() {
        fix = fix.replace(&format!("{{{form}}}"), MODEL.form(replaced.last()?.form.entry?, form)?.text());
    } else if fix == "a" {
        fix = indefinite_article(next?.form.as_str()).to_owned();
    }
    let typed = match replaced {
        [first, second] if first.token != second.token => format!("{} {}", sentence.typed(at), sentence.typed(at + 1)),
        [word] => word.form.as_str().to_owned(),
        _ => sentence.typed(at).to_owned(),
    };
    if fix == typed {
        return None;
    }
    let next_word = next.map(|_| as_typed(sentence, after)).unwrap_or_default();
    let why = explain::why(mend, &typed, &fix, &next_word);
    let (span, fix) = match (replaced, fix.as_str()) {
        ([], ".") => sentence_break(sentence, at)?,
        ([], _) => insertion(sentence, at, &fix),
        ([_], "") => deletion(sentence, at)?,
        _ => (replaced[0].span.through(replaced[replaced.len() - 1].span), sentence.cased(at, &fix)),
    };
    // Two mends side by side are mostly two ways to put one thing right.
    Some(Finding::new(at.saturating_sub(1)..(after + 1).min(sentence.words.len()), span, mend.kind, fix, why))
}

/// The tagger cannot know whether such a name takes an article.
fn is_unlisted_name(sentence: &Sentence, at: usize) -> bool {
    sentence.words[at].shape() != Shape::Lower && !MODEL.words.has(sentence.typed(at))
}

/// "don't" may become "doesn't".
fn is_negative_verb(sentence: &Sentence, at: usize, mend: &Mend) -> bool {
    mend.kind == ErrorKind::Agreement && mend.fix != "am" && sentence.typed(at).ends_with("n't")
}

fn as_typed(sentence: &Sentence, at: usize) -> String {
    let typed = sentence.typed(at);
    if typed == "i" { "I".to_owned() } else { sentence.cased(at, typed) }
}

fn insertion(sentence: &Sentence, at: usize, missing: &str) -> (Span, String) {
    let (token, word) = (sentence.token(at), &sentence.words[at]);
    let mut gap = token.span;
    gap.end = gap.start;
    match token.shape {
        Shape::Capitalised if at == 0 && word.tag.upos != Upos::ProperNoun && word.form.as_str() != "i" => {
            (token.span, format!("{} {}", capitalised(missing), sentence.typed(at)))
        }
        Shape::Capitalised if at == 0 => (gap, format!("{} ", capitalised(missing))),
        Shape::Upper if word.shape() != Shape::Upper => (gap, format!("{} ", missing.to_uppercase())),
        _ if !token.spaced && !token.kind.is_word() => (gap, format!(" {missing}")),
        _ => (gap, format!("{missing} ")),
    }
}

/// With the space after the word. The next word takes over a sentence's capital.
fn deletion(sentence: &Sentence, at: usize) -> Option<(Span, String)> {
    let mut span = sentence.token(at).span;
    let next = sentence.words.get(at + 1).map(|_| sentence.token(at + 1)).filter(|next| next.kind.is_word())?;
    if at == 0 && next.shape == Shape::Lower {
        return Some((span.through(next.span), sentence.cased(at, sentence.typed(at + 1))));
    }
    span.end += u32::from(next.span.start == span.end + 1);
    Some((span, String::new()))
}

/// From the end of one sentence's last word through the first word of the next.
fn sentence_break(sentence: &Sentence, at: usize) -> Option<(Span, String)> {
    let has_comma = sentence.words[at.checked_sub(1)?].form.as_str() == ",";
    let last = sentence.token(at.checked_sub(1 + usize::from(has_comma))?);
    let mut span = sentence.token(at).span;
    // A wider gap holds a line's end or markup, where a list or a heading may have ended.
    let is_on_one_line = span.start - last.span.end <= 1 + u32::from(has_comma);
    let is_unmarked = sentence.words[at].shape() == Shape::Lower || (has_comma && sentence.typed(at) == "i");
    span.start = last.span.end;
    (last.kind.is_word() && is_on_one_line && is_unmarked)
        .then(|| (span, format!(". {}", capitalised(&as_typed(sentence, at)))))
}
