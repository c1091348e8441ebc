use crate::essay::PromptSpec;
use crate::sources::tests::{compare_with, slice};
use crate::sources::{Comparison, Mark, MarkKind, MatchKind, SourceSpan};

const READING: &[&str] = &["reading"];
const BOTH: &[&str] = &["reading", "lecture"];
const CAT: &str = "My cat sleeps on the windowsill for most of the day. When the sun goes down she wakes up and asks \
    for her dinner. She does not like other cats, but she follows my brother around the house.";

/// An essay, compared with some of the sample prompt's sources.
struct Marked {
    essay: String,
    prompt: PromptSpec,
    found: Comparison,
}

impl Marked {
    fn new(essay: &str, names: &[&str]) -> Self {
        let mut prompts: Vec<serde_json::Value> =
            serde_json::from_str(include_str!("../../../../../samples/prompt.json")).unwrap();
        prompts[0].as_object_mut().unwrap().remove("id");
        let prompt: PromptSpec = serde_json::from_value(prompts.remove(0)).unwrap();
        let wanted = prompt.sources.iter().filter(|source| names.contains(&source.name.as_str()));
        let passages: Vec<_> = wanted.map(|source| (source.name.as_str(), source.text.as_str())).collect();
        let found = compare_with(essay, &passages, prompt.instructions.as_deref().unwrap());
        Self { essay: essay.to_owned(), prompt, found }
    }

    #[track_caller]
    fn only_mark(&self) -> &Mark {
        assert_eq!(self.found.evidence.marks.len(), 1, "{}", self.essay);
        &self.found.evidence.marks[0]
    }

    fn source(&self, name: &str) -> &str {
        &self.prompt.sources.iter().find(|source| source.name == name).unwrap().text
    }

    fn quote(&self, span: &SourceSpan) -> String {
        slice(self.source(&span.name), span.start, span.end)
    }
}

#[test]
fn a_contradiction_shows_the_words_that_differ() {
    for (essay, sources, ours, theirs) in [
        ("Group work never builds lasting friendships.", READING, "never", ""),
        ("Employees who feel valued in this way are more likely to leave the company.", READING, "more", "less"),
        ("Groups do not complete difficult projects more quickly than individuals do.", READING, "not", ""),
        ("According to the reading, groups do not produce more creative solutions.", BOTH, "not", ""),
        ("A design that one person used to finish in five weeks took a team two weeks.", BOTH, "two", "eight"),
    ] {
        let marked = Marked::new(essay, sources);
        let mark = marked.only_mark();
        assert_eq!(mark.kind, MarkKind::Contradiction, "{essay}");
        let differs = mark.differs.as_ref().unwrap();
        assert_eq!(slice(essay, differs.essay.start, differs.essay.end), ours);
        assert_eq!(slice(marked.source(&mark.source.name), differs.source.start, differs.source.end), theirs);
        assert!(marked.found.evidence.clauses.iter().all(|clause| clause.kind == MatchKind::Contradiction), "{essay}");
        assert_eq!(marked.found.similarity.combined.conveyed, Some(0.0));
    }
}

#[test]
fn refuting_a_whole_clause_is_a_contradiction() {
    for essay in [
        "It is not true that group work builds lasting friendships.",
        "Group work fails to build lasting friendships between colleagues.",
    ] {
        assert_eq!(Marked::new(essay, READING).only_mark().kind, MarkKind::Contradiction, "{essay}");
    }
}

#[test]
fn following_one_source_against_another_is_no_misreport() {
    for essay in [
        "It is not true that groups produce more creative solutions.",
        "It is false that groups produce more creative solutions.",
        "The professor says that groups do not produce more creative solutions.",
        "The lecturer denies that groups produce more creative solutions.",
    ] {
        assert_eq!(Marked::new(essay, BOTH).found.evidence.marks, [], "{essay}");
    }
}

#[test]
fn a_denial_is_never_a_paraphrase() {
    for essay in [
        "The company did not lose any money.",
        "The desk went on sale and the firm didn't lose any money on it at all, which was a relief to its owners.",
        "None of the best designers had resigned by the end of the trial.",
        "The teams never spent hours in meetings.",
    ] {
        let marks = Marked::new(essay, BOTH).found.evidence.marks;
        assert!(marks.iter().all(|mark| mark.kind == MarkKind::Contradiction), "{essay}: {marks:?}");
    }
}

#[test]
fn what_another_sentence_bears_out_is_no_contradiction() {
    let source = "The Top of the Ladder\nAt the top were nobles and priests. They paid no taxes to the ruler.\n\n\
        The Foot of the Ladder\nAt the bottom were slaves and farmers.";
    let marked = compare_with("At the bottom were farmers and slaves.", &[("text", source)], "").evidence.marks;
    assert!(marked[0].kind != MarkKind::Contradiction);
    assert_eq!(slice(source, marked[0].source.start, marked[0].source.end), "At the bottom were slaves and farmers.");
}

