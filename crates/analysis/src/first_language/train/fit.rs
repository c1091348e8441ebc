//! One fit of a classifier, on some texts of a corpus.

use foldhash::HashMap;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::Training;
use super::corpus::{Corpus, Excerpt};
use crate::first_language::file::Classifier;
use crate::first_language::model::MEASURE_WEIGHT;
use crate::first_language::{Adaptation, Recipe};
use learn::learners::{
    Discriminant, Loss, Msda, Packed, Space, Sparse, Standardiser, fit_linear, fit_linear_with_dense, sparse_from_rows,
};

/// What sets the paper's recipe apart from the others.
struct Learner {
    /// A feature is kept if so many texts have it: of one class, or of any.
    fewest_texts: u32,
    counts_by_class: bool,
    /// Whether what comes and goes with the prompt counts for less.
    discounts_topics: bool,
    has_bias: bool,
    loss: Loss,
    cost: f32,
    tolerance: f32,
    /// An autoencoder reads only the commonest features.
    msda_inputs: usize,
}

/// With LIBLINEAR's defaults.
const PAPER: Learner = Learner {
    fewest_texts: 3,
    counts_by_class: true,
    discounts_topics: false,
    has_bias: false,
    loss: Loss::SquaredHinge,
    cost: 1.0,
    tolerance: 0.1,
    msda_inputs: usize::MAX,
};
/// Its targets are small, and the discriminant reads small differences between its margins.
const RIDGE: Learner = Learner {
    fewest_texts: 2,
    counts_by_class: false,
    discounts_topics: true,
    has_bias: true,
    loss: Loss::Squared,
    cost: 3.0,
    tolerance: 0.02,
    msda_inputs: 15_000,
};
/// At 0 the ridge aims at accuracy, and at 1 it treats all classes as equally common.
const BALANCE: f32 = 0.4;
/// Texts of the usual mix of languages, added to each prompt so that a small one is not taken too literally.
const IMAGINED_TEXTS: f32 = 30.0;

/// What to learn from and what to be tried on.
pub struct Split<'a> {
    pub source: &'a [usize],
    pub target: &'a [usize],
    pub held_out: &'a [Excerpt],
}

/// A fit in the form that a file holds.
pub struct Fit {
    pub classifier: Classifier,
    /// The column of each feature of the corpus.
    pub columns: Vec<u32>,
    /// For each held-out excerpt, from the exact model.
    pub margins: Vec<Vec<f32>>,
}

impl Fit {
    pub fn new(corpus: &Corpus, settings: &Training, method: Adaptation, split: Split) -> Self {
        let problem = Problem::new(corpus, settings, method, split);
        let encoded = problem.encode(true);
        let solved = problem.solve(encoded.as_ref());
        let margins = problem.margins(&solved, encoded.as_ref());

        let width = problem.width();
        let mut weights = solved.slice(s![..width, ..]).to_owned();
        if method == Adaptation::Augment {
            weights += &solved.slice(s![2 * width.., ..]);
        }
        let hidden =
            encoded.map(|Encoded { msda, rows }| msda.fold(&rows, solved.slice(s![width.., ..]), &mut weights));
        let (weights, bias) = weights.view().split_at(Axis(0), width - usize::from(problem.learner.has_bias));
        let bias = bias.sum_axis(Axis(0)).to_vec();
        let Problem { space: (space, columns), standardiser, .. } = problem;
        Self {
            classifier: Classifier { space, standardiser, weights: Packed::new(weights), bias, hidden },
            columns,
            margins,
        }
    }

    pub fn pass_through(&mut self, discriminant: &Discriminant) {
        let Classifier { weights, bias, hidden, .. } = &mut self.classifier;
        *weights = weights.through(discriminant);
        *bias = discriminant.apply(bias);
        hidden.iter_mut().for_each(|hidden| hidden.pass_through(discriminant));
        self.margins.iter_mut().for_each(|margins| *margins = discriminant.apply(margins));
    }
}

/// The margins of a [`Fit`] alone, which is quicker.
pub fn margins(corpus: &Corpus, settings: &Training, method: Adaptation, split: Split) -> Vec<Vec<f32>> {
    let problem = Problem::new(corpus, settings, method, split);
    let encoded = problem.encode(false);
    problem.margins(&problem.solve(encoded.as_ref()), encoded.as_ref())
}

struct Problem<'a> {
    corpus: &'a Corpus<'a>,
    settings: &'a Training,
    learner: Learner,
    method: Adaptation,
    /// The source's texts, then the target's.
    texts: Vec<usize>,
    from_source: usize,
    held_out: &'a [Excerpt],
    space: (Space, Vec<u32>),
    standardiser: Standardiser,
}

/// An autoencoder, and its inputs: the training texts and then the held-out ones.
struct Encoded {
    msda: Msda,
    rows: Sparse,
}

impl<'a> Problem<'a> {
    fn new(corpus: &'a Corpus, settings: &'a Training, method: Adaptation, split: Split<'a>) -> Self {
        let learner = if settings.recipe == Recipe::Paper { PAPER } else { RIDGE };
        let source = if method == Adaptation::TargetOnly { &[] } else { split.source };
        let texts = [source, split.target].concat();
        let class = |text: usize| if learner.counts_by_class { corpus.classes[text] } else { 0 };
        let classed: Vec<_> = texts.iter().map(|&text| (text, class(text))).collect();
        let mut space =
            corpus.bags.space(&classed, learner.fewest_texts, settings.most_features, settings.recipe.weighting());
        if learner.discounts_topics {
            corpus.bags.discount_unsteady(&mut space, split.target.iter().map(|&text| (text, corpus.prompts[text])));
        }
        let measures: Vec<_> = texts.iter().map(|&text| &corpus.samples[text].measures[..]).collect();
        let standardiser = Standardiser::new(&measures);
        Self {
            corpus,
            settings,
            learner,
            method,
            texts,
            from_source: source.len(),
            held_out: split.held_out,
            space,
            standardiser,
        }
    }

