//! Uploads as a new user gets them wrong.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::support::*;

const CLASS: &str = "ID,Name,Class,Mark,Essay\n1,Ann,7b,3,Teams share the work.\n2,Bo,7b,9,Teams waste time.\n";

fn counts(report: &Value) -> [i64; 5] {
    ["created", "updated", "unchanged", "repeated", "failed"].map(|count| report[count].as_i64().unwrap())
}

#[test]
fn a_preview_stores_nothing_and_foretells_the_batch() {
    let (server, database) = Server::with_prompt();
    server.post(&essay("3")).is(201);
    let file = format!("{CLASS}3,Cy,7b,2,Other words.\n4,Di,7b,good,More words.\n");
    let query = format!("?prompt={PROMPT}&columns=score=Mark&filename=7b.csv");
    let preview = server.upload(&format!("{query}&preview=true"), file.clone()).is(200);
    let columns = json!({"read": {"id": "ID", "score": "Mark", "text": "Essay"}, "ignored": ["Name", "Class"],
        "suggested": {"group": "Class", "author": "Name"}});
    let first = json!({"row": 2, "id": "1", "text": "Teams share the work.", "score": 3});
    assert_holds(
        &preview,
        &json!({"format": "CSV", "columns": columns, "total": 4, "failed": 3, "essays": [first]}),
        "",
    );
    assert_eq!(database.sql("SELECT id FROM essays UNION ALL SELECT id FROM batches"), ["3"]);

    let report = server.load(&query, file);
    assert_eq!((&report["errors"], &report["columns"]), (&preview["errors"], &columns));
    let places = json!([{"id": "2", "column": "Mark"}, {"id": "3", "column": "Essay"}, {"id": "4", "column": "Mark"}]);
    assert_holds(&report["errors"], &places, "errors");
    assert_holds(
        &server.get("/v1/batches").is(200)["items"][0],
        &json!({"name": "7b.csv", "prompt": PROMPT}),
        "listed",
    );

    let unmapped = server.upload("?preview=true", "Name,Writing\nAnn,Teams work.\n").is(200);
    assert_eq!(unmapped["columns"]["suggested"], json!({"text": "Writing", "author": "Name"}));
    assert!(unmapped["problem"].as_str().unwrap().contains("text=COLUMN"));
}

#[test]
fn repeats_are_counted_and_can_be_left_out() {
    let (server, _database) = Server::with_prompt();
    let first = "author,text\nAnn,Teams work.\nBo,Teams work.\n,Teams fail.\nAnn,Teams work.\n";
    let mended = "author,text\nAnn,Teams work.\nBo,Teams do work.\n,Teams fail.\n";
    assert_eq!(counts(&server.load("?duplicates=skip", first)), [3, 0, 0, 1, 0]);
    assert_eq!(server.upload("?preview=true", mended).is(200)["repeated"], 2);
    assert_eq!(counts(&server.load("?duplicates=skip", mended)), [1, 0, 0, 2, 0]);
    assert_eq!(server.ids("").len(), 4);
    assert_eq!(counts(&server.load("", mended)), [0, 0, 0, 3, 0]);
    assert_eq!(counts(&server.load(&format!("?duplicates=skip&prompt={PROMPT}"), mended)), [3, 0, 0, 0, 0]);
    assert_eq!(counts(&server.load("?duplicates=skip", "id,text\na,Teams fail.\nb,Teams fail.\n")), [2, 0, 0, 0, 0]);
    assert_eq!(server.ids("").len(), 12);
}

#[test]
fn an_update_says_what_changed_and_never_drops_a_corrected_text() {
    let (server, _database) = Server::with_prompt();
    assert_eq!(counts(&server.load("", CLASS)), [2, 0, 0, 0, 0]);
    assert_eq!(counts(&server.load("", CLASS)), [0, 0, 2, 0, 0]);
    let query = "?update=true&columns=score=Mark,author=Name";
    assert_eq!(counts(&server.load(query, CLASS)), [0, 2, 0, 0, 0]);
    let corrected = CLASS.replace("share the", "share  the").replace("9,Teams waste", "4,Teams save");
    let preview = server.upload(&format!("{query}&preview=true"), corrected.clone()).is(200);
    let report = server.load(query, corrected);
    assert_eq!((counts(&report), &report["errors"]), ([0, 0, 1, 0, 1], &preview["errors"]));
    assert_holds(&report["errors"], &json!([{"row": 3, "id": "2", "column": "Essay"}]), "errors");
    assert_eq!(report["columns"]["ignored"], json!(["Class", "Name"]));
    assert_eq!(server.get("/v1/essays/2").is(200)["score"], 9);
    server
        .call("DELETE", &format!("/v1/batches/{}?essays=true", report["id"].as_str().unwrap()))
        .refuses(422, "updated");
}

