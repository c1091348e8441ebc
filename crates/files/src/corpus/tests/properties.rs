//! Seeded properties: what is written is read back, and damage never changes an essay unnoticed.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::generators::{pieces, seeded};

/// Words on one line, with the signs that formats give a meaning to, but no markup.
fn line() -> impl Strategy<Value = String> {
    let word =
        select(vec!["bees", "café", "\"", "\"so\"", "a,b", ";", "|", "<", ">", "&", "\\", "{x}", "’", "😀", "ж"]);
    prop::collection::vec(word, 0..8).prop_map(|words| [words, vec!["end"]].concat().join(" "))
}

fn lines() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(line(), 1..5)
}

fn texts(file: &[u8]) -> Result<Vec<String>, String> {
    let (essays, _) = essays("file", file, &Mapping::default(), &Limits::default())?;
    Ok(essays.into_iter().map(|essay| essay.text).collect())
}

/// The paragraphs as docx, odt, RTF and HTML.
fn documents(paragraphs: &[String]) -> [Vec<u8>; 4] {
    let each = |wrap: &dyn Fn(&str) -> String| paragraphs.iter().map(|text| wrap(text)).collect::<String>();
    let escape = |text: &str| html_escape::encode_text(text).into_owned();
    let units = |text: &str| text.encode_utf16().map(|unit| format!("\\u{}?", unit as i16)).collect::<String>();
    [
        docx(&each(&|text| format!("<w:p>{}</w:p>", run(text)))),
        odt(&each(&|text| format!("<t:p>{}</t:p>", escape(text)))),
        format!("{{\\rtf1 {}}}", each(&|text| units(text) + "\\par ")).into(),
        format!("<html>{}</html>", each(&|text| escape(text) + "<br>")).into(),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_quoted_table_is_read_back(rows in prop::collection::vec(lines(), 1..4), delimiter in select(&b",;\t|"[..])) {
        let written: Vec<_> = rows.iter().map(|lines| lines.join("\n")).collect();
        let mut table = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        table.write_record(["id", "text"]).unwrap();
        written.iter().for_each(|text| table.write_record(["7", text]).unwrap());
        prop_assert_eq!(texts(&table.into_inner().unwrap()), Ok(written));
    }

    #[test]
    fn an_unquoted_tsv_is_read_back(written in lines()) {
        let rows: String = written.iter().map(|text| format!("7\t{text}\t{text} \"\n")).collect();
        prop_assert_eq!(texts(format!("id\ttext\tnote\n{rows}1\tend\t\"\n").as_bytes()), Ok([written, vec!["end".into()]].concat()));
    }

    #[test]
    fn every_kind_of_document_is_read_back(paragraphs in lines()) {
        for file in documents(&paragraphs) {
            prop_assert_eq!(texts(&file), Ok(vec![paragraphs.join("\n")]));
        }
    }

    #[test]
    fn what_a_platform_wraps_is_read_back(paragraphs in lines()) {
        let text = paragraphs.join("\n\n");
        let html: String = paragraphs.iter().map(|own| format!("<p dir=\"ltr\">{}</p>", html_escape::encode_text(own))).collect();
        let parts = json!({"parts": paragraphs.iter().map(|own| json!({"text": own})).collect::<Value>()});
        for file in [
            json!({"text": html}).to_string().into(),
            json!({"response": parts.to_string()}).to_string().into(),
            format!("<L1: Korean>\n<End Header>\n{text}").into(),
            format!("Name: A (a)\nSubmission Field:\n{html}\n\nComments:\nSorry.\n").into(),
            zip(&[("A_1_assignsubmission_onlinetext/onlinetext.html", html.as_bytes())]),
        ] {
            prop_assert_eq!(texts(&file), Ok(vec![text.clone()]));
        }
    }

    #[test]
    fn a_date_is_read_back_in_its_order_and_never_otherwise(minutes in 0..50_000_000i64) {
        let moment = chrono::DateTime::from_timestamp(60 * minutes, 0).unwrap();
        for (form, order) in [
            ("%-d %B %Y  %-I:%M %p", None),
            ("%a, %b %-d, %Y %H:%M:%S", None),
            ("%d.%m.%Y %H:%M", Some(DateOrder::Dmy)),
            ("%-m/%-d/%Y %-I:%M%P", Some(DateOrder::Mdy)),
        ] {
            let cell = moment.format(form).to_string();
            prop_assert_eq!(dates::moment(&cell, order), Ok(moment));
            prop_assert!(dates::moment(&cell, None).ok().is_none_or(|unordered| unordered == moment));
        }
    }

    #[test]
    fn a_document_that_is_cut_short_is_refused(paragraphs in lines(), kind in 0..3usize, cut: Index) {
        let file = &documents(&paragraphs)[kind];
        let signature = "{\\rtf".len();
        prop_assert!(texts(&file[..signature + cut.index(file.len() - signature)]).is_err());
    }

    #[test]
    fn a_damaged_package_is_read_as_it_was_or_refused(kind in 0..3usize, at: Index, byte: u8) {
        let [word, open_document, ..] = documents(&["Bees hum.".to_owned()]);
        let mut file = [word, open_document, workbook(CELLS)][kind].clone();
        let whole = texts(&file).unwrap();
        *at.get_mut(&mut file) = byte;
        prop_assert!(texts(&file).ok().is_none_or(|damaged| damaged == whole));
    }

    #[test]
    fn rows_of_any_text_come_in_order_and_stop_when_told(
        file in pieces("text|id|score|submitted_at|metadata.k|,|;|\t|\"|\n|\r|{\"text\":|[|{|}|]|3,5|1E+9|2 Mar 2026|<p>|&amp;| |\u{feff}|\0", 40),
        header in select(vec!["", "text\n", "text\tsubmitted_at\n", "{\"text\": \"a\"}\n", "[[{\"text\": \"a\"},"]),
        wanted in 1..6usize,
    ) {
        let mut numbers = Vec::new();
        let reader = Reader { mapping: &Mapping::default(), limits: &Limits::default(), key: "text" };
        let _ = reader.read("file", Cursor::new(header.to_owned() + &file), &mut |row| {
            numbers.push(row.number);
            if numbers.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        prop_assert!(numbers.len() <= wanted && numbers.is_sorted_by(|earlier, later| earlier < later));
    }

    #[test]
    fn a_good_row_after_damaged_cells_is_read_or_the_workbook_is_refused(
        rows in pieces("<row r=\"4\">|</row>|<c r=\"C4\"|<c r=\"ZZZZZZZZ9\"|<c r=\"C0\"|<c| t=\"s\"| t=\"d\"| s=\"9\"|>|<v>|</v>|</c>|99999999999|-1|1e999|7", 24),
    ) {
        prop_assert!(texts(&workbook(&(rows + CELLS))).ok().is_none_or(|texts| texts.last().is_some_and(|text| text.starts_with("Café"))));
    }
}
