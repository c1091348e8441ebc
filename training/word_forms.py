"""The other forms of a word: its inflections, and its kin in other parts of speech."""

import os
from collections import defaultdict

import lemminflect

from wordnet import DERIVATION, WordNet

# In the order of `FORMS` in the product's `errors/words.rs`.
FORMS = ("VB", "VBZ", "VBD", "VBN", "VBG", "NN", "NNS", "ADJ", "ADV", "NOUN", "VERB")
PARTS = {"ADJ": "a", "ADV": "r", "NOUN": "n", "VERB": "v"}
Forms = dict[str, dict[str, str]]


def inflections(word: str, ranks: dict[str, int]) -> dict[str, str]:
    found = {}
    for part in ("VERB", "NOUN"):
        lemmas = lemminflect.getAllLemmas(word, part).get(part, ())
        if lemma := min((lemma for lemma in lemmas if lemma in ranks), key=ranks.__getitem__, default=None):
            spellings = lemminflect.getAllInflections(lemma, part)
            for form, own in spellings.items():
                known = [spelling for spelling in own if spelling in ranks]
                # A mass noun's plural is listed as the noun itself.
                found[form] = next((s for s in known if form != "NNS" or s != lemma), "")
            if part == "VERB":
                found.setdefault("VBN", found.get("VBD", ""))
    return {form: spelling for form, spelling in found.items() if spelling and form in FORMS}


def derivations(ranks: dict[str, int]) -> Forms:
    """For each word and part of speech, the commonest kin that is mainly of that part and looks like it."""
    wordnet = WordNet()
    kin = defaultdict(set)
    for one, other, kind in wordnet.links():
        is_alike = len(os.path.commonprefix([one, other])) >= max(3, min(len(one), len(other)) - 3)
        if kind == DERIVATION and one != other and one in ranks and other in ranks and is_alike:
            kin[one].add(other)
            kin[other].add(one)
    people = wordnet.people()

    def main_part(word: str) -> str:
        return max(PARTS, key=lambda part: len(wordnet.senses[PARTS[part]].get(word, ())))

    found: Forms = defaultdict(dict)
    for word, others in kin.items():
        for other in sorted(others - people, key=ranks.__getitem__, reverse=True):
            if not other.endswith(("ing", "ed")):
                found[word][main_part(other)] = other
    found["well"]["ADJ"], found["good"]["ADV"] = "good", "well"
    return found


def of(words: list[str]) -> Forms:
    ranks = {word: rank for rank, word in enumerate(words)}
    derived = derivations(ranks)
    return {word: derived.get(word, {}) | inflections(word, ranks) for word in words}
