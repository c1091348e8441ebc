use super::*;
use crate::subject::Subject;
use text::Format;

fn codes(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let subject = Subject::new(text, Format::Text, None, Models::bundled());
    pattern::each_pattern(&subject, |pattern, _| found.push(pattern.code()));
    found
}

#[test]
fn each_pattern_is_found_in_its_example_and_not_in_the_plain_sentence() {
    for (code, with, without) in [
        ("missing_article", "She bought new car.", "She bought a new car."),
        ("agreement", "They likes the plan.", "They like the plan."),
        ("missing_subject", "I stay because is cold.", "I stay because it is cold."),
        ("noun_number", "We have many problem.", "We have many problems."),
        ("verb_form", "We have never saw the plan.", "We have never seen the plan."),
        ("uncountable_plural", "I need some informations.", "I need some information."),
        ("comma_before_that", "I think, that it works.", "I think that it works."),
        ("opening_conjunction", "It rained. But we went.", "It rained but we went."),
        ("preposition:depend:of", "It depends of the weather.", "It depends on the weather."),
        ("single_for_double", "It is a diferent plan.", "It is a different plan."),
        ("letter_replaced:n:m", "The chair is confortable.", "The chair is comfortable."),
        ("lower_case_i", "Then i left.", "Then I left."),
        ("topic:gardener", "We met the gardener.", "We met Mr Gardener."),
    ] {
        let has = |text| codes(text).iter().any(|found| found == code);
        assert_eq!([has(with), has(without)], [true, false], "{code}");
    }
}

/// Twenty essays a language. `extra` gives a writer's last sentence, author and prompt.
fn report(extra: impl Fn(&str, usize) -> (&'static str, usize, &'static str)) -> LanguageReport {
    let sample = |label: &str, at: usize| {
        let (sentence, author, prompt) = extra(label, at);
        Sample {
            text: format!("Teams share the work and finish it sooner. {sentence}"),
            label: label.to_owned(),
            author: Some(format!("{label}{author}")),
            prompt: Some(prompt.to_owned()),
            ..Sample::default()
        }
    };
    let samples: Vec<_> = (0..20).flat_map(|at| ["de", "es"].map(|label| sample(label, at))).collect();
    Reporting { models: Models::bundled(), with_examples: true, only: Some("de") }.report(&samples)
}

const WITH_COMMA: &str = "I think, that it works.";
const PLAIN: &str = "I think that it works.";

fn comma_habit(report: &LanguageReport) -> Option<&Habit> {
    report.languages[0].patterns.iter().find(|habit| habit.code == "comma_before_that")
}

#[test]
fn a_habit_has_the_worked_rates_and_effect_size() {
    let report = report(|label, at| (if label == "de" && at < 15 { WITH_COMMA } else { PLAIN }, at, "p"));
    let habit = comma_habit(&report).unwrap();
    assert_eq!((habit.share, habit.share_others, habit.authors, habit.rate_others), (0.75, 0.0, 15, 0.0));
    assert!((habit.rate - 15_000.0 / 260.0).abs() < 1e-9);
    assert!((habit.effect_size - 0.75 / (3.75f64 / 38.0).sqrt() * (1.0 - 3.0 / 151.0)).abs() < 1e-9);
    assert_eq!((habit.examples.len(), habit.examples[0].text.as_str()), (3, ", that"));
}

#[test]
fn a_missing_word_is_shown_at_the_next_one_with_its_correction() {
    let report = report(|label, at| (if label == "de" { "She bought new car." } else { PLAIN }, at, "p"));
    let habit = report.languages[0].patterns.iter().find(|habit| habit.code == "missing_article").unwrap();
    let HabitExample { text, correction, .. } = &habit.examples[0];
    assert_eq!((text.as_str(), correction.as_deref(), habit.authors), ("new", Some("a new"), 20));
}

#[test]
fn a_prompts_wording_and_a_few_keen_writers_are_no_habit() {
    let by_prompt = |label: &str, at| match (label, at) {
        ("de", ..18) | ("es", ..2) => (WITH_COMMA, at, "p"),
        _ => (PLAIN, at, "q"),
    };
    assert!(comma_habit(&report(by_prompt)).is_none());
    let by_four = |label: &str, at| if label == "de" && at < 15 { (WITH_COMMA, at % 4, "p") } else { (PLAIN, at, "p") };
    assert!(comma_habit(&report(by_four)).is_none());
}
