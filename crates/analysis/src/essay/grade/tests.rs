use proptest::prelude::*;

use super::*;
use crate::essay::{Deciding, ReviewRule, Scales, Score};
use crate::generators::seeded;

const SIX: [f64; 2] = [1.0, 6.0];

fn rule(raters: u8) -> Deciding {
    Deciding { raters, largest_gap: 1.0 }
}

fn marks(score: f64) -> Marks {
    Marks { score: Score(score), traits: [("ideas".to_owned(), Score(score))].into() }
}

fn scales(scale: [f64; 2]) -> Scales {
    Scales { score: Some(scale), traits: [("ideas".to_owned(), Some(scale))].into() }
}

fn entry(act: Act) -> Entry {
    Entry { act, scales: scales(SIX), source: None }
}

fn rating(place: i32, score: f64, raters: u8) -> Entry {
    entry(Act::Rating { place, marks: marks(score), rule: rule(raters) })
}

fn setting(score: Option<f64>) -> Entry {
    entry(Act::Setting { score: Some(score.map(Score)), traits: Default::default() })
}

fn after(history: &[Entry], more: &[Entry]) -> Grade {
    Grade::of(history.iter().chain(more))
}

#[test]
fn a_history_gives_a_score_or_says_what_it_lacks() {
    let withdrawal = |place| entry(Act::Withdrawal { place, rule: rule(2) });
    let accepted = || entry(Act::Acceptance(marks(4.0)));
    for (history, score, awaited) in [
        (vec![], None, None),
        (vec![rating(1, 2.0, 1), rating(2, 5.0, 1)], Some(2.0), None),
        (vec![rating(1, 2.0, 2)], None, Some(Awaited::SecondRating)),
        (vec![rating(1, 2.0, 2), rating(2, 3.0, 2), rating(3, 5.0, 2)], Some(2.5), None),
        (vec![rating(1, 1.0, 2), rating(2, 6.0, 2), rating(1, 1.0, 1)], None, Some(Awaited::ThirdRating)),
        (vec![rating(1, 1.0, 2), rating(2, 6.0, 2), rating(3, 5.0, 2), rating(3, 5.0, 1)], Some(5.0), None),
        (vec![rating(1, 2.0, 2), entry(Act::RuleChange(rule(1)))], Some(2.0), None),
        (vec![rating(1, 2.0, 2), rating(2, 2.0, 2), withdrawal(1)], None, Some(Awaited::SecondRating)),
        (vec![setting(Some(5.0)), rating(1, 2.0, 1)], Some(5.0), None),
        (vec![setting(Some(5.0)), rating(1, 2.0, 1), setting(None)], Some(2.0), None),
        (vec![accepted(), rating(1, 2.0, 2)], None, Some(Awaited::SecondRating)),
        (vec![accepted(), rating(1, 2.0, 1), withdrawal(1)], None, None),
    ] {
        let grade = after(&history, &[]);
        assert_eq!((grade.score(), grade.awaited()), (score.map(Score), awaited), "{history:?}");
    }
}

fn history() -> impl Strategy<Value = Vec<Entry>> {
    let score = || (1..=6).prop_map(f64::from);
    let act = prop_oneof![
        6 => (1..4, score(), 1..=2u8).prop_map(|(place, score, raters)| rating(place, score, raters)),
        1 => (1..4, 1..=2u8).prop_map(|(place, raters)| entry(Act::Withdrawal { place, rule: rule(raters) })),
        1 => (1..=2u8).prop_map(|raters| entry(Act::RuleChange(rule(raters)))),
        1 => prop::option::of(score()).prop_map(setting),
        1 => score().prop_map(|score| entry(Act::Acceptance(marks(score)))),
    ];
    prop::collection::vec(act, 0..12)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn properties_a_changed_rule_settles_no_dispute_and_reopens_no_decision(history in history(), raters in 1..=2u8, gap in 0..6u8) {
        let before = after(&history, &[]);
        let changed = after(&history, &[entry(Act::RuleChange(Deciding { raters, largest_gap: gap.into() }))]);
        if before.awaited() != Some(Awaited::SecondRating) {
            prop_assert_eq!((changed.score(), changed.awaited()), (before.score(), before.awaited()));
        }
    }

    #[test]
    fn properties_an_acceptance_changes_nothing_that_people_gave(history in history()) {
        let before = after(&history, &[]);
        let accepted = after(&history, &[entry(Act::Acceptance(marks(3.25)))]);
        prop_assert_eq!((accepted.human_score(), accepted.human_traits()), (before.human_score(), before.human_traits()));
        prop_assert_eq!(accepted.score(), before.human_score().or(Some(Score(3.25))));
    }

    #[test]
    fn properties_what_is_undone_leaves_no_trace(earlier in history(), undone in history(), later in history()) {
        let of_upload = |entry: &Entry| Entry { source: Some("upload".to_owned()), ..entry.clone() };
        let upload: Vec<_> = undone.iter().map(of_upload).collect();
        let whole = [earlier.clone(), upload, later.clone(), vec![of_upload(&entry(Act::Undoing))]].concat();
        prop_assert_eq!(after(&whole, &[]), after(&earlier, &later));
    }

    #[test]
    fn properties_a_conversion_keeps_every_grades_meaning(history in history(), top in 2..200u8) {
        let new = scales([0.0, top.into()]);
        let before = after(&history, &[]);
        let converted = after(&history, &[Entry { scales: new.clone(), ..entry(Act::Conversion) }]);
        prop_assert_eq!((converted.deciders(), converted.awaited()), (before.deciders(), before.awaited()));
        let share = |score: Option<Score>, [low, high]: [f64; 2]| score.map_or(-1.0, |score| (score.0 - low) / (high - low));
        prop_assert!((share(converted.score(), [0.0, top.into()]) - share(before.score(), SIX)).abs() < 1e-4);
        prop_assert!(converted.holds_on(&new) && before.holds_on(&scales(SIX)));
        prop_assert_eq!(before.holds_on(&new), !before.is_judged() && before.score().is_none());
    }
}

#[test]
fn a_situation_gives_its_open_reasons_in_order() {
    let words = |list: &str| list.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let noted = |list: &str| Situation { noted: words(list), ..Situation::default() };
    let suggested = |confidence, lot| Situation {
        suggestion: Some(Suggestion { confidence: Some(confidence), percentiles: [0.5; 101].into(), lot }),
        ..Situation::default()
    };
    for (situation, expected) in [
        (noted("too_short scorer_outdated overlap"), "overlap too_short"),
        (Situation { has_score: true, ..noted("copied") }, ""),
        (Situation { has_later_draft: true, is_watched: true, ..noted("copied") }, "watch_phrase"),
        (Situation { has_score: true, is_watched: true, ..noted("") }, "watch_phrase"),
        (
            Situation { dismissed: words("copied rater_disagreement"), ..noted("copied rater_disagreement") },
            "rater_disagreement",
        ),
        (suggested(0.4, Some(0.01)), "low_confidence audit"),
        (suggested(0.6, Some(0.5)), ""),
        (suggested(0.6, None), ""),
    ] {
        let place = situation.place(&ReviewRule::default());
        assert_eq!(place.map(|place| place.reasons.join(" ")).unwrap_or_default(), expected);
    }
}
