import { decimal, percent, words } from './format.js';

/** @type {Record<string, {name: string, meaning: string, share?: boolean}>} */
export const MEASURES = {
  coverage: { name: 'Coverage', meaning: "How much of the source's content the essay conveys.", share: true },
  paraphrase: { name: 'Paraphrase', meaning: 'How much of the essay says what the source says, in any words.', share: true },
  copied: { name: 'Copied', meaning: "The share of the essay's words taken verbatim without quotation marks.", share: true },
  quoted: { name: 'Quoted', meaning: 'The share of its words taken verbatim inside quotation marks.', share: true },
  question_wording: { name: 'Question wording', meaning: 'The share of its words that repeat the question.', share: true },
  amc: { name: 'Clause similarity (AMC)', meaning: "How close each clause is to the source's nearest, on average." },
  cva: { name: 'Word similarity (CVA)', meaning: 'How alike the vocabulary is, with rare words counting more.' },
  bleu: { name: 'Phrase similarity (BLEU)', meaning: 'Shared runs of words, marked down for a short essay.' },
};

/** Measures of the whole essay, which have no figure for each source. @type {typeof MEASURES} */
export const WHOLE_ESSAY_MEASURES = {
  amc_difference: { name: 'AMC difference', meaning: 'Clause similarity to the first contrasted source, less that to the second.' },
  relevance: { name: 'Relevance', meaning: "How close the essay's content words are to the sources and the question." },
};

export const ALL_MEASURES = { ...MEASURES, ...WHOLE_ESSAY_MEASURES };

/** @param {string} key */
export const measureName = (key) => ALL_MEASURES[key]?.name ?? words(key.replace(/^overlap(\d)$/, '$1-word overlap'));

/** @param {string} key */
export const measureFormat = (key) => (ALL_MEASURES[key]?.share ? percent : decimal);
