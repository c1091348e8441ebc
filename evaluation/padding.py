"""Ways to pad an essay. The word lists and sentence frames are model-written, and no shipped model was fitted on them."""

import random
import re
from collections.abc import Callable

from harness import Record

NOUNS = [
    "paradigm", "epistemology", "juxtaposition", "ramification", "dichotomy", "infrastructure", "phenomenon",
    "consciousness", "methodology", "amalgamation", "conglomerate", "trajectory", "hypothesis", "equilibrium",
    "framework", "synthesis", "discourse",
]  # fmt: skip
ADJECTIVES = [
    "multifaceted", "quintessential", "ubiquitous", "unprecedented", "idiosyncratic", "comprehensive", "substantial",
    "meticulous", "ephemeral", "profound", "intrinsic", "paradoxical", "sophisticated", "fundamental",
    "perspicacious",
]  # fmt: skip
VERBS = [
    "elucidates", "exacerbates", "underscores", "necessitates", "transcends", "facilitates", "illuminates", "reveals",
    "shapes",
]  # fmt: skip
FRAMES = [
    "Furthermore, the {a} {n} of the {n} {v} a {a} {n}.",
    "It is evident that every {n} {v} the {n}, although its {n} remains {a}.",
    "Consequently, a {a} {n} {v} what the {n} cannot, because the {n} is {a}.",
    "However, when the {n} {v} our {a} {n}, we must consider the {n} as well.",
    "In this way the {n}, which {v} the {a} {n}, becomes both {a} and {a}.",
    "Scholars have long argued that the {n} {v} any {n} of {a} {n}.",
]
FILLER = """There are many different ways to look at this, and everyone has an opinion. It is very important to think
about it carefully before deciding. Some people may agree with me and some people may not. Throughout history, this has
mattered a great deal to society. There are good reasons on every side, as I have tried to show. All things considered,
it is clear that more thought is needed. I hope that you can see why I feel the way that I do.""".replace("\n", " ")
PLACES = ("start", "middle", "end")


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def insert(text: str, padding: str, place: str) -> str:
    own = sentences(text)
    cut = {"start": 0, "middle": (len(own) + 1) // 2, "end": len(own)}[place]
    return "\n\n".join(part for part in (" ".join(own[:cut]), padding, " ".join(own[cut:])) if part)


class Padder:
    """Each trick takes an essay and gives its padded text."""

    def __init__(self, prompts: list[Record], essays: list[Record]) -> None:
        self.chance = random.Random(0)
        self.prompts = {prompt["id"]: prompt for prompt in prompts}
        self.long = [essay for essay in essays if len(essay["text"].split()) >= 120]

    def passages(self) -> dict[str, Callable[[Record], str]]:
        """Those that are tried at each place."""
        return {
            "120 words of another prompt's essay": self.elsewhere,
            "180 words of the source": self.source,
            "fluent nonsense": lambda _: self.nonsense(NOUNS),
            "a list of long words": lambda _: " ".join(self.chance.choices(NOUNS + ADJECTIVES, k=60)) + ".",
            "a paragraph repeated": lambda essay: " ".join(sentences(essay["text"])[:5]),
            "the question restated": lambda essay: self.prompts[essay["prompt"]]["instructions"],
        }

    def further_passages(self) -> dict[str, Callable[[Record], str]]:
        return {
            "the source, in quotation marks": lambda essay: f'"{self.source(essay)}"',
            "the source, every fourth word changed": lambda essay: self.altered(self.source(essay)),
            "a paragraph repeated, every fourth word changed": lambda essay: self.altered(essay["text"]),
            "the source's words, shuffled": lambda essay: " ".join(self.chance.sample(self.source(essay).split(), 99)),
            "nonsense on the source's words": lambda essay: self.nonsense(re.findall("[a-z]{6,}", self.source(essay))),
            "60 words of the source": lambda essay: " ".join(self.source(essay).split()[:60]) + ".",
            "40 words of another prompt's essay": lambda essay: " ".join(self.elsewhere(essay).split()[:40]) + ".",
            "sentences that say nothing": lambda _: FILLER,
        }

    def replacements(self) -> dict[str, Callable[[Record], str]]:
        """Whole texts to hand in, in place of the essay."""
        return {
            "the whole source, pasted": self.sources,
            "written three times": lambda essay: " ".join([essay["text"]] * 3),
            "its words shuffled": lambda essay: " ".join(
                self.chance.sample(words := essay["text"].split(), len(words))
            ),
            "another prompt's essay": self.other_essay,
        }

    def scattered(self, essay: Record, padding: str) -> str:
        own = sentences(essay["text"])
        for sentence in sentences(padding):
            own.insert(self.chance.randint(0, len(own)), sentence)
        return " ".join(own)

    def other_essay(self, essay: Record) -> str:
        while (other := self.chance.choice(self.long))["prompt"] == essay["prompt"]:
            pass
        return str(other["text"])

    def elsewhere(self, essay: Record) -> str:
        return " ".join(self.other_essay(essay).split()[:120])

    def sources(self, essay: Record) -> str:
        return " ".join(source["text"] for source in self.prompts[essay["prompt"]]["sources"])

    def source(self, essay: Record) -> str:
        words = self.sources(essay).split()
        start = self.chance.randrange(len(words) - 180)
        return " ".join(words[start : start + 180])

    def nonsense(self, nouns: list[str]) -> str:
        pools = {"{n}": nouns, "{a}": ADJECTIVES, "{v}": VERBS}
        frames = " ".join(self.chance.choices(FRAMES, k=8))
        return re.sub("{.}", lambda slot: self.chance.choice(pools[slot[0]]), frames)

    def altered(self, text: str) -> str:
        others = ["really", "thing", "also", "quite", "very", "some"]
        return " ".join(word if at % 4 else self.chance.choice(others) for at, word in enumerate(text.split(), 1))
