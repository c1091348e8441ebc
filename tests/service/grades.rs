//! No grade changes unasked.

use serde_json::{Value, json};

use crate::ratings::{each, put_rule, rate};
use crate::review::{queued, without_overlap};
use crate::support::*;

pub fn grade(server: &Client, id: &str) -> Value {
    let essay = server.get(&format!("/v1/essays/{id}")).is(200);
    json!([essay["score"], essay["score_from"]])
}

fn put_scale(server: &Client, [low, high]: [i32; 2], more: Value) {
    let prompt = with(json!({"score_min": low, "score_max": high}), more);
    assert!(server.send("PUT", "/v1/prompts/p", &prompt).status < 300);
}

fn on_p(id: &str) -> Value {
    json!({"id": id, "prompt": "p", "text": format!("{TEXT} {id}")})
}

fn export(server: &Client, query: &str) -> String {
    String::from_utf8(server.get(&format!("/v1/essays?{query}")).bytes).unwrap()
}

#[test]
fn a_grade_stays_on_its_scale_or_is_converted_when_asked() {
    let (server, _database) = without_overlap();
    put_scale(&server, [1, 6], json!({"review": {"raters": 2}}));
    for id in ["rated", "half", "ungraded"] {
        server.post(&on_p(id)).is(201);
    }
    server.post(&with(on_p("posted"), json!({"score": 6, "score1": 1}))).is(201);
    for (id, rater, score) in [("rated", "ann", 3), ("rated", "bo", 4), ("half", "ann", 6)] {
        rate(&server, id, rater, score);
    }
    put_scale(&server, [0, 100], json!({}));
    let rescore = |query: &str| server.finished(&server.call("POST", &format!("/v1/prompts/p/rescore{query}")).is(202));
    let state = || ["score", "prompt_version"].map(|field| each(&server.get("/v1/essays").is(200)["items"], field));

    assert_holds(&rescore(""), &json!({"updated": 4, "kept_on_scale": 3}), "kept");
    assert_eq!(state(), [json!([6, null, null, 3.5]), json!([1, 2, 1, 1])]);
    server.send("PUT", "/v1/essays/half/ratings/bo", &json!({"score": 85})).refuses(422, "1 to 6");

    assert_holds(&rescore("?convert=true"), &json!({"updated": 4, "kept_on_scale": 0}), "converted");
    assert_eq!(state(), [json!([100, null, null, 50]), json!([2, 2, 2, 2])]);
    assert_eq!(server.get("/v1/essays/posted").is(200)["score1"], 0);
    assert_eq!(rate(&server, "half", "bo", 99), 99.5);
    let ledger = server.get("/v1/essays/half/grades").is(200);
    assert_eq!(each(&ledger["items"], "origin"), json!(["rating", "conversion", "rating"]));
    assert_eq!(each(&ledger["items"], "scale"), json!([[1, 6], [0, 100], [0, 100]]));
}

#[test]
fn a_changed_rule_settles_no_dispute_and_reopens_no_decision() {
    let (server, database) = without_overlap();
    put_rule(&server, json!({"raters": 2}));
    for id in ["disputed", "adjudicated"] {
        server.post(&essay(id)).is(201);
        assert_eq!(
            [rate(&server, id, "r1", 1), rate(&server, id, "R1%20", 1), rate(&server, id, "r2", 5)],
            [(); 3].map(|()| Value::Null)
        );
    }
    assert_eq!(rate(&server, "adjudicated", "r3", 4), 4);
    let kept = server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &sample_prompt()).is(200);
    assert_eq!(kept["review"]["raters"], 2);
    put_rule(&server, json!({"raters": 1}));
    let edited =
        server.send("PUT", "/v1/essays/adjudicated/ratings/r3", &json!({"score": 4, "comment": "Clear."})).is(200);
    assert_holds(&edited, &json!({"final_score": 4, "counts": true}), "edited");
    assert_eq!(grade(&server, "disputed"), json!([null, null]));

    server.send("POST", "/v1/review/dismiss", &json!({"id": "disputed", "rater": "r4"})).is(204);
    assert_eq!(queued(&server, "reason=rater_disagreement"), ["disputed"]);
    server.send("POST", "/v1/review/claim", &json!({"rater": "r4"})).is(204);
    assert_eq!(server.send("POST", "/v1/review/claim", &json!({"rater": "r5"})).is(200)["id"], "disputed");
    assert!(Database::sql_as(database.options(), "UPDATE grades SET score = 2").is_err());
}

