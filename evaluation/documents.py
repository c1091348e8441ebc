"""Real essays, saved by LibreOffice and Chromium and read back. pdf_oxide and pypdfium2 read the same PDFs."""

import difflib
import html
import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import Harness

HEADING = ["Robin Ash", "Ms. Elm", "English 10", "2 March 2026", "A View of the Question"]
LEAD = "One writer puts the matter in these words:"
QUOTATION = (
    "A town that plants its streets for shade will find that its people walk further, stay out later and know their "
    "neighbours better than they did before the first tree went in. (Marsh 2)"
)
HIDDEN = "These seven words are set in white."
NOTE = "Ivy Marsh, Urban Shade (Leeds: Fern Press, 2019), 44."
REFERENCES = ["Works Cited", "Marsh, Ivy. Urban Shade and Summer Heat in Small Towns of the North. Fern Press, 2019."]


class Layout(NamedTuple):
    margin: str
    spacing: int
    columns: int
    align: str


LAYOUTS = [
    Layout("1in", 200, 1, "left"),
    Layout("0.5in", 100, 1, "justify"),
    Layout("1in", 115, 2, "left"),
    Layout("0.75in", 150, 2, "justify"),
]


def blocks(paragraphs: list[str]) -> list[tuple[str, str]]:
    """Each paragraph of a student's paper, after its style."""
    body = [("body", html.escape(paragraph)) for paragraph in paragraphs]
    quotation = [("body", LEAD), ("quote", QUOTATION)]
    labelled = [("plain", line) for line in HEADING], [("plain", line) for line in REFERENCES]
    return [*labelled[0], ("noted", body[0][1]), *quotation, *body[1:], ("white", HIDDEN), *labelled[1]]


def open_document(paragraphs: list[str], layout: Layout) -> str:
    spaces = {"office": "office", "style": "style", "text": "text", "fo": "xsl-fo-compatible"}
    names = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in spaces.items())
    indent = f'fo:text-indent="0.3in" fo:text-align="{layout.align}"'
    styles = "".join(
        f'<style:style style:name="{name}" style:family="paragraph"><style:paragraph-properties {own} '
        f'fo:line-height="{layout.spacing}%"/><style:text-properties fo:color="{colour}"/></style:style>'
        for name, own, colour in [
            ("plain", "", "#000000"),
            ("body", indent, "#000000"),
            ("noted", indent, "#000000"),
            ("quote", 'fo:margin-left="0.5in"', "#000000"),
            ("white", "", "#ffffff"),
        ]
    )
    note = f'<text:note text:note-class="footnote"><text:note-body><text:p>{NOTE}</text:p></text:note-body></text:note>'
    body = "".join(
        f'<text:p text:style-name="{style}">{text}{note * (style == "noted")}</text:p>'
        for style, text in blocks(paragraphs)
    )
    return f"""<?xml version="1.0"?><office:document {names} office:version="1.3"
        office:mimetype="application/vnd.oasis.opendocument.text"><office:styles>{styles}</office:styles>
        <office:automatic-styles><style:page-layout style:name="page"><style:page-layout-properties
        fo:margin="{layout.margin}" fo:page-width="8.5in" fo:page-height="11in"><style:columns
        fo:column-count="{layout.columns}" fo:column-gap="0.4in"/></style:page-layout-properties></style:page-layout>
        </office:automatic-styles><office:master-styles><style:master-page style:name="Standard"
        style:page-layout-name="page"><style:header><text:p>Ash, English 10</text:p></style:header><style:footer>
        <text:p><text:page-number/></text:p></style:footer></style:master-page></office:master-styles>
        <office:body><office:text>{body}</office:text></office:body></office:document>"""


def web_page(paragraphs: list[str], layout: Layout) -> str:
    body = "".join(f'<p class="{style}">{text}</p>' for style, text in blocks(paragraphs))
    return f"""<!doctype html><meta charset="utf-8"><title>My essay</title><style>@page {{ margin: {layout.margin} }}
        body {{ columns: {layout.columns}; column-gap: 0.4in; line-height: {layout.spacing}% }} p {{ margin: 0 }}
        .body, .noted {{ text-indent: 0.3in; text-align: {layout.align} }} .quote {{ margin-left: 0.5in }}
        .white {{ color: white; print-color-adjust: exact }}</style>{body}"""


