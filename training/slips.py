"""The errors that writers make, put into correct sentences. The tables of confusions are model-written."""

import random
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from treebank import Sentence, Word
from word_forms import Forms


class Slip(NamedTuple):
    """How often `meant` words are written as `typed`. The first of those, or else the next word, gets `mend`."""

    rate: float
    meant: int
    typed: tuple[str, ...]
    mend: str


@cache
def slip(rate: float, meant: int, typed: str, kind: str, wrong: int, fix: str) -> Slip:
    """`fix` replaces `wrong` words. `{VBG}` in it stands for that form of the last of them."""
    return Slip(rate, meant, tuple(typed.split()), f"{kind}|{wrong}|{fix}")


def replaced(rate: float, typed: str, kind: str, fix: str, meant: int = 1) -> Slip:
    return slip(rate, meant, typed, kind, len(typed.split()), fix)


def dropped(rate: float, kind: str, word: str) -> Slip:
    return slip(rate, 1, "", kind, 0, word)


def added(rate: float, kind: str, word: str) -> Slip:
    return slip(rate, 0, word, kind, 1, "")


def table(rows: str) -> dict[str, list[tuple[str, float]]]:
    """Each row is what was meant, then what is typed for it, with how many times in a hundred."""
    cells = (row.split() for row in rows.replace("\n", ";").split(";") if row.strip())
    return {
        meant.replace("_", " "): [
            (t.replace("_", " "), float(n) / 100) for t, n in zip(rest[::2], rest[1::2], strict=True)
        ]
        for meant, *rest in cells
    }


PREPOSITIONS = table("""
    in on 2.5 at 2 of .8 to .7 for .4 into .4 with .3 by .2 from .2 during .2
    on in 9 at 2 of 1.5 to 1 for 1.2 about .6 with .6 from .5 by .4
    at in 9 on 3 to 2 for .5 of .5 with .3
    to for 2.2 in 1.8 at 1.6 with 1.2 on .5 of .5 from .2 until .1
    for to 3 of 1.5 in 1 during .8 on .6 about .5 at .3 since .3 with .3 by .2 from .2
    of for 1 in .8 about .7 from .7 to .6 on .5 with .3 at .2 by .2
    with to 1.8 of 1.2 by 1.2 in .8 for .8 about .6 from .4 on .4 at .3
    about of 3 for 2.5 on 1.5 with 1.2 in .8 at .5 to .5
    from of 3 to 1.2 in 1 by 1 for .6 since .5 at .4 with .3
    by with 2.5 from 2 in 1 for 1 of .7 on .5
    into in 6 to 2; during in 2 while 1; since from 4; among between 3; through by 2; until to 2
    as like 1.5; like as 2; than that 4 as 1 then 5
""")
CONFUSED = table("""
    their there 4 they_'re .6 they .8; there their 4 they 1; they_'re their 8 there 8; your you_'re 1.5 you 2
    you_'re your 15; its it_'s 10; it_'s its 8; too to 14; to too .15; two to .5; then than 3; were where 2
    where were 5; whether weather 6 wether 2; weather whether 5; affect effect 15; affects effects 15
    affected effected 8; effect affect 8; effects affects 8; lose loose 14; losing loosing 12; accept except 5
    except accept 4; advice advise 10; advise advice 10; quite quiet 4; quiet quite 8; know now 2 no 1; now know 1
    think thing 2; thing think 3; things thinks 3; thought though 3 tough 1; though thought 3; through threw 2 trough 1
    choose chose 8; chose choose 5; life live 3; lives lifes 4; live life 3 leave 1.5; leave live 3; from form .4
    off of 4; our are .8; write right 2; hear here 3; here hear 1; whole hole 3; piece peace 4; which witch .6 what 1
    whose who_'s 6; past passed 2; break brake 3; buy by 2; been being 1; being been 2; want went .4; would wood .05
    another an_other 2 other 4; every_day everyday 20; sometimes some_times 3; maybe may_be 3; everyone every_one 3
    someone some_one 3; without with_out 1.5; myself my_self 5; themselves them_selves 3; nowadays now_days 5
    anything nothing 4; who which 3; many much 4; much many 2.5; these this 9; those that 3; this these 1
""")
AGREEING = table("""
    is are 2.2; are is 5; was were 2; were was 6; has have 7; have has 2; does do 8; do does 1; am is .5 are .5
""")
DEMONSTRATIVES = {"these", "those", "this", "many", "much", "another"}
UNCOUNTED = set(
    [
        "information",
        "advice",
        "equipment",
        "furniture",
        "homework",
        "knowledge",
        "luggage",
        "research",
        "evidence",
        "money",
        "music",
        "transport",
        "work",
        "accommodation",
        "traffic",
        "pollution",
        "progress",
        "feedback",
        "software",
        "stuff",
        "weather",
        "news",
        "people",
        "children",
        "fun",
        "health",
        "help",
        "education",
        "technology",
        "food",
        "time",
        "shopping",
        "entertainment",
        "scenery",
        "staff",
        "vocabulary",
    ]
)
# Verbs that take an object in English, and a preposition in many languages.
NO_PREPOSITION = table("""
    discuss about 20; enter in 10 to 8 into 5; attend to 15; tell to 6; ask to 5; call to 6; phone to 10; answer to 12
    contact with 15; marry with 15; reach to 10; affect to 6 on 8; influence on 10; visit to 5; help to 3; meet with 3
    join to 8 in 4; mention about 12; enjoy with 4 of 3; lack of 15; approach to 10; thank to 5; face with 6; consider about 6
""")
BARE_ADVERBIALS = {"home", "there", "here", "abroad", "last", "next", "every", "everywhere", "outside", "downtown"}
MODALS = table("would will 5; could can 6; will would 1.5")


