"""Builds the table of how much likelier than chance one class of word is to follow another."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

import sections
import treebank
from wordnet import WordNet

OWN_CLASS = 200  # the commonest words are each a class
ENDINGS = ("ing", "ed", "ly", "s", "")
UNKNOWN = OWN_CLASS + 8 * len(ENDINGS)
STEPS = 16


def main(data: Path, work: Path) -> None:
    wordnet = WordNet()
    words = (work / "words.txt").read_text(encoding="utf-8").split("\n")

    def word_class(word: str) -> int:
        parts = sum(1 << bit for bit, part in enumerate("nva") if wordnet.lemma(word, part))
        return OWN_CLASS + 8 * next(i for i, ending in enumerate(ENDINGS) if word.endswith(ending)) + parts

    classes = {word: rank if rank < OWN_CLASS else word_class(word) for rank, word in enumerate(words)}
    pairs = np.zeros((UNKNOWN + 1, UNKNOWN + 1))
    keys = (treebank.key(w.form) for sentence in treebank.load(data, "train") for w in sentence)
    for first, second in pairwise(classes.get(key, UNKNOWN) for key in keys):
        pairs[first, second] += 1
    by_chance = np.outer(pairs.sum(1), pairs.sum(0)) / pairs.sum()
    association = np.rint(STEPS * np.log((pairs + 0.5) / (by_chance + 0.5)).clip(-4, 3))
    sections.write("fluency.bin", [np.array(list(classes.values()), "u1"), association.astype("i1")])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
