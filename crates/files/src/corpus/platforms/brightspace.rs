//! Brightspace's download of submissions: `STUDENT-ASSIGNMENT - NAME - DATE - FILE`, beside an `index.html`.

use super::{HandIn, Part, is_number};

pub fn hand_in(path: &str) -> Option<HandIn<'_>> {
    path.split('/').find_map(|file| {
        let mut fields = file.splitn(3, " - ");
        let (student, assignment) = fields.next()?.split_once('-')?;
        let name = fields.next().filter(|_| fields.next().is_some())?;
        let is_it = [student, assignment].iter().all(|number| is_number(number) && number.len() > 2);
        is_it.then_some(HandIn { attempt: student, student: Some(student), name: Some(name), part: Part::Attached })
    })
}
