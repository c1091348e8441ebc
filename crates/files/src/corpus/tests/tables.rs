//! JSON, CSV and workbooks: their columns and cells.

use super::*;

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
        (b"id,text\n1,\"Teams\" work\n", "row 2: a cell goes on"),
        (b"id\ttext\n1\t\"Teams\n2\twork\"\n3\n", "row 2: a quote opens in this row"),
        (b"ID,Mark,Words\n1,2,a\n", "its columns include `ID`, `Mark`, `Words`"),
        (b"Essay ID,Essay,Score\ns-1,a,high\n", "(column `Score`) (id `s-1`)"),
        (
            &workbook(r#"<row r="4"><c r="C4"><v>1</v></c><c r="D4"><f>1+2</f><v/></c></row>"#),
            "row 4: `score` is a formula with no saved value",
        ),
        (
            &workbook_with(r#"<row r="4"><c r="D4"><f>1+2</f><v>0</v></c></row>"#, r#"<calcPr fullCalcOnLoad="1"/>"#),
            "row 4: `score` is a formula with no saved value",
        ),
        (&workbook(r#"<row r="4"><c r="D4"><f>1-1</f><v>0</v></c></row>"#), "`text` is empty (column `full_text`)"),
        (br#"{"text": "a", "submitted_at": 46106}"#, "`46106`, which is no date"),
        (b"essay,answer\na,b\n", "both `essay` and `answer`"),
        (b"id,text\n1,a\ntext,id\nb,2\n", "row 3: is another header"),
        (b"id,words\n1,a\n", "text=COLUMN"),
        (b"text;Score\na;1,000\n", "decimals or thousands; write it with a point or with neither (column `Score`)"),
        (b"text,submitted_at\na,01/02/2024\n", "give --dates dmy or mdy"),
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
    let mapping = Mapping::new(["text=Aufsatz"]).unwrap();
    assert_eq!(
        read_with("file", b"text,aufsatz\nno,yes\n", &mapping, &Limits::default()),
        Ok(json!([[null, "yes", null, null]]))
    );
}

#[test]
fn a_name_may_hold_commas_and_a_column_feed_two_fields() {
    let file = b"\"Say why, briefly\",sc1,Q1_1,Q11,score\nYes.,4,a,b,9\n";
    let wanted = ["text", "score", "score1", "group"];
    let (found, summary) = fields(file, " text = Say why, briefly , Score=sc1,score1 =sc1,group=Q11", &wanted);
    assert_eq!(found, json!([["Yes.", 4, 4, "b"]]));
    assert_eq!(summary.columns.ignored, ["Q1_1", "score"]);
    assert_eq!(fields(b"text,score\na,3\n", "score=", &["score"]).0, json!([[null]]));
}

#[test]
fn a_trait_takes_its_column_unless_that_is_the_only_text() {
    let mut mapping = Mapping::default();
    mapping.keep_as_traits(["Content", "Language"]);
    let read = |file: &[u8]| json!(essays("file", file, &mapping, &Limits::default()).unwrap().0[0]);
    assert_eq!(read(b"essay;content;language\nYes.;3,5;2\n")["traits"], json!({"Content": 3.5, "Language": 2}));
    assert_eq!(read(b"content,language\nYes.,2\n")["text"], "Yes.");
}

#[test]
fn common_headings_are_suggested_and_not_read() {
    let (found, summary) =
        fields(b"ID,Name,Class,Grade/5.00,Essay\n1,Ann,7b,4,Yes.\n", "", &["author", "group", "score"]);
    assert_eq!(found, json!([[null, null, null]]));
    assert_eq!(
        json!(summary.columns),
        json!({"read": {"id": "ID", "text": "Essay"}, "ignored": ["Name", "Class", "Grade/5.00"],
            "suggested": {"score": "Grade/5.00", "group": "Class", "author": "Name"}})
    );
}

#[test]
fn every_promised_encoding_is_read_however_late_the_first_accent_comes() {
    for text in ["naïve", "£5", "½", "it’s “so” – café", "Åsa Øst"] {
        for padding in [0, 65_529, 65_530, 65_531, 200_000] {
            let table = format!("text\n{}{text}\n", "a".repeat(padding));
            let utf16 = |order: fn(u16) -> [u8; 2]| table.encode_utf16().flat_map(order).collect::<Vec<_>>();
            let windows = encoding_rs::WINDOWS_1252.encode(&table).0.to_vec();
            for file in [table.clone().into_bytes(), windows, utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                assert!(to_text(&file).unwrap() == table, "{text} after {padding}");
            }
        }
    }
}

#[test]
fn quotes_in_a_tsv_are_text_unless_they_quote_its_cells() {
    for (file, expected) in [
        ("id\ttext\n1\t\"Teams work\n2\tSo they say\"\n", json!([["\"Teams work"], ["So they say\""]])),
        ("id\ttext\n1\t\"Teams\" work\n", json!([["\"Teams\" work"]])),
        ("id\ttext\n1\t\"Teams \"\"work\"\"\"\n", json!([["Teams \"work\""]])),
        ("id\ttext\n1\t\"Teams\n\twork\"\n", json!([["Teams\n\twork"]])),
    ] {
        assert_eq!(fields(file.as_bytes(), "", &["text"]).0, expected, "{file}");
    }
}

#[test]
fn markup_in_a_cell_gives_no_words_and_plain_text_keeps_its_signs() {
    for (cell, expected) in [
        ("<p dir=\"ltr\">Te<b>ams</b>&nbsp; work.</p>\n<p>Caf&eacute;<br></p>", "Teams work.\n\nCafé"),
        ("One<br>two <style>p {}</style><!-- no --><o:p></o:p><img src=\"a.png\">", "One\ntwo"),
        ("&lt;p&gt;R&amp;amp;D&lt;/p&gt;", "R&D"),
        ("It&#39;s <NAME>\n\ntoo", "It's <NAME>\n\ntoo"),
        ("<p>Ask <NAME> if a<b and c>d</p>", "Ask <NAME> if a<b and c>d"),
        ("A <i>fine</i>\n\nday", "A fine\n\nday"),
        ("  R&D costs < 40 and > 9; a<b and c>d <3 <NAME>\n", "  R&D costs < 40 and > 9; a<b and c>d <3 <NAME>\n"),
        ("<p>One<span style='display: none'> a <span>b</span> c</span> two</p>", "One two"),
        ("{not JSON}", "{not JSON}"),
    ] {
        assert_eq!(text_of(json!({"text": cell}).to_string().as_bytes()), expected);
    }
    assert_eq!(text_of(br#"{"text": "Use <p></p>.", "format": "text"}"#), "Use <p></p>.");
}

#[test]
fn a_date_is_read_one_way_or_not_at_all() {
    use DateOrder::{Dmy, Mdy};
    for (cell, order, expected) in [
        ("2 Mar 2026", None, Some("2026-03-02T00:00:00")),
        ("2 March 2026  9:30 AM", None, Some("2026-03-02T09:30:00")),
        ("Monday, March 2nd, 2026 at 12:05:09 a.m.", None, Some("2026-03-02T00:05:09")),
        ("2-Mar-26 1:05pm", None, Some("2026-03-02T13:05:00")),
        ("25.03.2026 14:00 +01:00", None, Some("2026-03-25T13:00:00")),
        ("3/25/2026", None, Some("2026-03-25T00:00:00")),
        ("2026-03-02 09:30:00 UTC", Some(Dmy), Some("2026-03-02T09:30:00")),
        ("01/02/2026", Some(Dmy), Some("2026-02-01T00:00:00")),
        ("1/2/26", Some(Mdy), Some("2026-01-02T00:00:00")),
        ("01/02/2026", None, None),
        ("25/03/26", None, None),
        ("25/03/2026", Some(Mdy), None),
        ("30 February 2026", None, None),
        ("2 March 2026 9:30 CST", None, None),
    ] {
        let found = dates::moment(cell, order).ok().map(|moment| moment.format("%FT%T").to_string());
        assert_eq!(found.as_deref(), expected, "{cell}");
    }
}

#[test]
fn a_workbook_keeps_shown_zeros_and_fills_merged_rows() {
    let text = |place: &str, text: &str| format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let row = |at: u8, more: &str| {
        format!(r#"<row r="{at}"><c r="B{at}" s="1"><v>{at}</v></c>{}{more}</row>"#, text(&format!("C{at}"), "Yes."))
    };
    let first = format!(r#"<c r="D4"><f>1+2</f><v>3</v></c>{}"#, text("E4", "Greek"));
    let rows = [row(4, &first), row(5, r#"<c r="D5" t="str"><f>""</f><v></v></c>"#), row(6, "")].concat();
    let file = workbook_with(&rows, r#"<mergeCells><mergeCell ref="A1:E1"/><mergeCell ref="E4:E5"/></mergeCells>"#);
    let expected = json!([["00004", "Yes.", 3, "el"], ["00005", "Yes.", null, "el"], ["00006", "Yes.", null, null]]);
    assert_eq!(read(&file), Ok(expected));
}

#[test]
fn an_id_is_read_as_its_format_shows_it() {
    for (number, format, expected) in [
        (7, "00", Some("07")),
        (7, "0000_ ;@", Some("0007")),
        (1234, r"000\-000", Some("001-234")),
        (12345, r#""S"000"#, Some("S12345")),
        (123, "000", None),
        (7, r#"0" points""#, None),
        (7, "0.00", None),
        (7, "General", None),
        (7, "", None),
    ] {
        assert_eq!(zero_padded::shown(number, format).as_deref(), expected, "{format}");
    }
}

#[test]
fn our_own_export_reads_back_as_it_was_and_its_prompt_may_be_left_unread() {
    for cell in ["+16", "-Kx9", "'=1", "'tis", "@home"] {
        let file = format!("id,group,prompt,text\n{0},{0},Old,{0}\n", formula_guard::guarded(cell.to_owned()));
        let (found, _) = fields(file.as_bytes(), "prompt=", &["id", "group", "prompt", "text"]);
        assert_eq!(found, json!([[cell, cell, null, cell]]));
    }
}
