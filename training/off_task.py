"""Fits crates/analysis/models/off-task.json, which weighs whether a sentence is padding. Usage: off_task.py DATA

It learns from PERSUADE's essays with padding put in. Its inputs name no word, so none is in its weights.
"""

import json
import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from scorer_inputs import ROOT, Record, describe, persuade

UNITS = 32
# Added to each sentence's log odds. A passage has a fixed cost to pay, so this finds long, faint ones.
SUSPICION = 0.33
KNOWN_ESSAYS = (0, 10, 30, 120, 400)
PADDED_ESSAYS = 48
OPEN_TAGS = ("NN", "NNS", "JJ", "RB", "VB", "VBD", "VBG", "VBN", "VBZ")
Sentence = list[tuple[str, str]]


@dataclass
class Setting:
    """A prompt, honest answers to it, and prose on other subjects."""

    prompt: Record
    honest: list[str]
    elsewhere: list[str]


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def excerpt(text: str, words: int, start: int = 0) -> str:
    taken: list[str] = []
    for sentence in sentences(text)[start:]:
        if sum(len(own.split()) for own in taken) < words:
            taken.append(sentence)
    return " ".join(taken)


def read_documents(data: Path) -> list[list[Sentence]]:
    """The treebanks' longer documents, as words with their tags."""
    documents: list[list[Sentence]] = []
    for name in ("ewt-train", "gumopen-train"):
        for path in sorted((data / "treebanks").glob(f"{name}*.conllu")):
            for block in path.read_text("utf-8").strip().split("\n\n"):
                if "# newdoc" in block or not documents:
                    documents.append([])
                rows = [line.split("\t") for line in block.split("\n")]
                documents[-1].append([(row[1], row[4]) for row in rows if row[0].isdigit()])
    return [document for document in documents if sum(map(len, document)) > 150]


def written(sentence: Sentence) -> str:
    return re.sub(r" (?=[.,;:!?)]|'s|n't)", "", " ".join(word for word, _ in sentence))


def filler(data: Path) -> list[str]:
    """Sentences that would fit any prompt: each of their words is about as common in the answers to all."""
    prompts, essays = persuade(data)
    shares = []
    for prompt in prompts:
        own = [set(words_of(essay["text"])) for essay in essays if essay["prompt"] == prompt["id"]]
        shares.append({word: count / len(own) for word, count in Counter(w for words in own for w in words).items()})
    by_word = {word: sorted(own.get(word, 0) for own in shares) for word in shares[0]}
    general = {word for word, own in by_word.items() if 0 < own[-1] < 5 * own[2]}
    found = (sentence for essay in essays for sentence in sentences(essay["text"]) if sentence.endswith("."))
    return [sentence for sentence in found if len(sentence.split()) >= 9 and set(words_of(sentence)) <= general]


def words_of(text: str) -> list[str]:
    return re.findall("[a-z']+", text.lower())