#[test]
fn an_update_replaces_no_persons_score_unasked_and_can_be_undone() {
    let (server, _database) = without_overlap();
    put_scale(&server, [1, 6], json!({}));
    for id in ["revised", "same", "open"] {
        server.post(&with(on_p(id), json!({"group": "a"}))).is(201);
    }
    for id in ["revised", "same"] {
        rate(&server, id, "ann", 3);
    }
    let exported = export(&server, "prompt=p&format=csv");
    rate(&server, "revised", "ann", 5);
    let preview = server.upload("?update=true&preview=true", exported.clone()).is(200);
    assert_holds(&preview, &json!({"replaces": 1, "failed": 1, "unchanged": 2}), "preview");
    let refused = server.load("?update=true", exported.clone());
    assert!(refused["errors"][0]["detail"].as_str().unwrap().contains("overrule=true"), "{refused}");
    assert_eq!([grade(&server, "revised"), grade(&server, "same")], [json!([5, "ratings"]), json!([3, "ratings"])]);

    let overruled = server.load("?update=true&overrule=true", "id,score,group\nrevised,3,b\nopen,2,b\n");
    assert_eq!(grade(&server, "revised"), json!([3, "set"]));
    let late = server.send("PUT", "/v1/essays/revised/ratings/ann", &json!({"score": 6})).is(200);
    assert!(late["counts"] == false && late["note"].as_str().unwrap().contains("set outright"), "{late}");
    server.send("PATCH", "/v1/essays/open", &json!({"group": "c"})).is(200);
    let undo = format!("/v1/batches/{}?essays=true", overruled["id"].as_str().unwrap());
    assert_eq!(server.call("DELETE", &undo).is(200), json!({"deleted": 0, "restored": 2}));
    assert_eq!([grade(&server, "revised"), grade(&server, "open")], [json!([6, "ratings"]), json!([null, null])]);
    assert_eq!(each(&server.get("/v1/essays").is(200)["items"], "group"), json!(["c", "a", "a"]));
}

#[test]
fn marks_reach_only_the_essays_that_they_are_for() {
    let (server, _database) = without_overlap();
    put_scale(&server, [1, 6], json!({"title": "Rivers"}));
    server.post(&with(essay("1"), json!({"author": "other"}))).is(201);
    for (id, author) in [("2", "Zoe\u{308}"), ("3", "s3"), ("4", "twice"), ("5", "twice")] {
        server.post(&with(on_p(id), json!({"author": author}))).is(201);
    }
    let details = |batch: Value| each(&batch["errors"], "detail").to_string();
    let by_id = details(server.load("?update=true&prompt=p", "id,author,score\n1,,2\n2,s3,2\n3,s3,4\n"));
    assert!(by_id.contains("another prompt") && by_id.contains("`author` differs"), "{by_id}");
    let by_student = details(server.load(
        "?update=true",
        to_lines(["Zoë", "twice", "nobody"].map(|author| json!({"author": author, "prompt": "rivers", "score": 5}))),
    ));
    assert!(by_student.contains("several essays") && by_student.contains("no essay"), "{by_student}");
    assert_eq!(each(&server.get("/v1/essays").is(200)["items"], "score"), json!([null, null, 4, 5, null]));

    server.load("?prompt=p", "author,text\ns6,Rivers run.\n");
    let again = server.load("?prompt=p&duplicates=skip", "author,text,score\ns6,Rivers run.,3\n");
    assert!(again["succeeded"] == 0 && details(again).contains("update=true"));

    let preview = server.upload(&format!("?prompt={PROMPT}&preview=true"), "prompt,text\nRivers,They run.\n").is(200);
    assert!(preview["essays"][0]["prompt"] == "p" && preview["notes"][0].as_str().unwrap().contains("another prompt"));
}

