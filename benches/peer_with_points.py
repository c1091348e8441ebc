"""The baseline service with the entailment model added. ONNX_FOLDER holds what `onnx_entailment.export` wrote."""

import json
import os
from pathlib import Path
from typing import Any

import service
from fastapi import FastAPI

from onnx_entailment import Model, nearest_sentences

MODEL = Model(os.environ["ONNX_FOLDER"])
POINTS = json.loads(Path(os.environ["KEY_POINTS"]).read_bytes())

app = FastAPI()
app.put("/v1/prompts/{prompt}", status_code=201)(service.put_prompt)


async def post_essay(body: dict[str, Any]) -> Any:
    points = [point["text"] for point in POINTS[body["prompt"]][:3]]
    labels = [int(MODEL.infer(nearest_sentences(body["text"], point), point).argmax()) for point in points]
    return await service.post_essay(body) | {"key_points": labels}


app.post("/v1/essays", status_code=201)(post_essay)
