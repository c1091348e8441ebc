// How the scores are spread, and how classes and days compare.
/** @import { Cell, Summary } from '../lib/types.js' */
/** @import { Context, Tab } from './context.js' */
import { barChart } from '../charts/bars.js';
import { get, path } from '../lib/api.js';
import { TOO_FEW, count, counted, percent, points, scoreBand, sum, utcDay, words } from '../lib/format.js';
import { MEASURES, measureFormat, measureName } from '../lib/measures.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { flagName, isFlag } from '../lib/wording.js';
import { card, columns, emptyState, lead, link, linkButton, note, paragraph, stack, table } from '../ui/blocks.js';
import { choice } from '../ui/forms.js';
import { choices, essaysIn, leftOutNote, newestChoice, noEssays, versionChoice } from './context.js';

const LATEST_DAYS = 14;
const COUNTED_AT_ONCE = 5000;

/** @param {Summary} summary */
function opening({ essays, overall: { means } }) {
  const score = means?.score == null ? 'Too few have a final score for an average.' : `Their final scores average ${points(means.score)}.`;
  const copied = means?.copied != null && ` On average, ${percent(means.copied)} of an essay is copied from the sources.`;
  return lead(`These ${counted(essays, 'essay')} have about ${count(means?.words)} words each. ${score}`, copied);
}

/** @param {Summary} summary */
function givenCard({ by_score: cells, band, smallest_cell: fewest }) {
  return card('Final scores', note('How many essays people gave each score.'),
    barChart('Final scores', cells.map(({ key, n }) => [key == null ? 'No score yet' : scoreBand(Number(key), band), n]),
      (n) => (n == null ? `under ${fewest}` : count(n))));
}

/** Scores from different scorers are not comparable, so each has a chart. @param {Summary} summary */
function suggestedCard({ predicted_scores: byScorer, band, prompt }) {
  const charts = Object.entries(byScorer).map(([scorer, scores]) => {
    const width = band && band > 1 ? band : null;
    const levels = Map.groupBy(Object.keys(scores), (score) => (width ? Math.floor(Number(score) / width) * width : Number(score)));
    const sorted = [...levels].sort(([a], [b]) => a - b);
    return [
      note(scorer === 'provisional' ? 'Provisional scores, from general qualities of writing.' : `How many essays scorer ${scorer} gave each score.`),
      barChart('Suggested scores', sorted.map(([level, own]) => [scoreBand(level, width), sum(own.map((score) => scores[score]))])),
    ];
  });
  return card('Suggested scores', charts.length ? charts
    : paragraph('No essay has one yet. ', link(href('prompts', prompt, { tab: 'scorer' }), 'See what a scorer needs'), '.'));
}

/** @param {Summary} summary */
const traitsCard = ({ traits = [] }) => traits.some((trait) => (trait.mean ?? trait.predicted_mean) != null) && card('Traits',
  note('The average score for each part of the rubric.'),
  table('Traits', ['Trait', 'Given by people', 'Suggested'], traits.map((trait) => [words(trait.name), points(trait.mean), points(trait.predicted_mean)]), { stacks: false }));

/** @param {Summary} summary */
function flagsCard({ advisories, prompt }) {
  const flags = Object.entries(advisories).filter(([code]) => isFlag(code)).sort((a, b) => b[1] - a[1]);
  /** @param {string} code */
  const name = (code) => (can('read') ? link(href('essays', null, { prompt, advisory: code }), flagName(code)) : flagName(code));
  return card('Flags', flags.length
    ? [note('How many essays have each. A flag is a reason to read, not a verdict.'), barChart('Flags', flags.map(([code, n]) => [name(code), n]))]
    : paragraph('No essay is flagged.'));
}

/** @param {Context} context @param {Summary} summary */
function spreadCard({ visit }, { histograms }) {
  const measures = Object.keys(MEASURES).filter((key) => histograms[key]?.some(Boolean));
  const measure = measures.find((key) => key === visit.query.get('measure')) ?? measures[0];
  if (!measure) return null;
  const format = measureFormat(measure);
  return card('Use of the sources',
    choice(visit, 'Measure', 'measure', measures.map((key) => [key, MEASURES[key].name]), measure),
    note(MEASURES[measure].meaning, ' The bars count essays.'),
    barChart('Essays in each range', histograms[measure].map((essays, bin) => [`${format(bin / 10)} to ${format((bin + 1) / 10)}`, essays])));
}

/** @param {string} title @param {string} by @param {Cell[]} cells @param {(key: string) => string} [name] */
function averagesCard(title, by, cells, name = String) {
  const shares = ['conveyed', 'copied'].filter((measure) => cells.some(({ means }) => means?.[measure] != null));
  const rows = cells.map(({ key, n, means }) => [
    key == null ? 'None given' : name(key), count(n), means ? points(means.score) : TOO_FEW, ...shares.map((measure) => percent(means?.[measure])),
  ]);
  return cells.some(({ key }) => key != null) && card(title, table(title, [by, 'Essays', 'Score', ...shares.map(measureName)], rows, { stacks: false }));
}

/** @type {Tab} */
export async function scoresTab(context) {
  if (!essaysIn(context.counts)) return noEssays(context);
  const { id } = context.prompt;
  const { control, query } = versionChoice(context, { canJoin: true });
  const { control: extent, newest } = newestChoice(context, COUNTED_AT_ONCE);
  /** @type {Summary} */
  const summary = await get(path`/prompts/${id}/summary`, { ...query, newest });
  const head = [choices(control, extent), leftOutNote(context, summary.essays, newest)];
  if (summary.essays < summary.smallest_cell) {
    return [head, emptyState({ title: 'Too few essays for averages' },
      `Figures are shown from ${summary.smallest_cell} essays on, so that they give no single student away.`,
      can('read') && linkButton(href('essays', null, { prompt: id }), 'See the essays'))];
  }
  return [
    head,
    opening(summary),
    columns(
      stack(givenCard(summary), traitsCard(summary), flagsCard(summary), averagesCard('Averages by class', 'Class', summary.by_group)),
      stack(suggestedCard(summary), spreadCard(context, summary), averagesCard('Averages by day', 'Day (UTC)', summary.by_day.slice(-LATEST_DAYS), utcDay))),
    note(`Figures of fewer than ${summary.smallest_cell} essays are withheld, since they could give a student away. A dash means that there was nothing to measure.`),
  ];
}
