// The figures behind a result, folded away until they are wanted.
/** @import { Essay } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { h } from '../lib/dom.js';
import { capitalised, signed } from '../lib/format.js';
import { MEASURES, measureFormat } from '../lib/measures.js';
import { factorName } from '../lib/wording.js';
import { card, columns, disclosure, note, stack, table } from '../ui/blocks.js';
import { languageCard } from './language.js';

/** @param {NonNullable<Essay['similarity']>} similarity */
function measuresCard({ sources, combined }) {
  const names = Object.keys(sources).length > 1 ? Object.keys(sources) : [];
  const rows = Object.entries(MEASURES).filter(([key]) => key in combined).map(([key, { name, meaning }]) => [
    [name, h('small', {}, meaning)],
    ...[...names.map((source) => sources[source]), combined].map((measures) => measureFormat(key)(measures[key])),
  ]);
  return card('Use of the sources', table('Measures', ['Measure', ...names.map(capitalised), 'In all'], rows));
}

/** @param {Essay} essay */
function factorsCard({ evidence }) {
  const factors = evidence?.predicted_score?.filter(({ passages, suspected }) => !passages && !suspected) ?? [];
  return factors.length > 0 && card('Why this score is suggested',
    note('The points by which each quality moved the score from that of an average essay.'),
    barChart('Qualities', factors.map(({ factor, points }) => [factorName(factor), points]), signed));
}

/** @param {Essay} essay */
export const essayFigures = (essay) => disclosure('Show the figures behind this result',
  columns(essay.similarity && measuresCard(essay.similarity), stack(factorsCard(essay), languageCard(essay))));
