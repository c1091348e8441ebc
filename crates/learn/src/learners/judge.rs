//! A small network that turns named numbers into a probability. `training/judges.py` fits and writes it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::Deserialize;

use crate::kernels::Cpu;

const HIDDEN: usize = 32;
const LANES: usize = 8;
const MOST_INPUTS: usize = 128;

/// Numbers that know their names, so that weights cannot be matched with the wrong ones.
pub trait Inputs {
    fn names() -> Vec<&'static str>;
    fn each(&self, visit: &mut impl FnMut(f32));
}

/// Declares a struct of `f32` fields that is [`Inputs`].
#[macro_export]
macro_rules! inputs {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$about:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name { $($(#[$about])* pub $field: f32,)* }

        impl $crate::learners::Inputs for $name {
            fn names() -> Vec<&'static str> {
                vec![$(stringify!($field)),*]
            }

            #[inline]
            fn each(&self, visit: &mut impl FnMut(f32)) {
                [$(self.$field),*].into_iter().for_each(visit);
            }
        }
    };
}

impl<A: Inputs, B: Inputs> Inputs for (A, B) {
    fn names() -> Vec<&'static str> {
        [A::names(), B::names()].concat()
    }

    #[inline]
    fn each(&self, visit: &mut impl FnMut(f32)) {
        self.0.each(visit);
        self.1.each(visit);
    }
}

impl<A: Inputs, B: Inputs, C: Inputs> Inputs for (A, B, C) {
    fn names() -> Vec<&'static str> {
        [A::names(), B::names(), C::names()].concat()
    }

    #[inline]
    fn each(&self, visit: &mut impl FnMut(f32)) {
        self.0.each(visit);
        self.1.each(visit);
        self.2.each(visit);
    }
}

/// One hidden layer of rectified units.
pub struct Judge<I> {
    pub name: &'static str,
    /// For each input.
    weights: Vec<[f32; HIDDEN]>,
    hidden_bias: [f32; HIDDEN],
    output: [f32; HIDDEN],
    bias: f32,
    inputs: PhantomData<fn(I)>,
}

/// An input that it does not name counts for nothing, so the default always answers one half.
#[derive(Clone, Default, Deserialize)]
pub struct StoredJudge {
    weights: BTreeMap<String, [f32; HIDDEN]>,
    hidden_bias: [f32; HIDDEN],
    output: [f32; HIDDEN],
    bias: f32,
}

impl<I: Inputs> Judge<I> {
    pub fn new(name: &'static str, mut stored: StoredJudge) -> Result<Self, String> {
        let weights = I::names().into_iter().map(|input| stored.weights.remove(input).unwrap_or_default()).collect();
        if let Some(unknown) = stored.weights.keys().next() {
            return Err(format!("the judge `{name}` was fitted on `{unknown}`, which this release does not measure"));
        }
        let StoredJudge { hidden_bias, output, bias, .. } = stored;
        Ok(Self { name, weights, hidden_bias, output, bias, inputs: PhantomData })
    }

    /// In thousandths, so that platforms whose `exp` differs in the last bit agree.
    pub fn probability(&self, inputs: &I) -> f32 {
        ((1000.0 / (1.0 + f64::from(-self.log_odds(inputs)).exp())).round() / 1000.0) as f32
    }

    pub fn log_odds(&self, inputs: &I) -> f32 {
        let mut values = [0.0; MOST_INPUTS];
        let mut count = 0;
        inputs.each(&mut |value| {
            values[count] = value;
            count += 1;
        });
        Cpu::detect().vectorised(
            #[inline(always)]
            || {
                let mut hidden = self.hidden_bias;
                for (value, row) in values.iter().zip(&self.weights) {
                    for unit in 0..HIDDEN {
                        hidden[unit] += value * row[unit];
                    }
                }
                // In fixed lanes, so that every processor adds in the same order.
                let mut lanes = [0.0; LANES];
                for unit in 0..HIDDEN {
                    lanes[unit % LANES] += hidden[unit].max(0.0) * self.output[unit];
                }
                self.bias + lanes.iter().sum::<f32>()
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    inputs! {
        pub struct Weather {
            rain,
            wind,
        }
    }

    fn reading(input: &str) -> Result<Judge<Weather>, String> {
        let first_unit = std::array::from_fn(|unit| f32::from(unit == 0));
        let weights = [(input.to_owned(), first_unit)].into();
        Judge::new("storm", StoredJudge { weights, output: first_unit, bias: -1.0, ..StoredJudge::default() })
    }

    #[test]
    fn weights_go_with_the_input_of_their_name() {
        let judge = reading("wind").unwrap();
        assert_eq!(judge.probability(&Weather { rain: 9.0, wind: 3.0 }), 0.881);
        assert_eq!(judge.probability(&Weather { rain: 9.0, wind: -3.0 }), 0.269);
        assert!(reading("hail").is_err_and(|refusal| refusal.contains("`hail`")));
    }
}
