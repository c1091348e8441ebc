//! A seeded property. What needs the child process is tested with the program.

use proptest::prelude::*;
use proptest::sample::select;

use super::extract;
use crate::generators::seeded;

/// A page for each content stream. Each has the fonts /F, which is Courier, and /C, whose glyphs are a, ﬁ and b; the
/// picture /I; and the form /X, which draws a stamp in an /F of its own.
fn pdf(pages: &[impl AsRef<str>]) -> Vec<u8> {
    let stream =
        |entries: &str, content: &str| format!("<<{entries}/Length {}>>\nstream\n{content}\nendstream", content.len());
    let kids: Vec<_> = (0..pages.len()).map(|at| format!("{} 0 R", 9 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Kids[{}]/Count {}/MediaBox[0 0 595 842]>>", kids.join(" "), pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>".to_owned(),
        stream("/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray", ")"),
        stream(
            "/Subtype/Form/BBox[0 0 595 842]/Resources<</Font<</F 6 0 R>>>>",
            "BT /F 10 Tf 72 300 Td <00030001> Tj ET",
        ),
        "<</Type/Font/Subtype/Type0/BaseFont/C/Encoding/Identity-H/DescendantFonts[7 0 R]/ToUnicode 8 0 R>>".to_owned(),
        "<</Type/Font/Subtype/CIDFontType2/BaseFont/C/CIDSystemInfo<<>>/FontDescriptor<<>>/DW 0/W[1 3 600]>>"
            .to_owned(),
        stream("", "3 beginbfchar\n<0001> <0061>\n<0002> <FB01>\n<0003> <0062>\nendbfchar"),
    ];
    for content in pages {
        let resources = "<</Font<</F 3 0 R/C 6 0 R>>/XObject<</I 4 0 R/X 5 0 R>>>>";
        objects.push(format!("<</Type/Page/Parent 2 0 R/Resources{resources}/Contents {} 0 R>>", objects.len() + 2));
        objects.push(stream("", content.as_ref()));
    }
    let mut file = "%PDF-1.4\n".to_owned();
    let mut places = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
    for (object, number) in objects.iter().zip(1..) {
        places += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{places}trailer\n<</Size {}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", objects.len() + 1, file.len())
        .into()
}

fn page(shown: &str) -> String {
    format!("BT /F 10 Tf 14 TL 72 700 Td {shown} ET")
}

fn text(pages: &[impl AsRef<str>]) -> String {
    extract(pdf(pages)).unwrap().text
}

const FULL: &str = "Teams share the work, and they share all the risks.";
const WRAPPED: &str = "Teams share the work, and each one of the members";

#[test]
fn a_page_has_the_words_and_paragraphs_that_it_shows() {
    for (shown, expected) in [
        (format!("({FULL}) Tj ({WRAPPED}) ' 0 0 (gains.) \""), format!("{FULL} {WRAPPED} gains.")),
        (format!("({FULL}) Tj 0 -24 Td ({WRAPPED}) Tj (gains.) '"), format!("{FULL}\n{WRAPPED} gains.")),
        (format!("({FULL}) Tj 24 -14 Td (So it goes.) Tj"), format!("{FULL}\nSo it goes.")),
        (
            format!("(Teams) Tj ({FULL}) ' (Yes.) ' (No, and) ' (so on.) '"),
            format!("Teams\n{FULL} Yes.\nNo, and so on."),
        ),
        (format!("0 1 -1 0 300 100 Tm ({WRAPPED}) Tj (gains.) '"), format!("{WRAPPED} gains.")),
        (format!("({WRAPPED}) Tj (gains.) ' 0 100 Td (A Title) Tj"), format!("A Title\n{WRAPPED} gains.")),
        (format!("({WRAPPED}) Tj (gains.) ' /F 8 Tf 0 136 Td (My essay) Tj"), format!("{WRAPPED} gains.")),
        (format!("/Artifact <</Type/Pagination>> BDC (Ash.) Tj EMC /Odd cs ({FULL}) '"), FULL.to_owned()),
        (
            format!("({WRAPPED}) Tj T* /C 10 Tf <00010002> Tj 12 0 Td <0003> Tj 9 0 Td <0001> Tj"),
            format!("{WRAPPED} afib a"),
        ),
        (format!("({FULL}) Tj ET /X Do BT"), format!("{FULL} ba")),
        ("(A well-) Tj (known pave-) ' (ment.) '".to_owned(), "A well-known pavement.".to_owned()),
        ("(Trees fall.) Tj 0.3 0 Td (Trees fall.) Tj".to_owned(), "Trees fall.".to_owned()),
        ("2 Tc (Trees matter.) Tj".to_owned(), "Trees matter.".to_owned()),
        (
            format!(
                "({FULL}) Tj (She says:) ' 36 -14 Td (Shade is worth more than all the stone in) Tj (town. \\(Ash 2\\)) ' -36 -14 Td ({FULL}) Tj"
            ),
            format!("{FULL} She says:\n\tShade is worth more than all the stone in town. (Ash 2)\n{FULL}"),
        ),
    ] {
        assert_eq!(text(&[page(&shown)]), expected, "{shown}");
    }
}

#[test]
fn only_what_can_be_seen_is_read() {
    let picture = "q 595 0 0 842 0 0 cm /I Do Q";
    for (before, ink, is_seen) in [
        ("", "1 g", false),
        ("", "/F 1 Tf", false),
        ("", "3 Tr", false),
        ("", "0 -900 Td", false),
        ("0 0 0.4 rg 0 680 595 14 re f 0 g", "1 g", true),
        (picture, "1 g", true),
    ] {
        let content =
            extract(pdf(&[format!("{before} {}", page(&format!("({FULL}) Tj {ink} (More words.) '")))])).unwrap();
        assert_eq!(
            (content.text.contains("More"), content.reading.hidden_words),
            (is_seen, if is_seen { 0 } else { 2 }),
            "{ink}"
        );
    }
    assert_eq!(text(&[format!("{picture} {}", page(&format!("3 Tr ({FULL}) Tj")))]), FULL);
}

#[test]
fn columns_are_read_one_after_the_other_and_a_doubt_is_told() {
    let rows = |rows: [[&str; 2]; 3]| {
        let shown = rows.map(|[left, right]| format!("({left}) Tj 200 0 Td ({right}) Tj -200 -14 Td "));
        let content = extract(pdf(&[page(&shown.concat())])).unwrap();
        (content.text.replace('\n', " "), content.reading.unsure_layout)
    };
    let prose =
        [["Teams share the", "Some of them"], ["work and also", "may idle all"], ["all the risks.", "the day long."]];
    assert_eq!(
        rows(prose),
        ("Teams share the work and also all the risks. Some of them may idle all the day long.".to_owned(), false)
    );
    assert_eq!(rows([["Oak", "4"], ["Elm", "7"], ["Ash", "9"]]), ("Oak 4 Elm 7 Ash 9".to_owned(), false));
    assert!(rows([["Teams share work.", "Some may idle."]; 3]).1);
}

#[test]
fn heads_are_left_out_and_footnotes_follow_the_text() {
    let headed = |number, shown: &str| {
        format!("BT /F 10 Tf 12 TL 72 800 Td (Ash, page {number}) Tj (On teams) ' ET {}", page(shown))
    };
    let note = "/F 6 Tf 4 Ts (1) Tj 0 Ts /F 8 Tf 0 -600 Td (1 See the survey.) Tj";
    let pages = [headed(1, &format!("({FULL}) Tj ({WRAPPED}) ' {note}")), headed(2, "(gains.) Tj")];
    assert_eq!(text(&pages), format!("{FULL} {WRAPPED} gains.\n[1] See the survey."));
}

#[test]
fn a_scan_and_an_unknown_font_are_refused() {
    for (content, words) in [
        ("/I Do BT /F 8 Tf 9 9 Td (Made with a scanner) Tj ET", "scanned"),
        (&page("/C 8 Tf <000100080009> Tj"), "which letters"),
    ] {
        assert!(extract(pdf(&[content])).err().unwrap().contains(words), "{content}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn indented_paragraphs_are_read_back_however_they_are_wrapped(
        paragraphs in prop::collection::vec(prop::collection::vec(select(vec!["a", "bee", "hums,", "well-fed"]), 30..40), 1..4),
        words_on_line in 3..8usize,
        lines_on_page in 5..20usize,
        spacing in 11..25u8,
    ) {
        // No two lines are alike, as in prose.
        let mut count = 0;
        let mut distinct = |word: &str| { count += 1; format!("{word}{}", 100 + count) };
        let paragraphs: Vec<Vec<_>> = paragraphs.iter().map(|words| words.iter().map(|word| distinct(word)).collect()).collect();
        let paragraphs: Vec<Vec<_>> = paragraphs.iter().map(|words| words.iter().map(String::as_str).collect()).collect();
        let paragraphs: Vec<_> = paragraphs.iter().map(|words| [&["So"], &words[..], &["end."]].concat()).collect();
        let mut lines = Vec::new();
        for words in &paragraphs {
            let indents = std::iter::once(-3000).chain(std::iter::repeat(0));
            lines.extend(words.chunks(words_on_line).zip(indents).map(|(own, indent)| format!("{indent} ({})", own.join(" "))));
        }
        let written: Vec<_> = paragraphs.iter().map(|words| words.join(" ")).collect();
        let page = |(own, number): (&[String], usize)| {
            let body: String = own.iter().map(|line| format!("[{line}] TJ T* ")).collect();
            format!("BT /F 10 Tf {spacing} TL 72 818 Td /F 9 Tf (Ash, essay) Tj /F 10 Tf 0 -60 Td {body} ET BT 290 40 Td ({number}) Tj ET")
        };
        prop_assert_eq!(text(&lines.chunks(lines_on_page).zip(1..).map(page).collect::<Vec<_>>()), written.join("\n"));
    }
}