class Place:
    """A word in its sentence."""

    def __init__(self, sentence: Sentence, at: int, forms: Forms) -> None:
        def word_at(index: int) -> Word:
            return sentence[index] if 0 <= index < len(sentence) else Word("")

        self.word, self.before, self.after = sentence[at], word_at(at - 1), word_at(at + 1)
        self.head = word_at(self.word.head)
        self.form, self.next = self.word.form.lower(), self.after.form.lower()
        self.part, _, self.tag = self.word.tag.partition("|")
        self.forms = forms
        is_modifier = self.word.relation in ("amod", "compound") and self.word.head > at
        self.noun = self.head if is_modifier else self.word
        noun_at = self.word.head if is_modifier else at
        self.has_determiner = any(w.head == noun_at and w.relation in ("det", "nmod:poss", "nummod") for w in sentence)
        self.opens_phrase = not (at and self.before.head in (at, noun_at) and self.before.relation != "case")

    def inflected(self, rate: float, typed: str, kind: str, meant: str) -> Iterator[Slip]:
        """The word in the form `typed`, if the form `meant` of that is the word again."""
        other = self.forms.get(self.form, {}).get(typed, self.form)
        if other != self.form and self.forms[other].get(meant) == self.form:
            yield replaced(rate, other, kind, f"{{{meant}}}")


def articles(place: Place) -> Iterator[Slip]:
    if place.part == "DET" and place.form == "the":
        yield dropped(0.06, "article", "the")
        yield replaced(0.01, "a", "article", "the")
    elif place.part == "DET" and place.form in ("a", "an"):
        yield dropped(0.10, "article", "a")
        yield replaced(0.015, "the", "article", "a")
    elif place.noun.tag.startswith(("NOUN", "PROPN")) and place.opens_phrase and not place.has_determiner:
        is_name = place.noun.tag.startswith("PROPN")
        yield added(0.012 if is_name else 0.03, "article", "the")
        if not is_name:
            yield added(0.022 if place.noun.tag.endswith("NN") or place.part == "ADJ" else 0.004, "article", "a")
    elif place.part == "ADJ" and place.before.relation == "cop":
        yield added(0.008, "article", "a")


def prepositions(place: Place) -> Iterator[Slip]:
    if place.part in ("ADP", "SCONJ") and place.form in PREPOSITIONS:
        kind = "confused_word" if place.form in ("than", "as", "like") else "preposition"
        yield from (replaced(1.5 * rate, typed, kind, place.form) for typed, rate in PREPOSITIONS[place.form])
        if place.form in ("to", "for", "of", "in", "on", "at", "with", "about", "from"):
            yield dropped(0.06 if place.before.tag.startswith("VERB") else 0.02, "preposition", place.form)
    if place.before.tag.startswith("VERB") and place.part in ("DET", "PRON", "NOUN", "PROPN"):
        usual = [("to", 0.005), ("for", 0.002), ("of", 0.002), ("with", 0.002), ("about", 0.002), ("in", 0.002)]
        yield from (added(rate, "preposition", word) for word, rate in NO_PREPOSITION.get(place.before.lemma, usual))
    if place.form in BARE_ADVERBIALS and place.before.tag.startswith(("VERB", "NOUN")):
        yield from (added(0.025, "preposition", word) for word in ("to", "in", "at"))
    if place.before.form.lower() in ("despite", "near") and place.form not in ("of", "to"):
        yield added(0.15, "preposition", "of")


def agreement(place: Place) -> Iterator[Slip]:
    if place.form in AGREEING and place.tag in ("VBZ", "VBP", "VBD"):
        yield from (replaced(rate, typed, "agreement", place.form) for typed, rate in AGREEING[place.form])
    elif place.tag == "VBZ":
        yield from place.inflected(0.12, "VB", "agreement", "VBZ")
    elif place.tag == "VBP" and place.word.lemma != "be":
        yield from place.inflected(0.04, "VBZ", "agreement", "VB")


