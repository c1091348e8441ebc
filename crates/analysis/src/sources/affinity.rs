//! How close in meaning each of an essay's lemmas is to each of the sources'.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::content::Concept;
use learn::Term;
use learn::kernels::{Cpu, Matrix, ZERO, prefetch};
use text::{DIMENSIONS, Entry, Link, Thesaurus};

const BATCH: usize = 16;
const COMMON_WORDS: usize = 4096;
/// Against more concepts than this, the links of the common words would take too much memory to keep.
const SMALL_VOCABULARY: usize = 1500;
/// Closeness rises from 0 to [`NEAR_SYNONYM`] between these cosines.
const UNRELATED_COSINE: f32 = 0.3;
const SYNONYM_COSINE: f32 = 0.75;
/// Weaker links are most of all links, and add next to nothing.
const LEAST_COSINE: f32 = 0.4;
const NEAR_SYNONYM: f32 = 0.8;
const RELATED: f32 = 0.6;
/// How much of what WordNet leaves open the vectors can add: two kinds of evidence are surer than either.
const CORROBORATION: f32 = 0.7;

/// One of the other text's concepts, and how nearly it means the same.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub concept: u32,
    /// Negative for an antonym.
    signed_closeness: f32,
}

impl Affinity {
    fn new(concept: u32, closeness: f32, is_antonym: bool) -> Self {
        Self { concept, signed_closeness: if is_antonym { -closeness } else { closeness } }
    }

    pub fn synonym(concept: u32) -> Self {
        Self::new(concept, NEAR_SYNONYM, false)
    }

    pub fn closeness(self) -> f32 {
        self.signed_closeness.abs()
    }

    pub fn is_antonym(self) -> bool {
        self.signed_closeness < 0.0
    }
}

/// For each concept of one text, its close concepts in the other.
pub struct Affinities {
    links: Vec<Affinity>,
    starts: Vec<u32>,
}

impl Affinities {
    pub fn of(&self, concept: usize) -> &[Affinity] {
        &self.links[self.starts[concept] as usize..self.starts[concept + 1] as usize]
    }

