//! Learner corpora as their publishers lay them out: the FCE release and TOEFL11.

use std::collections::HashMap;
use std::io;

use serde_json::{Map, Value};

use super::documents::{self, file_name, has_extension};
use super::{Fault, Row, decode};

/// One exam script: the learner's own words from both answers, without the examiner's corrections in `<c>`.
pub fn fce_script(number: usize, path: &str, bytes: io::Result<Vec<u8>>) -> Row {
    let mut language = None;
    let text = bytes.and_then(|bytes| decode::to_text(&bytes)).and_then(|xml| {
        let script =
            roxmltree::Document::parse(&xml).map_err(|error| io::Error::other(format!("is not XML: {error}")))?;
        let named = |name: &'static str| script.descendants().filter(move |node| node.has_tag_name(name));
        language = named("language").find_map(|node| node.text()).map(str::to_owned);
        let own_words = |paragraph: roxmltree::Node| {
            let pieces = paragraph
                .descendants()
                .filter(|node| node.is_text() && !node.ancestors().any(|above| above.has_tag_name("c")));
            pieces.filter_map(|node| node.text()).collect::<String>()
        };
        language.as_ref().ok_or_else(|| io::Error::other("is not an FCE script: it has no <language>"))?;
        Ok(named("p").map(own_words).collect::<Vec<_>>().join("\n"))
    });
    let mut row = documents::row(number, path, text);
    if let Ok(fields) = &mut row.fields {
        fields.insert("l1".to_owned(), language.into());
    }
    row
}

/// TOEFL11's index files: for each response, its prompt, first language and score level.
pub struct Index {
    responses: HashMap<String, [String; 3]>,
    /// The release holds each response twice, as typed and tokenised.
    has_originals: bool,
}

impl Index {
    pub fn find(names: &[String], load: &mut impl FnMut(usize) -> io::Result<Vec<u8>>) -> Result<Option<Self>, Fault> {
        let is_index = |name: &str| has_extension(name, "csv") && file_name(name).to_lowercase().starts_with("index");
        let mut responses = HashMap::new();
        for (at, name) in names.iter().enumerate().filter(|(_, name)| is_index(name)) {
            let text = decode::to_text(&load(at)?)?;
            let rows = csv::ReaderBuilder::new()
                .has_headers(false)
                .trim(csv::Trim::All)
                .from_reader(text.as_bytes())
                .into_deserialize();
            for row in rows {
                let unfit = |error| {
                    Fault::new(format!(
                        "`{name}` is not TOEFL11's index of file, prompt, language and level ({error}); move it out of the folder"
                    ))
                };
                let (file, prompt, language, level): (String, String, String, String) = row.map_err(unfit)?;
                if has_extension(&file, "txt") {
                    responses.insert(file, [prompt, language, level]);
                }
            }
        }
        let present: std::collections::HashSet<_> = names.iter().map(|name| file_name(name)).collect();
        if let Some(file) = responses.keys().filter(|file| !present.contains(file.as_str())).min() {
            return Err(Fault::new(format!("has an index that lists `{file}`, but no such file")));
        }
        Ok((!responses.is_empty())
            .then(|| Self { responses, has_originals: names.iter().any(|name| name.contains("original/")) }))
    }

    pub fn lists(&self, path: &str) -> bool {
        self.responses.contains_key(file_name(path)) && !(self.has_originals && path.contains("tokenized/"))
    }

    pub fn describe(&self, path: &str, fields: &mut Map<String, Value>) {
        let [prompt, language, level] = self.responses[file_name(path)].clone();
        let id = file_name(path).rsplit_once('.').map(|(stem, _)| stem);
        let described =
            [("id", Value::from(id)), ("prompt", prompt.into()), ("l1", language.into()), ("group", level.into())];
        fields.extend(described.map(|(key, value)| (key.to_owned(), value)));
    }
}
