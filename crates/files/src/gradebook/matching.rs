//! Which essays are whose. A grade in the wrong row is worse than none, so any doubt leaves the row alone.

use std::collections::HashMap;

use analysis::essay::normal_name;

use super::Work;
use super::layout::Student;

pub enum Match {
    /// Her essays that have a score, which is the same for all of them.
    Graded(Vec<usize>),
    Ungraded,
    Nothing,
    Ambiguous,
}

fn key(name: &str) -> String {
    normal_name(name).to_lowercase()
}

pub fn match_students(students: &[Student], works: &[Work]) -> Vec<Match> {
    let mut by_id = HashMap::<_, Vec<_>>::new();
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (at, work) in works.iter().enumerate() {
        // An essay from a worksheet has the row's `Identifier` as its id.
        let own_id = Some(&work.id).filter(|id| id.parse::<u64>().is_err());
        work.author.iter().chain(own_id).for_each(|id| by_id.entry(key(id)).or_default().push(at));
        work.author_name.iter().chain(&work.author).for_each(|name| by_name.entry(key(name)).or_default().push(at));
    }
    let under = |index: &HashMap<String, Vec<usize>>, names: &[String]| {
        let mut found: Vec<_> = names.iter().filter_map(|name| index.get(&key(name))).flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found
    };
    let identified = |student: &Student| {
        let is_hers = |at: &usize| {
            let name = works[*at].author_name.as_deref().map(key);
            student.names.is_empty() || student.names.iter().any(|own| Some(key(own)) == name)
        };
        let mut found = under(&by_id, &student.ids);
        found.extend(under(&by_id, student.participant.as_slice()).into_iter().filter(is_hers));
        found.sort_unstable();
        found.dedup();
        found
    };
    let mut claimed: Vec<_> = students.iter().map(identified).collect();
    let mut claims = vec![0; works.len()];
    claimed.iter().flatten().for_each(|at| claims[*at] += 1);
    // A name counts only for essays that no id has placed.
    let is_placed: Vec<_> = claims.iter().map(|count| *count > 0).collect();
    for (student, own) in students.iter().zip(&mut claimed).filter(|(_, own)| own.is_empty()) {
        own.extend(under(&by_name, &student.names).into_iter().filter(|at| !is_placed[*at]));
        own.iter().for_each(|at| claims[*at] += 1);
    }
    let judge = |own: Vec<usize>| {
        let graded: Vec<_> = own.iter().copied().filter(|at| works[*at].score.is_some()).collect();
        let grade = |at: &usize| (works[*at].score, works[*at].scale);
        match graded.first() {
            _ if own.is_empty() => Match::Nothing,
            _ if own.iter().any(|at| claims[*at] > 1) => Match::Ambiguous,
            None => Match::Ungraded,
            Some(first) if graded.iter().any(|other| grade(other) != grade(first)) => Match::Ambiguous,
            Some(_) => Match::Graded(graded),
        }
    };
    claimed.into_iter().map(judge).collect()
}
