//! A small export of each platform.

use super::*;

#[test]
fn open_edx_responses_are_unwrapped() {
    let file = r#"Submission ID,Anonymized Student ID,Response
a,s1,"{""parts"": [{""text"": ""Caf\u00e9.""}, {""text"": ""<p>Two.</p>""}], ""file_keys"": []}"
b,s2,"{""parts"": [{""text"": """"}]}""#;
    let (found, summary) = fields(file.as_bytes(), "", &["id", "text"]);
    assert_eq!((found, summary.unanswered), (json!([["a", "Café.\n\nTwo."]]), 1));
    for (cell, text) in [(r#"[{"text": "One."}, "Two."]"#, "One.\n\nTwo."), ("[1] says so.", "[1] says so.")] {
        assert_eq!(text_of(json!({"text": cell}).to_string().as_bytes()), text);
    }
    for cell in [r#"{"file": "a.pdf"}"#, "{'parts': [{'text': 'One.'}]}"] {
        assert!(read(json!({"text": cell}).to_string().as_bytes()).unwrap_err().contains("JSON"), "{cell}");
    }
}

#[test]
fn the_further_headers_of_qualtrics_are_no_essays() {
    let ids = "\"{\"\"ImportId\"\":\"\"a\"\"}\"";
    let whole =
        format!("StartDate,ResponseId,Q2\nStart Date,Response ID,Why?\n{ids},{ids},{ids}\nx,R_1,Bees.\nx,R_2,\n");
    let without_ids = "StartDate,ResponseId,Q2\nStart Date,Response ID,Why?\nx,R_1,Bees.\nx,R_2,\n";
    let zipped = zip(&[("survey/Bees.csv", whole.as_bytes()), ("__MACOSX/survey/._Bees.csv", b"x")]);
    for file in [whole.as_bytes(), without_ids.as_bytes(), &zipped] {
        let (found, summary) = fields(file, "text=Q2", &["id", "text"]);
        assert_eq!((found, summary.unanswered), (json!([["R_1", "Bees."]]), 1));
        assert_eq!(summary.format.unwrap(), "CSV (Qualtrics)");
    }
    assert_eq!(fields(format!("Q2\nWhy?\n{ids}\nBees.\n").as_bytes(), "text=Q2", &["text"]).0, json!([["Bees."]]));
}

#[test]
fn moodle_reports_count_a_dash_as_unanswered() {
    let table = "State,Completed,Grade/5.00,Response 1\nFinished,2 March 2026  1:05 PM,Not yet graded,Bees.\nIn progress,-,-,-\n";
    let sheets = json!([
        [{"completed": "2 March 2026  1:05 PM", "grade500": "Not yet graded", "response1": "Bees."}],
        [{"completed": "-", "grade500": "-", "response1": "-"}],
    ]);
    for file in [table.to_owned(), format!("{sheets:#}")] {
        let columns = "text=Response 1,score=Grade/5.00,submitted_at=Completed";
        let (found, summary) = fields(file.as_bytes(), columns, &["text", "score", "submitted_at"]);
        assert_eq!((found, summary.unanswered), (json!([["Bees.", null, "2026-03-02T13:05:00Z"]]), 1));
    }
}

#[test]
fn a_moodle_worksheet_has_a_row_for_students_who_wrote_nothing() {
    let file = b"Identifier,Status,Online text\nParticipant 1,Submitted,<p>Bees.</p>\nParticipant 2,No submission,\n";
    let (found, summary) = fields(file, "text=Online text", &["text"]);
    assert_eq!((found, summary.unanswered), (json!([["Bees."]]), 1));
}

#[test]
fn moodle_submissions_are_typed_or_attached() {
    let file = zip(&[
        ("Ann Ash_1_assignsubmission_onlinetext_/onlinetext.html", b"<body><p>Bees.</p></body>"),
        ("Ann Ash_1_assignsubmission_onlinetext_/hive.png", b"\x89PNG\r\n\x1a\n"),
        ("Bo Elm_2_assignsubmission_file/essay.txt", b"Ants."),
        ("Bo Elm_2_assignsubmission_onlinetext/onlinetext.html", b"<body></body>"),
        ("Cy Oak_3_assignsubmission_file_essay.txt", b"Moths."),
        ("Cy Oak_3_assignsubmission_onlinetext_onlinetext.html", b"<p>See my file.</p>"),
        ("Di Yew_4_assignsubmission_onlinetext/onlinetext.html", b"<p>&nbsp;</p>"),
    ]);
    let (found, summary) = fields(&file, "", &["author", "text"]);
    assert_eq!(found, json!([["1", "Bees."], ["2", "Ants."], ["3", "Moths."]]));
    assert_eq!((summary.unanswered, summary.left_out.len()), (1, 2));
}

#[test]
fn a_blackboard_receipt_gives_only_what_was_typed() {
    let receipt = |user: &str, typed: &str| {
        format!(
            "Name: A Student ({user})\r\nCurrent Mark: Needs Marking\r\n\r\nSubmission Field:\r\n{typed}\r\n\r\n\
            Comments:\r\nSorry.\r\n\r\nFiles:\r\nNone.\r\n"
        )
    };
    let nothing = "There is no student submission text data for this assignment.";
    let file = zip(&[
        ("Task_a_1_attempt_2026-01-05-10-00-00.txt", receipt("a_1", nothing).as_bytes()),
        ("Task_a_1_attempt_2026-01-05-10-00-00_mine.txt", b"Bees."),
        ("Task_b_attempt_2026-01-05-10-00-00.txt", receipt("b", "<p>Ants.</p><p>Moths.</p>").as_bytes()),
        ("Task_c_attempt_2026-01-05-10-00-00.txt", receipt("c", nothing).as_bytes()),
    ]);
    let (found, summary) = fields(&file, "", &["author", "text"]);
    assert_eq!((found, summary.unanswered), (json!([["a_1", "Bees."], ["b", "Ants.\n\nMoths."]]), 1));
    assert_eq!(text_of(receipt("b", "Ants.").replace("\r\n", "\r").as_bytes()), "Ants.");
}

#[test]
fn canvas_attempts_get_ids_of_their_own_and_the_points_of_their_question() {
    let question = format!("88: {}", "Read, think, write. ".repeat(20));
    let file = format!(
        "name,id,sis_id,attempt,\"{question}\",5.0,score\nA,7,s,1,Bees.,3.0,9\nA,7,s,2,Ants.,4.0,9\nB,8,t,1,,0,0\n"
    );
    for columns in ["text=88".to_owned(), format!("text={question},author=id")] {
        let (found, summary) = fields(file.as_bytes(), &columns, &["id", "author", "score"]);
        assert_eq!((found, summary.unanswered), (json!([["7-88-1", "7", 3], ["7-88-2", "7", 4]]), 1));
    }
    let page = zip(&[("ash_7_text.html", b"<title>Task: A</title><h1>Task: A</h1><div>Bees.</div>")]);
    assert_eq!(text_of(&page), "Bees.");
}

#[test]
fn header_lines_are_no_text() {
    let file = b"<Text>\r\n<Course: Writing\r\nfor all>\r\n</Text>\r\n\r\n<Student 1>\r\n<L1: Korean>\r\n</Student 1>\r\n<End Header>\r\n\r\nBees.";
    assert_eq!([text_of(file), text_of(&zip(&[("a.txt", file)]))], ["Bees."; 2]);
}

#[test]
fn a_student_is_her_platforms_id_and_no_id_holds_her_name() {
    let moodle = |folders: [&str; 2]| folders.map(|folder| format!("{folder}_assignsubmission_file/Ann Ash.txt"));
    let names = |names: [&str; 2]| names.map(str::to_owned);
    for (paths, expected) in [
        (
            moodle(["Ann Ash_101", "Ann Ash_102"]),
            json!([["101", {"author_name": "Ann Ash"}], ["102", {"author_name": "Ann Ash"}]]),
        ),
        (moodle(["Participante_101", "Participante_102"]), json!([["101", null], ["102", null]])),
        (
            names(["ashann_41_8801_draft.txt", "ashann_LATE_41_8802_Ann.txt"]),
            json!([["41", {"author_name": "ashann"}], ["41", {"author_name": "ashann"}]]),
        ),
        (
            names([
                "411-9001 - Ann Ash - Mar 2, 2026 930 AM - a.txt",
                "412-9001 - Bo Elm - Mar 2, 2026 931 AM - a.txt",
            ]),
            json!([["411", {"author_name": "Ann Ash"}], ["412", {"author_name": "Bo Elm"}]]),
        ),
    ] {
        let file = zip(&paths.each_ref().map(|path| (path.as_str(), &b"Bees."[..])));
        assert_eq!(fields(&file, "", &["author", "metadata"]).0, expected);
        let (ids, _) = fields(&file, "", &["id"]);
        assert!(ids[0] != ids[1] && !ids.to_string().to_lowercase().contains("ann"), "{ids}");
    }
}

#[test]
fn plain_files_offer_their_names_as_authors() {
    let file = zip(&[("ash_2026_0301_essay.txt", b"Bees."), ("elm_2026_0302_essay.txt", b"Ants.")]);
    let (found, summary) = fields(&file, "", &["author"]);
    assert_eq!((found, summary.columns.suggested["author"].as_str()), (json!([[null], [null]]), "file name"));
    assert_eq!(
        fields(&file, "author=file name", &["author"]).0,
        json!([["ash_2026_0301_essay"], ["elm_2026_0302_essay"]])
    );
}

#[test]
fn what_only_points_to_an_essay_is_left_out() {
    let file = zip(&[
        ("away.html", br#"<meta http-equiv="Refresh" content="0; url=https://example.org"><p>Going there now."#),
        ("bees.txt", b"Bees."),
        ("index.html", b"<p>Submissions: <a href='bees.txt'>bees.txt</a></p>"),
    ]);
    let (found, summary) = fields(&file, "", &["text"]);
    assert_eq!((found, summary.left_out), (json!([["Bees."]]), vec!["away.html".to_owned(), "index.html".to_owned()]));
    let link = zip(&[("ash_7_link.html", b"<p>This submission was a url.</p>"), ("elm_8_text.html", b"<p>Ants.</p>")]);
    assert_eq!(fields(&link, "", &["text"]).0, json!([["Ants."]]));
    let quiz = b"State,Grade/10.00,Response 1,Response 2\nx,4,Attachments: a.docx (14.2 KB),True\nx,5,Bees. Attachments: b.png (9 bytes),True\n";
    let (found, summary) = fields(quiz, "text=Response 1", &["text"]);
    assert_eq!((found, summary.left_out.len(), summary.columns.suggested.get("score")), (json!([["Bees."]]), 1, None));
}

#[test]
fn only_a_grade_that_was_given_is_a_score() {
    let new_quizzes = "Name,ID,SISID,Attempt,ItemID,ItemType,Why?,EarnedPoints,Status,OverallScore\n\
        A,7,s,1,9001,essay,Bees.,0,Graded,6\nB,8,t,1,9001,essay,Ants.,0,Waiting,6\n";
    for (file, columns, expected) in [
        ("name,id,attempt,88: Why?,5.0,score\nA,7,1,Bees.,0.0,9\n", "text=88", json!([["7-88-1", null]])),
        (new_quizzes, "text=9001", json!([["7-9001-1", 0], ["8-9001-1", null]])),
        (new_quizzes, "text=Why?", json!([["7-9001-1", 0], ["8-9001-1", null]])),
        ("Timestamp,Score,Why?\nx,4 / 5,Bees.\nx,0 / 5,Ants.\n", "text=Why?", json!([[null, 4], [null, null]])),
        ("id,score,text\na,EX,Bees.\nb,Excused,Ants.\n", "", json!([["a", null], ["b", null]])),
    ] {
        assert_eq!(fields(file.as_bytes(), columns, &["id", "score"]).0, expected, "{file}");
    }
    let (essays, _) = essays("file", b"text,score\nBees.,4 / 5\n", &Mapping::default(), &Limits::default()).unwrap();
    assert_eq!([5.0, 6.0].map(|top| essays[0].check_scores(Some([0.0, top])).is_ok()), [true, false]);
}

#[test]
fn a_moodle_worksheet_keeps_what_a_grade_needs_to_go_back() {
    let file =
        b"Identifier,Full name,Email address,Grade,Online text\nParticipant 1,Ann Ash,a@example.org,,<p>Bees.</p>\n";
    assert_eq!(fields(file, "text=Online text", &["id", "author"]).0, json!([["Participant 1", "a@example.org"]]));
}
