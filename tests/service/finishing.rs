//! From a few ratings to grades in the platform's gradebook.

use serde_json::{Value, json};

use crate::grades::grade;
use crate::ratings::{each, put_rule, rate};
use crate::review::{queued, without_overlap};
use crate::support::*;

/// The samples over and over, each time with a closing line of its own, and the score that a rater would give each.
fn class(size: usize) -> Vec<(Value, Value)> {
    let samples = sample_essays();
    let student = |at: usize| {
        let sample = &samples[at * 7 % samples.len()];
        let text = format!("{} That makes {at} words in my notes.", sample["text"].as_str().unwrap());
        let group = ["7a", "7b"][at % 2];
        (
            json!({"id": format!("e{at}"), "author": (1000 + at).to_string(), "group": group, "prompt": PROMPT, "text": text}),
            sample["score"].clone(),
        )
    };
    (0..size).map(student).collect()
}

fn fit_on(server: &Client, class: &[(Value, Value)], rated: usize) {
    let row = |(at, (essay, score)): (usize, &(Value, Value))| {
        with(essay.clone(), json!({"score": (at < rated).then_some(score)}))
    };
    server.load("", to_lines(class.iter().enumerate().map(row)));
    server.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201);
    server.finished(&server.call("POST", &format!("/v1/prompts/{PROMPT}/rescore")).is(202));
}

fn accept(server: &Client, request: Value) -> Reply {
    server.send("POST", &format!("/v1/prompts/{PROMPT}/acceptances"), &request)
}

#[test]
fn sixty_rated_and_200_unrated_essays_reach_the_gradebook_with_under_60_more_scores_typed() {
    let (server, _database) = without_overlap();
    let class = class(260);
    fit_on(&server, &class, 60);
    let mut typed = 0;
    while let reply = server.send("POST", "/v1/review/claim", &json!({"rater": "ann", "prompt": PROMPT}))
        && reply.status == 200
    {
        let id = reply.is(200)["id"].take();
        rate(
            &server,
            id.as_str().unwrap(),
            "ann",
            class.iter().find(|(essay, _)| essay["id"] == id).unwrap().1.clone(),
        );
        typed += 1;
    }
    assert!(typed < 60, "{typed}");
    assert_holds(&accept(&server, json!({})).is(201), &json!({"accepted": 200 - typed, "held_back": 0}), "accepted");

    let students: String = (1000..1261).map(|id| format!("\"Student, No {id}\",{id},7,\n")).collect();
    let sheet = format!("Student,ID,Section,Essay (9)\n    Points Possible,,,20.00\n{students}");
    let filled = server.send_raw("POST", &format!("/v1/prompts/{PROMPT}/gradebook"), "text/csv", sheet);
    assert_eq!(
        [&filled.headers["essaylens-filled"], &filled.headers["essaylens-unmatched"]],
        ["260", "Student%2C%20No%201260"]
    );
    let rows = String::from_utf8(filled.bytes).unwrap();
    for essay in server.get("/v1/essays?limit=300").is(200)["items"].as_array().unwrap() {
        let row = format!(",{},7,{:.2}\n", essay["author"].as_str().unwrap(), 4.0 * essay["score"].as_f64().unwrap());
        assert!(rows.contains(&row), "{row}");
    }
}

#[test]
fn an_accepted_score_is_nobodys_and_gives_way_to_a_rating() {
    let (server, database) = without_overlap();
    put_rule(&server, json!({"audit_share": 0, "doubtful_share": 0}));
    fit_on(&server, &class(56), 48);
    server.post(&with(essay("short"), json!({"group": "7a"}))).is(201);
    let preview = accept(&server, json!({"group": "7a", "preview": true})).is(200);
    assert!(preview["id"].is_null() && preview["held_back_for"]["in_review"].as_u64() > Some(0), "{preview}");
    assert_eq!(server.ids("score_from=accepted"), [""; 0]);
    let accepted = accept(&server, json!({"group": "7a"})).is(201);
    let ids = server.ids("score_from=accepted");
    assert!(
        ids.len() > 1 && accepted["accepted"] == ids.len() && accepted["accepted"] == preview["accepted"],
        "{accepted}"
    );

    assert_eq!(server.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201)["essays"], 48);
    assert_eq!(server.get("/v1/summary").is(200)["versions"][0]["scored"], 48);
    database.sql("INSERT INTO reporting_roles SELECT current_user, key, 1 FROM tenants");
    assert_eq!(database.sql("SELECT count(score) FROM reporting.essays"), ["48"]);
    server.load("?update=true", server.get("/v1/essays?format=csv").bytes);
    assert_eq!(server.ids("score_from=accepted"), ids);
    assert!(accept(&server, json!({})).is(201)["held_back_for"]["scorer_outdated"].as_u64() > Some(0));

    let by_id = accept(&server, json!({"ids": ["short", "e0"]})).is(201);
    assert_holds(&by_id, &json!({"accepted": 1, "held_back_for": {"graded": 1}}), "by id");
    accept(&server, json!({"ids": ["none"]})).refuses(404, "ids");
    rate(&server, &ids[0], "ann", 1);
    for (acceptance, count) in [(&accepted, ids.len() - 1), (&accepted, 0), (&by_id, 1)] {
        let path = format!("/v1/prompts/{PROMPT}/acceptances/{}", acceptance["id"].as_str().unwrap());
        assert_eq!(server.call("DELETE", &path).is(200)["taken_back"], count);
    }
    assert_eq!([grade(&server, &ids[0]), grade(&server, &ids[1])], [json!([1, "ratings"]), json!([null, null])]);
    assert_eq!(queued(&server, "reason=too_short&group=7a")[0], "short");
}

