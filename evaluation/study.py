"""The similarity study on real essays, with its statistics and BLEU checked against other implementations."""

import json
import re

import numpy as np
import pandas as pd
from sacrebleu.metrics import BLEU
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from harness import Harness, Record


def disagreement(trends: Record, frame: pd.DataFrame) -> float:
    """The greatest relative difference between our figures and statsmodels' or SciPy's."""
    grouped = frame.dropna(subset="group")
    interaction = anova_lm(ols("value ~ score * C(group)", grouped).fit()).loc["score:C(group)", "F"]
    pairs = [(trends["slopes_differ"]["f"], interaction)]
    for ours in trends["groups"]:
        own = grouped[grouped.group == ours["group"]]
        line, cells = ols("value ~ score", own).fit(), ols("value ~ 0 + C(score)", own).fit()
        levels = np.unique(own.score)
        residuals = [ols(f"{column} ~ words", own).fit().resid for column in ("value", "score")]
        pairs += [
            (ours["slope"], line.params["score"]),
            (ours["weighted_linear"]["f"], line.ess / cells.mse_resid),
            (ours["unweighted_linear"]["p"], float(cells.f_test(levels - levels.mean()).pvalue)),
            (ours["deviation_from_linearity"]["f"], cells.compare_f_test(line)[0]),
            (ours["omnibus"]["p"], stats.f_oneway(*(own.value[own.score == level] for level in levels)).pvalue),
            (ours["correlation"]["p"], stats.pearsonr(own.value, own.score).pvalue),
            (ours["partial_correlation"]["r"], stats.pearsonr(*residuals).statistic),
        ]
    return float(max(abs(a - b) / max(abs(b), 1e-12) for a, b in pairs))


def check_bleu(harness: Harness) -> None:
    def plain(text: str) -> str:
        return " ".join(re.findall(r"\b[a-z]{3,}\b", text.lower()))

    source = plain(json.loads(harness.prompts("reuse").read_text("utf-8"))[0]["sources"][0]["text"])
    harness.path("prompts.json").write_text(json.dumps([{"id": "p", "sources": [{"name": "s", "text": source}]}]))
    texts = [plain(essay["text"]) for essay in harness.essays("reuse")]
    results = harness.results(
        ({"prompt": "p", "text": t} for t in texts), "score", "--prompts", harness.path("prompts.json")
    )
    theirs = [BLEU(tokenize="none", effective_order=True).sentence_score(text, [source]).score / 100 for text in texts]
    gap = np.abs(np.subtract([result["similarity"]["combined"]["bleu"] for result in results], theirs)).max()
    harness.report("BLEU against sacreBLEU: greatest difference, in billionths", 1e9 * gap, ceiling=0.001)


def evaluate(harness: Harness) -> None:
    check_bleu(harness)
    for corpus in ("persuade", "reuse"):
        essays = harness.essays(corpus)
        if corpus == "persuade":
            essays = [essay for essay in essays if essay["prompt"] in ("electoral", "venus", "facs")]
        results = harness.score(corpus, essays)
        worst = 0.0
        for study in harness.results(essays, "study", "--json", "--prompts", harness.prompts(corpus))[0]["studies"]:
            for trends in study["trends"]:
                if trends["measure"] == "amc_difference" or (
                    trends["source"] == "combined" and trends["measure"] in ("amc", "cva", "bleu")
                ):
                    cells = [
                        f"{g['group']} r {g['correlation']['r']:+.2f} ({g['partial_correlation']['r']:+.2f} at one length)"
                        f" F {g['weighted_linear']['f']:.1f}"
                        for g in trends["groups"]
                    ]
                    print(
                        f"{study['prompt']:10} {trends['measure']:15}",
                        *cells,
                        f"slopes p {trends['slopes_differ']['p']:.3f}",
                        sep="  ",
                    )
                if (trends["measure"], trends["source"]) == ("amc", "combined"):
                    own = (r for r in results if r["prompt"] == study["prompt"])
                    rows = [(r["score"], r["group"], r["words"], r["similarity"]["combined"]["amc"]) for r in own]
                    worst = max(
                        worst, disagreement(trends, pd.DataFrame(rows, columns=["score", "group", "words", "value"]))
                    )
        harness.report(
            f"{corpus}: greatest relative difference from statsmodels, in millionths", 1e6 * worst, ceiling=1.0
        )
