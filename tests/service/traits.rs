use serde_json::{Value, json};

use crate::support::*;

fn rubric() -> Value {
    json!({
        "instructions": "Discuss teams.", "score_min": 0, "score_max": 100,
        "traits": [{"name": "content", "min": 1, "max": 5}, {"name": "Word choice"}],
    })
}

#[test]
fn traits_arrive_by_post_patch_and_table_and_are_exported() {
    let (server, _database) = Server::with_prompt();
    server.send("PUT", "/v1/prompts/p", &rubric()).is(201);
    let essay = |traits: Value| json!({"id": "a", "prompt": "p", "text": TEXT, "traits": traits});
    server.post(&essay(json!({"contnet": 2}))).refuses(422, "`traits.contnet`");
    server.post(&essay(json!({"content": 6}))).refuses(422, "1 to 5");
    assert_eq!(server.post(&essay(json!({"content": 2.5}))).is(201)["traits"], json!({"content": 2.5}));
    server.post(&essay(json!({"content": 2.5}))).is(200);
    server.post(&essay(json!({"content": 3}))).refuses(409, "`traits`");

    let patch = |traits: Value| server.send("PATCH", "/v1/essays/a", &json!({"traits": traits}));
    assert_eq!(patch(json!({"Word choice": 80})).is(200)["traits"], json!({"content": 2.5, "Word choice": 80}));
    assert_eq!(patch(json!({"content": null})).is(200)["traits"], json!({"Word choice": 80}));
    patch(json!({"Word choice": 101})).refuses(422, "`traits.Word choice`");

    let traits_of = |id: &str| server.get(&format!("/v1/essays/{id}")).is(200)["traits"].take();
    server.load("?prompt=p", r#"{"id": "b", "text": "Teams work.", "traits": {"Content": 3.5, "other": 9}}"#);
    assert_eq!(traits_of("b"), json!({"content": 3.5}));
    server.load("?update=true&overrule=true", r#"{"id": "b", "traits": {"content": 4}}"#);
    assert_eq!(traits_of("b"), json!({"content": 4}));
    // Another prompt's trait takes no column from this one's essays.
    server.load(&format!("?prompt={PROMPT}"), "id,content,word choice\nc,Teams work.,7\n");
    assert_eq!(traits_of("c"), json!({}));

    let export = String::from_utf8(server.get("/v1/essays?prompt=p&format=csv").bytes).unwrap();
    let mut table = csv::Reader::from_reader(export.as_bytes());
    let column = table.headers().unwrap().iter().position(|name| name == "traits.content").unwrap();
    let cells: Vec<_> = table.records().map(|row| row.unwrap()[column].to_owned()).collect();
    assert_eq!(cells, ["4", ""]);
}

#[test]
fn traits_make_a_version_and_settings_and_outer_white_space_do_not() {
    let (server, _database) = Server::with_prompt();
    let put = |change: Value| server.send("PUT", "/v1/prompts/p", &with(rubric(), change));
    put(json!({})).is(201);
    server.post(&json!({"id": "a", "prompt": "p", "text": TEXT})).is(201);
    let same = put(json!({"instructions": " Discuss teams.\n", "provisional_scores": true})).is(200);
    assert_holds(&same, &json!({"version": 1, "instructions": "Discuss teams.", "provisional_scores": true}), "");
    assert_eq!(server.get("/v1/prompts/p").is(200), same);
    assert_eq!(put(json!({"traits": [{"name": "style"}]})).is(200)["version"], 2);
    server.send("PATCH", "/v1/essays/a", &json!({"traits": {"style": 50, "content": 2}})).is(200);
    put(json!({"traits": [{"name": "style"}, {"name": "Style"}]})).refuses(422, "`traits[1].name`");
    put(json!({"traits": [{"name": "style", "min": 100}]})).refuses(422, "`traits[0].max`");
}

#[test]
fn summaries_and_trends_band_a_long_scale_and_cover_its_versions() {
    let (server, _database) = Server::with_prompt();
    let samples = sample_essays();
    let load = |change: Value| {
        let prompt = with(with(sample_prompt(), rubric()), change);
        server.send("PUT", "/v1/prompts/p", &prompt);
        let scores = [42.5, 47.0, 95.0, 100.0].into_iter().cycle().take(12);
        let rated =
            |(score, essay): (f64, &Value)| json!({"text": essay["text"], "score": score, "traits": {"content": 2}});
        assert_eq!(server.load("?prompt=p", to_lines(scores.zip(&samples).map(rated)))["succeeded"], 12);
    };
    load(json!({}));
    load(json!({"score_max": 200}));
    load(json!({"sources": [{"name": "notes", "text": TEXT}], "contrast": null}));

    let summary = |query: &str| server.get(&format!("/v1/prompts/p/summary?{query}")).is(200);
    assert_holds(&summary(""), &json!({"band": 10.0, "by_score": [{"key": "40", "n": 6}, {"key": "90", "n": 6}]}), "");
    let across =
        json!({"essays": 24, "prompt_versions": [1, 3], "traits": [{"essays": 24, "mean": 2.0}, {"mean": null}]});
    assert_holds(&summary("versions=same_scale"), &across, "");
    assert_eq!(summary("band=0.5")["by_score"][0]["key"], "42.5");
    server.get("/v1/prompts/p/summary?band=0").refuses(422, "`band`");

    let study = server.get("/v1/prompts/p/trends?versions=same_scale&measure=cva").is(200);
    let levels = |n: usize| json!({"levels": [{"score": 40.0, "n": n}, {"score": 90.0, "n": n}]});
    let trends = json!([{"source": "notes", "overall": levels(6)}, {"source": "combined", "overall": levels(12)}]);
    let of = |source: &str| study["trends"].as_array().unwrap().iter().find(|own| own["source"] == source).cloned();
    assert_holds(&json!([of("notes"), of("combined")]), &trends, "");
    assert_eq!(study["left_out"][0]["n"], 12);
    assert!(study["finding"].as_str().unwrap().starts_with("In 12 essays, cva (notes) "), "{}", study["finding"]);
}
