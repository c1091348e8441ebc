//! Rewrites a PDF into the forms that the extractor reads correctly.

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document, Error, Object, Stream};

/// The operators that place or show text. The extractor panics on some colours, and needs none of them.
const TEXT_OPERATORS: &str = "BT ET q Q cm Do Tc Tw Tz TL Tf Ts Tm Td TD T* Tj TJ";

/// The extractor would unpack each picture and read it as instructions. True if there was one.
pub fn drop_pictures(document: &mut Document) -> bool {
    streams_of(document, b"Image").for_each(|picture| picture.set_plain_content(Vec::new()));
    streams_of(document, b"Image").next().is_some()
}

/// Leaves pages and forms with their text alone.
pub fn keep_text(document: &mut Document) -> Result<(), Error> {
    for page in document.get_pages().into_values() {
        let content = text_alone(&document.get_page_content(page)?)?;
        let content = document.add_object(Stream::new(Dictionary::new(), content));
        document.get_dictionary_mut(page)?.set("Contents", content);
    }
    streams_of(document, b"Form").try_for_each(|form| {
        form.set_plain_content(text_alone(&form.get_plain_content()?)?);
        Ok(())
    })
}

/// The extractor misreads a width that is given for a range of glyphs, as browsers write it, and then splits words.
pub fn spell_out_widths(document: &mut Document) {
    let fonts = document.objects.iter().filter_map(|(id, object)| {
        let widths = object.as_dict().ok().filter(|font| font.has(b"CIDSystemInfo"))?.get_deref(b"W", document).ok()?;
        Some((*id, as_lists(widths.as_array().ok()?, document)?))
    });
    for (id, widths) in fonts.collect::<Vec<_>>() {
        if let Ok(font) = document.get_dictionary_mut(id) {
            font.set("W", widths);
        }
    }
}

/// Each `first last width` becomes `first [width width …]`.
fn as_lists(widths: &[Object], document: &Document) -> Option<Vec<Object>> {
    let mut items = widths.iter().map_while(|item| Some(document.dereference(item).ok()?.1));
    let mut lists = Vec::new();
    while let Some(first) = items.next() {
        let list = match items.next()? {
            Object::Array(list) => list.clone(),
            last => {
                let span = u16::try_from(last.as_i64().ok()?.checked_sub(first.as_i64().ok()?)?).ok()?;
                vec![items.next()?.clone(); usize::from(span) + 1]
            }
        };
        lists.extend([first.clone(), list.into()]);
    }
    Some(lists)
}

fn text_alone(content: &[u8]) -> Result<Vec<u8>, Error> {
    let mut operations = Vec::new();
    // For each marked stretch that is open, whether it lies in a page's head or foot.
    let mut in_margin: Vec<bool> = Vec::new();
    for Operation { operator, mut operands } in Content::decode(content)?.operations {
        let is_in_margin = in_margin.last() == Some(&true);
        match operator.as_str() {
            "BMC" | "BDC" => in_margin.push(is_in_margin || marks_margin(&operands)),
            "EMC" => _ = in_margin.pop(),
            "Tj" | "TJ" | "'" | "\"" | "Do" if is_in_margin => {}
            // These show a line below the last, and the extractor passes over them.
            "'" | "\"" => {
                let line = operands.pop().into_iter().collect();
                let spacings = ["Tw", "Tc"].into_iter().zip(operands);
                operations.extend(spacings.map(|(operator, amount)| Operation::new(operator, vec![amount])));
                operations.extend([Operation::new("T*", Vec::new()), Operation::new("Tj", line)]);
            }
            _ if TEXT_OPERATORS.split(' ').any(|known| known == operator) => {
                operations.push(Operation { operator, operands });
            }
            _ => {}
        }
    }
    Content { operations }.encode()
}

fn marks_margin(operands: &[Object]) -> bool {
    let properties = operands.get(1).and_then(|properties| properties.as_dict().ok());
    properties.is_some_and(|properties| has_name(properties, b"Type", b"Pagination"))
}

fn streams_of<'a>(document: &'a mut Document, kind: &'a [u8]) -> impl Iterator<Item = &'a mut Stream> {
    let streams = document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok());
    streams.filter(move |stream| has_name(&stream.dict, b"Subtype", kind))
}

fn has_name(dictionary: &Dictionary, key: &[u8], name: &[u8]) -> bool {
    dictionary.get(key).and_then(Object::as_name).is_ok_and(|own| own == name)
}
