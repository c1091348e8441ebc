//! Each size, count and depth that a file controls is refused as past its limit.

use super::fault::Cause;
use super::*;

#[test]
fn what_is_past_a_limit_is_refused_as_that() {
    let limits = Limits {
        essay_chars: 1000,
        body_bytes: 20_000,
        document_bytes: 50_000,
        unpacked_bytes: 200_000,
        upload_bytes: 40_000,
        ..Limits::default()
    };
    let long = "a".repeat(30_000);
    let padded = docx(&format!("{}<w:p>{}</w:p>", "<w:p/>".repeat(8000), run("One.")));
    let many: Vec<_> = ["a", "b", "c", "d", "e"].iter().map(|name| (*name, &padded[..])).collect();
    let cell =
        |length: usize| format!(r#"<row r="4"><c r="C4" t="inlineStr"><is><t>{}</t></is></c></row>"#, &long[..length]);
    let more_rows: String = (5..9).map(|at| format!(r#"<row r="{at}"><c r="B{at}"><v>1</v></c></row>"#)).collect();
    for (file, words) in [
        (docx(&"<w:p/>".repeat(10_000)), "limits.document_bytes"),
        (docx(&format!("<w:p>{}</w:p>{}", run("a"), "<w:p/>".repeat(2000))), "limits.essay_chars"),
        (docx(&"<w:p>".repeat(300)), "256 levels"),
        (odt(r#"<t:p><t:s t:c="4000000000"/></t:p>"#), "limits.essay_chars"),
        (format!("{{\\rtf1{}", "{".repeat(300)).into(), "256 levels"),
        (format!("<html>{long}{long}").into(), "limits.document_bytes"),
        (zip(&[("a.txt", &[b' '; 300_000])]), "limits.unpacked_bytes"),
        (zip(&many), "limits.unpacked_bytes"),
        (format!("text\n{long}\n").into(), "row 2: is longer than the limit of 20000 bytes (limits.body_bytes)"),
        (format!("text\na{}\n", ",".repeat(17_000)).into(), "16384 columns"),
        (json!({"text": long}).to_string().into(), "limits.body_bytes"),
        (format!("{:#}", json!({"text": long})).into(), "limits.body_bytes"),
        (json!([{"text": "a"}, {"text": long}]).to_string().into(), "row 2: is longer"),
        (workbook(&cell(30_000)), "limits.body_bytes"),
        (
            workbook_with(&(cell(15_000) + &more_rows), r#"<mergeCells><mergeCell ref="C4:C9"/></mergeCells>"#),
            "limits.upload_bytes",
        ),
        (workbook_with("", &"<sheet/>".repeat(300)), "256 sheets"),
    ] {
        let reader = Reader { mapping: &Mapping::default(), limits: &limits, key: "text" };
        let error = reader.read("file", Cursor::new(file), &mut |_| ControlFlow::Continue(())).expect_err(words);
        assert!(matches!(error.cause, Cause::PastLimit(_)) && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_name_that_sounds_like_a_limit_is_none() {
    let mapping = Mapping::new(["text=(limits.x)"]).unwrap();
    let reader = Reader { mapping: &mapping, limits: &Limits::default(), key: "text" };
    let error = reader.read("file", Cursor::new("a,b\n1,2\n"), &mut |_| ControlFlow::Continue(())).unwrap_err();
    assert!(error.to_string().contains("(limits.x)") && !matches!(error.cause, Cause::PastLimit(_)), "{error}");
    assert!(Mapping::from_list(&"text=a,".repeat(300)).unwrap_err().contains("limit of 256"));
}
