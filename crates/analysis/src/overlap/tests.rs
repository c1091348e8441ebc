use proptest::prelude::*;

use super::*;
use text::Format;

fn words(seed: &str, count: usize) -> String {
    (0..count).map(|at| format!("{seed}{at} ")).collect()
}

/// Each text is by the writer of that number.
fn links(texts: &[(i32, String)]) -> Vec<Link> {
    let entry = |(writer, text): &(i32, String)| Entry {
        wording: Wording::new(text, Format::Text, &Given::default()),
        writer: Writer(*writer),
    };
    link_all(&texts.iter().map(entry).collect::<Vec<_>>(), &|| ())
}

fn pairs(links: &[Link]) -> Vec<[Key; 2]> {
    links.iter().filter(|link| link.pair_words().is_some()).map(|link| link.essays).collect()
}

#[test]
fn a_passage_goes_on_through_changed_dropped_and_added_words() {
    let original = words("w", 200);
    let copy = words("w", 60).replace("w9 ", "other ").replace("w20 ", "").replace("w40 ", "w40 some more words here ");
    let found = links(&[(0, original), (1, copy + &words("own", 200))]);
    let pair = found[0].pair(0, ["a", "b"]).unwrap();
    assert_eq!((pair.words, pair.passages.len(), pair.share_a), (58, 1, 0.3));
}

#[test]
fn many_drafts_of_one_writer_make_no_template() {
    let mut texts = vec![(0, words("w", 60)); 40];
    texts.push((1, words("w", 60)));
    let found = links(&texts);
    assert!(templates(&found).is_empty());
    assert!(pairs(&found).contains(&[39, 40]) && pairs(&found).iter().all(|[_, later]| *later == 40));
}

#[test]
fn a_long_run_of_well_worn_sentences_is_still_a_pair() {
    let sentences = ["a", "b", "c", "d"].map(|seed| words(seed, 26));
    let mut texts: Vec<_> =
        (0..24).map(|at| (at, sentences[at as usize % 4].clone() + &words(&format!("own{at}x"), 200))).collect();
    texts.extend([24, 25].map(|writer| (writer, sentences.concat())));
    let found = links(&texts);
    assert_eq!(pairs(&found), [[24, 25]]);
}

#[test]
fn whole_copies_are_pairs_whose_number_grows_with_theirs_only() {
    let found = links(&(0..500).map(|writer| (writer, words("w", 80))).collect::<Vec<_>>());
    assert!(found.len() <= 6 * 500);
    assert_eq!(pairs(&found).concat().into_iter().collect::<foldhash::HashSet<_>>().len(), 500);
    assert_eq!(templates(&found).iter().map(|template| template.uses.len()).collect::<Vec<_>>(), [500]);
}

#[test]
fn a_shared_list_of_references_is_no_pair() {
    let references = "\nWorks Cited\nMarsh, Ivy, and Tom Quill. Urban Shade and Summer Heat in Small Towns of the North. Fern Press, 2019.";
    assert!(links(&[(0, words("a", 40) + references), (1, words("b", 40) + references)]).is_empty());
}

proptest! {
    #![proptest_config(crate::generators::seeded())]

    /// With three words to choose from, every text repeats itself and the others.
    #[test]
    fn properties_no_word_is_shared_twice(texts in prop::collection::vec("([abc] ){0,150}", 2..8)) {
        let found = links(&(0..).zip(texts).collect::<Vec<_>>());
        templates(&found);
        for link in &found {
            for (side, essay) in link.essays.into_iter().enumerate() {
                let mut spans: Vec<_> = link.spans_in(essay).collect();
                spans.sort_by_key(|span| span.start);
                prop_assert!(spans.windows(2).all(|two| two[0].end < two[1].start));
                prop_assert!(link.shares()[side] <= 1.0);
            }
        }
    }
}
