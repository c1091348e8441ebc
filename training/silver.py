"""Has the teacher parse open text, so that the student learns from more than the treebanks hold."""

import json
import pickle
import random
import re
import sys
from pathlib import Path

import torch

import graph
import treebank
from teacher import Teacher
from treebank import Labels, Sentence, Word
from wordnet import WordNet

WORDS_FROM = {"humanities": 650_000, "medical": 150_000}
TOKEN = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|can(?=not\b)|(?:\w\.){2,}|\d+(?:[.,:]\d+)+|\w+|\.{3}|\S")


def tokens(text: str) -> Sentence:
    return [Word(form) for form in TOKEN.findall(text.translate(treebank.TYPOGRAPHY))]


def open_text(data: Path) -> list[Sentence]:
    found = [tokens(e[0].upper() + e[1:] + ("" if e[-1] in ".!?" else ".")) for e in WordNet().examples()]
    found = [s for s in found if len(s) > 4]
    for name, budget in WORDS_FROM.items():
        texts = (json.loads(line)["text"] for line in (data / "l1" / f"{name}.jsonl").open(encoding="utf-8"))
        # Brackets in academic prose are mostly citations, which essays lack.
        plain = (re.sub(r" ?[(\[][^()\[\]]*\d[^()\[\]]*[)\]]", "", text) for text in texts)
        sentences = [tokens(s) for text in plain for s in re.split(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z])|\n", text)]
        random.shuffle(sentences)
        for sentence in (s for s in sentences if 4 < len(s) <= 45):
            budget -= len(sentence)
            if budget > 0:
                found.append(sentence)
    return found


def main(data: Path, work: Path) -> None:
    random.seed(0)
    labels = Labels(treebank.load(data, "train"))
    model = Teacher(labels).eval()
    model.load_state_dict(torch.load(work / "teacher.pt"))
    parsed = []
    with torch.no_grad():
        for batch in graph.batches(open_text(data), 800):
            best = (scores.argmax(-1).tolist() for scores in model(batch, None))
            for sentence, tags, heads, relations in zip(batch, *best, strict=True):
                heads = [-1 if head == i else head for i, head in enumerate(heads[: len(sentence)])]
                if -1 in heads:
                    rows = zip(sentence, tags, heads, relations, strict=False)
                    parsed.append([Word(w.form, "_", labels.tags[t], h, labels.relations[r]) for w, t, h, r in rows])
    (work / "silver.pickle").write_bytes(pickle.dumps(parsed))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
