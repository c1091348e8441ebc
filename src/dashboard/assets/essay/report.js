// One essay's result, whether stored or just pasted.
/** @import { Essay, Prompt } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { find, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { capitalised, count, percent, signed, words } from '../lib/format.js';
import { MEASURES, measureFormat } from '../lib/measures.js';
import { badge, card, columns, empty, note, notice, table, tiles } from '../ui/blocks.js';
import { languageCard } from './language.js';
import { reader } from './reader.js';

/** The version that the essay was compared with, which its offsets point into. @param {Essay} essay @returns {Promise<Prompt | null>} */
export async function promptOf(essay) {
  return essay.prompt ? find(path`/prompts/${essay.prompt}`, { version: essay.prompt_version }) : null;
}

/** An abstention is explained beside the language, and is no warning about the essay. @param {Essay} essay */
export const warningsOf = (essay) => essay.advisories.filter(({ code }) => code !== 'language_abstained');

/** @param {Essay} essay @param {Prompt | null} prompt */
function headline({ predicted_score: predicted, score, similarity, words: length }, prompt) {
  const scale = prompt?.score_min != null && prompt.score_max != null && `on a scale of ${prompt.score_min} to ${prompt.score_max}`;
  const remark = predicted?.needs_review ? badge('Needs review', 'warning') : scale;
  return tiles(
    ['Predicted score', predicted?.value ?? 'None', predicted ? remark : 'No scorer has scored this essay'],
    ['Human score', score ?? 'Not scored'],
    ['Coverage', percent(similarity?.combined.coverage), "of the sources' content"],
    ['Copied', percent(similarity?.combined.copied), `of ${count(length)} words`],
  );
}

/** @param {NonNullable<Essay['similarity']>} similarity */
function measuresCard({ sources, combined }) {
  const rows = Object.entries(MEASURES).map(([key, { name, meaning }]) => [
    [name, h('small', {}, meaning)],
    ...[...Object.values(sources), combined].map((measures) => measureFormat(key)(measures[key])),
  ]);
  return card('Use of the sources', table('Measures', ['Measure', ...Object.keys(sources).map(capitalised), 'All sources'], rows, true));
}

/** @param {Essay} essay */
function factorsCard({ evidence }) {
  const factors = evidence?.predicted_score;
  return !!factors?.length && card('Why this score',
    note("The points by which each factor moved the score from the average essay's."),
    barChart('Factors', factors.map(({ factor, points }) => [words(factor), points]), signed));
}

/** @param {Essay} essay @param {Prompt | null} prompt */
export function essayReport(essay, prompt) {
  const abstention = essay.advisories.find(({ code }) => code === 'language_abstained');
  return [
    headline(essay, prompt),
    warningsOf(essay).map(({ code, detail }) => notice(words(code), detail)),
    essay.text == null
      ? card('Essay', empty('The text is no longer kept. Only its figures remain.'))
      : reader(essay.text, prompt?.sources ?? [], essay.evidence?.similarity),
    columns(factorsCard(essay), languageCard(essay, abstention?.detail)),
    essay.similarity && measuresCard(essay.similarity),
  ];
}
