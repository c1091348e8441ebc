//! Which sentences hold each concept.

const GROUP: usize = 4;

/// A concept's sentences come in groups, the last filled up with repeats: most have one, so a reader's loop is predictable.
#[derive(Default)]
pub struct Holders {
    groups: Vec<[u32; GROUP]>,
    starts: Vec<u32>,
}

impl Holders {
    /// `held` pairs concepts with sentences, in the order of the sentences.
    pub fn new(concepts: usize, held: &[(u32, u32)]) -> Self {
        let mut counts = vec![0usize; concepts];
        let mut latest = vec![None; concepts];
        let is_new = |&&(concept, sentence): &&(u32, u32)| latest[concept as usize].replace(sentence) != Some(sentence);
        let distinct: Vec<_> = held.iter().filter(is_new).collect();
        distinct.iter().for_each(|(concept, _)| counts[*concept as usize] += 1);
        let mut groups = Vec::with_capacity(concepts + held.len() / GROUP);
        let mut starts = vec![0];
        for (count, latest) in counts.iter().zip(latest) {
            groups.extend(std::iter::repeat_n([latest.unwrap_or(0); GROUP], count.div_ceil(GROUP)));
            starts.push(groups.len() as u32);
        }
        for &(concept, sentence) in distinct.into_iter().rev() {
            counts[concept as usize] -= 1;
            groups[starts[concept as usize] as usize..].as_flattened_mut()[counts[concept as usize]] = sentence;
        }
        Self { groups, starts }
    }

    pub fn of(&self, concept: usize) -> &[[u32; GROUP]] {
        &self.groups[self.starts[concept] as usize..self.starts[concept + 1] as usize]
    }
}
