/** @import { Cell, PromptEntry, Summary } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { find, path } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { SUPPRESSED, count, counted, day, decimal, percent, words } from '../lib/format.js';
import { MEASURES, measureFormat } from '../lib/measures.js';
import { card, columns, empty, note, table, tiles } from '../ui/blocks.js';
import { field, select } from '../ui/forms.js';

/** @param {Cell} cell @param {string} key @param {typeof decimal} format */
const mean = (cell, key, format) => (cell.suppressed ? SUPPRESSED : format(cell.means?.[key]));

/** @param {string} title @param {string} by @param {Cell[]} cells @param {(key: string) => string} [name] */
function meansCard(title, by, cells, name = String) {
  return card(title, table(title, [by, 'Essays', 'Human score', 'Coverage', 'Copied'], cells.map((cell) => [
    cell.key == null ? 'None given' : name(cell.key), count(cell.n),
    mean(cell, 'score', decimal), mean(cell, 'coverage', percent), mean(cell, 'copied', percent),
  ])));
}

/** @param {Summary['histograms']} histograms */
function histogramCard(histograms) {
  const chooser = select('measure', Object.entries(MEASURES).map(([key, { name }]) => [key, name]));
  const chart = h('div', { class: 'stack' });
  function draw() {
    const format = measureFormat(chooser.value);
    const bins = histograms[chooser.value] ?? [];
    fill(chart, note(MEASURES[chooser.value].meaning),
      barChart('Essays in each range', bins.map((essays, bin) => [`${format(bin / 10)} to ${format((bin + 1) / 10)}`, essays])));
  }
  chooser.addEventListener('change', draw);
  draw();
  return card('Essays by use of the sources', field('Measure', chooser), chart);
}

/** Scores from different scorers are not comparable, so each has a chart. @param {Summary['predicted_scores']} byScorer */
function predictedCard(byScorer) {
  const charts = Object.entries(byScorer).map(([scorer, scores]) => [
    note(`From version ${scorer} of the scorer.`),
    barChart('Predicted scores', Object.entries(scores)
      .sort((a, b) => Number(a[0]) - Number(b[0])).map(([score, essays]) => [`Score ${score}`, essays])),
  ]);
  return card('Essays by predicted score', charts.length ? charts : empty('No essay has a predicted score.'));
}

/** @param {PromptEntry} prompt */
export async function plotsTab({ id }) {
  /** @type {Summary | null} */
  const summary = await find(path`/prompts/${id}/summary`);
  if (!summary?.essays) return empty('This prompt has no essays yet.');
  const { overall } = summary;
  const others = summary.versions.reduce((sum, { essays }) => sum + essays, 0) - summary.essays;
  return [
    tiles(
      ['Essays', count(summary.essays), others > 0 && `Leaves out ${counted(others, 'essay')} of other versions`],
      ['Mean human score', mean(overall, 'score', decimal)],
      ['Mean coverage', mean(overall, 'coverage', percent)],
      ['Mean copied', mean(overall, 'copied', percent)]),
    columns(
      card('Essays by human score', note('Half grades are rounded down.'),
        barChart('Human scores', summary.by_score.map(({ key, n }) => [key == null ? 'Not scored' : `Score ${key}`, n]))),
      predictedCard(summary.predicted_scores),
      histogramCard(summary.histograms),
      card('Essays with advisories', barChart('Advisories', Object.entries(summary.advisories).map(([code, n]) => [words(code), n]))),
      meansCard('Means by group', 'Group', summary.by_group),
      meansCard('Means on the latest days', 'Day', summary.by_day.slice(-14), day)),
    note(`“Suppressed” hides figures that could reveal a set of fewer than ${summary.smallest_cell} essays. `,
      '“Undefined” means that there was nothing to measure.'),
  ];
}
