use super::*;

fn installed() -> Encoder {
    let folder = std::env::var_os("ESSAYLENS_ENCODER_DIR").expect("ESSAYLENS_ENCODER_DIR names an installed encoder");
    Encoder::open(Path::new(&folder)).unwrap()
}

/// The logarithms are those of `transformers` 5.17, in floats. Ours multiplies bytes, which moves them a little.
#[test]
#[ignore = "needs the encoder"]
fn inferences_are_those_of_the_reference_implementation() {
    let encoder = installed();
    for (premise, hypothesis, expected) in [
        ("The ferry leaves the island at dawn.", "A boat departs early in the morning.", [-7.74, -0.007, -4.959]),
        ("The company lost a lot of money.", "The company did not lose any money.", [0.0, -9.236, -8.111]),
        ("My aunt keeps bees behind her house.", "Honey is expensive this year.", [-3.678, -5.801, -0.029]),
        (
            "The lecturer says that the fields were watered from a spring, so the drought hardly mattered. \
            She adds that 1,200 sacks of maize (about 40%) were still in Kessa's storerooms.",
            "The town had enough food.",
            [-4.709, -3.6, -0.037],
        ),
        (
            "the larvae is blind so can not see the signel of other",
            "The larvae signal to each other with light.",
            [-0.016, -6.108, -4.275],
        ),
        ("Prices rose.", "Prices rose.", [-7.572, -0.004, -5.638]),
    ] {
        let found = encoder.infer(premise, hypothesis);
        for (own, expected) in [found.contradiction, found.entailment, found.neutral].into_iter().zip(expected) {
            assert!((own - expected).abs() < 0.5, "{premise}: {found:?}");
        }
    }
}

#[test]
#[ignore = "needs the encoder"]
fn texts_of_any_length_are_read() {
    let encoder = installed();
    let long = "The ferry leaves the island at dawn. ".repeat(60);
    assert!(encoder.infer(&long, "A boat departs.").entailment.exp() > 0.9);
    for (premise, hypothesis) in [("", ""), ("", &long[..]), (&long, &long), ("[SEP] 好", "😀")] {
        assert!(encoder.infer(premise, hypothesis).entailment <= 0.0);
    }
}
