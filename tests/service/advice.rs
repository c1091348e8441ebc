use serde_json::{Value, json};

use crate::support::*;

fn advice(server: &Client, text: &str) -> Vec<Value> {
    let essay = json!({"prompt": PROMPT, "text": text, "store": false});
    let result = server.send("POST", "/v1/essays?evidence=true", &essay).is(200);
    result["evidence"]["advice"].as_array().unwrap().clone()
}

/// The part of the text that the advice with this code is about.
fn passage(text: &str, advice: &[Value], code: &str) -> String {
    let piece = advice.iter().find(|piece| piece["code"] == code).unwrap_or_else(|| panic!("no {code} in {advice:?}"));
    let [start, end] = ["start", "end"].map(|end| piece["essay"][end].as_u64().unwrap() as usize);
    text.chars().take(end).skip(start).collect()
}

#[test]
#[ignore = "needs the encoder"]
fn advice_names_the_weightiest_faults_and_points_at_their_sentences() {
    let (server, _database) = Server::with_prompt();
    let point = "Customers sent back an unstable desk.";
    let prompt = with(sample_prompt(), json!({"key_points": [{"name": "desk", "text": point}]}));
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &prompt).is(200);
    let reading = prompt["sources"][0]["text"].as_str().unwrap();
    let copied = reading.split_inclusive(". ").max_by_key(|sentence| sentence.len()).unwrap().trim();
    let misspelled = "Peeple beleive that teams are usefull.";
    let text = format!("My café has a small team. {copied} {misspelled}");

    let given = advice(&server, &text);
    assert_eq!(given.len(), 3, "{given:?}");
    assert_eq!(given[0]["code"], "copied");
    assert_eq!(passage(&text, &given, "copied"), copied.trim_end_matches('.'));
    assert_eq!(passage(&text, &given, "spelling"), misspelled);
    assert!(given.iter().any(|piece| piece["detail"].as_str().unwrap().contains(point)));
    assert!(!json!(given).to_string().contains("Peeple"), "evidence outlives the text");

    assert_eq!(advice(&server, "In the end the customers sent back the unstable desk."), [] as [Value; 0]);
}

#[test]
fn a_scorer_adds_advice_on_what_it_set_aside_and_on_a_weak_trait() {
    let (server, _database) = Server::with_prompt();
    let prompt = with(sample_prompt(), json!({"traits": [{"name": "ideas"}, {"name": "grammar"}]}));
    server.send("PUT", &format!("/v1/prompts/{PROMPT}"), &prompt).is(200);
    let rated = |essay: &Value| {
        let score = essay["score"].as_f64().unwrap();
        with(essay.clone(), json!({"traits": {"ideas": score, "grammar": (score - 2.0).max(1.0)}}))
    };
    server.load("", to_lines(sample_essays()[..16].iter().map(rated)));
    server.call("POST", &format!("/v1/prompts/{PROMPT}/scorer")).is(201);

    let best = sample_essays().into_iter().find(|essay| essay["score"] == 5).unwrap();
    let text = best["text"].as_str().unwrap();
    let weak = advice(&server, text).into_iter().find(|piece| piece["code"] == "weak_trait").unwrap();
    assert!(weak["detail"].as_str().unwrap().contains("“grammar”"));
    let twice = format!("{text}\n\n{text}");
    let repeated = passage(&twice, &advice(&server, &twice), "repeated");
    assert!(repeated.len() > text.len() / 2 && text.contains(&repeated), "{repeated}");
}