def save(folder: Path, essays: list[list[str]]) -> None:
    """A subfolder for each program and format."""
    sources = [folder / f"{number}.fodt" for number in range(len(essays))]
    (folder / "Chromium pdf").mkdir(parents=True)
    for number, (source, paragraphs) in enumerate(zip(sources, essays, strict=True)):
        layout, page = LAYOUTS[number % len(LAYOUTS)], source.with_suffix(".html")
        source.write_text(open_document(paragraphs, layout), encoding="utf-8")
        page.write_text(web_page(paragraphs, layout), encoding="utf-8")
        quiet = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        options = [f"--user-data-dir={folder}/profile", f"--print-to-pdf={folder}/Chromium pdf/{number}.pdf"]
        chromium = ["chromium", *quiet, *["--no-sandbox"] * (os.geteuid() == 0), *options, str(page)]
        subprocess.run(chromium, capture_output=True, check=True)
    for kind in ("pdf", "docx", "odt", "rtf", "html"):
        convert = ["soffice", "--headless", "--convert-to", kind, "--outdir", str(folder / f"LibreOffice {kind}")]
        subprocess.run([*convert, *sources], capture_output=True, check=True)


def wrong_words(read: str, written: list[str]) -> int:
    one, other = (re.findall(r"[a-z0-9]+", text.lower()) for text in (read, " ".join(written)))
    changes = difflib.SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for change, a, b, c, d in changes if change != "equal")


def other_extractors() -> dict[str, Callable[[Path], str]]:
    import pdf_oxide
    import pypdfium2

    def by_oxide(path: Path) -> str:
        document = pdf_oxide.PdfDocument(str(path))
        return "\n".join(document.extract_text(page) for page in range(int(document.page_count())))

    def by_pdfium(path: Path) -> str:
        return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))

    return {"pdf_oxide": by_oxide, "pdfium": by_pdfium}


def repeats_itself(words: list[str]) -> bool:
    """Such a text cannot be aligned with another reading of it."""
    runs = [tuple(words[at : at + 12]) for at in range(len(words) - 11)]
    return len(set(runs)) < len(runs)


def chosen(harness: Harness) -> list[list[str]]:
    """Long enough for several pages, and with paragraphs that end as sentences do."""
    texts = (
        [" ".join(line.split()) for line in e["text"].split("\n") if line.strip()] for e in harness.essays("persuade")
    )
    fit = [own for own in texts if len(" ".join(own)) > 4500 and all(len(p) > 200 and p.endswith(".") for p in own)]
    fit = [own for own in fit if not repeats_itself(" ".join(own).split())]
    return fit[harness.split == "test" :: 2][:12]


def evaluate(harness: Harness) -> None:
    essays, folder = chosen(harness), harness.path("documents")
    save(folder, essays)
    measure(harness, essays, folder)


def measure(harness: Harness, essays: list[list[str]], folder: Path) -> None:
    bodies = [[own[0], LEAD, QUOTATION, *own[1:]] for own in essays]
    plain = harness.results(({"text": " ".join(body)} for body in bodies), "score", "--no-native-language")
    thousands = sum(result["words"] for result in plain) / 1000
    for saved in sorted(folder.glob("* *")):
        notes = [f"1 {NOTE}"] * saved.name.startswith("LibreOffice")
        shown = [[*HEADING, *body, *REFERENCES, *notes] for body in bodies]
        read = {int(e["id"]): e["text"] for e in map(json.loads, harness.run("corpus", "convert", saved).splitlines())}
        wrong: dict[str, int] = defaultdict(int)
        for number, written in enumerate(shown):
            wrong["essaylens"] += wrong_words(read[number], written)
            for name, extract in other_extractors().items() if saved.name.endswith("pdf") else ():
                wrong[name] += wrong_words(extract(saved / f"{number}.pdf"), written)
        for name, count in wrong.items():
            ceiling = 1 if name == "essaylens" else None
            harness.report(f"{saved.name}: wrong words in 1,000, {name}", count / thousands, ceiling=ceiling)
        results = [json.loads(line) for line in harness.run("score", "--no-native-language", saved).splitlines()]
        same = sum(result["words"] == plain[int(result["id"])]["words"] for result in results)
        harness.report(f"{saved.name}: `words` is that of the running text", same / len(results), floor=0.9)
        codes = ({advisory["code"] for advisory in result["advisories"]} for result in results)
        told = sum("hidden_text" in own and "unsure_layout" not in own for own in codes)
        harness.report(f"{saved.name}: `hidden_text`, and no `unsure_layout`", told / len(results), floor=0.9)
