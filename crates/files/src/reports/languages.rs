//! The report on first languages, as text.

use std::fmt::Write;

use analysis::first_language::report::{Habit, HabitDirection, LanguageReport};

pub fn languages_text(report: &LanguageReport) -> String {
    let mut text = String::new();
    for language in &report.languages {
        let _ = writeln!(text, "{}: {} essays by {} authors", language.l1, language.essays, language.authors);
        if language.patterns.is_empty() {
            text += "  Nothing differs from the others beyond chance.\n";
        }
        language.patterns.iter().for_each(|habit| text += &habit_lines(habit));
        if !language.topic_words.is_empty() {
            let words: Vec<_> = language.topic_words.iter().map(|word| word.description.as_str()).collect();
            let _ = writeln!(text, "  Topic words: {}", words.join(", "));
        }
        text.push('\n');
    }
    for (language, essays) in &report.left_out {
        let _ = writeln!(text, "Left out: {language}, with {essays} essays.");
    }
    text += "Rates are in 1,000 words, and g is Hedges' effect size. A language needs five authors, and another to compare with.\n";
    // An essay's words must not drive the terminal.
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

fn habit_lines(habit: &Habit) -> String {
    let Habit { description, rate, rate_others, effect_size, .. } = habit;
    let direction = if habit.direction == HabitDirection::More { "more" } else { "less" };
    let mut lines =
        format!("  {direction}  g {effect_size:+.2}  {rate:6.2} against {rate_others:6.2}  {description}\n");
    if let Some(example) = habit.examples.first().filter(|_| habit.direction == HabitDirection::More) {
        let correction = example.correction.as_ref().map_or_else(String::new, |meant| format!(" → {meant}"));
        let _ = writeln!(lines, "{:8}…{}[{}{correction}]{}…", "", example.before, example.text, example.after);
    }
    lines
}