def verb_forms(place: Place) -> Iterator[Slip]:
    tag, kind = place.tag, "verb_form"
    if tag == "VB":
        for rate, typed in ((0.018, "VBG"), (0.015, "VBD"), (0.008, "VBZ"), (0.003, "VBN")):
            yield from place.inflected(rate, typed, kind, "VB")
        if place.before.tag.endswith("MD") or place.head.lemma in ("make", "let"):
            yield added(0.015, kind, "to")
    elif tag == "VBG":
        follows_preposition = place.before.tag.startswith(("ADP", "SCONJ", "PART"))
        yield from place.inflected(0.16 if follows_preposition else 0.06, "VB", kind, "VBG")
        if place.word.relation == "xcomp" and (base := place.forms.get(place.form, {}).get("VB")):
            yield replaced(0.15, f"to {base}", kind, "{VBG}")
    elif tag == "VBN":
        for rate, typed in ((0.06, "VB"), (0.025, "VBD"), (0.008, "VBG")):
            yield from place.inflected(rate, typed, kind, "VBN")
    elif tag == "VBD" and place.word.lemma != "be":
        for rate, typed in ((0.05, "VB"), (0.008, "VBN"), (0.006, "VBZ")):
            yield from place.inflected(rate, typed, kind, "VBD")
    elif tag == "VBD":
        yield replaced(0.015, "is" if place.form == "was" else "are", kind, place.form)
    elif tag == "VBP":
        yield from place.inflected(0.005, "VBG", kind, "VB")
    elif tag == "MD":
        yield from (replaced(rate, typed, kind, place.form) for typed, rate in MODALS.get(place.form, ()))
    elif tag == "TO" and place.part == "PART" and place.after.tag.endswith("VB"):
        yield dropped(0.035, kind, "to")
        yield replaced(0.012, "for", kind, "to")
        if gerund := place.forms.get(place.next, {}).get("VBG"):
            yield replaced(0.012, gerund, kind, "to {VB}", meant=2)
            yield replaced(0.012, f"for {gerund}", kind, "to {VB}", meant=2)
    if place.part == "VERB" and tag in ("VBP", "VBD") and place.before.relation == "nsubj":
        is_first_person = place.before.form == "I"
        stray = "was" if tag == "VBD" else "am" if is_first_person else "are"
        yield added(0.2 if place.word.lemma in ("agree", "disagree", "happen") else 0.008, kind, stray)


def missing_words(place: Place) -> Iterator[Slip]:
    if place.part == "AUX" and place.form in ("is", "are", "be", "was", "am", "have"):
        yield dropped(
            0.01 if place.form == "have" else 0.1 if place.form == "am" else 0.028, "missing_word", place.form
        )
    elif place.form == "it" and place.next != "'s":
        yield dropped(0.05 if place.next in ("is", "was") else 0.02, "missing_word", "it")
    if place.tag in ("JJR", "RBR") and place.form not in ("more", "less") and place.before.form != "more":
        yield added(0.05, "word_form", "more")


def noun_number(place: Place) -> Iterator[Slip]:
    if place.part == "NOUN" and place.tag == "NNS":
        yield from place.inflected(0.055, "NN", "noun_number", "NNS")
    elif place.part == "NOUN":
        yield from place.inflected(0.06 if place.form in UNCOUNTED else 0.015, "NNS", "noun_number", "NN")
    elif place.form == "other" and place.after.tag.endswith("NNS"):
        yield replaced(0.06, "others", "noun_number", "other")
        yield replaced(0.04, "another", "noun_number", "other")


def word_forms(place: Place) -> Iterator[Slip]:
    mistaken_for = {"ADV": {"ADJ": 0.09}, "ADJ": {"ADV": 0.008, "NOUN": 0.02}, "NOUN": {"ADJ": 0.015, "VERB": 0.01}}
    for typed, rate in mistaken_for.get(place.part, {"NOUN": 0.012} if place.tag == "VB" else {}).items():
        yield from place.inflected(rate, typed, "word_form", place.part)
    if place.part == "ADJ" and place.form.endswith("ed"):
        yield from place.inflected(0.06, "VBG", "word_form", "VBN")
        yield from place.inflected(0.04, "VB", "word_form", "VBN")
    elif place.part == "ADJ" and place.form.endswith("ing"):
        yield from place.inflected(0.04, "VBN", "word_form", "VBG")


def confused_words(place: Place) -> Iterator[Slip]:
    kind = "noun_number" if place.form in DEMONSTRATIVES else "confused_word"
    for words, meant in enumerate((place.form, f"{place.form} {place.next}"), 1):
        fix = meant.replace(" '", "'")
        yield from (replaced(rate, typed, kind, fix, words) for typed, rate in CONFUSED.get(meant, ()))
    plural = place.forms.get(place.form, {}).get("NNS")
    if place.after.tag == "PART|POS" and place.next == "'s" and place.tag == "NN" and plural:
        yield replaced(0.2, plural, "punctuation", "{NN}'s", meant=2)


KINDS = (articles, prepositions, agreement, verb_forms, missing_words, noun_number, word_forms, confused_words)
RUN_ON = "run_on|0|."


def possible(sentence: Sentence, forms: Forms) -> list[tuple[Slip, ...]]:
    """For each word, the slips that start at it."""
    places = (Place(sentence, at, forms) for at in range(len(sentence)))
    return [tuple(slip for kind in KINDS for slip in kind(place)) for place in places]


def draw(slips: tuple[Slip, ...]) -> Slip:
    return random.choices(slips, [slip.rate for slip in slips])[0]
