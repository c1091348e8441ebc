//! What is particular to each platform's exports, a file for each.

pub mod blackboard;
pub mod canvas;
pub mod crow;
pub mod moodle;
pub mod open_edx;
pub mod qualtrics;

use foldhash::{HashMap, HashSet};

use super::columns::simplify;

/// A typed text of fewer words, beside an attached file, is a note such as "Please find my essay attached".
const SHORTEST_ESSAY_BESIDE_FILE: usize = 15;

/// A file of a platform's download of submissions.
pub struct HandIn<'a> {
    /// The same for all files of one attempt.
    attempt: &'a str,
    part: Part,
}

#[derive(PartialEq)]
enum Part {
    /// What was typed into the platform's form, which may be nothing.
    Typed,
    Attached,
    /// A picture in the typed text.
    Embedded,
}

pub enum Role {
    Essay,
    Unanswered,
    /// A receipt or an empty form, beside the file that is the essay.
    Wrapping,
    /// The student's own, but no essay.
    Aside,
}

/// Which files of a folder are essays, and whose.
#[derive(Default)]
pub struct HandIns<'a> {
    pub platform: Option<&'static str>,
    with_attachments: HashSet<&'a str>,
    /// By attempt.
    authors: HashMap<&'a str, String>,
}

impl<'a> HandIns<'a> {
    pub fn among(names: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        for (platform, HandIn { attempt, part }) in names.filter_map(hand_in) {
            found.platform = Some(platform);
            if part == Part::Attached {
                found.with_attachments.insert(attempt);
            }
        }
        found
    }

    /// A receipt sorts before its attachments, and names their author.
    pub fn read_receipt(&mut self, name: &'a str, bytes: &[u8]) {
        if let Some(HandIn { attempt, part: Part::Typed }) = blackboard::hand_in(name) {
            self.authors.extend(blackboard::user_name(bytes).map(|author| (attempt, author)));
        }
    }

    /// `text` is `None` for a file that could not be read.
    pub fn role(&self, name: &str, text: Option<&str>) -> Role {
        let Some((_, HandIn { attempt, part })) = hand_in(name) else { return Role::Essay };
        let words = text.map(|text| text.split_whitespace().count());
        match (part, words, self.with_attachments.contains(attempt)) {
            (Part::Embedded, None, _) | (Part::Typed, Some(1..SHORTEST_ESSAY_BESIDE_FILE), true) => Role::Aside,
            (Part::Typed, Some(0), true) => Role::Wrapping,
            (Part::Typed, Some(0), false) => Role::Unanswered,
            _ => Role::Essay,
        }
    }

    pub fn author(&self, name: &str) -> Option<String> {
        let from_receipt = || self.authors.get(blackboard::hand_in(name)?.attempt).cloned();
        moodle::author(name).map(str::to_owned).or_else(from_receipt)
    }
}

fn hand_in(name: &str) -> Option<(&'static str, HandIn<'_>)> {
    let from_moodle = moodle::hand_in(name).map(|file| ("Moodle", file));
    from_moodle.or_else(|| blackboard::hand_in(name).map(|file| ("Blackboard", file)))
}

/// The place of the column that simplifies to `name`.
fn column(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|own| simplify(own) == name)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
