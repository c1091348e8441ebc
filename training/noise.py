"""Learners' errors, put into annotated sentences without changing who does what to whom."""

import random

import treebank
from treebank import Sentence, Word

WRONG_AGREEMENT = {"is": "are", "are": "is", "was": "were", "were": "was", "has": "have", "does": "do"}
SOUNDS_ALIKE = {"their": "there", "there": "their", "too": "to", "than": "then", "where": "were", "affect": "effect"}


def without(sentence: Sentence, dropped: set[int]) -> Sentence:
    dropped = dropped - {w.head for w in sentence}
    kept = {old: new for new, old in enumerate(i for i in range(len(sentence)) if i not in dropped)}
    return [sentence[i]._replace(head=kept.get(sentence[i].head, -1)) for i in kept] or sentence


def misinflect(word: Word) -> Word:
    form = word.form.lower()
    if form in WRONG_AGREEMENT or form in SOUNDS_ALIKE:
        return word._replace(form=(WRONG_AGREEMENT | SOUNDS_ALIKE)[form])
    if word.tag in ("VERB|VBZ", "NOUN|NNS") and word.lemma != "_":
        return word._replace(form=word.lemma, tag=word.tag.replace("VBZ", "VBP").replace("NNS", "NN"))
    if word.tag == "VERB|VBP" and form != "have" and form[-1] not in "shoyx":
        return word._replace(form=word.form + "s", tag="VERB|VBZ")
    return word


def as_learner(sentence: Sentence) -> Sentence:
    careless = {
        i for i, w in enumerate(sentence) if w.form.lower() in ("a", "an", "the", ",") and random.random() < 0.4
    }
    return [misinflect(w) if random.random() < 0.3 else w for w in without(sentence, careless)]


def run_on(first: Sentence, second: Sentence) -> Sentence:
    if first[-1].form in (".", "!", "?"):
        comma = [*first[:-1], first[-1]._replace(form=",", tag="PUNCT|,")]
        first = comma if random.random() < 0.3 else without(first, {len(first) - 1})
        if not second[0].tag.startswith("PROPN") and second[0].form != "I" and random.random() < 0.8:
            second = [second[0]._replace(form=second[0].form.lower()), *second[1:]]
    return treebank.join(first, second)


def roughen(sentences: list[Sentence]) -> list[Sentence]:
    """The same sentences, a fresh share of them joined, uncased or written as a learner would."""
    result: list[Sentence] = []
    for sentence in sentences:
        if random.random() < 0.12:
            sentence = as_learner(sentence)
        if random.random() < 0.05:
            sentence = [w._replace(form=w.form.lower()) for w in sentence]
        unfinished = bool(result) and result[-1][-1].form[-1].isalnum()
        if result and len(result[-1]) + len(sentence) < 70 and random.random() < (0.25 if unfinished else 0.06):
            result[-1] = run_on(result[-1], sentence)
        else:
            result.append(sentence)
    return result
