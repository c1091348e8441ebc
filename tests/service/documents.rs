//! PDFs, which only the program itself can read, and documents that could harm a server.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::support::*;

/// A page for each content stream, each with the fonts /F and /C, the picture /I and the form /X, which draws itself.
/// /C has the glyphs a, ﬁ and b, with one width for the range of them.
fn pdf(pages: &[&str]) -> Vec<u8> {
    let stream =
        |entries: &str, content: &str| format!("<<{entries}/Length {}>>\nstream\n{content}\nendstream", content.len());
    let kids: Vec<_> = (0..pages.len()).map(|at| format!("{} 0 R", 9 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{}]/Count {}/MediaBox[0 0 595 842]>>", kids.join(" "), pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
        stream("/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray", ")"),
        stream("/Subtype/Form", "/X Do"),
        "<</Type/Font/Subtype/Type0/BaseFont/C/Encoding/Identity-H/DescendantFonts[7 0 R]/ToUnicode 8 0 R>>".to_owned(),
        "<</Type/Font/Subtype/CIDFontType2/BaseFont/C/CIDSystemInfo<<>>/FontDescriptor<<>>/DW 0/W[1 3 600]>>"
            .to_owned(),
        stream("", "3 beginbfchar\n<0001> <0061>\n<0002> <FB01>\n<0003> <0062>\nendbfchar"),
    ];
    for content in pages {
        let resources = "<</Font<</F 3 0 R/C 6 0 R>>/XObject<</I 4 0 R/X 5 0 R>>>>";
        objects.push(format!("<</Type/Page/Parent 2 0 R/Resources{resources}/Contents {} 0 R>>", objects.len() + 2));
        objects.push(stream("", content));
    }
    let mut file = "%PDF-1.4\n".to_owned();
    let mut places = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (object, number) in objects.iter().zip(1..) {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{places}trailer\n<</Size {}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", objects.len() + 1, file.len())
        .into()
}

#[test]
fn a_pdf_is_read_by_its_text_and_no_document_can_harm_the_server() {
    let (server, _database) = Server::with_prompt();
    let double_spaced = |lines: [&str; 4]| format!("BT /F 12 Tf 28 TL 72 800 Td ({}) Tj ET", lines.join(") Tj T* ("));
    let first =
        double_spaced(["Ash 1", "Teams share the work, and a well-", "known risk is shared by all of the", "1"]);
    let second = double_spaced(["Ash 2", "members.", "Some of the members may idle.", "Page 2"]);
    let preview = server.upload("?preview=true", pdf(&[&first, &second])).is(200);
    let text =
        "Teams share the work, and a well-known risk is shared by all of the members.\nSome of the members may idle.";
    assert_eq!((&preview["format"], &preview["essays"]), (&json!("PDF"), &json!([{"row": 1, "text": text}])));
    server.upload("", pdf(&["/I Do BT /F 8 Tf (Made with a scanner) Tj ET"])).refuses(422, "scanned");
    server.upload("", pdf(&["BT /Missing 8 Tf (a) Tj ET"])).refuses(422, "PDF");
    server.upload("", pdf(&["BT /C 8 Tf <000100080009> Tj ET"])).refuses(422, "which letters");
    server.upload("", &pdf(&[&first])[..300]).refuses(422, "PDF");
    server.upload("", pdf(&["/X Do"])).refuses(413, "nested too deeply");

    let mut word = zip::ZipWriter::new(Cursor::new(Vec::new()));
    word.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    word.write_all(b"<w:p/>").unwrap();
    let mut word = word.finish().unwrap().into_inner();
    // The directory says that there are 23 million of them, and the refusal needs no more than that.
    let directory = word.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    word[directory + 24..directory + 28].copy_from_slice(&138_000_000u32.to_le_bytes());
    server.upload("", word).refuses(413, "limits.document_bytes");
}

#[test]
fn a_pdf_has_the_paragraphs_that_its_layout_shows() {
    const FULL: &str = "(Teams share the work, and they share all of the risks.)";
    const WRAPPED: &str = "(Teams share the work, and each of the members)";
    let full = FULL.trim_matches(['(', ')']);
    let wrapped = WRAPPED.trim_matches(['(', ')']);
    for (shown, expected) in [
        (format!("{FULL} Tj {WRAPPED} ' 0 0 (gains.) \""), format!("{full} {wrapped} gains.")),
        (format!("{FULL} Tj 0 -24 Td {WRAPPED} Tj (gains.) '"), format!("{full}\n{wrapped} gains.")),
        (format!("{FULL} Tj 24 -14 Td (So it goes.) Tj"), format!("{full}\nSo it goes.")),
        (format!("(Teams) Tj {FULL} ' (Yes.) ' (No, and) ' (so on.) '"), format!("Teams\n{full} Yes.\nNo, and so on.")),
        (format!("0 1 -1 0 300 100 Tm {WRAPPED} Tj (gains.) '"), format!("{wrapped} gains.")),
        (format!("{WRAPPED} Tj (gains.) ' 0 120 Td (My essay) Tj"), format!("{wrapped} gains.")),
        (format!("/Artifact <</Type/Pagination>> BDC (Ash.) Tj EMC /Odd cs {FULL} '"), full.to_owned()),
        (
            format!("{WRAPPED} Tj T* /C 10 Tf <0001> Tj 6 0 Td <0002> Tj 6 0 Td <0003> Tj 9 0 Td <0001> Tj"),
            format!("{wrapped} afib a"),
        ),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, pdf(&[&format!("BT /F 12 Tf 14 TL 72 700 Td {shown} ET")])).unwrap();
        let printed = stdout(essaylens().args(["corpus", "convert"]).arg(file.path()), "");
        assert_eq!(parse_lines(&printed)[0]["text"], expected, "{shown}");
    }
}
