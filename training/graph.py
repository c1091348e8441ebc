"""What teacher and student share: a graph-based tree scorer, its loss and its training loop."""

import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from treebank import Labels, Sentence

REACH = 16  # arcs longer than this share one distance bias


class TreeScorer(nn.Module):
    """Scores tags, heads and relations from word vectors. A word that heads itself is a root."""

    def __init__(self, width: int, arc: int, relation: int, labels: Labels) -> None:
        super().__init__()
        self.sizes = [len(labels.tags), arc, arc, relation, relation]
        self.project = nn.Linear(width, sum(self.sizes))
        self.distance = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.leftward = nn.Parameter(torch.zeros(relation))
        self.relation = nn.Linear(relation, len(labels.relations))

    def forward(self, x: Tensor, mask: Tensor, heads: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        tags, seeks, offers, as_child, as_head = self.project(x).split(self.sizes, -1)
        place = torch.arange(x.shape[1])
        gap = (place[None, :] - place[:, None]).clamp(-REACH, REACH) + REACH
        arcs = seeks @ offers.transpose(1, 2) + 4 * self.distance[gap]
        arcs = arcs.masked_fill(~mask[:, None, :], -1e4)
        heads = arcs.argmax(-1) if heads is None else heads.clamp(min=0)
        of_head = as_head.gather(1, heads[..., None].expand_as(as_head))
        side = torch.sign(place - heads)[..., None] * self.leftward
        return tags, arcs, self.relation(F.relu(as_child + of_head + side))


def pad(rows: Iterable[list[int]], filler: int = 0) -> Tensor:
    listed = list(rows)
    width = max(map(len, listed))
    return torch.tensor([row + [filler] * (width - len(row)) for row in listed])


def mask_of(batch: list[Sentence]) -> Tensor:
    lengths = torch.tensor([len(s) for s in batch])
    return torch.arange(int(lengths.max()))[None, :] < lengths[:, None]


def answers(batch: list[Sentence], labels: Labels) -> tuple[Tensor, Tensor, Tensor]:
    return (
        pad(([labels.tag(w) for w in s] for s in batch), -100),
        pad(([w.head if w.head >= 0 else i for i, w in enumerate(s)] for s in batch), -100),
        pad(([labels.relation(w) for w in s] for s in batch), -100),
    )


def batches(sentences: list[Sentence], words: int, exact: bool = False) -> Iterator[list[Sentence]]:
    """Sentences of like length together; of one length if `exact`, which an unpadded LSTM needs."""
    batch: list[Sentence] = []
    for sentence in sorted(sentences, key=len):
        if batch and (len(batch) * len(sentence) >= words or (exact and len(batch[0]) != len(sentence))):
            yield batch
            batch = []
        batch.append(sentence)
    yield batch


def fit(model: nn.Module, epoch: list[list[Sentence]], labels: Labels, step: Callable[[], None]) -> None:
    model.train()
    random.shuffle(epoch)
    started, typical = time.time(), sum(len(s) for b in epoch for s in b) / len(epoch)
    for batch in epoch:
        gold = answers(batch, labels)
        pairs = zip(model(batch, gold[1]), gold, strict=True)
        losses = [F.cross_entropy(scores.flatten(0, 1), right.flatten(), reduction="sum") for scores, right in pairs]
        (torch.stack(losses).sum() / typical).backward()
        step()
    print(f"{typical * len(epoch):.0f} words in {time.time() - started:.0f} s", end="  ", file=sys.stderr)


def report(model: nn.Module, held_out: Iterable[list[Sentence]], labels: Labels) -> None:
    model.eval()
    right, total = torch.zeros(3), 0
    with torch.no_grad():
        for batch in held_out:
            gold = answers(batch, labels)
            tag, head, relation = (s.argmax(-1) == g for s, g in zip(model(batch, None), gold, strict=True))
            right += torch.stack([tag.sum(), head.sum(), (head & relation).sum()])
            total += sum(map(len, batch))
    print("tags {:.2f} UAS {:.2f} LAS {:.2f}".format(*(100 * right / total)), file=sys.stderr, flush=True)