#[test]
fn the_queue_counts_down_and_the_rest_is_claimed_like_it() {
    let (server, _database) = without_overlap();
    put_rule(&server, json!({"teaching_essays": 3}));
    let sound = class(48).into_iter().filter(|(_, score)| score.as_u64() >= Some(4)).take(6);
    server.load("", to_lines(sound.map(|(essay, _)| essay)));
    let claim =
        |rater: &str, rest: bool| server.send("POST", "/v1/review/claim", &json!({"rater": rater, "rest": rest}));
    for left in [3, 2, 1] {
        assert_eq!(queued(&server, "").len(), left);
        rate(&server, claim("ann", false).is(200)["id"].as_str().unwrap(), "ann", 4);
    }
    claim("ann", false).is(204);
    let mut rest = ["ann", "bo", "cy"].map(|rater| claim(rater, true).is(200)["id"].take()).to_vec();
    claim("di", true).is(204);
    server.send("POST", "/v1/review/release", &json!({"id": rest[0], "rater": "ann"})).is(204);
    assert_eq!(queued(&server, "").len(), 2);
    rest.dedup();
    assert_eq!(rest.len(), 3);
}

#[test]
fn grades_go_back_with_the_deciding_raters_comments() {
    let receiver = Receiver::new();
    let database = Database::new();
    let mut command = database.command();
    command.env("ESSAYLENS_SERVER__WEBHOOK_HOSTS", "[\"127.0.0.1\"]");
    let server = Server::start(command);
    server.put_prompt();
    let webhook =
        server.send("POST", "/v1/webhooks", &json!({"url": receiver.url(), "events": ["essay.graded"]})).is(201);
    server.post(&with(essay("e"), json!({"author": "s-1", "group": "7a"}))).is(201);
    for (rater, comment) in [("ann", "=Good start"), ("bo", "Too late")] {
        server.send("PUT", &format!("/v1/essays/e/ratings/{rater}"), &json!({"score": 3, "comment": comment})).is(201);
    }
    let sheet = String::from_utf8(server.get("/v1/essays?format=grades").bytes).unwrap();
    assert_eq!(
        sheet,
        format!(
            "\u{feff}id,author,name,group,prompt,score,out_of,score_from,comment\r\ne,s-1,,7a,{PROMPT},3,5,ratings,'=Good start\r\n"
        )
    );
    assert_eq!(
        server.get("/v1/changes").is(200)["items"][0]["comments"],
        json!([{"rater": "ann", "comment": "=Good start"}])
    );

    for rater in ["bo", "ann"] {
        server.call("DELETE", &format!("/v1/essays/e/ratings/{rater}")).is(204);
    }
    server.post(&with(essay("posted"), json!({"score": 2}))).is(201);
    let log = server.get(&format!("/v1/webhooks/{}/deliveries", webhook["id"].as_str().unwrap())).is(200);
    let expected = json!([{"id": "posted", "score_from": "set"}, {"id": "e", "score": null}, {"id": "e", "score": 3, "score_from": "ratings"}]);
    assert_holds(&each(&log["items"], "data"), &expected, "events");
}

#[test]
fn an_exported_suggestion_never_comes_back_as_a_persons_score_and_her_own_mark_does() {
    let (server, _database) = without_overlap();
    fit_on(&server, &class(22), 20);
    let acceptance = accept(&server, json!({"ids": ["e20", "e21"]})).is(201);
    let export = server.get("/v1/essays?score_from=accepted&format=csv").bytes;
    let suggested = server.get("/v1/essays/e21").is(200)["score"].take();
    server.load("?update=true", to_lines([json!({"id": "e21", "score": suggested})]));
    server.call("DELETE", &format!("/v1/prompts/{PROMPT}/acceptances/{}", acceptance["id"].as_str().unwrap()));
    assert_eq!(server.load("?update=true", export)["failed"], 0);
    let origins = ["e20", "e21"].map(|id| server.get(&format!("/v1/essays/{id}")).is(200)["score_from"].take());
    assert_eq!(json!(origins), json!([null, "set"]));
}