#[test]
fn a_posted_trait_outlasts_a_rating_and_scores_keep_to_the_step() {
    let (server, _database) = without_overlap();
    put_scale(&server, [0, 3], json!({"traits": [{"name": "ideas"}], "score_step": 0.5}));
    server.post(&with(on_p("e"), json!({"traits": {"ideas": 2}}))).is(201);
    server.send("PUT", "/v1/essays/e/ratings/ann", &json!({"score": 2.37})).refuses(422, "steps of 0.5");
    server.send("PUT", "/v1/essays/e/ratings/ann", &json!({"score": 2.5, "traits": {"ideas": 2}})).is(201);
    server.call("DELETE", "/v1/essays/e/ratings/ann").is(204);
    assert_holds(&server.get("/v1/essays/e").is(200), &json!({"score": null, "traits": {"ideas": 2}}), "withdrawn");
}

#[test]
fn traits_add_up_to_the_score() {
    let (server, _database) = without_overlap();
    let traits = json!([{"name": "ideas", "min": 0, "max": 4, "weight": 2}, {"name": "style", "min": 0, "max": 2}]);
    server
        .send("PUT", "/v1/prompts/p", &json!({"score_min": 0, "score_max": 6, "traits": traits, "total": "sum"}))
        .refuses(422, "0 to 10");
    put_scale(&server, [0, 10], json!({"traits": traits, "total": "sum"}));
    assert_eq!(server.post(&with(on_p("posted"), json!({"traits": {"ideas": 1, "style": 1}}))).is(201)["score"], 3);
    assert_eq!(server.send("PATCH", "/v1/essays/posted", &json!({"traits": {"style": 2}})).is(200)["score"], 4);
    server.post(&on_p("e")).is(201);
    let put = |rating: Value| server.send("PUT", "/v1/essays/e/ratings/ann", &rating);
    put(json!({"traits": {"ideas": 3}})).refuses(422, "every trait");
    put(json!({"score": 9, "traits": {"ideas": 3, "style": 1}})).refuses(422, "come to 7");
    assert_eq!(put(json!({"traits": {"ideas": 3, "style": 1}})).is(201)["final_score"], 7);
}

#[test]
fn updates_beside_rescores_and_rule_changes_never_deadlock() {
    let (server, database) = without_overlap();
    let ids: Vec<_> = (0..64).map(|at| format!("e{at}")).collect();
    server.load("", to_lines(ids.iter().map(|id| essay(id))));
    for round in 1..=4 {
        let backwards = to_lines(ids.iter().rev().map(|id| json!({"id": id, "group": round.to_string()})));
        let batches =
            [server.upload("?update=true", backwards), server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore"))];
        put_rule(&server, json!({"audit_share": f64::from(round) / 10.0}));
        ids.iter().step_by(8).for_each(|id| assert_eq!(rate(&server, id, "ann", round), round));
        for batch in batches {
            assert_eq!(server.finished(&batch.is(202))["failed"], 0);
        }
    }
    assert!(!server.printed().contains("deadlock"));
    drop(server);
    assert_eq!(database.sql("SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"), ["0"]);
}

#[test]
fn only_the_latest_draft_is_queued_and_counted() {
    let (server, _database) = Server::with_prompt();
    let draft = |id: &str, revises: &str| json!({"id": id, "revises": revises, "text": sample_essays()[47]["text"]});
    server.post(&with(essay("first"), json!({"group": "7a"}))).is(201);
    assert_eq!(queued(&server, "reason=too_short"), ["first"]);
    assert_holds(
        &server.post(&draft("second", "first")).is(201),
        &json!({"prompt": PROMPT, "group": "7a", "revises": "first"}),
        "draft",
    );
    rate(&server, "second", "ann", 4);
    server.post(&draft("third", "second")).is(201);
    server.post(&with(draft("wrong", "third"), json!({"author": "another"}))).refuses(422, "author");
    server.post(&draft("wrong", "none")).refuses(404, "revises");

    assert_eq!(server.get("/v1/essays/third/overlap").is(200)["pairs"], json!([]));
    assert_eq!(queued(&server, ""), ["third"]);
    assert_eq!(server.get("/v1/summary").is(200)["essays"], 1);
    let sheet = export(&server, "format=grades");
    assert_eq!(sheet.lines().skip(1).collect::<Vec<_>>(), [format!("second,,,7a,{PROMPT},4,5,ratings,")]);
    for id in ["third", "second"] {
        server.call("DELETE", &format!("/v1/essays/{id}")).is(204);
    }
    assert_eq!(queued(&server, "reason=too_short"), ["first"]);
}
