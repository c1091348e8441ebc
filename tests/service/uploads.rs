//! Uploads as a new user gets them wrong.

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
    assert_eq!(report["columns"]["ignored"], json!(["Class"]));
    assert_eq!(server.get("/v1/essays/2").is(200)["score"], 9);
    server.call("DELETE", &format!("/v1/batches/{}?essays=true", report["id"].as_str().unwrap())).is(200);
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
    assert_eq!(server.call("DELETE", &format!("{path}?essays=true")).is(200), json!({"deleted": 1, "restored": 0}));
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
    assert_eq!(counts(&server.load("?update=true&overrule=true", "id,Word choice\na,4\n")), [0, 1, 0, 0, 0]);

    let prompts = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&prompts, with(rubric, json!({"id": "p"})).to_string()).unwrap();
    let printed = stdout(essaylens().args(["score", "-", "--prompt", "p", "--prompts"]).arg(prompts.path()), file);
    assert_eq!(parse_lines(&printed)[0]["traits"], scores);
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