    /// The features, the measures and the bias.
    fn width(&self) -> usize {
        self.space.0.len() + self.standardiser.len() + usize::from(self.learner.has_bias)
    }

    fn vector(&self, Excerpt { text, cut }: Excerpt) -> Vec<(u32, f32)> {
        let mut vector = self.corpus.bags.vector(text, &self.space, cut.map(|cut| self.corpus.texts[text].starts[cut]));
        let measures = self.standardiser.apply(&self.corpus.samples[text].measures).map(|value| value * MEASURE_WEIGHT);
        vector.extend((self.space.0.len() as u32..).zip(measures.chain(self.learner.has_bias.then_some(1.0))));
        vector
    }

    /// Feature augmentation adds a copy of the vector: among the source's columns, or among the target's.
    fn augmented(&self, excerpt: Excerpt, is_of_source: bool) -> Vec<(u32, f32)> {
        let mut vector = self.vector(excerpt);
        if self.method == Adaptation::Augment {
            let offset = (if is_of_source { 1 } else { 2 } * self.width()) as u32;
            let copy: Vec<_> = vector.iter().map(|&(column, value)| (column + offset, value)).collect();
            vector.extend(copy);
        }
        vector
    }

    /// Only one that is `to_serve` can be folded into a classifier.
    fn encode(&self, to_serve: bool) -> Option<Encoded> {
        (self.method == Adaptation::Msda).then(|| {
            let inputs = self.space.0.len().min(self.learner.msda_inputs);
            let excerpts = self.texts.iter().copied().map(Excerpt::whole).chain(self.held_out.iter().copied());
            let row = |excerpt| self.vector(excerpt).into_iter().filter(|(column, _)| (*column as usize) < inputs);
            let rows = sparse_from_rows(inputs, excerpts.map(row));
            Encoded { msda: Msda::new(&rows, self.texts.len(), self.settings.msda, self.settings.seed, to_serve), rows }
        })
    }

    /// The autoencoder's outputs for the training texts, and for the held-out ones.
    fn hidden<'e>(&self, encoded: &'e Encoded) -> (ArrayView2<'e, f32>, ArrayView2<'e, f32>) {
        encoded.msda.hidden.view().split_at(Axis(0), self.texts.len())
    }

    /// A row of weights for each column, and then for each of the autoencoder's outputs.
    fn solve(&self, encoded: Option<&Encoded>) -> Array2<f32> {
        let copies = if self.method == Adaptation::Augment { 3 } else { 1 };
        let row = |(at, &text): (usize, &usize)| self.augmented(Excerpt::whole(text), at < self.from_source);
        let examples = sparse_from_rows(copies * self.width(), self.texts.iter().enumerate().map(row));
        let Learner { loss, cost, tolerance, .. } = self.learner;
        let targets = self.targets();
        match encoded.map(|encoded| self.hidden(encoded).0) {
            Some(hidden) => fit_linear_with_dense((&examples, hidden), targets.view(), loss, cost, PAPER.tolerance),
            None => fit_linear(&examples, targets.view(), loss, cost, tolerance),
        }
    }

    /// One column for each class against the rest.
    ///
    /// The ridge centres each within its prompt, so that a subject which one language's writers were set says nothing
    /// for that language. It stretches those of rare classes, which trades a little accuracy for their recall.
    fn targets(&self) -> Array2<f32> {
        let Corpus { labels, classes, prompts, .. } = self.corpus;
        let shape = (self.texts.len(), labels.len());
        let members = Array2::from_shape_fn(shape, |(row, class)| f32::from(classes[self.texts[row]] == class));
        if !self.learner.discounts_topics {
            return 2.0 * members - 1.0;
        }
        let shares = members.sum_axis(Axis(0)) / self.texts.len() as f32;
        let mut by_prompt = HashMap::default();
        for (&text, own) in self.texts.iter().zip(members.rows()) {
            *by_prompt.entry(prompts[text]).or_insert_with(|| IMAGINED_TEXTS * &shares) += &own;
        }
        let mut targets = members;
        for (&text, mut own) in self.texts.iter().zip(targets.rows_mut()) {
            let counts = &by_prompt[&prompts[text]];
            own -= &(counts / counts.sum());
        }
        targets / shares.mapv(|share| (share * labels.len() as f32).max(1e-3).powf(BALANCE))
    }

    fn margins(&self, solved: &Array2<f32>, encoded: Option<&Encoded>) -> Vec<Vec<f32>> {
        let classes = self.corpus.labels.len();
        let weights = solved.as_slice().expect("weights are contiguous");
        let from_hidden = encoded.map(|encoded| self.hidden(encoded).1.dot(&solved.slice(s![self.width().., ..])));
        let margins = |(at, &excerpt): (usize, &Excerpt)| {
            let mut margins = from_hidden.as_ref().map_or_else(|| vec![0.0; classes], |all| all.row(at).to_vec());
            for (column, value) in self.augmented(excerpt, false) {
                let row = &weights[column as usize * classes..];
                margins.iter_mut().zip(row).for_each(|(margin, weight)| *margin += value * weight);
            }
            margins
        };
        self.held_out.par_iter().enumerate().map(margins).collect()
    }
}
