// Turns evidence, whose spans nest and overlap, into flat runs of text.
/** @import { SimilarityEvidence, SourceSpan, Span } from '../lib/types.js' */
/** @typedef {{kind: string, essay: Span | null, source: SourceSpan | null}} Finding */
/** @typedef {{text: string, findings: Finding[]}} Piece Text that the same findings cover throughout. */
/** @typedef {{shown: Finding | undefined, pieces: Piece[]}} Run */

/** Where findings overlap, the kind listed first is the one shown. @type {Record<string, {name: string, tag: string}>} */
export const KINDS = {
  copied: { name: 'Copied', tag: 'C' },
  quoted: { name: 'Quoted', tag: 'Q' },
  question: { name: "The question's wording", tag: 'W' },
  contradiction: { name: 'Contradicts', tag: 'X' },
  verbatim: { name: 'Nearly word for word', tag: 'N' },
  paraphrase: { name: 'Paraphrased', tag: 'P' },
  missed: { name: 'Missed', tag: 'M' },
};
const PRIORITY = Object.keys(KINDS);

/** @param {SimilarityEvidence} evidence @returns {Finding[]} */
export function findingsOf({ copied, clauses, missed }) {
  return [...copied, ...clauses, ...missed.map((source) => ({ kind: 'missed', essay: null, source }))]
    .filter(({ kind }) => kind in KINDS);
}

/** @param {string} text @param {Finding[]} findings @param {(finding: Finding) => Span | null} spanOf */
export function runsOf(text, findings, spanOf) {
  // Offsets count code points, which string indices do not.
  const characters = Array.from(text);
  const marks = findings
    .flatMap((finding) => {
      const span = spanOf(finding);
      return span ? [{ finding, start: span.start, end: span.end, rank: PRIORITY.indexOf(finding.kind) }] : [];
    })
    .sort((a, b) => a.rank - b.rank || (a.end - a.start) - (b.end - b.start));
  const cuts = [...new Set([0, characters.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);

  /** @type {Run[]} */
  const runs = [];
  cuts.slice(1).forEach((end, index) => {
    const start = cuts[index];
    const covering = marks.filter((mark) => mark.start <= start && end <= mark.end).map((mark) => mark.finding);
    const piece = { text: characters.slice(start, end).join(''), findings: covering };
    const last = runs.at(-1);
    if (last && last.shown === covering[0]) last.pieces.push(piece);
    else runs.push({ shown: covering[0], pieces: [piece] });
  });
  return runs;
}
