"""Builds the word list with frequencies and lemmas, and the thesaurus of vectors and WordNet relations."""

import sys
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

import sections
import treebank
from teacher import ENCODER
from wordnet import WordNet

WITH_VECTORS = 40_000
DIMENSIONS = 96
LEVELS = 15
SPELLED_RIGHT, PERSON, PROPER_NAME = 1, 2, 4
PARTS = {"NOUN": "n", "VERB": "v", "ADJ": "a"}


def book_counts() -> dict[str, int]:
    rows = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text(encoding="utf-8-sig").splitlines()
    return {word: int(count) for word, count in map(str.split, rows) if word.isalpha()}


def embed(words: list[str]) -> np.ndarray:
    """MiniLM's vector of each word alone, on its principal axes."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    pieces = tokenizer(words)["input_ids"]
    vectors = torch.zeros(len(words), 384)
    with torch.no_grad():
        for length in set(map(len, pieces)):
            for rows in torch.tensor([i for i, p in enumerate(pieces) if len(p) == length]).split(256):
                vectors[rows] = encoder(torch.tensor([pieces[i] for i in rows])).last_hidden_state.mean(1)
    centred = torch.nn.functional.normalize(vectors).numpy()
    centred -= centred.mean(0)
    return np.asarray(centred @ np.linalg.svd(centred, full_matrices=False)[2].T)


def main(data: Path, work: Path) -> None:
    wordnet, books = WordNet(), book_counts()
    tokens = [w for sentence in treebank.load(data, "train") for w in sentence]
    seen = Counter(treebank.key(w.form) for w in tokens)
    in_books = sum(books.values())
    # Books lack the first and second person of essays; the treebanks lack rare words.
    share = {
        word: 0.7 * books.get(word, 0) / in_books + 0.3 * max(seen[word] - 1, 0) / len(tokens)
        for word in {*books, *(w for w, n in seen.items() if n > 1 and " " not in w)}
    }
    words = sorted(share, key=lambda word: (-share[word], word))
    ids = {word: i for i, word in enumerate(words)}

    annotated: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for w in tokens:
        if w.lemma != "_":
            annotated[treebank.key(w.form), w.tag.split("|")[0].replace("AUX", "VERB")][w.lemma.lower()] += 1

    def lemma(word: str, upos: str) -> int:
        attested = [found for found, n in annotated.get((word, upos), Counter()).most_common(1) if n > 1]
        guesses = [*attested, wordnet.lemma(word, PARTS[upos]) or ""]
        return next((ids[guess] for guess in guesses if guess in ids), -1)

    as_name = Counter(treebank.key(w.form) for w in tokens if w.tag.startswith("PROPN"))
    people = wordnet.people()
    flags = [
        SPELLED_RIGHT * (w in books or seen[w] >= 12 or any(w in senses for senses in wordnet.senses.values()))
        + PERSON * (w in people)
        + PROPER_NAME * (as_name[w] * 2 > seen[w])
        for w in words
    ]
    lemmas = np.array([[lemma(word, upos) for upos in PARTS] for word in words], "<i4")
    # Zero stands for a word that is its own lemma, which keeps the table small when packed.
    lemmas = np.where(lemmas == np.arange(len(words))[:, None], 0, np.where(lemmas < 0, -1, lemmas + 1)).astype("<i4")
    rarity = np.array([round(-10 * np.log(share[w])) for w in words], "u1")
    sections.write("lexicon.bin", [words, rarity, np.array(flags, "u1"), lemmas])

    vectors = embed(words[:WITH_VECTORS])
    np.save(work / "vectors.npy", vectors)
    (work / "words.txt").write_text("\n".join(words[:WITH_VECTORS]), encoding="utf-8")
    kept = vectors[:, :DIMENSIONS]
    quantised = np.rint(kept * LEVELS / np.abs(kept).max(1, keepdims=True)).astype("i1")
    relations = wordnet.relations()
    related = [
        sorted(
            (ids[other], kind) for other, kind in relations[word].items() if ids.get(other, len(words)) < WITH_VECTORS
        )
        for word in words[:WITH_VECTORS]
    ]
    starts = np.cumsum([0, *map(len, related)]).astype("<u4")
    links = np.array([link for row in related for link in row])
    sections.write("thesaurus.bin", [quantised, starts, links[:, 0].astype("<u2"), links[:, 1].astype("u1")])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
