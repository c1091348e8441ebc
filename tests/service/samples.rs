use serde_json::json;

use crate::support::*;

#[test]
fn removing_the_samples_spares_users_essays_and_the_prompt_that_they_use() {
    let (server, _database) = Server::with_prompt();
    // One has a sample's id, and one a sample's text and metadata.
    server.post(&essay("sample-01")).is(201);
    server.post(&with(sample_essays().remove(1), json!({"id": "copy"}))).is(201);
    server.call("POST", "/v1/samples").is(201);
    assert_eq!(server.ids("").len(), 49);

    server.call("DELETE", "/v1/samples").is(204);
    assert_eq!(server.ids(""), ["copy", "sample-01"]);
    server.get(&format!("/v1/prompts/{PROMPT}")).is(200);

    for id in server.ids("") {
        server.call("DELETE", &format!("/v1/essays/{id}")).is(204);
    }
    server.call("DELETE", "/v1/samples").is(204);
    server.get(&format!("/v1/prompts/{PROMPT}")).is(404);
}
