//! Which column, or JSON key, holds which field of an essay.

use foldhash::{HashMap, HashSet};

use super::DateOrder;
use super::platforms::canvas;

/// Each field, with the other names that it usually goes by.
const FIELDS: [(&str, &[&str]); 18] = [
    ("text", &["essay", "fulltext", "essaytext", "response", "responsetext", "answer", "content", "body"]),
    ("id", &["essayid", "essayidcomp", "responseid", "submissionid", "textid", "attemptid"]),
    ("prompt", &["promptid", "promptname", "essayset"]),
    ("prompt_version", &[]),
    ("author", &["authorid", "student", "studentid", "writer", "writerid", "candidate", "candidateid"]),
    ("group", &[]),
    ("l1", &["firstlanguage", "nativelanguage", "mothertongue", "language"]),
    ("score", &["holisticessayscore", "holisticscore", "domain1score", "humanscore", "finalscore"]),
    ("score_from", &[]),
    ("score1", &["rater1", "rater1score", "rater1domain1"]),
    ("score2", &["rater2", "rater2score", "rater2domain1"]),
    ("traits", &[]),
    ("submitted_at", &[]),
    ("metadata", &[]),
    ("model", &[]),
    ("format", &[]),
    ("store", &[]),
    ("file_reading", &[]),
];
/// Fields that are objects, whose keys may each have a column, as in `metadata.school`.
pub const OBJECT_FIELDS: [&str; 2] = ["metadata", "traits"];
const MOST_PAIRS: usize = 256;
/// Excel's own limit.
pub const MOST_COLUMNS: usize = 16_384;

/// The user's own choices, which go before the usual names.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    choices: Vec<Choice>,
    /// Fields to leave empty, whatever columns there are.
    unwanted: Vec<String>,
    /// The sheet of a workbook that has several tables.
    pub sheet: Option<String>,
    /// For dates that could be read two ways.
    pub dates: Option<DateOrder>,
    /// Goes before each id that the file gives.
    pub id_prefix: String,
}

#[derive(Clone, Debug)]
struct Choice {
    field: String,
    column: String,
    /// Whether a table must have that column.
    is_required: bool,
}

/// A column's reason to feed a field, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Chosen,
    OwnName,
    OtherName,
}

struct Claim {
    rank: Rank,
    column: usize,
    field: String,
}

