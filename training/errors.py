"""Trains the tagger of language errors on edited text with errors put in, and writes it with its word tables.

python errors.py DATA WORK ADDRESSES BINARY EPOCHS
"""

import itertools
import random
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

import edited_text
import sections
import slips
import treebank
import word_forms
from student import ACTIVATION_STEPS, HIDDEN, INPUT_STEPS, WIDTH, floats, quantise
from treebank import Sentence

VOCABULARY = 24_000
OWN_VECTORS = 5_000  # rarer words are known only by what other tables say of them
ENDINGS = ("s", "ed", "ing", "ly", "")  # stand for the words outside the vocabulary
NEIGHBOURS = 72  # the commonest words, whose company describes the others
LAYERS = 3
MOST_MENDS = 256
BATCH_WORDS = 2500
DIRECTIONS = ("l0", "l0_reverse")
LOWER, CAPITALISED = 0, 1
WORD_LISTS = [Path(f"/usr/share/dict/{name}-english-large") for name in ("american", "british")]


class Vocabulary:
    def __init__(self) -> None:
        self.words = sections.read("lexicon.bin")[0].decode().split("\n")[:VOCABULARY]
        self.ids = {word: rank for rank, word in enumerate(self.words)}
        self.forms = word_forms.of(self.words)

    def id(self, form: str) -> int:
        """Mirrors `row` in the parser's `network/tagger.rs`."""
        key = treebank.key(form)
        key = "00" if key[:1].isdigit() and key != "1" else "a" if key == "an" else key
        return self.ids.get(key, VOCABULARY + next(n for n, end in enumerate(ENDINGS) if key.endswith(end)))

    def company(self) -> np.ndarray:
        """How much more often than by chance each of the commonest words comes just before and just after a word."""
        counts = np.zeros((2, VOCABULARY, NEIGHBOURS))
        totals = np.ones((2, VOCABULARY))
        common = {word: n for n, word in enumerate([word for word in self.words if word.isalpha()][:NEIGHBOURS])}
        pairs = (files("symspellpy") / "frequency_bigramdictionary_en_243_342.txt").read_text(encoding="utf-8-sig")
        for first, second, count in map(str.split, pairs.splitlines()):
            for side, (word, other) in enumerate(((first, second), (second, first))):
                if word in self.ids:
                    totals[side, self.ids[word]] += int(count)
                    if other in common:
                        counts[side, self.ids[word], common[other]] += int(count)
        by_chance = counts.sum(1, keepdims=True) / totals.sum(1)[:, None, None]
        return np.hstack(list(np.log1p(counts / totals[..., None] / np.maximum(by_chance, 1e-3))))

    def described(self) -> Tensor:
        """For each row, the parser's vector, the thesaurus's, the word's company and which forms it is."""
        parser = sections.read("parser.bin")
        known, affixes = (np.frombuffer(parser[n], "i1").reshape(-1, WIDTH) / INPUT_STEPS for n in (2, 4))
        meaning = np.frombuffer(sections.read("thesaurus.bin")[0], "i1").reshape(len(known), -1)[:VOCABULARY] / 12
        forms = [[self.forms[word].get(form) for form in word_forms.FORMS] for word in self.words]
        is_form = [[own == word for own in row] for word, row in zip(self.words, forms, strict=True)]
        has_form = [[own is not None for own in row] for row in forms]
        table = np.hstack([known[:VOCABULARY], meaning, self.company(), is_form, has_form])
        rare = range(VOCABULARY // 2, VOCABULARY)
        unknown = [table[[n for n in rare if self.words[n].endswith(end)]].mean(0) for end in ENDINGS]
        return torch.from_numpy(np.vstack([table, unknown])).float()

    def form_table(self) -> np.ndarray:
        """Zero, the rank of a word without other forms, stands for none."""
        rows = [[self.ids.get(self.forms[word].get(form, ""), 0) for form in word_forms.FORMS] for word in self.words]
        return np.array(rows, "<u2")


class Tagger(nn.Module):
    def __init__(self, described: Tensor, parts_of_speech: int) -> None:
        super().__init__()
        self.described = described
        self.adapt = nn.Sequential(nn.Linear(described.shape[1], 128), nn.ReLU(), nn.Linear(128, WIDTH))
        self.word = nn.Embedding(OWN_VECTORS + 1, WIDTH, _weight=torch.zeros(OWN_VECTORS + 1, WIDTH))
        self.shape = nn.Embedding(treebank.SHAPES, WIDTH, _weight=torch.randn(treebank.SHAPES, WIDTH) * 0.1)
        inputs = [WIDTH] + [2 * HIDDEN] * (LAYERS - 1)
        self.lstm = nn.ModuleList(nn.LSTM(n, HIDDEN, bidirectional=True) for n in inputs)
        self.mend = nn.Linear(2 * HIDDEN, MOST_MENDS)
        # Naming each word's part of speech teaches grammar from every word, not only from the few that are wrong.
        self.part_of_speech = nn.Linear(2 * HIDDEN, parts_of_speech)
        with torch.no_grad():
            self.mend.bias[0] = 8
            for weights in self.adapt[2].parameters():
                weights.zero_()
            self.start_from_parser()

    def start_from_parser(self) -> None:
        """The parser's two layers know much grammar already."""
        parser = iter(sections.read("parser.bin")[5:])
        self.shape.weight.copy_(torch.tensor(np.frombuffer(next(parser), "i1").reshape(-1, WIDTH) / INPUT_STEPS))
        for lstm, direction in itertools.product(self.lstm[:2], DIRECTIONS):
            for name in ("weight_ih", "weight_hh"):
                steps, scales = np.frombuffer(next(parser), "i1"), np.frombuffer(next(parser), "<f4")
                weights = steps.reshape(len(scales), -1) * scales[:, None] * ACTIVATION_STEPS
                getattr(lstm, f"{name}_{direction}").copy_(torch.tensor(weights))
            getattr(lstm, f"bias_ih_{direction}").copy_(torch.tensor(np.frombuffer(next(parser), "<f4")))
            getattr(lstm, f"bias_hh_{direction}").zero_()

    def lexical(self, ids: Tensor) -> Tensor:
        described = self.described[ids]
        return described[:, :WIDTH] + self.adapt(described) + self.word(ids.clamp(max=OWN_VECTORS))

    def forward(self, ids: Tensor, shapes: Tensor) -> list[Tensor]:
        """Each layer's states."""
        distinct, places = ids.unique(return_inverse=True)
        states = [F.hardtanh(F.embedding(places, self.lexical(distinct)) + self.shape(shapes))]
        for lstm in self.lstm:
            kept = F.dropout(torch.ones(states[-1].shape[1:]), 0.03, self.training)
            states.append(lstm(states[-1] * kept)[0])
        return states


class Token(NamedTuple):
    id: int
    shape: int
    part_of_speech: int = -1
    mend: int = 0


class Lesson(NamedTuple):
    """A correct sentence, and what can go wrong at each of its words."""

    source: str
    tokens: list[Token]
    slips: list[tuple[slips.Slip, ...]]
    rates: np.ndarray


class Course:
    def __init__(self, vocabulary: Vocabulary, text: dict[str, list[Sentence]]) -> None:
        self.vocabulary = vocabulary
        self.parts_of_speech: dict[str, int] = defaultdict(lambda: len(self.parts_of_speech))
        self.tokens: dict[tuple[str, str], Token] = {}
        self.lessons = [self.lesson(source, sentence) for source, own in text.items() for sentence in own]
        mends = {slip.mend for lesson in self.lessons for own in lesson.slips for slip in own}
        self.mends = {mend: n for n, mend in enumerate(["", slips.RUN_ON, *sorted(mends)])}
        assert len(self.mends) <= MOST_MENDS
        self.comma, self.full_stop, self.first_person = map(vocabulary.id, ",.i")

    def token(self, form: str, tag: str = "") -> Token:
        if (form, tag) not in self.tokens:
            part_of_speech = self.parts_of_speech[tag.partition("|")[2]] if tag else -1
            self.tokens[form, tag] = Token(self.vocabulary.id(form), treebank.shape(form), part_of_speech)
        return self.tokens[form, tag]

    def lesson(self, source: str, sentence: Sentence) -> Lesson:
        possible = slips.possible(sentence, self.vocabulary.forms)
        rates = np.array([sum(slip.rate for slip in own) for own in possible], "f4")
        return Lesson(source, [self.token(word.form, word.tag) for word in sentence], possible, rates)

    def with_slips(self, lesson: Lesson, haste: float) -> list[Token]:
        carelessness = haste * random.choice((0.3, 0.8, 1.5))
        places = np.flatnonzero(np.random.random(len(lesson.rates)) < carelessness * lesson.rates)
        tokens, last = list(lesson.tokens), len(lesson.tokens)
        for at in places[::-1].tolist():
            slip = slips.draw(lesson.slips[at])
            if at + max(slip.meant, 1) < last:
                tokens[at : at + slip.meant] = map(self.token, slip.typed)
                tokens[at] = tokens[at]._replace(mend=self.mends[slip.mend])
                if at == 0 and slip.meant == 0 and tokens[1].part_of_speech != self.parts_of_speech["NNP"]:
                    tokens[1] = tokens[1]._replace(shape=LOWER)
                last = at
        if tokens[0].shape == LOWER and random.random() < 0.95:
            tokens[0] = tokens[0]._replace(shape=CAPITALISED)
        return self.roughened(tokens)

    def roughened(self, tokens: list[Token]) -> list[Token]:
        """With habits that are not the tagger's to name, and must not unsettle it."""
        luck, at = random.random(), random.randrange(len(tokens))
        if luck < 0.25:
            return [token for token in tokens if token.id != self.comma or token.mend]
        if luck < 0.30 and at:
            return [*tokens[:at], self.token(","), *tokens[at:]]
        if luck < 0.34:
            return [token._replace(shape=LOWER) if token.shape == CAPITALISED else token for token in tokens]
        if luck < 0.50 and tokens[at].id > 300 and not tokens[at].mend:
            tokens[at] = tokens[at]._replace(id=VOCABULARY + len(ENDINGS) - 1)
        return tokens

    def run_on(self, first: list[Token], second: list[Token]) -> list[Token]:
        is_name = second[0].part_of_speech == self.parts_of_speech["NNP"] or second[0].id == self.first_person
        # After a comma, "but" or "so" joins two sentences properly.
        is_joined = self.vocabulary.words[min(second[0].id, VOCABULARY - 1)] in ("and", "but", "so", "or", "because")
        start = second[0]._replace(shape=CAPITALISED if is_name else LOWER, mend=0 if is_joined else 1)
        return [*first[:-1], *[self.token(",")] * (random.random() < 0.5), start, *second[1:]]

    def epoch(self, haste: float) -> Iterator[Tensor]:
        """Batches of sentences of one length, as words, sentences and the fields of `Token`."""
        by_length = defaultdict(list)
        before: list[Token] = []
        for lesson in self.lessons:
            for _ in range(edited_text.readings(lesson.source)):
                tokens = self.with_slips(lesson, haste)
                may_run_on = before and before[-1].id == self.full_stop and len(before) + len(tokens) < 50
                sentence = self.run_on(before, tokens) if may_run_on and random.random() < 0.04 else tokens
                by_length[len(sentence)].append(sentence)
                before = tokens
        batches: list[Tensor] = []
        for length, sentences in by_length.items():
            fields = (field for sentence in sentences for token in sentence for field in token)
            table = torch.from_numpy(np.fromiter(fields, int).reshape(len(sentences), length, -1))
            batches += table[torch.randperm(len(table))].tensor_split(1 + len(table) * length // BATCH_WORDS)
        random.shuffle(batches)
        return (batch.transpose(0, 1) for batch in batches)


def train(model: Tagger, course: Course, epochs: int) -> None:
    matrices = [weights for part in (model.lstm, model.adapt) for weights in part.parameters() if weights.ndim == 2]
    others = [weights for weights in model.parameters() if all(weights is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.AdamW(others, lr=4e-3, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
        torch.optim.Muon(matrices, lr=5e-3, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
    ]
    rates = [optimiser.param_groups[0]["lr"] for optimiser in optimisers]
    done = 0
    for epoch in range(epochs):
        # Errors are at first twice as dense, since they are what teaches.
        batches, total = list(course.epoch(haste=2 - (epoch + 1) / epochs)), 0.0
        for step, batch in enumerate(batches):
            ids, shapes, parts_of_speech, mends = batch.unbind(-1)
            done += 1
            left = 1 - (epoch + step / len(batches)) / epochs
            states = model(ids, shapes)
            loss = F.cross_entropy(model.mend(states[-1]).flatten(0, 1), mends.flatten(), reduction="sum")
            guessed = model.part_of_speech(states[-2]).flatten(0, 1)
            grammar = F.cross_entropy(guessed, parts_of_speech.flatten(), ignore_index=-1, reduction="sum")
            ((loss + 0.2 * left * grammar) / BATCH_WORDS).backward()
            nn.utils.clip_grad_norm_(model.lstm.parameters(), 1)
            for optimiser, rate in zip(optimisers, rates, strict=True):
                optimiser.param_groups[0]["lr"] = rate * max(min(done / 50, 1.25 * left, 1), 0.005)
                optimiser.step()
                optimiser.zero_grad()
            total += loss.item() / ids.numel() / len(batches)
        print(f"epoch {epoch + 1}: loss {total:.4f}", flush=True)


def spelling_tables() -> list[np.ndarray]:
    """Checksums, sorted, of the words that may be written in lower case, and of those that take a capital."""
    listed = {word for path in WORD_LISTS for word in path.read_text(encoding="utf-8").split() if "'" not in word}
    lower = {word for word in listed if word.islower()}
    names = {word.lower() for word in listed if word.istitle()} - lower
    others = {word.lower() for word in listed} - names
    return [np.unique(np.array([zlib.crc32(word.encode()) for word in own], "<u4")) for own in (others, names)]


def export(model: Tagger, vocabulary: Vocabulary, mends: list[str]) -> None:
    tables = (model.lexical(torch.arange(len(model.described))), model.shape.weight)
    parts: list[np.ndarray | list[str]] = [mends]
    parts += [np.rint(floats(table) * INPUT_STEPS).clip(-127, 127).astype("i1") for table in tables]
    for lstm in model.lstm:
        for direction in DIRECTIONS:
            weight_ih, weight_hh, bias_ih, bias_hh = (
                getattr(lstm, f"{name}_{direction}") for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            parts += [*quantise(weight_ih), *quantise(weight_hh), floats(bias_ih + bias_hh)]
    parts += [*quantise(model.mend.weight), floats(model.mend.bias), vocabulary.form_table(), *spelling_tables()]
    sections.write("../../analysis/models/errors.bin", parts)


def main(data: Path, work: Path, addresses: Path, binary: Path, epochs: int) -> None:
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    vocabulary = Vocabulary()
    course = Course(vocabulary, edited_text.load(data, addresses, binary, work))
    model = Tagger(vocabulary.described(), len(course.parts_of_speech))
    train(model, course, epochs)
    export(model, vocabulary, list(course.mends))


if __name__ == "__main__":
    data, work, addresses, binary = map(Path, sys.argv[1:5])
    main(data, work, addresses, binary, int(sys.argv[5]))
