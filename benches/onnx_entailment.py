"""The baseline for key points: the same entailment model in ONNX Runtime, in bytes. Exporting needs torch and onnx."""

import re
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from onnx_encoder import REPOSITORY, WINDOW


def export(folder: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification

    class Scores(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForSequenceClassification.from_pretrained(REPOSITORY)

        def forward(self, pieces: Any) -> Any:
            return self.model(pieces).logits

    example = (torch.ones(1, WINDOW, dtype=torch.long),)
    axes = {"pieces": {1: "length"}}
    floats = folder / "floats.onnx"
    torch.onnx.export(Scores().eval(), example, floats, input_names=["pieces"], dynamic_axes=axes, dynamo=False)
    quantize_dynamic(floats, folder / "bytes.onnx", per_channel=True, reduce_range=True)
    Tokenizer.from_pretrained(REPOSITORY).save(str(folder / "tokenizer.json"))


class Model:
    """On one thread."""

    def __init__(self, folder: str) -> None:
        self.tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
        self.tokenizer.enable_truncation(WINDOW)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(f"{folder}/bytes.onnx", options)

    def infer(self, premise: str, hypothesis: str) -> Any:
        return self.session.run(None, {"pieces": np.array([self.tokenizer.encode(premise, hypothesis).ids])})[0][0]

    def processor_seconds(self, pairs: list[list[str]]) -> float:
        started = time.process_time()
        for pair in pairs:
            self.infer(*pair)
        return time.process_time() - started


def nearest_sentences(text: str, point: str) -> str:
    """The two that share most words with it."""
    words = set(re.findall(r"\w{4,}", point.lower()))
    sentences = re.split(r"(?<=[.!?])\s+", text)
    return " ".join(sorted(sentences, key=lambda own: -len(words & set(re.findall(r"\w{4,}", own.lower()))))[:2])
