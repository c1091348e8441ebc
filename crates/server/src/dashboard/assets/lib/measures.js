/** @import { Figure } from './types.js' */
import { NONE, decimal, percent, words } from './format.js';

/** @type {Record<string, {name: string, meaning: string, share?: boolean}>} */
export const MEASURES = {
  conveyed: { name: 'Source conveyed', meaning: 'How much of what matters in the source the marked sentences draw on.', share: true },
  drawn: { name: 'Drawn from the source', meaning: 'The share of the essay that is marked as taken from a source, in any words.', share: true },
  copied: { name: 'Copied', meaning: 'The share of the essay taken word for word, without quotation marks.', share: true },
  quoted: { name: 'Quoted', meaning: 'The share of the essay taken word for word, inside quotation marks.', share: true },
  question_wording: { name: 'Question repeated', meaning: 'The share of the essay that repeats the question.', share: true },
  coverage: { name: 'Loose coverage', meaning: 'How closely the essay comes to each part of the source, counting loose likeness too.', share: true },
  paraphrase: { name: 'Loose likeness', meaning: 'How closely each part of the essay comes to the source, counting loose likeness too.', share: true },
  amc: { name: 'Clause similarity', meaning: 'How close each clause is to the nearest one in the source, from 0 to 1. Researchers call it AMC.' },
  cva: { name: 'Word similarity', meaning: 'How alike the vocabulary is, from 0 to 1, with rare words counting more. Researchers call it CVA.' },
  bleu: { name: 'Phrase similarity', meaning: 'Shared runs of words, from 0 to 1, marked down for a short essay. Researchers call it BLEU.' },
};

/** Measures of the whole essay, which have no figure for each source. @type {typeof MEASURES} */
export const WHOLE_ESSAY_MEASURES = {
  amc_difference: { name: 'Leaning to the first source', meaning: 'Clause similarity to the first source, less that to the second.' },
  relevance: { name: 'Relevance', meaning: 'How close the words of the essay are to the sources and the question, from 0 to 1.' },
};

export const ALL_MEASURES = { ...MEASURES, ...WHOLE_ESSAY_MEASURES };

/** @param {string} key */
export function measureName(key) {
  if (key === 'words') return 'Length';
  return ALL_MEASURES[key]?.name ?? words(key);
}

/** @param {string} key */
export const measureFormat = (key) => (ALL_MEASURES[key]?.share ? percent : decimal);

/** A change, in the unit in which the measure is plotted. @param {string} key @param {Figure} change */
export function measureChange(key, change) {
  if (change == null) return NONE;
  const isShare = ALL_MEASURES[key]?.share;
  const size = Number(Math.abs(isShare ? change * 100 : change).toPrecision(2));
  return `${change < 0 ? '−' : '+'}${size}${isShare ? ' percentage points' : ''}`;
}
