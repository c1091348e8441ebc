use super::ErrorKind::*;
use super::*;

fn mended(text: &str, errors: &[LanguageError]) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for error in errors.iter().rev() {
        chars.splice(error.start as usize..error.end as usize, error.fix.chars());
    }
    chars.into_iter().collect()
}

#[test]
fn each_fix_replaces_its_span() {
    for (typed, kind, meant) in [
        ("The café is closed becuase of the rain.", Spelling, "The café is closed because of the rain."),
        ("We learned alot at school.", Spelling, "We learned a lot at school."),
        ("They dont like the plan.", Punctuation, "They don't like the plan."),
        ("My sister and i walk to school.", Punctuation, "My sister and I walk to school."),
        ("We speak english at home.", Punctuation, "We speak English at home."),
        ("She ate a apple.", Article, "She ate an apple."),
        ("This is very good idea.", Article, "This is a very good idea."),
        ("It depends of the weather.", Preposition, "It depends on the weather."),
        ("He go to school every day.", Agreement, "He goes to school every day."),
        ("HE GO TO SCHOOL EVERY DAY.", Agreement, "HE GOES TO SCHOOL EVERY DAY."),
        ("We must to leave the house now.", VerbForm, "We must leave the house now."),
        ("I buyed a new car.", VerbForm, "I bought a new car."),
        ("There are many student in my class.", NounNumber, "There are many students in my class."),
        ("We should of left early.", ConfusedWord, "We should have left early."),
        ("It dosent work.", Spelling, "It doesn't work."),
        ("Dogs are better then cats.", ConfusedWord, "Dogs are better than cats."),
    ] {
        let errors = check(typed, Format::Text, None);
        assert_eq!(
            (mended(typed, &errors).as_str(), errors.iter().map(|error| error.kind).collect()),
            (meant, vec![kind])
        );
    }
}

#[test]
fn names_quotations_and_either_spelling_are_no_errors() {
    for text in [
        "My neighbour Tolvane likes the colour of the theatre, and my neighbor likes its color.",
        "The sign said \"he go to shcool\" in red letters.",
        "The author puts it in these words:\n\tHe go to shcool every day.\nI disagree with her.",
        "Die Schüler gehen jeden Morgen zusammen zur Schule und lernen dort sehr viel.",
    ] {
        assert_eq!(check(text, Format::Text, None), [], "{text}");
    }
}

#[test]
fn a_word_of_the_sources_is_no_error() {
    let spec = serde_json::json!({"sources": [{"name": "reading", "text": "The glaicer is a made-up animal."}]});
    let prompt = Prompt::new(&serde_json::from_value(spec).unwrap(), 1);
    let count = |prompt| check("We saw the glaicer in the morning.", Format::Text, prompt).len();
    assert_eq!([count(None), count(Some(&prompt))], [1, 0]);
}
