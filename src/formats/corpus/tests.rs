use std::io::{Cursor, Write};

use serde_json::json;

use super::*;

fn read_with(name: &str, bytes: &[u8], mapping: &Mapping, limits: &Limits) -> Result<Value, String> {
    let mut rows = Vec::new();
    let sink: Sink = &mut |row| {
        let number = row.number;
        let described = row.essay(None, limits).map(|essay| json!([essay.id, essay.text, essay.score, essay.l1]));
        rows.push(described.map_err(|cause| format!("row {number}: {cause}")));
        ControlFlow::Continue(())
    };
    Reader { mapping, limits, key: "text" }.read(name, Cursor::new(bytes), sink).map_err(|error| error.to_string())?;
    rows.into_iter().collect()
}

pub fn read(bytes: &[u8]) -> Result<Value, String> {
    read_with("file", bytes, &Mapping::default(), &Limits::default())
}

fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook with a title above its table, and `rows` of cells below the header.
pub fn workbook(rows: &str) -> Vec<u8> {
    let text = |place: &str, text: &str| format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let header: String = [("B3", "Essay ID"), ("C3", "full_text"), ("D3", "Score"), ("E3", "L1")]
        .map(|(place, name)| text(place, name))
        .concat();
    let sheet = format!(
        r#"<worksheet><sheetData><row r="1">{}</row><row r="3">{header}</row>{rows}</sheetData></worksheet>"#,
        text("A1", "Essay")
    );
    let link = |id: &str, kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    zip(&[
        ("_rels/.rels", link("w", "officeDocument", "xl/workbook.xml").as_bytes()),
        (
            "xl/workbook.xml",
            br#"<workbook xmlns:r="r"><sheets><sheet name="Essays" sheetId="1" r:id="s"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", link("s", "worksheet", "worksheets/sheet1.xml").as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ])
}

pub const CELLS: &str = r#"<row r="5"><c r="B5" t="inlineStr"><is><t>007</t></is></c><c r="C5" t="inlineStr"><is><t>Café, “yes”
no</t></is></c><c r="D5"><v>3.5</v></c><c r="E5" t="inlineStr"><is><t>German</t></is></c></row>"#;

#[test]
fn every_format_gives_the_same_essay() {
    let table =
        "Results, March\r\n\r\nESSAY_ID;Essay;Score;First language\r\n;;;\r\n007;\"Café, “yes”\nno\";3,5;DEU\r\n";
    let object = json!({"id": "007", "text": "Café, “yes”\nno", "score": 3.5, "l1": "de", "unknown": 1});
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let files = [
        format!("\u{feff}{object}\r\n\r\n").into_bytes(),
        format!("{object:#}").into_bytes(),
        format!("{:#}", json!([object])).into_bytes(),
        "id,text,score,l1\n007,\"Café, “yes”\nno\",3.5,de".into(),
        "id, text, score, l1\n007, \"Café, “yes”\nno\" , 3.5, de".into(),
        table.into(),
        encoding_rs::WINDOWS_1252.encode(table).0.to_vec(),
        utf16(&format!("\u{feff}{}", table.replace(';', "\t")), u16::to_le_bytes),
        utf16(table, u16::to_be_bytes),
        workbook(CELLS),
    ];
    for (at, file) in files.iter().enumerate() {
        assert_eq!(read(file), Ok(json!([["007", "Café, “yes”\nno", 3.5, "de"]])), "file {at}");
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_place() {
    for (file, words) in [
        (&b"id,text\n1,Teams, they say\n"[..], "row 2: has 3 cells"),
        (b"id,text\n1,Teams\nwork\n", "row 3: has 1 cells"),
        (b"id,text\n\n1,\"Teams\n2,work\n", "row 3: a cell opens a quote"),
        (b"id\ttext\n1\t\"Teams\" work\n", "row 2: a cell goes on"),
        (b"essay,answer\na,b\n", "both `essay` and `answer`"),
        (b"id,text\n1,a\ntext,id\nb,2\n", "row 3: is another header"),
        (b"id,words\n1,a\n", "text=COLUMN"),
        (b"text;Score\na;1,000\n", "decimals or thousands; write it with a point or with neither (column `Score`)"),
        (b"text,submitted_at\na,01/02/2024\n", "write the year first"),
        (b"id,text\n1.23E+11,a\n", "has rounded"),
        (b"text\ncaf\xc3\xa9\ncaf\xe9\n", "mixes encodings"),
        (b"[{\"text\": \"a\"}", "is not JSON"),
        (
            &workbook(r#"<row r="4"><c r="D4" t="e"><v>#REF!</v></c></row>"#),
            "row 4: `score` holds the spreadsheet error #REF!",
        ),
    ] {
        let refusal = read(file).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_mapping_goes_before_the_usual_names() {
    let mapping = Mapping::new(["text=Aufsatz"], None).unwrap();
    assert_eq!(
        read_with("file", b"text,aufsatz\nno,yes\n", &mapping, &Limits::default()),
        Ok(json!([[null, "yes", null, null]]))
    );
}

#[test]
fn folders_of_documents_and_the_research_layouts_are_read() {
    let body = r#"<w:document xmlns:w="w"><w:p><w:r><w:t>Te</w:t></w:r><w:del><w:t>x</w:t></w:del><w:ins><w:t>ams</w:t></w:ins></w:p><w:p><w:t>work.</w:t></w:p></w:document>"#;
    let word = zip(&[("word/document.xml", body.as_bytes())]);
    let script =
        b"<learner><language>Greek</language><p>He <NS><i>go</i><c>goes</c></NS> home.</p><p>Bye.</p></learner>";
    let index = b"Filename,Prompt,Language,Score Level\n88.txt,P1,KOR,high\n";
    for (parts, expected) in [
        (
            &[("German/a.docx", &word[..]), ("b.txt", b"caf\xe9"), (".DS_Store", b"")][..],
            json!([["German/a", "Teams\nwork.", null, "de"], ["b", "café", null, null]]),
        ),
        (&[("dataset/doc1.xml", script), ("README", b"")], json!([["dataset/doc1", "He go home.\nBye.", null, "el"]])),
        (
            &[("index.csv", index), ("original/88.txt", b"Hi."), ("tokenized/88.txt", b"Hi .")],
            json!([["88", "Hi.", null, "ko"]]),
        ),
    ] {
        assert_eq!(read(&zip(parts)), Ok(expected));
    }
    assert!(read(&zip(&[("a.pdf", b"")])).unwrap_err().contains("`a.pdf` is neither"));
    let small = Limits { unpacked_bytes: 50, ..Limits::default() };
    assert!(read_with("a.docx", &word, &Mapping::default(), &small).unwrap_err().contains("limits.unpacked_bytes"));
}

#[test]
fn a_paper_is_labelled_by_its_addresses_and_cut_to_its_body() {
    let paper = |addresses: &str| {
        format!(
            "A Title\n{addresses}\nAbstract\nWe parse.\n1 Introduction\nIt works.\n7 Acknowledgements\nThanks.\nReferences\nNone."
        )
    };
    let essay = essay_from_paper("p", &paper("{a, b}@example.de, c@lab.example.de")).unwrap();
    assert_eq!((essay.text.as_str(), essay.l1.as_deref()), ("We parse.\n1 Introduction\nIt works.", Some("de")));
    for addresses in ["a@example.de b@example.fr", "a@example.edu", "none"] {
        assert!(essay_from_paper("p", &paper(addresses)).is_err(), "{addresses}");
    }
}