#[test]
fn a_prefix_keeps_classes_apart_and_an_undo_takes_only_its_own() {
    let (server, _database) = Server::with_prompt();
    server.load("", CLASS);
    let other = CLASS.replace("Teams", "Pairs");
    assert!(server.load("", other.clone())["errors"][0]["detail"].as_str().unwrap().contains("`id_prefix`"));
    server.post(&json!({"id": "8a-1", "text": "Pairs share the work."})).is(201);
    let report = server.load("?id_prefix=8a-&name=Class%208a", other.clone());
    assert_holds(&report, &json!({"name": "Class 8a", "created": 1, "unchanged": 1, "essays": 1}), "");
    let path = format!("/v1/batches/{}", report["id"].as_str().unwrap());
    assert_eq!(server.call("DELETE", &format!("{path}?essays=true")).is(200), json!({"deleted": 1}));
    assert_holds(&server.get(&path).is(200), &json!({"undone": true, "essays": 0}), "");
    assert_eq!(server.ids("").len(), 3);
    assert_eq!(counts(&server.load("?id_prefix=8a-", other)), [1, 0, 1, 0, 0]);
}

#[test]
fn a_column_named_for_a_trait_is_its_score() {
    let (server, _database) = Server::with_prompt();
    let rubric = json!({"instructions": "Discuss teams.", "traits": [{"name": "content"}, {"name": "Word choice"}]});
    server.send("PUT", "/v1/prompts/p", &rubric).is(201);
    let file = "id,Essay,Content,word_choice\na,Teams work.,3,2.5\n";
    let scores = json!({"content": 3, "Word choice": 2.5});
    server.load("?prompt=p", file);
    assert_eq!(server.get("/v1/essays/a").is(200)["traits"], scores);
    assert_eq!(counts(&server.load("?update=true", "id,Word choice\na,4\n")), [0, 1, 0, 0, 0]);

    let prompts = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&prompts, with(rubric, json!({"id": "p"})).to_string()).unwrap();
    let printed = stdout(essaylens().args(["score", "-", "--prompt", "p", "--prompts"]).arg(prompts.path()), file);
    assert_eq!(parse_lines(&printed)[0]["traits"], scores);
}

/// A page for each content stream, each with the font /F, the picture /I and the form /X, which draws itself.
fn pdf(pages: &[&str]) -> Vec<u8> {
    let stream =
        |entries: &str, content: &str| format!("<<{entries}/Length {}>>\nstream\n{content}\nendstream", content.len());
    let kids: Vec<_> = (0..pages.len()).map(|at| format!("{} 0 R", 6 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{}]/Count {}/MediaBox[0 0 595 842]>>", kids.join(" "), pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
        stream("/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray", ")"),
        stream("/Subtype/Form", "/X Do"),
    ];
    for content in pages {
        let resources = "<</Font<</F 3 0 R>>/XObject<</I 4 0 R/X 5 0 R>>>>";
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
fn the_command_line_previews_and_says_which_columns_it_read() {
    let file = format!("{CLASS}3,Cy,7b,good,More words.\n4,Di,7b,-,-\n");
    let page =
        stdout(essaylens().args(["corpus", "preview", "-", "--column", "score = Mark", "--id-prefix", "b"]), &file);
    for line in
        ["format: CSV", "ignored: `Name`, `Class`", "unanswered: 1", "Teams waste time.", "(column `Mark`) (id `b3`)"]
    {
        assert!(page.contains(line), "{page}");
    }
    let notes = String::from_utf8(run(essaylens().args(["corpus", "convert", "-"]), &file).stderr).unwrap();
    for line in ["`Essay` as text", "--column \"score=Mark\"", "unanswered: 1"] {
        assert!(notes.contains(line), "{notes}");
    }
}
