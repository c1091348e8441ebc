//! One fit of a classifier, on some texts of a corpus that has been read once.

use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use super::{Sample, Training};
use crate::first_language::features::habits::hidden_names;
use crate::first_language::features::register;
use crate::first_language::features::vocabulary::ContentWords;
use crate::first_language::{Adaptation, Classifier, MEASURE_WEIGHT, Recipe};
use crate::subject::View;
use learn::learners::{
    Bags, Discriminant, Loss, Msda, Packed, Progress, Standardiser, fit_linear, fit_linear_with_dense, sparse_from_rows,
};

/// The lengths, in words, at which held-out texts are cut short and tried again.
pub const LENGTHS: [usize; 4] = [50, 100, 200, 400];
/// `best` has ten times the paper's features; its autoencoder reads only the commonest.
const BEST_MSDA_INPUTS: usize = 15_000;

/// LIBLINEAR's.
const TOLERANCE: f32 = 0.1;
/// A ridge's targets are small, and the discriminant reads small differences between its margins.
const BEST_TOLERANCE: f32 = 0.02;
const BEST_COST: f32 = 3.0;
/// At 0 `best` aims at accuracy, and at 1 it treats all classes as equally common.
const BALANCE: f32 = 0.4;

pub struct Corpus<'a> {
    pub samples: Vec<&'a Sample>,
    pub classes: Vec<usize>,
    pub labels: Vec<String>,
    pub bags: Bags,
    pub texts: Vec<Text>,
}

pub struct Text {
    pub ranks: Vec<u16>,
    pub content: ContentWords,
    /// For each of [`LENGTHS`] that the text exceeds, its last token and its share of the text.
    pub starts: Vec<(u16, f32)>,
}

/// A text, whole or cut to one of [`LENGTHS`].
pub type Excerpt = (usize, Option<usize>);

pub struct Fit {
    pub classifier: Classifier,
    /// The column of each feature of the corpus.
    pub columns: Vec<u32>,
    /// For each held-out excerpt, from the exact model.
    pub margins: Vec<Vec<f32>>,
}

impl Fit {
    pub fn pass_through(&mut self, discriminant: &Discriminant) {
        let Classifier { weights, bias, hidden, .. } = &mut self.classifier;
        *weights = weights.through(discriminant);
        *bias = discriminant.apply(bias);
        hidden.iter_mut().for_each(|hidden| hidden.pass_through(discriminant));
        self.margins.iter_mut().for_each(|margins| *margins = discriminant.apply(margins));
    }
}

impl<'a> Corpus<'a> {
    pub fn new(samples: Vec<&'a Sample>, settings: &Training, progress: Progress) -> Self {
        let mut labels: Vec<_> = samples.iter().map(|sample| sample.label.clone()).collect();
        labels.sort();
        labels.dedup();
        let features = settings.recipe.features(false);
        let (bags, texts) = Bags::new(samples.len(), |at, terms| {
            let subject = samples[at].subject(settings.models);
            let document = &subject.document;
            features
                .add_terms(&View { subject: &subject, hidden: &hidden_names(document, settings.keep_names) }, terms);
            let words: Vec<_> =
                (0..document.tokens.len()).filter(|&token| document.tokens[token].kind.is_word()).collect();
            let start = |&length: &usize| {
                Some((u16::try_from(words.get(length)? - 1).ok()?, length as f32 / words.len() as f32))
            };
            progress("reading", samples.len());
            Text {
                ranks: register::ranks(document),
                content: ContentWords::of(document),
                starts: LENGTHS.iter().map_while(start).collect(),
            }
        });
        let classes = samples.iter().map(|sample| labels.partition_point(|label| *label < sample.label)).collect();
        Self { samples, classes, labels, bags, texts }
    }

