//! From arc scores to well-formed trees, one for each sentence.

use std::ops::Range;

use super::{Relation, Word};

/// Gives each word its best head, then breaks every cycle where that costs least.
#[inline(always)]
pub fn best_heads(arcs: &[f32], stride: usize, heads: &mut Vec<usize>) {
    let length = arcs.len() / stride;
    heads.clear();
    for row in arcs.chunks_exact(stride) {
        heads.push(argmax(&row[..length]));
    }
    for start in 0..length {
        if let Some(member) = cycle_above(heads, start) {
            break_cycle(heads, member, |child, head| arcs[child * stride + head]);
        }
    }
}

#[inline(always)]
pub fn argmax(scores: &[f32]) -> usize {
    // Integers that sort as the scores do, with the index in their low bits: their maximum vectorises.
    const INDEX_BITS: i32 = 0xff;
    debug_assert!(scores.len() <= INDEX_BITS as usize + 1);
    let mut best = i32::MIN;
    for (index, score) in scores.iter().enumerate() {
        let bits = score.to_bits() as i32;
        best = best.max((bits ^ (bits >> 31 & i32::MAX)) & !INDEX_BITS | index as i32);
    }
    (best & INDEX_BITS) as usize
}

fn cycle_above(heads: &[usize], start: usize) -> Option<usize> {
    (0..heads.len()).try_fold(start, |word, _| (heads[word] != word).then_some(heads[word]))
}

fn break_cycle(heads: &mut [usize], member: usize, score: impl Fn(usize, usize) -> f32) {
    let rooted: Vec<usize> = (0..heads.len()).filter(|&word| cycle_above(heads, word).is_none()).collect();
    let cycle = std::iter::successors(Some(member), |&word| Some(heads[word]).filter(|&next| next != member));
    let changes = cycle.flat_map(|word| rooted.iter().copied().chain([word]).map(move |head| (word, head)));
    let gain = |&(word, head): &(usize, usize)| score(word, head) - score(word, heads[word]);
    if let Some((word, head)) = changes.max_by(|a, b| gain(a).total_cmp(&gain(b))) {
        heads[word] = head;
    }
}

/// Cuts the words from `start` on wherever no arc crosses. Within a sentence, later roots hang from the first.
pub fn split_sentences(words: &mut [Word], start: usize, sentences: &mut Vec<Range<usize>>) {
    let mut reach: Vec<usize> = (start..words.len()).collect();
    for (at, word) in words.iter().enumerate().skip(start) {
        let left = at.min(word.head) - start;
        reach[left] = reach[left].max(at.max(word.head));
    }
    let mut first = start;
    let mut furthest = start;
    let mut root = None;
    for at in start..words.len() {
        furthest = furthest.max(reach[at - start]);
        if words[at].head == at {
            let first_root = *root.get_or_insert(at);
            if first_root != at {
                (words[at].head, words[at].relation) = (first_root, Relation::Parataxis);
            }
        }
        if furthest == at {
            sentences.push(first..at + 1);
            (first, root) = (at + 1, None);
        }
    }
}

pub fn index_children(words: &[Word]) -> (Vec<u32>, Vec<u32>) {
    let dependents = || words.iter().enumerate().filter(|(at, word)| word.head != *at);
    let mut starts = vec![0u32; words.len() + 2];
    dependents().for_each(|(_, word)| starts[word.head + 2] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut children = vec![0; words.len()];
    for (at, word) in dependents() {
        children[starts[word.head + 1] as usize] = at as u32;
        starts[word.head + 1] += 1;
    }
    (children, starts)
}