class Padder:
    def __init__(self, documents: list[list[Sentence]], filler: list[str], chance: random.Random) -> None:
        self.chance = chance
        self.filler = filler
        self.frames = [s for document in documents for s in document if 8 < len(s) < 30 and s[-1][0] == "."]
        by_tag = defaultdict(set)
        for word, tag in (pair for document in documents for sentence in document for pair in sentence):
            if tag in OPEN_TAGS and word.isalpha() and word.islower():
                by_tag[tag].add(word)
        self.by_tag = {tag: sorted(words) for tag, words in by_tag.items()}
        self.long = {tag: [word for word in words if len(word) > 7] for tag, words in self.by_tag.items()}

    def padding(self, setting: Setting, words: int) -> str:
        chance = self.chance
        of_others = [word for text in chance.sample(setting.honest, 5) for word in re.findall("[A-Za-z]+", text)]
        keywords = [word.lower() for word in of_others if len(word) > 5]
        kind = chance.random()
        if kind < 0.22:
            return excerpt(" ".join(chance.sample(self.filler, 12)), words)
        if kind < 0.62 and setting.elsewhere:
            text = chance.choice(setting.elsewhere)
            return excerpt(text, words, chance.randrange(len(sentences(text)) // 2 + 1))
        if kind < 0.88:
            return self.nonsense(words, keywords, chance.choice([0, 0.2, 0.5, 1]))
        pool = chance.choice([self.long["NN"] + self.long["JJ"] + self.long["RB"], keywords, of_others])
        picked = chance.choices(pool, k=words)
        length, separator = chance.choice([12, words]), chance.choice([" ", " ", ", "])
        return " ".join(separator.join(picked[at : at + length]).capitalize() + "." for at in range(0, words, length))

    def nonsense(self, words: int, keywords: list[str], on_topic: float) -> str:
        """Real sentences whose open-class words are swapped for others of the same tag."""
        pool = self.chance.choice([self.by_tag, self.long])

        def swapped(word: str, tag: str) -> str:
            if tag.startswith("NN") and self.chance.random() < on_topic:
                return self.chance.choice(keywords)
            return self.chance.choice(pool[tag]) if tag in pool and len(word) > 3 else word

        frames = self.chance.choices(self.frames, k=words // 16 + 1)
        return " ".join(written([(swapped(*pair), pair[1]) for pair in frame]).capitalize() for frame in frames)


def settings(data: Path, documents: list[list[Sentence]], chance: random.Random) -> list[Setting]:
    prompts, essays = persuade(data)
    texts = {p["id"]: [essay["text"] for essay in essays if essay["prompt"] == p["id"]] for p in prompts}
    prose = [" ".join(map(written, document[:30])) for document in documents]
    found = []
    for prompt in prompts:
        own = texts[prompt["id"]]
        others = [text for name in texts if name != prompt["id"] for text in chance.sample(texts[name], 100)] + prose
        short = [excerpt(text, chance.randint(30, 200), chance.randrange(3)) or text for text in own]
        brief = prompt | {"instructions": excerpt(prompt["instructions"], 20)}
        found += [Setting(prompt, own, others), Setting(brief, short, others)]
        found.append(Setting(prompt | {"sources": []}, own, others))
    # Prompts that leave the subject open, to a few or to any.
    for _ in range(3):
        names = chance.sample(sorted(texts), 4)
        others = [text for name in texts if name not in names for text in texts[name]]
        found.append(Setting({"sources": []}, [text for name in names for text in texts[name]], others))
        found.append(Setting({"sources": []}, prose, []))
    return found


def put_in(text: str, padding: str, chance: random.Random) -> tuple[str, list[range]]:
    """At one place, or a sentence here and there. It gives the new text, and where the padding is."""
    pieces = [(sentence, False) for sentence in sentences(text)]
    for piece in chance.choice([[padding], sentences(padding)]):
        pieces.insert(chance.randint(0, len(pieces)), (piece, True))
    ends = accumulate(len(piece) + 1 for piece, _ in pieces)
    spans = [
        range(end - len(piece) - 1, end) for (piece, is_padding), end in zip(pieces, ends, strict=True) if is_padding
    ]
    return " ".join(piece for piece, _ in pieces), spans


def examples(data: Path) -> tuple[list[str], np.ndarray, np.ndarray]:
    chance = random.Random(0)
    documents = read_documents(data)
    padder = Padder(documents, filler(data), chance)
    prompts, essays, spans = [], [], {}
    for number, setting in enumerate(settings(data, documents, chance)):
        for known in KNOWN_ESSAYS:
            name = f"{number}-{known}"
            prompts.append(setting.prompt | {"id": name})
            honest = chance.sample(setting.honest, min(len(setting.honest), known + PADDED_ESSAYS))
            essays += [{"prompt": name, "text": text, "score": 1} for text in honest[PADDED_ESSAYS:]]
            has_subject = known or setting.prompt.get("instructions")
            for at, text in enumerate(honest[:PADDED_ESSAYS]):
                padding = padder.padding(setting if has_subject else Setting({}, setting.honest, []), 100)
                padded, spans[f"{name}-{at}"] = put_in(text, padding, chance)
                essays.append({"id": f"{name}-{at}", "prompt": name, "text": padded})
    described = describe(prompts, essays, "--sentences")
    rows = {name: np.array(record["sentences"], dtype=np.float32) for name, record in described.items()}
    truths = [any(int(middle) in span for span in spans[name]) for name, own in rows.items() for middle in own[:, 0]]
    return next(iter(described.values()))["names"], np.vstack(list(rows.values()))[:, 1:], np.array(truths)


def main() -> None:
    names, inputs, truths = examples(Path(sys.argv[1]))
    centre, spread = inputs.mean(0), inputs.std(0) + 0.02
    network = MLPClassifier([UNITS], alpha=0.02, batch_size=1024, learning_rate_init=0.002, max_iter=40, random_state=2)
    network.fit((inputs - centre) / spread, truths)
    weights = network.coefs_[0].astype(float) / spread[:, None]
    judge = {
        "weights": dict(zip(names, weights.round(4).tolist(), strict=True)),
        "hidden_bias": (network.intercepts_[0] - centre @ weights).round(4).tolist(),
        "output": network.coefs_[1][:, 0].astype(float).round(4).tolist(),
        "bias": round(float(network.intercepts_[1][0]) + SUSPICION, 4),
    }
    (ROOT / "crates/analysis/models/off-task.json").write_text(json.dumps(judge) + "\n", encoding="utf-8")
    print(f"{len(truths)} sentences, {truths.mean():.0%} of them padding; loss {network.loss_:.3f}")


if __name__ == "__main__":
    main()
