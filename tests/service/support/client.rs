use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{PROMPT, eventually, sample_prompt};

#[derive(Clone)]
pub struct Client {
    pub address: String,
    headers: Vec<(&'static str, String)>,
    http: reqwest::blocking::Client,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    /// The body, which must have come with this status.
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", String::from_utf8_lossy(&self.bytes));
        serde_json::from_slice(&self.bytes).unwrap_or_default()
    }

    /// Checks that it is a problem document whose detail holds `words`.
    #[track_caller]
    pub fn refuses(self, status: u16, words: &str) {
        assert_eq!(
            self.headers.get("content-type").map(|value| value.to_str().unwrap()),
            Some("application/problem+json"),
            "{}",
            self.status
        );
        let problem = self.is(status);
        assert!(
            problem["detail"].as_str().unwrap().contains(words) && problem["code"].is_string(),
            "{problem} lacks {words}"
        );
    }
}

impl Client {
    #[expect(deprecated, reason = "the provider that the product uses")]
    pub fn new(address: String) -> Self {
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self {
            address,
            headers: Vec::new(),
            http: reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).timeout(None).build().unwrap(),
        }
    }

    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name, value.to_owned()));
        client
    }

    pub fn key(&self, key: &str) -> Self {
        self.header("authorization", &format!("Bearer {key}"))
    }

    /// `None` if no answer came.
    pub fn attempt(
        &self,
        method: &str,
        path: &str,
        body: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Option<Reply> {
        let request = self.http.request(method.parse().unwrap(), format!("http://{}{path}", self.address));
        let response = body(self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value)))
            .send()
            .ok()?;
        Some(Reply {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            bytes: response.bytes().ok()?.to_vec(),
        })
    }

    pub fn call(&self, method: &str, path: &str) -> Reply {
        self.attempt(method, path, |request| request).expect("an answer")
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path)
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Reply {
        self.attempt(method, path, |request| request.json(body)).expect("an answer")
    }

    pub fn send_raw(&self, method: &str, path: &str, media_type: &str, body: impl Into<Vec<u8>>) -> Reply {
        self.attempt(method, path, |request| request.header("content-type", media_type).body(body.into()))
            .expect("an answer")
    }

    pub fn post(&self, essay: &Value) -> Reply {
        self.send("POST", "/v1/essays", essay)
    }

    pub fn put_prompt(&self) {
        self.send("PUT", &format!("/v1/prompts/{PROMPT}"), &sample_prompt()).is(201);
    }

    pub fn upload(&self, query: &str, file: impl Into<Vec<u8>>) -> Reply {
        self.send_raw("POST", &format!("/v1/batches{query}"), "application/x-ndjson", file)
    }

    /// The report of a batch, once it is done.
    pub fn finished(&self, batch: &Value) -> Value {
        let path = format!("/v1/batches/{}", batch["id"].as_str().unwrap());
        eventually("the batch is done", || {
            Some(self.get(&path))
                .filter(|reply| reply.status != 503)
                .map(|reply| reply.is(200))
                .filter(|report| report["status"] == "done")
        })
    }

    pub fn load(&self, query: &str, file: impl Into<Vec<u8>>) -> Value {
        self.finished(&self.upload(query, file).is(202))
    }

    /// The ids on all pages of a listing.
    pub fn ids(&self, query: &str) -> Vec<String> {
        let mut ids = Vec::new();
        let mut cursor = String::new();
        loop {
            let page = self.get(&format!("/v1/essays?{query}&cursor={cursor}")).is(200);
            ids.extend(page["items"].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()));
            let Some(next) = page["next_cursor"].as_str() else { return ids };
            cursor = next.to_owned();
        }
    }

    /// 0 if it has not been recorded yet.
    pub fn metric(&self, name: &str) -> f64 {
        let metrics = String::from_utf8(self.get("/metrics").bytes).unwrap();
        let value = metrics.lines().find_map(|line| line.strip_prefix(&format!("essaylens_{name} ")));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    pub fn until_ready_is(&self, status: u16) {
        eventually("readiness changes", || (self.get("/health/ready").status == status).then_some(()));
    }
}