impl Mapping {
    /// From pairs such as `text=Answer` or `metadata.school=School`. With `score=`, no score is read.
    pub fn new<'a>(pairs: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut mapping = Self::default();
        for (count, pair) in pairs.into_iter().enumerate() {
            if count == MOST_PAIRS {
                return Err(format!("has more than the limit of {MOST_PAIRS} pairs"));
            }
            let (field, column) = read_pair(pair).ok_or_else(|| {
                let fields = FIELDS.map(|field| field.0)[..FIELDS.len() - 1].join(", ");
                format!(
                    "`{}` is not FIELD=COLUMN, with a field among {fields} or metadata.KEY or traits.NAME",
                    shorten(pair)
                )
            })?;
            match column {
                "" => mapping.unwanted.push(field),
                _ => mapping.choices.push(Choice { field, column: column.to_owned(), is_required: true }),
            }
        }
        Ok(mapping)
    }

    /// From pairs between commas. A comma that no `FIELD=` follows belongs to a column's name.
    pub fn from_list(list: &str) -> Result<Self, String> {
        let mut pairs: Vec<String> = Vec::new();
        for piece in list.split(',').filter(|piece| !piece.trim().is_empty()) {
            // A misspelt field then makes a column that the header lacks, and is refused as that.
            match pairs.last_mut().filter(|_| read_pair(piece).is_none()) {
                Some(pair) => pair.extend([",", piece]),
                None => pairs.push(piece.to_owned()),
            }
        }
        Self::new(pairs.iter().map(String::as_str))
    }

    /// Reads a column of this name as metadata, if there is one and it is no field.
    pub fn keep_as_metadata(&mut self, key: &str) {
        self.keep_under("metadata", key);
    }

    /// Reads each column that has one of these names as that trait's score.
    pub fn keep_as_traits<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        names.into_iter().for_each(|name| self.keep_under("traits", name));
    }

    fn keep_under(&mut self, object: &str, key: &str) {
        if !FIELDS.iter().any(|field| simplify(field.0) == simplify(key)) {
            self.choices.push(Choice { field: format!("{object}.{key}"), column: key.to_owned(), is_required: false });
        }
    }

    /// Each field that the names have, after its column's place. A column may feed several.
    pub(super) fn resolve(&self, names: &[String]) -> Result<Vec<(usize, String)>, String> {
        let mut claims = self.claims(names);
        claims.sort_by_key(|claim| (claim.rank, claim.column));
        let mut winners: HashMap<&str, &Claim> = HashMap::default();
        for claim in &claims {
            let winner = *winners.entry(&claim.field).or_insert(claim);
            if winner.rank == claim.rank && winner.column != claim.column {
                let [first, second] = [winner, claim].map(|rival| shorten(&names[rival.column]));
                let field = &claim.field;
                return Err(format!(
                    "both `{first}` and `{second}` could be `{field}`; remove one, or choose with the column mapping {field}=COLUMN"
                ));
            }
        }
        let mut feeds: Vec<_> = winners.into_values().map(|claim| (claim.column, claim.field.clone())).collect();
        feeds.sort();
        Ok(feeds)
    }

    /// How many of the names are fields, if one of them is `key`. An author may stand for an id.
    pub(super) fn header_strength(&self, names: &[String], key: &str) -> Option<usize> {
        let claims = self.claims(names);
        let columns: HashSet<_> = claims.iter().map(|claim| claim.column).collect();
        let is_key = |field: &str| field == key || (key == "id" && field == "author");
        claims.iter().any(|claim| is_key(&claim.field)).then_some(columns.len())
    }

    pub(super) fn names_column(&self, name: &str) -> bool {
        self.choices.iter().any(|choice| simplify(&choice.column) == simplify(name))
    }

    pub(super) fn names_field(&self, field: &str) -> bool {
        self.column_for(field).is_some() || self.unwanted.iter().any(|unwanted| unwanted == field)
    }

    pub(super) fn column_for(&self, field: &str) -> Option<&str> {
        self.choices.iter().find(|choice| choice.field == field).map(|choice| choice.column.as_str())
    }

    /// A column that the user named and the header lacks.
    pub(super) fn missing(&self, names: &[String]) -> Option<&str> {
        let simple: Vec<_> = names.iter().map(|name| simplify(name)).collect();
        let is_missing = |choice: &&Choice| choice.is_required && find(&choice.column, names, &simple).is_empty();
        self.choices.iter().find(is_missing).map(|choice| choice.column.as_str())
    }

    fn claims(&self, names: &[String]) -> Vec<Claim> {
        let simple: Vec<_> = names.iter().map(|name| simplify(name)).collect();
        let mut is_chosen = vec![false; names.len()];
        let mut claims = Vec::new();
        for choice in &self.choices {
            for column in find(&choice.column, names, &simple) {
                if choice.is_required || !is_chosen[column] {
                    is_chosen[column] = true;
                    claims.push(Claim { rank: Rank::Chosen, column, field: choice.field.clone() });
                }
            }
        }
        let others = (0..names.len()).filter(|column| !is_chosen[*column]);
        claims.extend(others.filter_map(|column| {
            usual_field(&names[column], &simple[column]).map(|(rank, field)| Claim { rank, column, field })
        }));
        // A trait may be called `content`, and so may the only column of texts.
        if !claims.iter().any(|claim| claim.field == "text") {
            for claim in claims.iter_mut().filter(|claim| claim.field.starts_with("traits.")) {
                if let Some((rank, field)) = usual_field("", &simple[claim.column]).filter(|(_, field)| field == "text")
                {
                    *claim = Claim { rank, column: claim.column, field };
                }
            }
        }
        claims.retain(|claim| !self.unwanted.contains(&claim.field));
        claims
    }
}

fn read_pair(pair: &str) -> Option<(String, &str)> {
    let (field, column) = pair.split_once('=')?;
    let own = || FIELDS.iter().find(|known| simplify(known.0) == simplify(field)).map(|known| known.0.to_owned());
    Some((keyed_field(field).or_else(own)?, column.trim()))
}

/// The columns that go by a name. The very name goes first, since `Q1_1` and `Q11` may stand side by side.
fn find(wanted: &str, names: &[String], simple: &[String]) -> Vec<usize> {
    let simplified = simplify(wanted);
    let tests: [&dyn Fn(&usize) -> bool; 3] =
        [&|at| names[*at].trim() == wanted, &|at| !simplified.is_empty() && simple[*at] == simplified, &|at| {
            let question = canvas::question_number(&names[*at]).zip(names[*at].split_once(':'));
            question.is_some_and(|(number, (_, text))| number == wanted.trim_end_matches(':') || text.trim() == wanted)
        }];
    let mut found = tests.into_iter().map(|test| (0..names.len()).filter(test).collect::<Vec<_>>());
    found.find(|columns| !columns.is_empty()).unwrap_or_default()
}

fn usual_field(name: &str, simple: &str) -> Option<(Rank, String)> {
    if let Some(field) = keyed_field(name) {
        return Some((Rank::OwnName, field));
    }
    FIELDS.iter().find_map(|(field, aliases)| {
        let is_own = field.bytes().filter(|byte| *byte != b'_').eq(simple.bytes());
        let rank = if is_own { Rank::OwnName } else { Rank::OtherName };
        (is_own || aliases.contains(&simple)).then(|| (rank, (*field).to_owned()))
    })
}

fn keyed_field(name: &str) -> Option<String> {
    let (object, key) = name.trim().split_once('.')?;
    OBJECT_FIELDS.iter().find(|known| known.eq_ignore_ascii_case(object)).map(|known| format!("{known}.{key}"))
}

pub fn simplify(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A name as replies and messages give it.
pub fn shorten(name: &str) -> String {
    const LONGEST: usize = 1000;
    let name = name.trim().replace('\0', "");
    name.char_indices().nth(LONGEST).map_or_else(|| name.clone(), |(end, _)| format!("{}…", &name[..end]))
}
