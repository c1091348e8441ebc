// The service speaks to programmers. This says the same in a teacher's words.
/** @import { Essay } from './types.js' */
import { capitalised, quoted, shortened, words } from './format.js';

/** @type {Record<string, string>} */
const FIELDS = {
  text: 'the text', id: 'the essay ID', author: 'the student', group: 'the class', l1: 'the first language', prompt: 'the prompt',
  score: 'the score', score1: "the first rater's score", score2: "the second rater's score", submitted_at: 'the date',
  score_min: 'the lowest score', score_max: 'the highest score', title: 'the title', instructions: 'the question', name: 'the name',
  sources: 'the list of sources', key_points: 'the list of key points', traits: 'the list of traits', comment: 'the comment',
  rater: 'your name', id_prefix: '“Put before every ID”', columns: 'the choice of columns', sheet: 'the sheet',
  dates: 'the order of day and month', watch_phrases: 'the list of phrases', metadata: 'the extra details',
  body: 'the file', score_step: 'the step', total: 'the way that traits add up', revises: 'the earlier draft', items: 'the change',
  contrast: 'the pair of sources to contrast', from: 'the first day', to: 'the last day', provisional_scores: 'provisional scores',
};
/** @type {Record<string, string>} */
const LISTS = { sources: 'source', key_points: 'key point', traits: 'trait', watch_phrases: 'phrase' };

/** @param {string} code A field, as the service names it. */
function spelledOut(code) {
  const [, list, index, part] = /^(\w+)\[(\d+)\](?:\.(\w+))?$/.exec(code) ?? [];
  if (Object.hasOwn(LISTS, list)) return `${part ? `the ${part} of ` : ''}${LISTS[list]} ${Number(index) + 1}`;
  if (code.startsWith('traits.')) return `the score for ${quoted(code.slice('traits.'.length))}`;
  return Object.hasOwn(FIELDS, code) ? FIELDS[code] : quoted(code);
}

/** @param {string} article The one that stood before the field's name. @param {string} name */
function withArticle(article, name) {
  const noun = name.replace(/^the /, '');
  const indefinite = /^[aeiou]/.test(noun) ? 'an' : 'a';
  return `${/^an?$/i.test(article) ? indefinite : article} ${noun}`;
}

/** A sentence of the service's, without its field names and settings. @param {string} detail */
export function plainly(detail) {
  const text = detail
    .replaceAll('values of `l1`', 'first languages')
    .replace(/ \((?:limits|server)\.\w+\)/g, '')
    .replace(/(?:\b(a|an|the|no|its|this|that|each|any) (?:declared )?)?`([^`]*)`/gi, (whole, article, code) => (article ? withArticle(article, spelledOut(code)) : spelledOut(code)))
    .replace(/\b(?:qwk|(?:quadratic )?weighted kappa)\b/gi, 'agreement')
    .replaceAll(' (kappa)', '')
    .replaceAll('audit essays', 'randomly checked essays')
    .replace(/\bheld[- ]out\b/g, 'unseen')
    .replace(/\bthe machine\b/g, 'the scorer')
    .replace(/\bundefined\b/g, 'not measured')
    .replace(/\btenant\b/g, 'account')
    .trim();
  return capitalised(/[.?!]”?$/.test(text) ? text : `${text}.`);
}

/** What can be wrong with the writing. Other advisories concern the tools, and are shown where those are. @type {Record<string, string>} */
export const FLAGS = {
  needs_review: 'Needs a careful read', copied: 'Much is copied', off_topic: 'Off topic', too_short: 'Very short',
  restates_question: 'Restates the question', repetitive: 'Repeats itself', scrambled: 'Words out of order',
  not_english: 'Not in English', no_clauses: 'No full sentence', sources_swapped: 'Mixes up the sources', hidden_text: 'Has hidden text',
};
const ABOUT_THE_TOOLS = ['language_abstained', 'scorer_outdated', 'source_has_no_clauses'];

/** @param {string} code */
export const isFlag = (code) => !ABOUT_THE_TOOLS.includes(code);
/** @param {string} code */
export const flagName = (code) => FLAGS[code] ?? words(code);

/** Where the service's sentence is about its measures. @type {Record<string, string>} */
const FLAG_DETAILS = {
  too_short: 'The essay is too short for its marks and figures to mean much.',
  no_clauses: 'No sentence with a verb was found.',
  off_topic: 'The essay shares few words with the sources and the question.',
};

/** @param {{code: string, detail: string}} advisory */
export const flagDetail = ({ code, detail }) => FLAG_DETAILS[code] ?? plainly(detail);

/** Why an essay is in the queue. @type {Record<string, string>} */
const REASONS = {
  watch_phrase: 'Watch phrase', rater_disagreement: 'Raters disagree', overlap: 'Overlaps another essay', second_rating: 'Needs a second rater',
  low_confidence: 'The scorer is unsure', audit: 'Random check', teaches_scorer: 'Would teach the scorer', ungraded: 'Not graded yet',
};

/** @param {string} code */
export const reasonName = (code) => REASONS[code] ?? flagName(code);

/** @type {Record<string, string>} */
const FACTORS = { language_model: 'Overall style', score: 'Suggested score', words: 'Length' };

/** @param {string} code */
export const factorName = (code) => FACTORS[code] ?? words(code);

/** @param {{id: string, title?: string | null}} prompt */
export const promptName = (prompt) => prompt.title || prompt.id;

const MADE_UP_ID = /^(?:pasted-[0-9a-f]+|[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12})$/;
const LONGEST_NAME = 60;

/** Whether a person chose the id, and so would know it. @param {string} id */
export const isChosenId = (id) => !MADE_UP_ID.test(id);

/** @param {{id: string, author?: string | null, author_name?: string | null, metadata?: Record<string, unknown>}} essay */
export function essayName({ id, author: known, author_name: shown, metadata }) {
  const author = shown ?? (typeof metadata?.author_name === 'string' ? metadata.author_name : known);
  // The end of a made-up id is enough to tell two such essays apart.
  return shortened(author || (isChosenId(id) ? id : `Unnamed essay ${id.slice(-4)}`), LONGEST_NAME);
}

/** @param {Essay} essay */
export const isSample = (essay) => essay.metadata?.sample === true;
