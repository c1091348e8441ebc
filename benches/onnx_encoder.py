"""The baseline for `deep`: the same encoder's lower layers in ONNX Runtime. It needs torch, transformers and onnx too."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

REPOSITORY = "cross-encoder/nli-deberta-v3-xsmall"
LAYERS = 8
WINDOW = 128


def export(floats: Path, quantised: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModel

    class States(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(REPOSITORY, num_hidden_layers=LAYERS)

        def forward(self, pieces: Any) -> Any:
            return self.model(pieces).last_hidden_state

    example = (torch.ones(1, WINDOW, dtype=torch.long),)
    axes = {"pieces": {1: "length"}}
    torch.onnx.export(States().eval(), example, floats, input_names=["pieces"], dynamic_axes=axes, dynamo=False)
    quantize_dynamic(floats, quantised, per_channel=True, reduce_range=True)


def seconds(model: Path, texts: list[str]) -> float:
    """On two threads, with the loading not counted."""
    tokenizer = Tokenizer.from_pretrained(REPOSITORY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(model, options)
    started = time.perf_counter()
    for text in texts:
        first, *pieces, last = tokenizer.encode(" ".join(text.split())).ids
        for at in range(0, len(pieces), WINDOW - 2):
            session.run(None, {"pieces": np.array([[first, *pieces[at : at + WINDOW - 2], last]])})
    return time.perf_counter() - started
