use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn parse_gives_head_words_with_their_own_offsets() {
    let input = to_lines([json!({"id": "e", "text": "😀 The workers built a brigde. They dont like it."})]);
    let clause = parse_lines(&stdout(essaylens().args(["parse", "-"]), &input))[0]["clauses"][1].take();
    assert_eq!(
        (&clause["subject"], &clause["object"]["lemma"], &clause["negated"]),
        (&json!({"lemma": "worker", "start": 30, "end": 34}), &json!("bridge"), &json!(true))
    );
    let trees = stdout(essaylens().args(["parse", "--conllu", "-"]), &input);
    assert!(
        trees.starts_with("# newdoc id = e\n")
            && trees.contains("\tbrigde\tbridge\tNOUN\t")
            && trees.contains("\tnt\tnot\t"),
        "{trees}"
    );
}

#[test]
fn a_bad_row_names_its_place_and_leaves_the_old_output() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = folder.path().join("essays.csv");
    let out = folder.path().join("out.jsonl");
    fs::write(&corpus, "id,Essay,Score\n1,Teams work.,2\n\n2,Teams fail.,two\n").unwrap();
    fs::write(&out, "old").unwrap();
    let refusal = complaint(essaylens().arg("score").arg(&corpus).arg("--out").arg(&out), "");
    assert!(refusal.contains("essays.csv, row 4") && refusal.contains("column `Score`"), "{refusal}");
    assert_eq!((fs::read_to_string(&out).unwrap().as_str(), fs::read_dir(folder.path()).unwrap().count()), ("old", 2));
    stdout(essaylens().args(["score", "--skip-bad-rows"]).arg(&corpus).arg("--out").arg(&out), "");
    assert_eq!(parse_lines(&fs::read_to_string(&out).unwrap()).len(), 1);
}

#[test]
fn training_gives_the_same_bytes_on_one_thread_and_on_two() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("target.jsonl");
    let out = folder.path().join("model");
    fs::write(&target, to_lines(labelled_essays(8).split_off(12))).unwrap();
    let target = target.to_str().unwrap();
    let prompts = in_repository("samples/prompt.json");
    for (arguments, corpus) in [
        (&["nli", "train", "-"][..], labelled_essays(6)),
        (
            &[
                "nli",
                "train",
                "-",
                "--recipe",
                "paper",
                "--target",
                target,
                "--adapt",
                "msda",
                "--msda-features",
                "100",
            ],
            labelled_essays(4),
        ),
        (&["scorer", "train", "-", "--prompts", prompts.to_str().unwrap()], sample_essays()),
    ] {
        let [one, two] = ["1", "2"].map(|threads| {
            stdout(
                essaylens().args(arguments).args(["--threads", threads, "--out"]).arg(&out),
                &to_lines(corpus.clone()),
            );
            fs::read(&out).unwrap()
        });
        assert!(one == two, "{arguments:?}");
    }
}

#[test]
fn the_experiment_prints_its_tables_and_writes_its_report() {
    let folder = tempfile::tempdir().unwrap();
    let [source, target, page] = ["learners.jsonl", "ours.jsonl", "report.html"].map(|name| folder.path().join(name));
    let essays = labelled_essays(13);
    fs::write(&source, to_lines(essays[..20].to_vec())).unwrap();
    fs::write(&target, to_lines(essays[21..].to_vec())).unwrap();
    let mut command = essaylens();
    command
        .args(["nli", "experiment", "--min-essays", "6", "--msda-features", "200", "--source"])
        .arg(source)
        .arg("--target")
        .arg(target);
    let text = stdout(command.arg("--html").arg(&page), "");
    assert!(
        ["Table 1", "Table 3", "Table 4", "mSDA-small", "[100.0]"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(fs::read_to_string(page).unwrap().matches("<svg").count(), 2);
    let experiment = parse_lines(&stdout(command.arg("--json"), ""))[0][0].take();
    assert_eq!(
        json!([experiment["source"]["documents_per_language"], experiment["accuracies"][1]["confusions"]["de"]["de"]]),
        json!([6, 6])
    );
}

#[test]
fn settings_come_from_a_file_then_the_environment_and_a_typo_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let input = to_lines([json!({"text": TEXT})]);
    let parse = || {
        let mut command = essaylens();
        command.args(["parse", "-", "--config"]).arg(file.path());
        command
    };
    fs::write(&file, "\u{feff}[limits]\r\nessay_chars = 10\r\n").unwrap();
    assert!(complaint(&mut parse(), &input).contains("limit of 10 characters"));
    stdout(parse().env("ESSAYLENS_LIMITS__ESSAY_CHARS", "100"), &input);
    fs::write(&file, "[server]\nqeue = 1\n").unwrap();
    assert!(complaint(&mut parse(), &input).contains("server.qeue"));
}
