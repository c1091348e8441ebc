//! A seeded property. What needs the child process is tested with the program.

use pdf_extract::{Dictionary, Document, Object, Stream};
use proptest::prelude::*;
use proptest::sample::select;

use crate::generators::seeded;

fn dictionary<const N: usize>(kind: &str, entries: [(&str, Object); N]) -> Dictionary {
    entries.into_iter().chain([("Type", kind.into())]).collect()
}

/// In Courier, with a running head and page numbers.
fn pdf(lines: &[String], lines_on_page: usize, spacing: u8) -> Vec<u8> {
    let mut document = Document::with_version("1.4");
    let tree = document.new_object_id();
    let font = dictionary("Font", [("Subtype", "Type1".into()), ("BaseFont", "Courier".into())]);
    let resources = Dictionary::from_iter([("Font", Dictionary::from_iter([("F", font.into())]).into())]);
    let mut pages = Vec::new();
    for (own, number) in lines.chunks(lines_on_page).zip(1..) {
        let body: String = own.iter().map(|line| format!("[{line}] TJ T* ")).collect();
        let content = format!(
            "BT /F 10 Tf {spacing} TL 72 810 Td (Ash, essay) Tj 0 -60 Td {body} ET BT 290 40 Td ({number}) Tj ET"
        );
        let content = document.add_object(Stream::new(Dictionary::new(), content.into()));
        let page = dictionary("Page", [("Parent", tree.into()), ("Contents", content.into())]);
        pages.push(Object::from(document.add_object(page)));
    }
    let paper = Object::Array([0, 0, 595, 842].map(Object::Integer).into());
    let count = Object::Integer(pages.len() as i64);
    let entries = [("Kids", pages.into()), ("Count", count), ("MediaBox", paper), ("Resources", resources.into())];
    document.objects.insert(tree, dictionary("Pages", entries).into());
    let catalog = document.add_object(dictionary("Catalog", [("Pages", tree.into())]));
    document.trailer.set("Root", catalog);
    let mut file = Vec::new();
    document.save_to(&mut file).unwrap();
    file
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn indented_paragraphs_are_read_back_however_they_are_wrapped(
        paragraphs in prop::collection::vec(prop::collection::vec(select(vec!["a", "bee", "hums,", "well-fed"]), 30..40), 1..4),
        words_on_line in 3..8usize,
        lines_on_page in 5..20usize,
        spacing in 11..25u8,
    ) {
        let paragraphs: Vec<_> = paragraphs.iter().map(|words| [&["So"], &words[..], &["end."]].concat()).collect();
        let mut lines = Vec::new();
        for words in &paragraphs {
            let indents = std::iter::once(-3000).chain(std::iter::repeat(0));
            lines.extend(words.chunks(words_on_line).zip(indents).map(|(own, indent)| format!("{indent} ({})", own.join(" "))));
        }
        let written: Vec<_> = paragraphs.iter().map(|words| words.join(" ")).collect();
        prop_assert_eq!(super::extract(&pdf(&lines, lines_on_page, spacing)), Ok(written.join("\n")));
    }
}
