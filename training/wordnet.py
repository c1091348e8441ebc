"""The parts of WordNet's database files that the lexicon needs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path("/usr/share/wordnet")
PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SYNONYM, DERIVATION, KIN, ANTONYM = range(4)
POINTERS = {"+": DERIVATION, "\\": DERIVATION, "@": KIN, "&": KIN, "=": KIN, "!": ANTONYM}
COMMON_SENSES = 3  # rarer senses relate words that no reader would call synonyms
ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y oes:o",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er:e er: est:e est:",
}


def lines(name: str) -> Iterator[str]:
    return (line for line in (FOLDER / name).read_text(encoding="latin-1").splitlines() if line[0] != " ")


class WordNet:
    def __init__(self) -> None:
        self.senses: dict[str, dict[str, list[str]]] = {part: {} for part in PARTS}
        self.irregular: dict[str, dict[str, str]] = {}
        self.synsets: dict[tuple[str, str], str] = {}
        for part, name in PARTS.items():
            for fields in map(str.split, lines(f"index.{name}")):
                self.senses[part][fields[0]] = fields[-int(fields[2]) :]
            self.irregular[part] = {f[0]: f[1] for f in map(str.split, lines(f"{name}.exc"))}
            self.synsets |= {(part, line[:8]): line for line in lines(f"data.{name}")}

    def lemma(self, word: str, part: str) -> str | None:
        if word in self.irregular[part]:
            return self.irregular[part][word]
        rules = (rule.split(":") for rule in ENDINGS[part].split())
        stems = [word[: -len(old)] + new for old, new in rules if word.endswith(old) and not word.endswith("ss")]
        known = [w for w in (word, *stems) if w in self.senses[part]]
        # "Glasses" has an entry of its own, but "glass" has more senses; "hoped" is never "hop".
        return max(known, key=lambda w: len(self.senses[part][w])) if known and part == "n" else next(iter(known), None)

    def members(self, part: str, offset: str) -> list[str]:
        fields = self.synsets[part, offset].split()
        return [re.sub(r"\(.*", "", w).lower() for w in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]

    def is_common(self, word: str, part: str, offset: str) -> bool:
        return offset in self.senses[part].get(word, [])[:COMMON_SENSES]

    def relations(self) -> dict[str, dict[str, int]]:
        """For each word, its related words with the closest kind of relation."""
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for one, other, kind in sorted(self.links(), key=lambda link: (link[2] == ANTONYM, -link[2])):
            if one != other:
                found[one][other] = found[other][one] = kind
        return found

    def links(self) -> Iterator[tuple[str, str, int]]:
        for (part, offset), line in self.synsets.items():
            words = self.members(part, offset)
            common = [w for w in words if self.is_common(w, part, offset)]
            yield from ((one, other, SYNONYM) for one in common for other in common)
            for symbol, target, target_part, ends in re.findall(r" (\S+) (\d{8}) ([nvasr]) (\w{4})", line):
                if symbol not in POINTERS:
                    continue
                kind, where = POINTERS[symbol], target_part.replace("s", "a")
                theirs = self.members(where, target)
                if ends != "0000":
                    word = words[int(ends[:2], 16) - 1]
                    if word in common or kind == DERIVATION:
                        yield word, theirs[int(ends[2:], 16) - 1], kind
                else:
                    yield from ((a, b, kind) for a in common for b in theirs if self.is_common(b, where, target))

    def people(self) -> set[str]:
        """Nouns whose first sense is filed under noun.person."""
        return {w for w, senses in self.senses["n"].items() if self.synsets["n", senses[0]].split()[1] == "18"}

    def examples(self) -> list[str]:
        return [e for line in self.synsets.values() for e in re.findall(r'"([^"]+)"', line.partition("|")[2])]
