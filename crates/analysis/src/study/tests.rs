use serde_json::json;

use super::*;
use crate::engine::tests::PROMPT;
use crate::engine::{EssayResult, Task};
use crate::essay::{Essay, Score};
use text::Format;

/// An essay whose `copied` is a tenth for each point of `tenths`.
fn result(id: usize, group: &str, score: Option<f64>, tenths: usize) -> EssayResult {
    let task = Task { prompt: Some(&PROMPT), similarity: true, ..Task::default() };
    let mut stored = json!(task.examine("Teams work.", Format::Text).0);
    stored["similarity"]["combined"]["copied"] = json!(tenths as f64 / 10.0);
    let findings = crate::engine::Findings::from_stored(&stored.to_string()).unwrap();
    let metadata = json!({"age": score.map(|score| 20.0 - score)}).as_object().cloned();
    let essay = Essay { group: Some(group.to_owned()), score: score.map(Score), metadata, ..Essay::default() };
    EssayResult::new(id.to_string(), &essay, Some(1), findings)
}

/// Copying rises with the score in the group `up` and falls in `down`; `rare` has one essay.
fn study(design: Design) -> Study {
    let mut results = vec![result(100, "up", None, 0), result(101, "rare", Some(2.5), 5)];
    for at in 0..12 {
        let score = at % 3 + 1;
        let noise = at / 6;
        results.push(result(at, "up", Some(score as f64), 2 * score + noise));
        results.push(result(at + 50, "down", Some(score as f64), 4 - score + noise));
    }
    let design = Design { group_by: "group".to_owned(), ..design };
    let focus = Focus { measure: Some("copied"), source: Some("combined") };
    Study::new(&design, &focus, results.into_iter().map(|result| design.observe(result)).collect(), Vec::new())
}

#[test]
fn each_group_gets_its_own_slope_and_the_difference_is_tested() {
    let study = study(Design { names_essays: true, ..Design::default() });
    let [trends] = &study.trends[..] else { panic!("{} trends", study.trends.len()) };
    let slope = |group: &GroupTrend| group.trend.slope.map(|slope| (slope * 100.0).round());
    assert_eq!(trends.groups.iter().map(slope).collect::<Vec<_>>(), [Some(-10.0), None, Some(20.0)]);
    assert!(trends.slopes_differ.unwrap().p < 1e-6);
    assert_eq!((study.essays, &study.left_out[0].ids), (25, &vec!["100".to_owned()]));
}

#[test]
fn a_reader_who_may_not_see_essays_learns_no_id_and_no_small_group() {
    let study = study(Design { smallest_cell: 5, ..Design::default() });
    let shown = serde_json::to_string(&study).unwrap();
    assert!(shown.contains("down") && !shown.contains("rare") && !shown.contains("\"100\""), "{shown}");
    assert!(study.trends[0].groups[0].trend.levels.iter().all(|level| level.mean.is_none()));
}

#[test]
fn a_third_is_held_back_and_a_covariate_is_ranked_with_the_measures() {
    let study = study(Design { holdout: Some(1), covariates: vec!["age".to_owned()], ..Design::default() });
    assert_eq!((study.essays, study.held_back), (17, 8));
    let best = &study.rankings[0].predictors[0];
    assert_eq!(best.measure, "metadata.age");
    assert!(best.correlation.unwrap().r < -0.999 && best.validation.unwrap().r < -0.999);
}

#[test]
fn the_finding_gives_the_direction_and_says_when_the_trend_is_not_linear() {
    for (means, expected) in [
        ([1, 4, 7], "rises with the score (r"),
        ([8, 1, 1], "falls with the score, but the trend is not linear"),
        ([1, 8, 1], "differs between scores, but the trend is not linear"),
        ([3, 3, 3], "shows no clear trend"),
    ] {
        let design = Design::default();
        let essays = (0..12).map(|at| design.observe(result(at, "", Some((at % 3) as f64), means[at % 3] + at / 6)));
        let focus = Focus { measure: Some("copied"), source: Some("combined") };
        let finding = Study::new(&design, &focus, essays.collect(), Vec::new()).finding;
        assert!(finding.contains(expected), "{finding}");
    }
}
