//! The words that HTML shows, with its paragraphs, and whether a cell is HTML at all.

use std::borrow::Cow;

use text::html_pieces;

/// Elements that end a paragraph.
const BLOCKS: &str = "address article aside blockquote body caption center dd details div dl dt fieldset figcaption \
    figure footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol p pre section summary table tbody tfoot \
    thead tr ul";
/// Elements that stand between two words.
const GAPS: &str = "audio button col colgroup embed iframe img input link meta object source td th video";
const INLINE: &str = "a abbr acronym b bdi bdo big cite code del dfn em font i ins kbd label mark nobr q s samp small \
    span strike strong sub sup time tt u var wbr";
/// Elements that are often not closed.
const UNCLOSED: &str = "br p div hr img li";

/// A cell as its reader would see it. Plain text stays as it is, whatever `<`, `>` and `&` it has.
pub fn visible_text(cell: &str) -> Cow<'_, str> {
    if has_tags(cell) {
        return render(cell, false).into();
    }
    if !has_entities(cell) {
        return cell.into();
    }
    // Some exports escape the markup as well.
    let decoded: String = html_pieces(cell)
        .map(|(written, shown)| if written.starts_with('&') { shown } else { written.into() })
        .collect();
    if has_tags(&decoded) { render(&decoded, false).into() } else { decoded.into() }
}

/// The text of what is known to be HTML.
pub fn page_text(html: &str) -> String {
    render(html, true)
}

pub fn has_element(html: &str, name: &str) -> bool {
    html_pieces(html).any(|(written, _)| Tag::read(written).is_some_and(|tag| tag.name == name))
}

fn has_tags(text: &str) -> bool {
    let is_telling = |tag: Tag| tag.is_html() && (tag.is_end || tag.has_values || is_among(&tag.name, UNCLOSED));
    text.contains('<') && html_pieces(text).any(|(written, _)| Tag::read(written).is_some_and(is_telling))
}

fn has_entities(text: &str) -> bool {
    text.contains('&') && html_pieces(text).any(|(written, shown)| written.starts_with('&') && written != shown)
}

struct Tag {
    name: String,
    is_end: bool,
    has_values: bool,
    /// As in `a<b and c>d`.
    has_only_words: bool,
    /// It opens what a browser does not show, or what a word processor saved as a page's head or foot.
    hides: bool,
}

impl Tag {
    fn read(written: &str) -> Option<Self> {
        let inside = written.strip_prefix('<')?.strip_suffix('>')?;
        let named = inside.trim_matches('/').trim_end();
        let (name, attributes) = named.split_once(char::is_whitespace).unwrap_or((named, ""));
        let has_values = attributes.contains('=');
        let has_only_words = !attributes.is_empty() && !has_values;
        let name = name.to_ascii_lowercase();
        let hides = is_among(&name, "span div") && !inside.ends_with('/') && says_to_hide(attributes);
        name.starts_with(char::is_alphabetic).then(|| Self {
            name,
            is_end: inside.starts_with('/'),
            has_values,
            has_only_words,
            hides,
        })
    }

    /// Writers and anonymisers use angle brackets too, as in `<NAME>`.
    fn is_html(&self) -> bool {
        let is_known = [BLOCKS, GAPS, INLINE, "br script style title"].iter().any(|names| is_among(&self.name, names));
        let is_office = self.name.split_once(':').is_some_and(|(prefix, _)| matches!(prefix, "o" | "w" | "v" | "st1"));
        (is_known || is_office) && !self.has_only_words
    }
}

fn says_to_hide(attributes: &str) -> bool {
    let plain = attributes.to_ascii_lowercase().replace(|c: char| c.is_whitespace() || matches!(c, '"' | '\''), "");
    ["display:none", "title=header", "title=footer"].iter().any(|sign| plain.contains(sign))
}

/// Passes over the pieces up to the end of the element that has just been opened.
fn skip_element<'a>(name: &str, pieces: impl Iterator<Item = (&'a str, Cow<'a, str>)>) {
    let mut depth = 1;
    for tag in pieces.filter_map(|(written, _)| Tag::read(written)).filter(|tag| tag.name == name) {
        depth += if tag.is_end { -1 } else { 1 };
        if depth == 0 {
            break;
        }
    }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

fn render(html: &str, is_page: bool) -> String {
    let mut lines = Lines::default();
    // A text with a few inline tags in it still has its own line ends.
    let has_layout = is_page
        || html_pieces(html)
            .filter_map(|(written, _)| Tag::read(written))
            .any(|tag| tag.is_html() && (tag.name == "br" || is_among(&tag.name, BLOCKS)));
    let mut pieces = html_pieces(html);
    while let Some((written, shown)) = pieces.next() {
        match Tag::read(written).filter(|_| written != shown) {
            Some(tag) if tag.hides => skip_element(&tag.name, &mut pieces),
            Some(tag) if !is_page && !tag.is_html() && !tag.is_end && !tag.has_values && !shown.is_empty() => {
                lines.write(written, has_layout);
            }
            Some(tag) if !is_page && tag.has_only_words && is_among(&tag.name, INLINE) => {
                lines.write(written, has_layout);
            }
            Some(tag) if tag.name == "br" => lines.breaks += 1,
            Some(tag) if is_among(&tag.name, BLOCKS) => lines.breaks += 2,
            Some(tag) if is_among(&tag.name, INLINE) => {}
            _ => lines.write(&shown, has_layout),
        }
    }
    lines.text
}

/// Text whose white space is held back until a word follows.
#[derive(Default)]
struct Lines {
    text: String,
    has_space: bool,
    breaks: usize,
}

impl Lines {
    fn write(&mut self, text: &str, has_layout: bool) {
        for c in text.chars() {
            match c {
                '\n' if !has_layout => self.breaks += 1,
                _ if c.is_whitespace() => self.has_space = true,
                _ => {
                    let gap = match (self.breaks, self.has_space) {
                        _ if self.text.is_empty() => "",
                        (0, false) => "",
                        (0, true) => " ",
                        (1, _) => "\n",
                        _ => "\n\n",
                    };
                    self.text.push_str(gap);
                    self.text.push(c);
                    self.breaks = 0;
                    self.has_space = false;
                }
            }
        }
    }
}
