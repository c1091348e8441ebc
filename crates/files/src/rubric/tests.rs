use std::io::Write;

use serde_json::{Value, json};

use super::*;

fn rubric(file: impl AsRef<[u8]>) -> Value {
    json!(read(file.as_ref(), &Limits::default()).unwrap())
}

const ROWS: [[&str; 4]; 3] = [
    ["Criteria", "Strong (3)", "2 - Fair", "1 point"],
    ["Ideas", "Clear, and developed", "Clear", "Hard to find"],
    ["Evidence (x2)", "Cites 2 or more sources", "Cites one", "Cites none"],
];

fn joined(rows: &[Vec<String>], between: &str, ends: [&str; 2]) -> String {
    rows.iter().map(|row| format!("{}{}{}", ends[0], row.join(between), ends[1])).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let rows = ROWS.map(|row| row.map(str::to_owned).to_vec());
    let pasted = rubric(joined(&rows, "\t", ["", "\n"]));
    assert_eq!(json!([pasted["score_min"], pasted["score_max"], pasted["total"]]), json!([3, 9, "sum"]));
    let levels = json!([{"score": 1, "text": "Cites none"}, {"score": 2, "text": "Cites one"}, {"score": 3, "text": "Cites 2 or more sources"}]);
    assert_eq!(pasted["traits"][1], json!({"name": "Evidence", "min": 1, "max": 3, "weight": 2, "levels": levels}));

    let mut word = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    word.start_file("word/document.xml", zip::write::SimpleFileOptions::default()).unwrap();
    let table = joined(&rows, "</t></p></tc><tc><p><t>", ["<tr><tc><p><t>", "</t></p></tc></tr>"]);
    write!(word, "<document><p><t>Unit 4</t></p><tbl>{table}</tbl><p><t>Name:</t></p></document>").unwrap();
    for file in [
        format!("\u{feff}Unit 4 rubric,,,\r\n{}", joined(&rows, "\",\"", ["\"", "\"\r\n"])).into_bytes(),
        joined(&rows, ";", ["", "\r\n"]).into_bytes(),
        joined(&rows, " | ", ["| ", " |\n"]).replacen('\n', "\n|---|---|---|---|\n", 1).into_bytes(),
        joined(&rows.clone().map(|row| [&row[1..], &row[..1]].concat()), "\t", ["", "\n"]).into_bytes(),
        joined(&transposed(&rows), "\t", ["", "\n"]).into_bytes(),
        word.finish().unwrap().into_inner(),
    ] {
        assert_eq!(rubric(&file), pasted, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn one_criterion_is_the_scale_and_percentages_make_a_mean() {
    let holistic = rubric("Score\tDescription\n3-4\tFull and clear\n1-2\tThin\n");
    assert_eq!(
        json!([holistic["score_max"], holistic["traits"], holistic["levels"][2]]),
        json!([4, [], {"score": 3, "text": "Full and clear"}])
    );
    let weighted = rubric("\tWeight\t4\t1\nIdeas\t75%\tRich\tThin\nStyle\t25%\tFluent\tHalting\n");
    assert_eq!(
        json!([weighted["total"], weighted["score_max"], weighted["traits"][0]["weight"]]),
        json!(["mean", 4, 75])
    );
    let by_cell = rubric(
        "Ideas\t10 pts: Rich and well supported\t0 pts: No idea is stated\nStyle\t5 pts: Easy to read throughout\t0 pts: Hard to read throughout\n",
    );
    assert_eq!(by_cell["score_max"], 15);
}

#[test]
fn levels_without_scores_are_refused_with_the_remedy() {
    let refusal = read(b"Criteria\tGood\tPoor\nIdeas\tRich\tThin\n", &Limits::default()).unwrap_err();
    assert!(refusal.to_string().contains("a score in each level's heading"));
}
