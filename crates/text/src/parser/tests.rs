use super::*;
use crate::Format;

fn parser() -> &'static Parser {
    static PARSER: std::sync::LazyLock<Parser> = std::sync::LazyLock::new(Parser::bundled);
    &PARSER
}

fn tuples(text: &str) -> String {
    let syntax = parser().parse(&Document::new(text, Format::Text));
    let lemma = |word: Option<usize>| word.map_or("_", |word| syntax.meaning(word).as_str());
    let show = |clause: &Clause| {
        let pps: String =
            clause.pps.iter().map(|&(p, noun)| format!(" {}:{}", lemma(Some(p)), lemma(Some(noun)))).collect();
        let not = if clause.negated { "not " } else { "" };
        let voice = if clause.passive { " (passive)" } else { "" };
        format!("{} {not}{} {}{pps}{voice}", lemma(clause.subject), lemma(Some(clause.verb)), lemma(clause.object))
    };
    syntax.clauses.iter().map(show).collect::<Vec<_>>().join("; ")
}

fn check(cases: &[(&str, &str)]) {
    let wrong: Vec<_> =
        cases.iter().map(|(text, expected)| (text, tuples(text), expected)).filter(|case| case.1 != *case.2).collect();
    assert!(wrong.is_empty(), "text, found and expected: {wrong:#?}");
}

#[test]
fn reads_each_construction() {
    check(&[
        ("Teams share the risk.", "team share risk"),
        ("The risk is shared by the teams.", "team share risk (passive)"),
        ("The plan was rejected.", "_ reject plan (passive)"),
        ("Teams are slow.", "team be slow"),
        ("The members wrote a plan and signed the contract.", "member write plan; member sign contract"),
        ("The members want to change the plan.", "member want _; member change plan"),
        ("The manager asked the team to change the plan.", "manager ask team; team change plan"),
        ("People who avoid work get the credit.", "people avoid work; people get credit"),
        ("I like the book that she wrote.", "i like book; she write book"),
        ("The group gave the award to a member.", "group give award to:member"),
        ("Teams don't share the risk.", "team not share risk"),
        ("The girl smiled and opened the door.", "girl smile _; girl open door"),
        ("Farmers grow apples. They sell them.", "farmer grow apple; farmer sell apple"),
        ("The problem is that people waste money.", "problem be waste; people waste money"),
        ("The students were given books by the teacher.", "teacher give book (passive)"),
        ("Teams do not lie, cheat or steal.", "team not lie _; team not cheat _; team not steal _"),
        ("The law prevents drivers from using phones.", "law prevent driver; driver use phone"),
        ("No team made a decision.", "team not make decision"),
        ("The workers built a bridge. They painted it.", "worker build bridge; worker paint bridge"),
    ]);
}

#[test]
fn learners_errors_keep_the_clause() {
    check(&[
        ("Teams fail,people leave.They quit", "team fail _; people leave _; people quit _"),
        ("The goverment dont accept the responsability.", "government not accept responsibility"),
        ("The manager make decision.", "manager make decision"),
        ("THE WORKERS BUILT A BRIDGE.", "worker build bridge"),
        ("we wrote the plan we signed the contract", "we write plan; we sign contract"),
        ("@PERSON1 crossed the desert.", "@person1 cross desert"),
    ]);
}

#[test]
fn real_words_are_not_repaired() {
    let syntax = parser().parse(&Document::new("We were ill in the shed", Format::Text));
    assert_eq!(
        syntax.words.iter().map(|word| word.form.as_str()).collect::<Vec<_>>(),
        ["we", "were", "ill", "in", "the", "shed"]
    );
}

#[test]
fn a_shortened_text_parses_as_it_would_afresh() {
    let whole = Document::new(include_str!("../../../../samples/prompt.json"), Format::Text);
    let earlier = Earlier { document: &whole, syntax: &parser().parse(&whole) };
    for gap in [0..0, 0..300, 700..705, 1000..2500] {
        let rest = whole.keeping(|token| !gap.contains(&token.span.start));
        let [reused, afresh] = [parser().parse_shortened(&rest, earlier), parser().parse(&rest)];
        assert!(format!("{:?}", reused.words) == format!("{:?}", afresh.words), "{gap:?}");
        assert_eq!(reused.sentences, afresh.sentences);
    }
}

#[test]
fn vector_instructions_change_nothing() {
    let document = Document::new(include_str!("../../../../samples/prompt.json"), Format::Text);
    let trees = |cpu| format!("{:?}", parser().parse_on(cpu, &document, None).words);
    let portable = trees(Cpu::PORTABLE);
    assert!(Cpu::each_supported().all(|cpu| trees(cpu) == portable));
}