    /// The same links, seen from the other text, which has `concepts` concepts.
    pub fn reversed(&self, concepts: usize) -> Self {
        let mut starts = vec![0u32; concepts + 2];
        self.links.iter().for_each(|link| starts[link.concept as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut links = self.links.clone();
        for own in 0..self.starts.len() - 1 {
            for link in self.of(own) {
                let next = &mut starts[link.concept as usize + 1];
                links[*next as usize] = Affinity { concept: own as u32, ..*link };
                *next += 1;
            }
        }
        starts.pop();
        Self { links, starts }
    }
}

/// The sources' concepts, ready to be searched by lemma, by WordNet relation and by vector.
pub struct Vocabulary {
    thesaurus: Thesaurus,
    by_term: HashMap<Term, u32>,
    by_relative: HashMap<Entry, Vec<(u32, Link)>>,
    vectors: Matrix,
    /// For each row of `vectors`.
    owners: Vec<u32>,
    inverse_norms: Vec<f32>,
    /// The links of the commonest words, by rank, each found when first needed.
    common: Vec<OnceLock<Box<[Affinity]>>>,
}

impl Vocabulary {
    pub fn new(concepts: &[Concept], thesaurus: Thesaurus) -> Self {
        let mut by_relative = HashMap::<_, Vec<_>>::default();
        let mut rows = Vec::new();
        let mut owners = Vec::new();
        let mut inverse_norms = Vec::new();
        for (concept, id) in concepts.iter().zip(0..) {
            for (relative, link) in concept.entry.into_iter().flat_map(|entry| thesaurus.related(entry)) {
                by_relative.entry(relative).or_default().push((id, link));
            }
            if let Some(vector) = vector(&thesaurus, concept) {
                rows.extend(vector);
                owners.push(id);
                inverse_norms.push(1.0 / norm(vector));
            }
        }
        let vectors = Matrix::new(&rows, DIMENSIONS);
        inverse_norms.resize(vectors.width(), 0.0);
        Self {
            thesaurus,
            by_term: concepts.iter().map(|concept| concept.term).zip(0..).collect(),
            by_relative,
            vectors,
            owners,
            inverse_norms,
            common: vec![OnceLock::new(); if concepts.len() <= SMALL_VOCABULARY { COMMON_WORDS } else { 0 }],
        }
    }

    pub fn affinities(&self, concepts: &[Concept]) -> Affinities {
        let place = |concept: &Concept| self.common.get(concept.entry?.rank());
        let known: Vec<_> = concepts.iter().map(|concept| place(concept)?.get()).collect();
        known.iter().flatten().filter_map(|links| links.first()).for_each(prefetch);
        let unknown: Vec<_> =
            concepts.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|pair| pair.0).collect();
        let searched = self.search(&unknown);
        let mut next = 0;
        let mut all = Affinities { links: Vec::with_capacity(24 * concepts.len()), starts: vec![0] };
        for (concept, known) in concepts.iter().zip(known) {
            all.links.extend_from_slice(match known {
                Some(links) => links,
                None => {
                    let links = searched.of(next);
                    next += 1;
                    place(concept).map_or(links, |place| place.get_or_init(|| links.into()))
                }
            });
            all.starts.push(all.links.len() as u32);
        }
        all
    }

    fn search(&self, concepts: &[&Concept]) -> Affinities {
        let cpu = Cpu::detect();
        let width = self.vectors.width();
        let mut found = Affinities { links: Vec::new(), starts: vec![0] };
        let mut inputs = Vec::new();
        let mut products = vec![0; BATCH * width];
        for batch in concepts.chunks(BATCH) {
            inputs.clear();
            batch
                .iter()
                .filter_map(|concept| vector(&self.thesaurus, concept))
                .for_each(|vector| inputs.extend(vector.map(|value| ZERO.wrapping_add_signed(value))));
            self.vectors.multiply(cpu, &inputs, &mut products);
            let mut rows = products.chunks_exact(width.max(1));
            for concept in batch {
                let start = found.links.len();
                if let Some((vector, row)) =
                    vector(&self.thesaurus, concept).and_then(|vector| Some((vector, rows.next()?)))
                {
                    cpu.vectorised(
                        #[inline(always)]
                        || self.add_neighbours(row, norm(vector), &mut found.links),
                    );
                }
                let relatives = concept.entry.and_then(|entry| self.by_relative.get(&entry)).into_iter().flatten();
                let same = self.by_term.get(&concept.term).map(|&id| (id, None));
                for (id, link) in relatives.map(|&(id, link)| (id, Some(link))).chain(same) {
                    raise(&mut found.links, start, id, link);
                }
                found.starts.push(found.links.len() as u32);
            }
        }
        found
    }

    #[inline(always)]
    fn add_neighbours(&self, products: &[i16], norm: f32, links: &mut Vec<Affinity>) {
        let blocks = products.as_chunks::<32>().0.iter().zip(self.inverse_norms.as_chunks::<32>().0);
        for (block, (products, inverse_norms)) in blocks.enumerate() {
            let mut close = 0u32;
            for i in 0..32 {
                close |= u32::from(f32::from(products[i]) * inverse_norms[i] > LEAST_COSINE * norm) << i;
            }
            while close != 0 {
                let i = close.trailing_zeros() as usize;
                close &= close - 1;
                let cosine = f32::from(products[i]) * inverse_norms[i] / norm;
                let closeness =
                    NEAR_SYNONYM * ((cosine - UNRELATED_COSINE) / (SYNONYM_COSINE - UNRELATED_COSINE)).min(1.0);
                links.push(Affinity::new(self.owners[block * 32 + i], closeness, false));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        // About half of the words are lemmas with content, each close to one concept in twenty-five.
        let per_word = size_of::<OnceLock<Box<[Affinity]>>>() + size_of::<Affinity>() * self.by_term.len() / 50;
        self.vectors.bytes() + 80 * self.by_relative.len() + self.common.len() * per_word
    }
}

/// Lifts the affinity with `concept` to what WordNet's `link` warrants; without a link, the lemma is the same.
fn raise(links: &mut Vec<Affinity>, start: usize, concept: u32, link: Option<Link>) {
    let floor: f32 = match link {
        None => 1.0,
        Some(Link::Synonym | Link::Derivation) => NEAR_SYNONYM,
        Some(Link::Kin | Link::Antonym) => RELATED,
    };
    let is_antonym = link == Some(Link::Antonym);
    match links[start..].iter_mut().find(|known| known.concept == concept) {
        Some(known) => {
            *known = Affinity::new(concept, floor + (1.0 - floor) * known.closeness() * CORROBORATION, is_antonym)
        }
        None => links.push(Affinity::new(concept, floor, is_antonym)),
    }
}

/// Names have none: Paris is no paraphrase of London.
fn vector(thesaurus: &Thesaurus, concept: &Concept) -> Option<&'static [i8; DIMENSIONS]> {
    concept.entry.filter(|entry| !entry.is_proper_name()).and_then(|entry| thesaurus.vector(entry))
}

#[inline(always)]
fn norm(vector: &[i8; DIMENSIONS]) -> f32 {
    (vector.iter().map(|&value| i32::from(value).pow(2)).sum::<i32>() as f32).sqrt()
}
