//! Learner corpora as their publishers lay them out: the FCE release, ICLE and TOEFL11.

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
    let mut row = documents::row(number, path, text.map(Into::into));
    if let Ok(fields) = &mut row.fields {
        fields.insert("l1".to_owned(), language.into());
    }
    row
}

/// ICLE's national parts, by the first two letters of their codes.
const ICLE_PARTS: [(&str, &str); 18] = [
    ("BG", "bg"),
    ("BR", "pt"),
    ("CN", "zh"),
    ("CZ", "cs"),
    ("DB", "nl"),
    ("DN", "nl"),
    ("FI", "fi"),
    ("FR", "fr"),
    ("GE", "de"),
    ("IT", "it"),
    ("JP", "ja"),
    ("NO", "no"),
    ("PO", "pl"),
    ("RU", "ru"),
    ("SP", "es"),
    ("SW", "sv"),
    ("TR", "tr"),
    ("TS", "tn"),
];

/// An essay of ICLE opens with a code such as `<ICLE-FR-UCL-0027.2>`, which gives its language away. It goes from the text to `l1`.
pub fn read_icle_code(fields: &mut Map<String, Value>) {
    let coded = fields.get("text").and_then(Value::as_str).and_then(|text| text.trim_start().strip_prefix("<ICLE-"));
    let Some((code, text)) = coded.and_then(|coded| coded.split_once('>')).filter(|(code, _)| !code.contains('\n'))
    else {
        return;
    };
    let language = ICLE_PARTS.iter().find(|(part, _)| code.starts_with(part)).map(|(_, language)| *language);
    fields.insert("text".to_owned(), text.trim_start().into());
    fields.extend(language.map(|language| ("l1".to_owned(), language.into())));
}

/// TOEFL11's index files: for each response, its prompt, first language and score level.
pub struct Index {
    responses: HashMap<String, Response>,
    /// The release holds each response twice, as typed and tokenised.
    has_originals: bool,
}

struct Response {
    prompt: String,
    /// `index-test.csv` withholds it; `index.csv` has it for every response.
    language: Option<String>,
    level: String,
}

impl Index {
    pub fn find(names: &[String], load: &mut impl FnMut(usize) -> io::Result<Vec<u8>>) -> Result<Option<Self>, Fault> {
        let is_index = |name: &str| has_extension(name, "csv") && file_name(name).to_lowercase().starts_with("index");
        let mut responses = HashMap::new();
        for (at, name) in names.iter().enumerate().filter(|(_, name)| is_index(name)) {
            let text = decode::to_text(&load(at)?)?;
            let mut table = csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .trim(csv::Trim::All)
                .from_reader(text.as_bytes());
            let unfit = |cause: String| {
                Fault::new(format!(
                    "`{name}` is not TOEFL11's index of file, prompt, language and level ({cause}); move it out of the folder"
                ))
            };
            for (row, number) in table.records().zip(1..) {
                let row = row.map_err(|error| unfit(error.to_string()))?;
                let (file, prompt, language, level) = match row.iter().collect::<Vec<_>>()[..] {
                    [file, prompt, language, level] => (file, prompt, Some(language.to_owned()), level),
                    [file, prompt, level] if is_level(level) || !has_extension(file, "txt") => {
                        (file, prompt, None, level)
                    }
                    _ if row.iter().all(str::is_empty) => continue,
                    _ => return Err(unfit(format!("row {number} has other columns"))),
                };
                if has_extension(file, "txt") && (language.is_some() || !responses.contains_key(file)) {
                    responses.insert(
                        file.to_owned(),
                        Response { prompt: prompt.to_owned(), language, level: level.to_owned() },
                    );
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
        let Response { prompt, language, level } = &self.responses[file_name(path)];
        let id = file_name(path).rsplit_once('.').map(|(stem, _)| stem);
        let described = [
            ("id", id),
            ("prompt", Some(prompt.as_str())),
            ("l1", language.as_deref()),
            ("group", Some(level.as_str())),
        ];
        fields.extend(described.map(|(key, value)| (key.to_owned(), Value::from(value))));
    }
}

fn is_level(cell: &str) -> bool {
    ["low", "medium", "high"].contains(&cell.to_lowercase().as_str())
}
