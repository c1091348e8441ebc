"""The container of the compiled-in tables: each section is its length and its little-endian bytes."""

from pathlib import Path

import numpy as np

MODELS = Path(__file__).parent.parent / "crates/text/models"


def write(name: str, sections: list[np.ndarray | list[str]]) -> None:
    with (MODELS / name).open("wb") as file:
        for section in sections:
            content = "\n".join(section).encode() if isinstance(section, list) else section.tobytes()
            file.write(len(content).to_bytes(4, "little") + content)


def read(name: str) -> list[bytes]:
    rest, found = memoryview((MODELS / name).read_bytes()), []
    while rest:
        end = 4 + int.from_bytes(rest[:4], "little")
        found.append(bytes(rest[4:end]))
        rest = rest[end:]
    return found
