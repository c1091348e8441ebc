//! A platform's download of submissions: which of its files are essays, and whose.

use foldhash::{HashMap, HashSet};
use learn::Term;

use super::{blackboard, brightspace, canvas, moodle};
use crate::corpus::documents::{Content, file_name};
use crate::corpus::{Former, Row};

/// A typed text of fewer words, beside an attached file, is a note such as "Please find my essay attached".
const SHORTEST_ESSAY_BESIDE_FILE: usize = 15;

type ReadName = fn(&str) -> Option<HandIn<'_>>;
const PLATFORMS: [(&str, ReadName); 4] = [
    ("Moodle", moodle::hand_in),
    ("Blackboard", blackboard::hand_in),
    ("Canvas", canvas::hand_in),
    ("Brightspace", brightspace::hand_in),
];

/// What a file's name says of it.
pub struct HandIn<'a> {
    /// The same for all files of one attempt.
    pub attempt: &'a str,
    /// The platform's number for her.
    pub student: Option<&'a str>,
    pub name: Option<&'a str>,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// What was typed into the platform's form, which may be nothing.
    Typed,
    Attached,
    /// A picture in the typed text.
    Embedded,
    /// A page that leads to an address.
    Link,
}

pub enum Role {
    Essay,
    Unanswered,
    /// A receipt or an empty form, beside the file that is the essay.
    Wrapping,
    LeftOut,
}

#[derive(Default)]
pub struct HandIns<'a> {
    pub platform: Option<&'static str>,
    by_path: HashMap<&'a str, HandIn<'a>>,
    with_attachments: HashSet<&'a str>,
    /// By attempt, the user name and the full name.
    receipts: HashMap<&'a str, (String, String)>,
    /// Under blind marking all have one name, such as "Participante".
    is_blind: bool,
}

impl<'a> HandIns<'a> {
    pub fn among(paths: &[&'a str]) -> Self {
        let read = |(platform, read_name): (&'static str, ReadName)| {
            let by_path: HashMap<_, _> = paths.iter().filter_map(|path| Some((*path, read_name(path)?))).collect();
            let files = || by_path.values();
            let people: HashSet<_> = files().map(|file| (file.student, file.name)).collect();
            let students: HashSet<_> = files().map(|file| file.student).collect();
            let names: HashSet<_> = files().filter_map(|file| file.name).collect();
            // Plain files may have numbers in their names too, but a year or a class goes with several names.
            let is_told_by_numbers = matches!(platform, "Canvas" | "Brightspace");
            let is_it = !is_told_by_numbers || (2 * by_path.len() >= paths.len() && people.len() == students.len());
            let is_blind = platform == "Moodle" && names.len() == 1 && names.iter().all(|name| !name.contains(' '));
            let with_attachments =
                files().filter(|file| file.part == Part::Attached).map(|file| file.attempt).collect();
            let platform = Some(platform);
            (is_it && !by_path.is_empty()).then(|| Self {
                platform,
                by_path,
                with_attachments,
                is_blind,
                ..Self::default()
            })
        };
        PLATFORMS.into_iter().find_map(read).unwrap_or_default()
    }

    /// A receipt sorts before its attachments, and names their author.
    pub fn read_receipt(&mut self, path: &'a str, bytes: &[u8]) {
        if let Some(HandIn { attempt, part: Part::Typed, .. }) = blackboard::hand_in(path) {
            self.receipts.extend(blackboard::student(bytes).map(|student| (attempt, student)));
        }
    }

    /// `content` is `None` for a file that could not be read.
    pub fn role(&self, path: &str, content: Option<&Content>) -> Role {
        let Some(HandIn { attempt, part, .. }) = self.by_path.get(path) else { return Role::Essay };
        let words = content.map(|content| content.text.split_whitespace().count());
        match (part, words, self.with_attachments.contains(attempt)) {
            (Part::Link, ..) | (Part::Embedded, None, _) => Role::LeftOut,
            (Part::Typed, Some(1..SHORTEST_ESSAY_BESIDE_FILE), true) => Role::LeftOut,
            (Part::Typed, Some(0), true) => Role::Wrapping,
            (Part::Typed, Some(0), false) => Role::Unanswered,
            _ => Role::Essay,
        }
    }

    /// Gives a row its author, and an id without her name. A typed page's `title` tells one assignment from another.
    pub fn identify(&self, path: &str, title: Option<&str>, row: &mut Row) {
        let Some(file) = self.by_path.get(path) else { return };
        let receipt = self.receipts.get(file.attempt).map(|(user, name)| (user.as_str(), name.as_str()));
        let former_author = if self.platform == Some("Moodle") { file.name } else { receipt.map(|(user, _)| user) };
        let former_author = former_author.filter(|name| *name != "Participant").map(str::to_owned);
        row.former = Some(Former { id: row.id.clone(), author: former_author });
        let attempt = file_name(file.attempt);
        let own_path = &path[path.rfind(attempt).filter(|_| file.attempt != attempt).unwrap_or(0)..];
        let own_path = if self.platform == Some("Canvas") { file_name(path) } else { own_path };
        row.set_id(nameless_id(file.student, &format!("{own_path}{}", title.unwrap_or_default())));
        if let Some(author) = file.student.or(receipt.map(|(user, _)| user)) {
            row.set("author", author);
        }
        if let Some(name) = file.name.or(receipt.map(|(_, name)| name)).filter(|_| !self.is_blind) {
            row.set_author_name(name);
        }
    }
}

/// The same for the same file in every download.
pub fn nameless_id(student: Option<&str>, file: &str) -> String {
    let fingerprint = Term::of(file).0;
    student.map_or(format!("{fingerprint:016x}"), |student| format!("{student}-{:08x}", fingerprint as u32))
}
