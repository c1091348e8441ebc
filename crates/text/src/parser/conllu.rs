//! Prints trees in the CoNLL-U format.

use std::fmt::Write;

use super::Syntax;
use crate::Span;

/// The sentences of one document, with the words as typed in `text`.
pub fn to_conllu(id: &str, text: &str, syntax: &Syntax) -> String {
    let chars: Vec<char> = text.chars().collect();
    let typed = |span: Span, gap: &str| {
        let slice: String = chars[span.range()].iter().collect();
        slice
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|piece| !piece.is_empty())
            .collect::<Vec<_>>()
            .join(gap)
    };
    let id = id.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
    let mut out = format!("# newdoc id = {id}\n");
    for (number, sentence) in syntax.sentences.iter().enumerate() {
        let _ =
            writeln!(out, "# sent_id = {id}-{}\n# text = {}", number + 1, typed(syntax.span(sentence.clone()), " "));
        for at in sentence.clone() {
            let word = &syntax.words[at];
            let head = if word.head == at { 0 } else { word.head - sentence.start + 1 };
            let is_joined = syntax.words.get(at + 1).is_some_and(|next| next.span.start <= word.span.end);
            let misc = [
                word.antecedent.map(|noun| format!("Antecedent={}", syntax.words[noun as usize].span.start)),
                is_joined.then(|| "SpaceAfter=No".to_owned()),
                Some(format!("TokenRange={}:{}", word.span.start, word.span.end)),
            ];
            let _ = writeln!(
                out,
                "{}\t{}\t{}\t{}\t{}\t_\t{head}\t{}\t_\t{}",
                at - sentence.start + 1,
                Some(typed(word.span, "")).filter(|form| !form.is_empty()).as_deref().unwrap_or("_"),
                word.lemma.as_str(),
                word.tag.upos.name(),
                word.tag.penn,
                word.relation.name(),
                misc.into_iter().flatten().collect::<Vec<_>>().join("|"),
            );
        }
        out.push('\n');
    }
    out
}
