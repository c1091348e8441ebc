// The marks of an essay, from the evidence of any release.
/** @import { Essay, Mark, SimilarityEvidence } from '../lib/types.js' */
import { overlaps } from './text.js';

/** Where marks overlap, the first of these shows: a copied sentence that is turned round is a contradiction. */
export const KINDS = {
  contradiction: { name: 'Contradicts', sentence: 'This seems to contradict' },
  verbatim: { name: 'Copied', sentence: 'This is copied from' },
  quoted: { name: 'Quoted', sentence: 'This quotes' },
  paraphrase: { name: 'Reworded', sentence: 'This says, in other words, what is in' },
};

/** A result from before there were marks has only matched clauses and verbatim runs. @param {Essay} essay */
export const hasOlderEvidence = ({ similarity }) => similarity != null && similarity.combined.drawn === undefined;

/** @param {SimilarityEvidence} evidence @returns {Mark[]} */
function fromOlderEvidence({ clauses, copied }) {
  const runs = copied.map((run) => ({ ...run, kind: run.kind === 'copied' ? 'verbatim' : run.kind }));
  const others = clauses.filter(({ kind }) => kind !== 'verbatim');
  return /** @type {Mark[]} */ ([...runs, ...others].filter(({ source }) => source));
}

/** @param {Mark} mark @param {SimilarityEvidence} evidence @returns {Mark} */
function withQuotation(mark, { copied }) {
  const runs = copied.filter((run) => run.kind !== 'question' && overlaps(run.essay, mark.essay));
  const quotations = runs.filter(({ kind }) => kind === 'quoted');
  if (mark.kind !== 'verbatim' || !quotations.length) return mark;
  return quotations.length === runs.length ? { ...mark, kind: 'quoted' } : { ...mark, isPartlyQuoted: true };
}

/** In the order of their rank. @param {Essay} essay @returns {Mark[]} */
export function marksOf(essay) {
  const evidence = essay.evidence?.similarity;
  if (!evidence) return [];
  const marks = evidence.marks?.length || !hasOlderEvidence(essay)
    ? (evidence.marks ?? []).map((mark) => withQuotation(mark, evidence))
    : fromOlderEvidence(evidence);
  return Object.keys(KINDS).flatMap((kind) => marks.filter((mark) => mark.kind === kind));
}

/** @param {Mark} mark */
export const passagesOf = (mark) => [mark.source, ...(mark.also ?? [])];
