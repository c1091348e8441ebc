// An essay beside its sources. Choosing a highlight jumps to its other end, and choosing that jumps back.
/** @import { Passage, SimilarityEvidence } from '../lib/types.js' */
/** @import { Finding, Run } from './highlights.js' */
/** @typedef {'essay' | 'source'} Side */
import { fill, h } from '../lib/dom.js';
import { capitalised } from '../lib/format.js';
import { card } from '../ui/blocks.js';
import { KINDS, findingsOf, runsOf } from './highlights.js';

const HINT = 'Select a highlight, or Tab to it and press Enter, to jump between the essay and its source.';

/** @param {Finding} finding */
function describe({ kind, essay, source }) {
  if (!essay) return `Missed: the essay does not convey this part of “${source?.name}”.`;
  if (!source) return `${KINDS[kind].name}: this has no passage in the sources.`;
  return `${KINDS[kind].name}: linked to “${source.name}”. Select it again to jump across; Escape clears it.`;
}

/** @param {Finding[]} findings */
function legend(findings) {
  const kinds = Object.keys(KINDS).filter((kind) =>
    ['copied', 'paraphrase', 'missed'].includes(kind) || findings.some((finding) => finding.kind === kind));
  return h('ul', { class: 'legend', 'aria-label': 'Kinds of highlight' }, kinds.map((kind) =>
    h('li', {}, h('span', { class: `highlight ${kind}`, 'data-tag': KINDS[kind].tag }, KINDS[kind].name))));
}

/** @param {string} text @param {Passage[]} sources @param {SimilarityEvidence | null | undefined} evidence */
export function reader(text, sources, evidence) {
  const findings = evidence ? findingsOf(evidence) : [];
  const status = h('p', { class: 'note', role: 'status' }, HINT);
  /** @type {{element: HTMLElement, mark: HTMLElement, side: Side, findings: Finding[]}[]} */
  const pieces = [];
  /** @type {Finding | null} */
  let selected = null;

  /** @param {Finding | null} finding */
  function select(finding) {
    selected = finding;
    for (const piece of pieces) piece.element.classList.toggle('linked', finding !== null && piece.findings.includes(finding));
    fill(status, finding ? describe(finding) : HINT);
  }

  /** @param {Run} run @param {Finding} shown @param {Side} side */
  function follow(run, shown, side) {
    // Several clauses may share a source passage: go back to the one that the reader came from.
    const finding = run.pieces.flatMap((piece) => piece.findings).find((one) => one === selected) ?? shown;
    select(finding);
    const ends = pieces.filter((piece) => piece.side !== side && piece.findings.includes(finding));
    const target = ends.find((piece) => piece.findings[0] === finding) ?? ends[0];
    target?.mark.focus({ preventScroll: true });
    target?.mark.scrollIntoView({ block: 'nearest' });
  }

  /** @param {Run} run @param {Side} side */
  function draw(run, side) {
    const { shown } = run;
    if (!shown) return run.pieces.map((piece) => piece.text);
    const { name, tag } = KINDS[shown.kind];
    const mark = h('mark', { class: `highlight ${shown.kind}`, role: 'button', tabindex: 0, title: name, 'data-tag': tag });
    mark.addEventListener('click', () => follow(run, shown, side));
    mark.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') select(null);
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      follow(run, shown, side);
    });
    for (const piece of run.pieces) {
      const element = h('span', {}, piece.text);
      pieces.push({ element, mark, side, findings: piece.findings });
      mark.append(element);
    }
    return mark;
  }

  /** @param {Run[]} runs @param {Side} side */
  const prose = (runs, side) => h('div', { class: `prose ${side}-text` }, runs.map((run) => draw(run, side)));
  const essay = card('Essay', prose(runsOf(text, findings, (finding) => finding.essay), 'essay'));
  if (!sources.length) return essay;

  const passages = sources.map(({ name, text: passage }, index) => [
    h('h2', {}, `Source${sources.length > 1 ? ` ${index + 1} of ${sources.length}` : ''}: ${capitalised(name)}`),
    prose(runsOf(passage, findings, ({ source }) => (source?.name === name ? source : null)), 'source'),
  ]);
  return h('div', { class: 'reader' },
    h('div', { class: 'reader-key' }, legend(findings), status),
    h('div', { class: 'panes' }, essay, h('section', { class: 'card', tabindex: 0, 'aria-label': 'Sources' }, passages)));
}