#[test]
fn an_opposite_under_another_predicate_is_no_contradiction() {
    let source = [("text", "The old harbour and the northern villages are separated by the river.")];
    let kinds =
        |essay| compare_with(essay, &source, "").evidence.marks.iter().map(|mark| mark.kind).collect::<Vec<_>>();
    assert_eq!(
        kinds("The old harbour and the southern villages are separated by the river."),
        [MarkKind::Contradiction]
    );
    assert!(
        !kinds("The old harbour and the southern villages are fed by the river.").contains(&MarkKind::Contradiction)
    );
}

#[test]
fn a_sum_of_the_sources_amounts_is_no_contradiction() {
    let source = [("text", "The storm of that winter sank 14 boats in the harbour and 9 boats in the bay.")];
    for (count, is_marked) in [(23, false), (27, true)] {
        let essay = format!("The storm of that winter sank {count} boats in the harbour and the bay.");
        let marks = compare_with(&essay, &source, "").evidence.marks;
        assert_eq!(marks.iter().any(|mark| mark.kind == MarkKind::Contradiction), is_marked, "{essay}");
    }
}

#[test]
fn sources_are_swapped_only_when_several_credits_are_wrong() {
    let essay = |reading: &str, lecture: &str| {
        format!(
            "The {reading} says that a group has a wider range of knowledge and skills. \
            But the {lecture} explains that the teams spent hours in meetings. \
            According to the {reading}, group work builds lasting friendships. \
            The {lecture} replies that the managers gave the same bonus to free riders."
        )
    };
    let swapped = |essay: &str| Marked::new(essay, BOTH).found.evidence.swapped;
    assert_eq!(swapped(&essay("author", "professor")), []);
    assert_eq!(swapped("The professor says that a group has a wider range of knowledge and skills."), []);
    let found = swapped(&essay("speaker", "passage"));
    assert_eq!(found.len(), 4);
    assert_eq!((found[0].credited.as_str(), found[0].source.as_str()), ("lecture", "reading"));
}

#[test]
fn a_faithful_sentence_gets_one_mark_from_end_to_end() {
    for (essay, kind, source) in [
        ("Teams come up with more original ideas.", MarkKind::Paraphrase, "more creative solutions"),
        ("Staff who feel appreciated are less likely to quit the firm.", MarkKind::Paraphrase, "who feel valued"),
        ("Group work also builds lasting friendships between colleagues.", MarkKind::Verbatim, "lasting friendships"),
        ("Group work also bilds lasting freindships between colleagues.", MarkKind::Verbatim, "lasting friendships"),
    ] {
        let marked = Marked::new(essay, BOTH);
        let mark = marked.only_mark();
        assert_eq!((mark.kind, mark.essay.range()), (kind, 0..essay.len()), "{essay}");
        assert!(marked.quote(&mark.source).contains(source), "{essay}: {}", marked.quote(&mark.source));
        assert_eq!(marked.found.similarity.combined.drawn, Some(1.0));
    }
}

#[test]
fn a_difference_that_keeps_the_sense_is_no_contradiction() {
    for (essay, source) in [
        ("Sand was a less persistent enemy than water.", "Water was a more persistent enemy than sand."),
        ("Most families sold a car to move there.", "Most families sold a car to move here."),
        ("The bridge was opened by the mayor in 1998.", "The bridge was opened by the mayor in '98."),
        ("The mill employs one hundred and forty weavers.", "The mill employs 140 weavers."),
        (
            "If drivers do not leave their cars at home, they pay a fine.",
            "Drivers leave their cars at home or pay a fine.",
        ),
    ] {
        let marks = compare_with(essay, &[("text", source)], "").evidence.marks;
        assert!(marks.iter().all(|mark| mark.kind != MarkKind::Contradiction), "{essay}: {marks:?}");
    }
}

#[test]
fn unrelated_prose_gets_no_mark() {
    let Comparison { similarity, evidence, .. } = Marked::new(CAT, BOTH).found;
    assert_eq!(evidence.marks, []);
    assert!(evidence.clauses.iter().all(|clause| clause.kind == MatchKind::None));
    assert_eq!((similarity.combined.drawn, similarity.combined.conveyed), (Some(0.0), Some(0.0)));
}

#[test]
fn what_a_good_essay_conveys_is_not_missed_and_the_rest_is_ranked() {
    let mut samples = include_str!("../../../../../samples/essays.jsonl").lines();
    let sample: serde_json::Value =
        serde_json::from_str(samples.find(|line| line.contains("sample-07")).unwrap()).unwrap();
    let marked = Marked::new(sample["text"].as_str().unwrap(), BOTH);
    let mut missed = marked.found.evidence.missed.clone();
    for conveyed in ["same bonus", "it was unstable", "had resigned"] {
        assert!(!missed.iter().any(|span| marked.quote(span).contains(conveyed)), "{conveyed}");
    }
    missed.sort_by_key(|span| span.rank);
    assert!(missed.iter().zip(1..).all(|(span, rank)| span.rank == Some(rank)));
    assert!(missed.is_sorted_by(|first, second| first.importance >= second.importance));
    assert!(missed[0].importance > missed[missed.len() - 1].importance);
}
