"""Trains the small parser that ships, on the treebanks and the teacher's trees, and writes it quantised."""

import pickle
import random
import sys
import zlib
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

import graph
import noise
import sections
import treebank
from treebank import Labels, Sentence

# Trained on the treebanks alone, 48 hidden units, one layer or convolutions lose 0.8 to 2.5 of subject and object F1.
WIDTH, HIDDEN, ARC, RELATION = 64, 64, 48, 48
AFFIX_BUCKETS = 4096
OWN_VECTOR_FROM = 8  # rarer words are known by their MiniLM vector and their affixes
SILVER_SENTENCES = 30_000  # drawn afresh for each epoch
BATCH_WORDS = 700
INPUT_STEPS, ACTIVATION_STEPS = 21, 63


def affixes(key: str) -> list[int]:
    """Mirrors `syntax::network::embedding::affixes`."""
    parts = ("3" + key[-3:], "2" + key[-2:], "1" + key[-1:], "p" + key[:2])
    return [zlib.crc32(part.encode()) % AFFIX_BUCKETS for part in parts]


class Student(nn.Module):
    def __init__(self, work: Path, counts: Counter[str], labels: Labels) -> None:
        super().__init__()
        self.words = (work / "words.txt").read_text(encoding="utf-8").split("\n")
        self.ids = {word: i + 1 for i, word in enumerate(self.words)}
        self.own = {word: i + 2 for i, word in enumerate(w for w in self.words if counts[w] >= OWN_VECTOR_FROM)}
        self.counts = counts
        vectors = torch.from_numpy(np.load(work / "vectors.npy")[:, :256])
        self.pretrained = F.pad(vectors / vectors.std(), (0, 0, 1, 0))
        self.adapt = nn.Sequential(nn.Linear(256, 128, bias=False), nn.ReLU(), nn.Linear(128, WIDTH, bias=False))
        sizes = (len(self.own) + 2, AFFIX_BUCKETS, treebank.SHAPES)
        self.word, self.affix, self.shape = (
            nn.Embedding(n, WIDTH, _weight=torch.randn(n, WIDTH) * 0.03) for n in sizes
        )
        self.lstm = nn.ModuleList(nn.LSTM(n, HIDDEN, batch_first=True, bidirectional=True) for n in (WIDTH, 2 * HIDDEN))
        self.scorer = graph.TreeScorer(2 * HIDDEN, ARC, RELATION, labels)
        self.features = cache(self.describe)

    def describe(self, form: str) -> tuple[int, ...]:
        return self.describe_key(treebank.key(form), treebank.shape(form))

    def describe_key(self, key: str, shape: int) -> tuple[int, ...]:
        known = self.ids.get(key, 0)
        return known, self.own.get(key, min(known, 1)), shape, self.counts[key], *affixes(key)

    def lexical(self, features: Tensor) -> Tensor:
        pretrained = self.adapt(self.pretrained[features[..., 0]])
        return pretrained + self.word(features[..., 1]) + self.affix(features[..., 4:]).sum(-2)

    def forward(self, batch: list[Sentence], heads: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        features = torch.from_numpy(np.array([[self.features(w.form) for w in s] for s in batch]))
        if self.training:
            luck, count = torch.rand(features.shape[:2]), features[..., 3]
            features[..., 1][(luck < 6 / (6 + count)) & (features[..., 1] > 0)] = 1
            features[..., :2][luck < 0.004 + 0.2 / (2 + count)] = 0
        x = F.hardtanh(self.lexical(features) + self.shape(features[..., 2]))
        for lstm in self.lstm:
            x = lstm(self.thin(x))[0]
        return self.scorer(x, graph.mask_of(batch), heads)

    def thin(self, x: Tensor) -> Tensor:
        """Dropout with one mask for a whole sentence."""
        return x * F.dropout(torch.ones(x.shape[0], 1, x.shape[2]), 0.06, self.training)


def floats(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy().astype("<f4")


def quantise(weights: Tensor) -> list[np.ndarray]:
    """Bytes and a scale for each row, chosen so that no sum of products can overflow 16 bits."""
    rows = floats(weights)
    scale = 127 / np.abs(rows).max(1)
    while (over := np.abs(np.rint(rows * scale[:, None])).sum(1) * ACTIVATION_STEPS > 32767).any():
        scale[over] *= 0.99
    return [np.rint(rows * scale[:, None]).astype("i1"), (1 / (scale * ACTIVATION_STEPS)).astype("<f4")]


def export(model: Student, labels: Labels) -> None:
    known = model.lexical(torch.tensor([model.describe_key(word, 0) for word in model.words]))
    tables = (known, model.word.weight[:1], model.affix.weight, model.shape.weight)
    parts: list[np.ndarray | list[str]] = [labels.tags, labels.relations]
    parts += [np.rint(floats(table) * INPUT_STEPS).clip(-127, 127).astype("i1") for table in tables]
    for lstm in model.lstm:
        for direction in ("l0", "l0_reverse"):
            of = {
                name: getattr(lstm, f"{name}_{direction}") for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            }
            parts += [*quantise(of["weight_ih"]), *quantise(of["weight_hh"]), floats(of["bias_ih"] + of["bias_hh"])]
    scorer = model.scorer
    parts += [*quantise(scorer.project.weight), floats(scorer.project.bias), floats(4 * scorer.distance)]
    parts += [floats(scorer.leftward), floats(scorer.relation.weight.T), floats(scorer.relation.bias)]
    sections.write("parser.bin", parts)


def main(data: Path, work: Path, epochs: int) -> None:
    random.seed(0)
    torch.manual_seed(0)
    gold = treebank.load(data, "train")
    silver: list[Sentence] = pickle.loads((work / "silver.pickle").read_bytes())
    labels = Labels(gold)
    model = Student(work, Counter(treebank.key(w.form) for s in gold + silver for w in s), labels)
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True)

    def draw() -> list[list[Sentence]]:
        rough = noise.roughen(gold + random.sample(silver, min(SILVER_SENTENCES, len(silver))))
        return list(graph.batches(random.sample(rough, len(rough)), BATCH_WORDS, exact=True))

    done, steps = 0, epochs * len(draw())

    def step() -> None:
        nonlocal done
        done += 1
        optimiser.param_groups[0]["lr"] = 5e-3 * max(min(done / 200, 1.3 * (1 - done / steps), 1), 0.005)
        nn.utils.clip_grad_norm_(model.lstm.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()

    held_out = list(graph.batches(treebank.load(data, "dev")[::3], 1000, exact=True))
    for _ in range(epochs):
        graph.fit(model, draw(), labels, step)
        graph.report(model, held_out, labels)
    torch.save(model.state_dict(), work / "student.pt")
    export(model, labels)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
