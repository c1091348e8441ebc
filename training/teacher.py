"""Fine-tunes all-MiniLM-L6-v2 as a slow, accurate parser, to label open text for the student."""

import random
import sys
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

import graph
import treebank
from treebank import Labels, Sentence

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 4
BATCH_WORDS = 400


class Teacher(nn.Module):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        # Dropout costs a third of the time on a CPU, and so few epochs do not overfit.
        self.encoder = AutoModel.from_pretrained(ENCODER, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.shape = nn.Embedding(treebank.SHAPES + 1, 384, _weight=torch.zeros(treebank.SHAPES + 1, 384))
        self.context = nn.LSTM(384, 128, batch_first=True, bidirectional=True)
        self.scorer = graph.TreeScorer(256, 128, 192, labels)
        self.pieces: dict[str, list[int]] = {}

    def split(self, form: str) -> list[int]:
        if form not in self.pieces:
            found = self.tokenizer(treebank.key(form), add_special_tokens=False)["input_ids"] or [100]
            self.pieces[form] = found if len(found) <= 3 else found[:2] + found[-1:]
        return self.pieces[form]

    def forward(self, batch: list[Sentence], heads: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        ids, shapes, firsts = [], [], []
        for sentence in batch:
            row, cases, first = [101], [treebank.SHAPES], []
            for word in sentence:
                first.append(len(row))
                row += self.split(word.form)
                cases += [treebank.shape(word.form)] * (len(row) - len(cases))
            ids.append([*row, 102])
            shapes.append([*cases, treebank.SHAPES])
            firsts.append(first)
        pieces = graph.pad(ids)
        inputs = self.encoder.embeddings.word_embeddings(pieces) + self.shape(graph.pad(shapes))
        states = self.encoder(inputs_embeds=inputs, attention_mask=pieces > 0).last_hidden_state
        words = states.gather(1, graph.pad(firsts)[..., None].expand(-1, -1, 384))
        return self.scorer(self.context(words)[0], graph.mask_of(batch), heads)


def main(data: Path, work: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    train = treebank.load(data, "train")
    labels = Labels(train)
    model = Teacher(labels)
    fresh = [*model.context.parameters(), *model.scorer.parameters()]
    tuned = [p for p in (*model.encoder.parameters(), *model.shape.parameters()) if p.requires_grad]
    optimiser = torch.optim.AdamW([{"params": tuned}, {"params": fresh}], betas=(0.9, 0.98), fused=True)
    epochs = [list(graph.batches(random.sample(train, len(train)), BATCH_WORDS)) for _ in range(EPOCHS)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [2.5e-4, 3e-3], sum(map(len, epochs)), pct_start=0.06, anneal_strategy="linear", cycle_momentum=False
    )

    def step() -> None:
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

    for epoch in epochs:
        graph.fit(model, epoch, labels, step)
        graph.report(model, graph.batches(treebank.load(data, "dev")[::3], 1000), labels)
        torch.save(model.state_dict(), work / "teacher.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
