//! The readers' tests, and the files that they share.

mod documents;
mod limits;
mod platforms;
mod properties;
mod tables;

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use super::*;
use analysis::essay::Essay;

/// The essays, or the first fault.
fn essays(name: &str, bytes: &[u8], mapping: &Mapping, limits: &Limits) -> Result<(Vec<Essay>, Summary), String> {
    let mut rows = Vec::new();
    let read = Reader { mapping, limits, key: "text" }.read(name, Cursor::new(bytes), &mut |mut row| {
        rows.push(row.take_essay(None, limits).map_err(|error| format!("row {}: {}", error.row, error.detail)));
        ControlFlow::Continue(())
    });
    let summary = read.map_err(|error| error.to_string())?;
    Ok((rows.into_iter().collect::<Result<_, _>>()?, summary))
}

/// Some fields of each essay, and the summary, of a file that must be readable.
fn fields(bytes: &[u8], columns: &str, wanted: &[&str]) -> (Value, Summary) {
    let (essays, summary) = essays("file", bytes, &Mapping::from_list(columns).unwrap(), &Limits::default()).unwrap();
    let pick = |essay: &Essay| wanted.iter().map(|field| json!(essay)[field].clone()).collect::<Value>();
    (essays.iter().map(pick).collect(), summary)
}

fn read_with(name: &str, bytes: &[u8], mapping: &Mapping, limits: &Limits) -> Result<Value, String> {
    let (essays, _) = essays(name, bytes, mapping, limits)?;
    Ok(essays.iter().map(|essay| json!([essay.id, essay.text, essay.score, essay.l1])).collect())
}

fn read(bytes: &[u8]) -> Result<Value, String> {
    read_with("file", bytes, &Mapping::default(), &Limits::default())
}

/// The text of a file that must be one essay.
fn text_of(bytes: &[u8]) -> String {
    let (found, _) = fields(bytes, "", &["text"]);
    assert_eq!(found.as_array().unwrap().len(), 1, "{found}");
    found[0][0].as_str().unwrap().to_owned()
}

fn link(id: &str, kind: &str, target: &str) -> String {
    let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
    format!(r#"<Relationships><Relationship Id="{id}" Type="{kind}" Target="{target}"/></Relationships>"#)
}

/// As Word for the web saves it. The style `Note` hides, and `RedNote` is based on it. There is a footnote 1.
fn docx(body: &str) -> Vec<u8> {
    let styles = r#"<w:styles><w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:styleId="RedNote"><w:basedOn w:val="Note"/></w:style>
        <w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style></w:styles>"#;
    let notes =
        format!(r#"<w:footnotes><w:footnote w:id="1"><w:p>{}</w:p></w:footnote></w:footnotes>"#, run("A note."));
    zip(&[
        ("_rels/.rels", link("d", "officeDocument", "/word/document2.xml").as_bytes()),
        ("word/_rels/document2.xml.rels", link("s", "styles", "styles2.xml").as_bytes()),
        ("word/footnotes.xml", notes.as_bytes()),
        ("word/styles2.xml", styles.as_bytes()),
        ("word/document2.xml", format!("<w:document><w:body>{body}</w:body></w:document>").as_bytes()),
    ])
}

fn run(text: &str) -> String {
    format!("<w:r><w:t>{}</w:t></w:r>", html_escape::encode_text(text))
}

/// The style `Note` hides, `White` is white and `Set` is indented.
fn odt(body: &str) -> Vec<u8> {
    let content = format!(
        r##"<o:document-content><o:automatic-styles><s:style s:name="Note"><s:text-properties t:display="none"/></s:style>
        <s:style s:name="White"><s:text-properties f:color="#ffffff"/></s:style>
        <s:style s:name="Set"><s:paragraph-properties f:margin-left="1.27cm"/></s:style>
        </o:automatic-styles><o:body><o:text>{body}</o:text></o:body></o:document-content>"##
    );
    zip(&[("mimetype", b"application/vnd.oasis.opendocument.text"), ("content.xml", content.as_bytes())])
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
fn workbook(rows: &str) -> Vec<u8> {
    workbook_with(rows, "")
}

/// `after` follows the rows. Style 1 shows five digits.
fn workbook_with(rows: &str, after: &str) -> Vec<u8> {
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
        <cellXfs><xf numFmtId="0"/><xf numFmtId="164" applyNumberFormat="1"/></cellXfs></styleSheet>"#;
    let text = |place: &str, text: &str| format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let header: String = [("B3", "Essay ID"), ("C3", "full_text"), ("D3", "Score"), ("E3", "L1")]
        .map(|(place, name)| text(place, name))
        .concat();
    let sheet = format!(
        r#"<worksheet><sheetData><row r="1">{}</row><row r="3">{header}</row>{rows}</sheetData>{after}</worksheet>"#,
        text("A1", "Essay")
    );
    zip(&[
        ("_rels/.rels", link("w", "officeDocument", "xl/workbook.xml").as_bytes()),
        (
            "xl/workbook.xml",
            br#"<workbook xmlns:r="r"><sheets><sheet name="Essays" sheetId="1" r:id="s"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", link("s", "worksheet", "worksheets/sheet1.xml").as_bytes()),
        ("xl/styles.xml", styles.as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ])
}

const CELLS: &str = r#"<row r="5"><c r="B5" t="inlineStr"><is><t>007</t></is></c><c r="C5" t="inlineStr"><is><t>Café, “yes”
no</t></is></c><c r="D5"><v>3.5</v></c><c r="E5" t="inlineStr"><is><t>German</t></is></c></row>"#;