    /// Unless `to_serve`, an autoencoder is left out of the classifier, since folding it in takes time.
    pub fn fit(
        &self,
        settings: &Training,
        method: Adaptation,
        [source, target]: [&[usize]; 2],
        held_out: &[Excerpt],
        to_serve: bool,
    ) -> Fit {
        let source = if method == Adaptation::TargetOnly { &[] } else { source };
        let texts: Vec<_> = source.iter().chain(target).copied().collect();
        let is_paper = settings.recipe == Recipe::Paper;
        let classed: Vec<_> = texts.iter().map(|&text| (text, if is_paper { self.classes[text] } else { 0 })).collect();
        let space = self.bags.space(
            &classed,
            if is_paper { 3 } else { 2 },
            settings.most_features,
            settings.recipe.weighting(),
        );
        let standardiser =
            Standardiser::new(&texts.iter().map(|&text| &self.samples[text].measures[..]).collect::<Vec<_>>());
        let width = space.0.len() + standardiser.len() + usize::from(!is_paper);
        let vector = |(text, length): Excerpt| {
            let mut vector = self.bags.vector(text, &space, length.map(|length| self.texts[text].starts[length]));
            let measured = standardiser.apply(&self.samples[text].measures).map(|value| value * MEASURE_WEIGHT);
            vector.extend((space.0.len() as u32..).zip(measured.chain((!is_paper).then_some(1.0))));
            vector
        };
        let whole = || texts.iter().map(|&text| (text, None));

        let msda = (method == Adaptation::Msda).then(|| {
            let inputs = space.0.len().min(if is_paper { usize::MAX } else { BEST_MSDA_INPUTS });
            let rows = whole()
                .chain(held_out.iter().copied())
                .map(|excerpt| vector(excerpt).into_iter().filter(|cell| (cell.0 as usize) < inputs));
            let rows = sparse_from_rows(inputs, rows);
            (Msda::new(&rows, texts.len(), settings.msda, settings.seed, to_serve), rows)
        });
        let copies = if method == Adaptation::Augment { 3 } else { 1 };
        let expand = |row: usize, mut vector: Vec<(u32, f32)>| {
            if method == Adaptation::Augment {
                let offset = if row < source.len() { width } else { 2 * width } as u32;
                (0..vector.len()).for_each(|at| vector.push((vector[at].0 + offset, vector[at].1)));
            }
            vector
        };
        let examples =
            sparse_from_rows(copies * width, whole().enumerate().map(|(row, excerpt)| expand(row, vector(excerpt))));
        let targets = self.targets(settings.recipe, &texts);
        let (loss, cost) = if is_paper { (Loss::SquaredHinge, 1.0) } else { (Loss::Squared, BEST_COST) };
        let tolerance = if is_paper { TOLERANCE } else { BEST_TOLERANCE };
        let hidden = msda.as_ref().map(|(msda, _)| msda.hidden.view().split_at(Axis(0), texts.len()));
        let solved = match hidden {
            Some((fitted, _)) => fit_linear_with_dense((&examples, fitted), targets.view(), loss, cost, TOLERANCE),
            None => fit_linear(&examples, targets.view(), loss, cost, tolerance),
        };
        drop(examples);
        let from_hidden = hidden.map(|(_, held_out)| held_out.dot(&solved.slice(s![width.., ..])));
        let margins = |(at, &excerpt): (usize, &Excerpt)| {
            let mut margins =
                from_hidden.as_ref().map_or_else(|| vec![0.0; self.labels.len()], |all| all.row(at).to_vec());
            let weights = solved.as_slice().expect("weights are contiguous");
            for (column, value) in expand(texts.len() + at, vector(excerpt)) {
                margins
                    .iter_mut()
                    .zip(&weights[column as usize * self.labels.len()..])
                    .for_each(|(margin, weight)| *margin += value * weight);
            }
            margins
        };
        let margins = held_out.par_iter().enumerate().map(margins).collect();

        let mut weights = solved.slice(s![..width, ..]).to_owned();
        if method == Adaptation::Augment {
            weights += &solved.slice(s![2 * width.., ..]);
        }
        let hidden =
            msda.filter(|_| to_serve).map(|(msda, rows)| msda.fold(&rows, solved.slice(s![width.., ..]), &mut weights));
        let bias = if is_paper { vec![0.0; self.labels.len()] } else { weights.row(width - 1).to_vec() };
        let weights = Packed::new(weights.slice(s![..width - usize::from(!is_paper), ..]));
        Fit {
            classifier: Classifier { space: space.0, standardiser, weights, bias, hidden },
            columns: space.1,
            margins,
        }
    }

    /// Whether a text shares no author with these, and so may be trained on while they are held out.
    pub fn by_others_than(&self, held_out: impl Iterator<Item = usize>) -> impl Fn(&usize) -> bool {
        let author = |text: usize| self.samples[text].author.as_deref();
        let theirs: foldhash::HashSet<_> = held_out.filter_map(author).collect();
        move |&text| author(text).is_none_or(|author| !theirs.contains(author))
    }

    /// One column for each class against the rest. `best` centres each and stretches those of rare classes,
    /// which trades a little accuracy for their recall.
    fn targets(&self, recipe: Recipe, texts: &[usize]) -> Array2<f32> {
        let mut shares = vec![0.0f32; self.labels.len()];
        texts.iter().for_each(|&text| shares[self.classes[text]] += 1.0 / texts.len() as f32);
        Array2::from_shape_fn((texts.len(), self.labels.len()), |(row, class)| {
            let is_member = f32::from(self.classes[texts[row]] == class);
            match recipe {
                Recipe::Paper => 2.0 * is_member - 1.0,
                Recipe::Best | Recipe::Words => {
                    (is_member - shares[class]) / (shares[class] * self.labels.len() as f32).max(1e-3).powf(BALANCE)
                }
            }
        })
    }
}
