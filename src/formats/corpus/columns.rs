//! Which column, or JSON key, holds which field of an essay.

/// Each field, with the other names that it usually goes by.
const FIELDS: [(&str, &[&str]); 16] = [
    ("text", &["essay", "fulltext", "essaytext", "response", "responsetext", "answer", "content", "body"]),
    ("id", &["essayid", "essayidcomp", "responseid", "submissionid", "textid", "attemptid"]),
    ("prompt", &["promptid", "promptname", "essayset"]),
    ("prompt_version", &[]),
    ("author", &["authorid", "student", "studentid", "writer", "writerid", "candidate", "candidateid"]),
    ("group", &[]),
    ("l1", &["firstlanguage", "nativelanguage", "mothertongue", "language"]),
    ("score", &["holisticessayscore", "holisticscore", "domain1score", "humanscore", "finalscore"]),
    ("score1", &["rater1", "rater1score", "rater1domain1"]),
    ("score2", &["rater2", "rater2score", "rater2domain1"]),
    ("traits", &[]),
    ("submitted_at", &[]),
    ("metadata", &[]),
    ("model", &[]),
    ("format", &[]),
    ("store", &[]),
];
pub const METADATA_PREFIX: &str = "metadata.";

/// The user's own choices, which go before the usual names.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// A field, its column, and whether a table must have that column.
    columns: Vec<(String, String, bool)>,
    /// The sheet of a workbook that has several tables.
    pub sheet: Option<String>,
}

impl Mapping {
    /// From pairs such as `text=Answer` or `metadata.school=School`.
    pub fn new<'a>(pairs: impl IntoIterator<Item = &'a str>, sheet: Option<String>) -> Result<Self, String> {
        let parse = |pair: &str| match pair.split_once('=') {
            Some((field, column))
                if field.starts_with(METADATA_PREFIX) || FIELDS.iter().any(|known| known.0 == field) =>
            {
                Ok((field.to_owned(), column.to_owned(), true))
            }
            _ => Err(format!(
                "`{pair}` is not FIELD=COLUMN, with a field among {} or metadata.KEY",
                FIELDS.map(|field| field.0).join(", ")
            )),
        };
        Ok(Self { columns: pairs.into_iter().map(parse).collect::<Result<_, _>>()?, sheet })
    }

    /// Reads a column of this name as metadata, if there is one and it is no field.
    pub fn keep_as_metadata(&mut self, key: &str) {
        if !FIELDS.iter().any(|field| field.0 == key) {
            self.columns.push((format!("{METADATA_PREFIX}{key}"), key.to_owned(), false));
        }
    }

    /// The field of each name, if it has one.
    pub fn resolve(&self, names: &[&str]) -> Result<Vec<Option<String>>, String> {
        let claims: Vec<_> = names.iter().map(|name| self.claim(name)).collect();
        let resolve = |(at, claim): (usize, &Option<(u8, String)>)| {
            let Some((rank, field)) = claim else { return Ok(None) };
            let rivals = claims.iter().enumerate().filter(|(other, _)| *other != at);
            let best_rival = rivals
                .filter_map(|(other, claim)| claim.as_ref().filter(|c| c.1 == *field).map(|c| (c.0, other)))
                .min();
            match best_rival {
                Some((theirs, other)) if theirs == *rank => Err(format!(
                    "both `{}` and `{}` could be `{field}`; remove one, or choose with the column mapping {field}=COLUMN",
                    names[at], names[other]
                )),
                Some((theirs, _)) if theirs < *rank => Ok(None),
                _ => Ok(Some(field.clone())),
            }
        };
        claims.iter().enumerate().map(resolve).collect()
    }

    /// How many of the names are fields, if one of them is `key`.
    pub fn header_strength(&self, names: &[&str], key: &str) -> Option<usize> {
        let fields: Vec<_> = names.iter().filter_map(|name| self.claim(name)).collect();
        fields.iter().any(|(_, field)| field == key).then_some(fields.len())
    }

    /// Whether the user named this column.
    pub fn names(&self, column: &str) -> bool {
        self.claim(column).is_some_and(|(rank, _)| rank == 0)
    }

    /// A column that the user named and the header lacks.
    pub fn missing(&self, names: &[&str]) -> Option<&str> {
        let is_absent = |column: &str| !names.iter().any(|name| simplify(name) == simplify(column));
        self.columns
            .iter()
            .find(|(_, column, required)| *required && is_absent(column))
            .map(|(_, column, _)| column.as_str())
    }

    /// The field that a name suggests. A lower rank wins.
    fn claim(&self, name: &str) -> Option<(u8, String)> {
        const LONGEST_NAME: usize = 300;
        let simple = simplify(Some(name).filter(|name| name.len() <= LONGEST_NAME)?);
        if let Some((field, ..)) = self.columns.iter().find(|(_, column, _)| simplify(column) == simple) {
            return Some((0, field.clone()));
        }
        if let Some((_, key)) = name
            .trim()
            .split_at_checked(METADATA_PREFIX.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(METADATA_PREFIX))
        {
            return Some((1, format!("{METADATA_PREFIX}{key}")));
        }
        FIELDS.iter().find_map(|(field, aliases)| {
            let is_own = field.bytes().filter(|byte| *byte != b'_').eq(simple.bytes());
            (is_own || aliases.contains(&simple.as_str())).then(|| (if is_own { 1 } else { 2 }, (*field).to_owned()))
        })
    }
}

fn simplify(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
