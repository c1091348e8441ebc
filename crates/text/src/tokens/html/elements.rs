//! What each element does to the text around it.

use foldhash::HashSet;

use super::pieces::{Piece, UNSHOWN, is_among, pieces};

/// These end a paragraph.
pub const BLOCKS: &str = "address article aside blockquote body caption center dd details div dl dt fieldset figcaption \
    figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol p pre section summary table tbody tfoot \
    thead tr ul";
/// These stand between two words.
pub const GAPS: &str = "audio button col colgroup embed iframe img input link meta object source td th video";
const INLINE: &str = "a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd label mark nobr q s samp small \
    span strike strong sub sup time tt u var wbr";
/// These have no content and no end tag.
pub const VOID: &str = "br col embed hr img input link meta source wbr";

fn is_known(name: &str) -> bool {
    [BLOCKS, GAPS, INLINE, UNSHOWN, "br"].iter().any(|names| is_among(name, names))
}

/// The pieces of some HTML, in which a writer's own angle brackets are text: `<NAME>`, and `a<b and c>d`.
pub fn read(html: &str) -> impl Iterator<Item = (&str, Piece<'_>)> {
    let ends = html.split("</").skip(1).filter_map(|rest| rest.split(['>', ' ', '\n']).next());
    let closed: HashSet<_> = ends.map(str::to_ascii_lowercase).collect();
    pieces(html).map(move |(written, piece)| match piece {
        Piece::Start(tag) if !tag.closes_itself && !written.contains('=') && !closed.contains(&tag.name) => {
            let is_markup = is_known(&tag.name) && (tag.attributes.is_empty() || !is_among(&tag.name, INLINE));
            (written, if is_markup { Piece::Start(tag) } else { Piece::Text(written.into()) })
        }
        piece => (written, piece),
    })
}

/// Whether a text is built as an editor builds HTML, and does not merely speak of tags.
pub fn is_html(text: &str) -> bool {
    let text = text.trim();
    if !text.contains('<') {
        return false;
    }
    let (mut used, mut mentioned, mut start) = (0, 0, 0);
    let (mut starts_with_tag, mut is_last_a_tag, mut has_unshown) = (false, false, false);
    for (written, piece) in read(text) {
        let end = start + written.len();
        is_last_a_tag = !matches!(piece, Piece::Text(_));
        starts_with_tag |= is_last_a_tag && start == 0;
        match piece {
            Piece::Text(_) | Piece::Remark => {}
            // Pasting from Word brings a style sheet along.
            Piece::Unshown(tag, _) => has_unshown |= !is_among(&tag.name, "style xml") || end == text.len(),
            Piece::End(name) if !is_known(&name) => {}
            _ if stands_as_word(&text[..start], &text[end..]) => mentioned += 1,
            Piece::Start(tag) => {
                used += usize::from(is_among(&tag.name, "br p div hr img li") || written.contains('='))
            }
            Piece::End(_) => used += 1,
        }
        start = end;
    }
    let is_wrapped = starts_with_tag && is_last_a_tag && text.ends_with('>');
    used > mentioned && (is_wrapped || !has_unshown || (starts_with_tag && mentioned == 0))
}

/// An editor's tags touch the text that they mark, or stand between sentences.
fn stands_as_word(before: &str, after: &str) -> bool {
    const SPACES: [char; 2] = [' ', '\u{a0}'];
    let follows_word =
        before.strip_suffix(SPACES).is_some_and(|rest| rest.ends_with(|c: char| c.is_alphanumeric() || c == ','));
    let is_enclosed =
        before.ends_with(['"', '“', '(', '\'', '‘', '`']) && after.starts_with(['"', '”', ')', '\'', '’', '`']);
    let goes_on = after.strip_prefix(SPACES).is_some_and(|rest| rest.starts_with(char::is_lowercase));
    let has_gap_after =
        after.is_empty() || after.starts_with(SPACES) || after.starts_with(['.', ',', ';', ':', '?', '!', '\r', '\n']);
    is_enclosed || (follows_word && has_gap_after) || (goes_on && (before.is_empty() || before.ends_with([' ', '\n'])))
}
