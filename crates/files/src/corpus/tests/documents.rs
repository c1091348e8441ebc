//! Documents, alone and in folders. PDFs need the program itself, and are tested with it.

use super::*;

#[test]
fn a_text_box_is_read_once_after_its_paragraph() {
    let content = format!("<w:txbxContent><w:p>{}</w:p></w:txbxContent>", run("In the box."));
    let text_box = format!(
        "<w:r><mc:AlternateContent><mc:Choice>{content}</mc:Choice><mc:Fallback>{content}</mc:Fallback></mc:AlternateContent></w:r>"
    );
    let body = format!("<w:p>{}{text_box}{}</w:p><w:p>{}</w:p>", run("Bees "), run("hum & fly."), run("The end."));
    assert_eq!(text_of(&docx(&body)), "Bees hum & fly.\nIn the box.\nThe end.");
}

#[test]
fn text_that_word_hides_is_left_out() {
    for (paragraph, own, is_shown) in [
        ("", r#"<w:rStyle w:val="Note"/>"#, false),
        ("", r#"<w:rStyle w:val="RedNote"/>"#, false),
        ("", "<w:vanish/>", false),
        ("", r#"<w:color w:val="FEFEFE"/>"#, false),
        ("", r#"<w:sz w:val="2"/>"#, false),
        ("", r#"<w:color w:val="000000"/><w:highlight w:val="black"/>"#, false),
        (r#"<w:shd w:val="clear" w:fill="1F3864"/>"#, r#"<w:color w:val="FFFFFF"/>"#, true),
        (r#"<w:pStyle w:val="Note"/>"#, "", false),
        ("", r#"<w:rStyle w:val="Note"/><w:vanish w:val="0"/>"#, true),
        ("", r#"<w:rStyle w:val="Loop"/>"#, true),
        ("", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>", true),
        ("<w:rPr><w:vanish/></w:rPr>", "", true),
    ] {
        let body = format!(
            "<w:p>{}</w:p><w:p><w:pPr>{paragraph}</w:pPr><w:r><w:rPr>{own}</w:rPr><w:t>Advice.</w:t></w:r></w:p>",
            run("Mine.")
        );
        assert_eq!(text_of(&docx(&body)).contains("Advice"), is_shown, "{paragraph} {own}");
    }
}

#[test]
fn odt_rtf_and_html_give_only_their_body() {
    let open_document = odt(r#"<t:tracked-changes><t:p>Gone.</t:p></t:tracked-changes>
        <t:h>Café<t:s/>bees <d:frame><d:text-box><t:p>Box.</t:p></d:text-box><svg:title>Alt</svg:title></d:frame>hum’</t:h>
        <t:p>They<o:annotation><t:p>More.</t:p></o:annotation><t:span t:style-name="Note">No.</t:span>
          fly 😀 ж</t:p>"#);
    let rich_text = br"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}}{\info{\title No}}{\header No}
Caf\'e9 {\b bees} {\shp{\*\shpinst{\sp{\sn a}}{\shptxt Box.}}{\shprslt Box.}}hum\u8217\'92\par
They{\*\annotation More.}{\v No.}{\deleted Gone.} {\field{\*\fldinst LINK}{\fldrslt fly}} \u-10179?\u-8704? {\f1\'e6}\par}";
    let page = "<!DOCTYPE html><title>No</title><h1>Caf&eacute; bees\n hum’<br>Box.<br>They fly 😀 ж</h1><script>no()</script>";
    for file in [&open_document[..], rich_text, page.as_bytes()] {
        assert_eq!(text_of(file), "Café bees hum’\nBox.\nThey fly 😀 ж");
    }
}

#[test]
fn every_format_keeps_an_essays_parts_and_counts_its_hidden_words() {
    let word = docx(&format!(
        r#"<w:p>{}<w:r><w:footnoteReference w:id="1"/></w:r><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t> two more</w:t></w:r></w:p>
        <w:p><w:pPr><w:ind w:left="720"/></w:pPr>{}</w:p>"#,
        run("She says:"),
        run("Café bees hum.")
    ));
    let open_document = odt(
        r#"<t:p>She says:<t:note><t:note-citation>1</t:note-citation><t:note-body><t:p>A note.</t:p></t:note-body></t:note><t:span
        t:style-name="White"> two more</t:span></t:p><t:p t:style-name="Set">Café bees hum.</t:p>"#,
    );
    let rich_text = r"{\rtf1{\colortbl;\red255\green255\blue255;}She says:{\super\chftn{\*\footnote\chftn\pard\plain A note.}}{\cf1  two more}\par
\li720 Café bees hum.\par}";
    let page = "<html><p>She says:<span style='color:white'> two more</span><p style='margin-left:36pt'>Café bees hum.<p>[1] A note.";
    for file in [&word[..], &open_document, rich_text.as_bytes(), page.as_bytes()] {
        let (found, _) = fields(file, "", &["text", "file_reading"]);
        let lines: Vec<_> =
            found[0][0].as_str().unwrap().lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        assert_eq!(
            (lines, &found[0][1]),
            (vec!["She says:", "\tCafé bees hum.", "[1] A note."], &json!({"hidden_words": 2}))
        );
    }
    assert!(read(b"<html><p hidden>Bees.</p>").unwrap_err().contains("only text that is white"));
}

#[test]
fn symbols_and_formulas_keep_their_meaning_or_raise_a_doubt() {
    let fraction = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den></m:f>";
    for (content, expected) in [
        (r#"<w:r><w:sym w:font="Symbol" w:char="F02D"/><w:t>2</w:t></w:r>"#.to_owned(), json!(["−2", null])),
        (r#"<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>"#.to_owned(), json!(["µ", null])),
        (format!("{}<m:oMath>{fraction}</m:oMath>", run("2")), json!(["2 1/4", null])),
        (
            format!(r#"{}<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>"#, run("10")),
            json!(["10²", null]),
        ),
        (format!("{}<w:r><w:object/></w:r>", run("It is")), json!(["It is", {"unsure_layout": true}])),
    ] {
        assert_eq!(fields(&docx(&format!("<w:p>{content}</w:p>")), "", &["text", "file_reading"]).0[0], expected);
    }
}

#[test]
fn documents_in_a_folder_are_known_by_content_and_never_share_an_id() {
    let word = docx(&format!("<w:p>{}</w:p>", run("One.")));
    let file =
        zip(&[("v1.2/J. Ray", &word), ("a.docx", &word), ("a.rtf", br"{\rtf1 Two.}"), ("b.doc", br"{\rtf1 Three.}")]);
    let expected = json!([["a.docx", "One."], ["a.rtf", "Two."], ["b", "Three."], ["v1.2/J. Ray", "One."]]);
    assert_eq!(fields(&file, "", &["id", "text"]).0, expected);
}

#[test]
fn what_is_no_essay_is_refused_by_name() {
    let sheet = zip(&[("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", b"<a/>")]);
    for (file, words) in [
        (&sheet[..], "OpenDocument file that is no text"),
        (b"<html><table><tr><th>id</th><th>text</th></tr></table></html>", "table saved as a web page"),
        (br"{\rtf1 Cut", "cut short"),
        (&docx("<w:p>"), "not a readable document"),
        (&docx(&format!("<w:p>{}</w:p><w:altChunk/>", run("Title"))), "embedded file"),
        (&zip(&[("dataset/a.html", b"Bees."), ("dataset/b.xml", b"<a/>")]), "`dataset/b.xml` is not .txt"),
        (b"\x89PNG\r\n\x1a\n", "is a picture"),
        (&zip(&[("a.csv", b"text\na"), ("b.csv", b"text\nb")]), "is a table among other files"),
    ] {
        let refusal = read(file).unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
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
        (
            &[
                ("dataset/doc1.xml", script),
                ("README", b""),
                ("outliers/1.xml", script),
                ("a.txt", b""),
                ("b.txt", b""),
            ],
            json!([["dataset/doc1", "He go home.\nBye.", null, "el"]]),
        ),
        (
            &[("index.csv", index), ("original/88.txt", b"Hi."), ("tokenized/88.txt", b"Hi .")],
            json!([["88", "Hi.", null, "ko"]]),
        ),
    ] {
        assert_eq!(read(&zip(parts)), Ok(expected));
    }
    assert!(read(&zip(&[("a.pages", b"x")])).unwrap_err().contains("`a.pages` is not .txt"));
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
