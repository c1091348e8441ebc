//! Stehwien and Padó's rule for labelling a scientific paper with its authors' first language.

use analysis::essay::Essay;
use text::{Document, Format, Kind};

/// Countries with one dominant language and few foreign researchers; the paper says that the rule fails elsewhere.
const COUNTRIES: &str = "at:de br:pt cn:zh cz:cs de:de dk:da es:es fi:fi fr:fr gr:el hk:zh hu:hu il:he ir:fa it:it jp:ja \
    kr:ko mx:es nl:nl no:no pl:pl pt:pt ro:ro ru:ru se:sv th:th tr:tr tw:zh vn:vi";

/// The paper's body with its language, or why it is left out.
pub fn essay_from_paper(id: &str, paper: &str) -> Result<Essay, &'static str> {
    let lines: Vec<_> = paper.lines().collect();
    let find = |headings: &[&str], from: usize| (from..lines.len()).find(|&at| is_heading(lines[at], headings));
    let start = find(&["abstract"], 0)
        .or_else(|| find(&["introduction"], 0))
        .ok_or("has no abstract or introduction to end its header")?;
    // The last heading of each kind, since the body may use the same words.
    let last = |headings: &[&str]| (start..lines.len()).rfind(|&at| is_heading(lines[at], headings));
    let end = [last(&["acknowledgment", "acknowledgement"]), last(&["references", "bibliography"])]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(lines.len());
    let mut countries = mail_domains(&lines[..start].join("\n"));
    countries.dedup();
    let [country] = &countries[..] else {
        return Err(if countries.is_empty() {
            "has no e-mail address in its header"
        } else {
            "has addresses in several top-level domains"
        });
    };
    let language = COUNTRIES.split_whitespace().find_map(|pair| pair.strip_prefix(country.as_str())?.strip_prefix(':'));
    let body = lines[start..end].join("\n");
    let text = body
        .trim_start_matches(|c: char| !c.is_alphabetic())
        .trim_start_matches(char::is_alphabetic)
        .trim_start_matches([':', '.'])
        .trim();
    let l1 = language.ok_or("has addresses in a domain that implies no language")?;
    Ok(Essay { id: Some(id.to_owned()), text: text.to_owned(), l1: Some(l1.to_owned()), ..Essay::default() })
}

/// A heading stands alone, perhaps numbered or in the plural, or runs into a text that starts anew.
fn is_heading(line: &str, headings: &[&str]) -> bool {
    let title = line.trim_start_matches(|c: char| !c.is_alphabetic());
    let (word, rest) = title.split_at(title.find(|c: char| !c.is_alphabetic()).unwrap_or(title.len()));
    let is_known =
        |heading: &&str| heading.trim_end_matches('s').eq_ignore_ascii_case(word.trim_end_matches(['s', 'S']));
    word.starts_with(char::is_uppercase)
        && headings.iter().any(is_known)
        && (rest.trim().is_empty()
            || rest.trim_start().starts_with(|c: char| matches!(c, ':' | '.') || c.is_uppercase()))
}

/// The top-level domain of each address. `{a, b}@host` is one address.
fn mail_domains(header: &str) -> Vec<String> {
    let document =
        Document::new(&header.replace('@', "x@").replace("@ ", "@").replace(['{', '}', ';'], " "), Format::Text);
    let addresses =
        document.tokens.iter().filter(|token| token.kind == Kind::Address).map(|token| document.folded(token));
    let domain = |address: &str| {
        Some(address.split_once('@')?.1.rsplit_once('.')?.1.trim_end_matches(|c: char| !c.is_alphabetic()).to_owned())
    };
    addresses.filter_map(domain).collect()
}
