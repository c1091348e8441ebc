use super::*;

fn work(author: &str, name: Option<&str>, score: Option<f64>) -> Work {
    Work {
        id: format!("essay-{author}"),
        author: Some(author.to_owned()),
        author_name: name.map(str::to_owned),
        score: score.map(Score),
        scale: Some([1.0, 6.0]),
        comments: Vec::new(),
    }
}

fn names(unmatched: &[Unmatched]) -> Vec<&str> {
    unmatched.iter().map(|one| one.name.as_str()).collect()
}

#[test]
fn moodles_worksheet_is_filled_and_namesakes_are_told_apart() {
    let sheet = "\u{feff}Identifier,Full name,Email address,Grade,Maximum grade,Grade can be changed,Last modified (grade),Feedback comments\n\
        Participant 11,Student A,a@example.org,,\"20,00\",Yes,-,\n\
        Participant 12,Student A,b@example.org,,\"20,00\",Yes,-,\n\
        Participant 13,Student C,c@example.org,\"7,00\",\"20,00\",No,-,old\n\
        Participant 14,Student É,d@example.org,,\"20,00\",Yes,-,\n\
        Participant 15,Student F,f@example.org,,\"20,00\",Yes,-,\n";
    let works = [
        Work { comments: vec!["=1 < 2".to_owned()], ..work("12", Some("Student A"), Some(3.0)) },
        work("C@example.org", None, Some(6.0)),
        work("Student\u{a0}E\u{301}", None, Some(6.0)),
        work("15", None, Some(2.0)),
    ];
    let filled = fill(sheet.as_bytes(), &Assignment::default(), &works).unwrap();
    let expected = sheet
        .replace("b@example.org,,\"20,00\",Yes,-,", "b@example.org,\"10,00\",\"20,00\",Yes,-,<p>=1 &lt; 2</p>")
        .replace("d@example.org,,", "d@example.org,\"20,00\",");
    assert_eq!(String::from_utf8_lossy(&filled.sheet), expected);
    assert_eq!(names(&filled.unmatched_students), ["Student A", "Student C", "Student F"]);
    assert_eq!(names(&filled.unmatched_essays), ["15"]);
}

#[test]
fn one_assignment_of_canvass_gradebook_is_filled() {
    let sheet = "Student;ID;SIS Login ID;Section;Quiz (7);Essay (8);Current Score\r\n\
        ;;;;;Manual Posting;\r\n    Points Possible;;;;5.00;30.00;(read only)\r\n\
        A, Student;41;a;7A;4.00;;80\r\nB, Student;42;b;7A;;EX;\r\nC, Student;43;c;7A;;;\r\nC, Student;44;d;7A;;;\r\n";
    let works = [work("Student A", None, Some(5.0)), work("42", None, Some(1.0)), work("Student C", None, Some(2.0))];
    let fill_for = |named: Option<&str>| {
        fill(sheet.as_bytes(), &Assignment { named: named.map(str::to_owned), ..Assignment::default() }, &works)
    };
    assert!(fill_for(None).unwrap_err().cause.contains("Quiz (7); Essay (8)"));
    let filled = fill_for(Some("essay")).unwrap();
    assert_eq!(String::from_utf8_lossy(&filled.sheet), sheet.replace("4.00;;80", "4.00;25.00;80"));
    assert_eq!((filled.filled, names(&filled.unmatched_essays)), (1, vec!["Student C"]));
    assert!(fill(b"id,score\n1,2\n", &Assignment::default(), &works).unwrap_err().cause.contains("neither"));
}
