/** @import { Correlation, FTest, PromptEntry, Study, Trend } from '../lib/types.js' */
import { lineChart } from '../charts/lines.js';
import { get, path } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { UNDEFINED, capitalised, counted, decimal, language, pValue, signed, words } from '../lib/format.js';
import { ALL_MEASURES, WHOLE_ESSAY_MEASURES, measureFormat, measureName } from '../lib/measures.js';
import { card, columns, empty, note, table } from '../ui/blocks.js';
import { problem } from '../ui/feedback.js';
import { field, fieldRow, select } from '../ui/forms.js';

const TOP_PREDICTORS = 8;

/** @param {FTest} test */
const fTest = ({ f, df, p }) => `F(${df.join(', ')}) = ${decimal(f)}, ${pValue(p)}`;
/** @param {Correlation} value */
const correlation = (value) => decimal(value?.r);

/** @param {Study} study */
function rankingCard({ rankings }) {
  const predictors = rankings.find(({ group }) => group == null)?.predictors.slice(0, TOP_PREDICTORS) ?? [];
  return predictors.length > 0 && card('What goes with a high score',
    note('The strongest correlations with the human score. They do not show cause.'),
    table('Predictors', ['Measure', 'Source', 'Correlation', 'Allowing for length'], predictors.map((one) => [
      measureName(one.measure), one.source ?? 'whole essay', correlation(one.correlation), correlation(one.partial_correlation),
    ])));
}

/** @param {Study} study @param {string} measure @param {(label: string) => string} groupName */
function studyReport(study, measure, groupName) {
  if (!study.trends.length) return empty('There is no trend to show. It needs essays that have human scores.');
  const [{ overall, groups, slopes_differ: slopesDiffer }] = study.trends;
  /** @param {Trend} trend */
  const nameOf = (trend) => (trend === overall ? 'All essays' : groupName(trend.group ?? 'No group'));
  const series = (groups.length ? groups : [overall]).map((trend) => ({ name: nameOf(trend), levels: trend.levels }));
  const title = `${measureName(measure)} by human score`;
  const rows = [overall, ...groups].map((trend) => [
    nameOf(trend), trend.n, signed(trend.slope), correlation(trend.correlation),
    trend.weighted_linear ? fTest(trend.weighted_linear) : (trend.reason ?? UNDEFINED),
  ]);
  return [
    columns(
      card(title, note(ALL_MEASURES[measure].meaning, ' Upright lines are confidence intervals. A missing point had too few essays.'), lineChart(title, series, measureFormat(measure))),
      rankingCard(study)),
    card('Is there a trend?',
      table('Trend tests', ['Group', 'Essays', 'Change for each score point', 'Correlation', 'Linear trend'], rows, true),
      slopesDiffer && h('p', {},
        slopesDiffer.p < 0.05 ? "The groups' slopes differ" : "There is no clear sign that the groups' slopes differ", `: ${fTest(slopesDiffer)}.`),
      note(`From ${counted(study.essays, 'essay')}. Sets of fewer than ${study.smallest_cell} are suppressed. `,
        study.left_out.map(({ reason, n }) => `${words(reason)}: ${n} left out. `))),
  ];
}

/** @param {PromptEntry} prompt */
export async function trendsTab({ id, source_names: sources }) {
  const measure = select('measure', Object.entries(ALL_MEASURES).map(([key, { name }]) => [key, name]));
  const source = select('source', [['combined', 'All sources'], ...sources.map((name) => [name, capitalised(name)])]);
  const groupBy = select('group_by', [['group', 'Group'], ['l1', 'Declared first language']]);
  const report = h('div', { class: 'stack' });
  let latest = 0;

  async function draw() {
    const turn = ++latest;
    source.disabled = measure.value in WHOLE_ESSAY_MEASURES;
    const query = { measure: measure.value, source: source.disabled ? null : source.value, group_by: groupBy.value };
    const content = await get(path`/prompts/${id}/trends`, query)
      .then((study) => studyReport(study, query.measure, query.group_by === 'l1' ? language : String), problem);
    // A slow answer must not replace that to a later choice.
    if (turn === latest) fill(report, content);
  }

  const controls = fieldRow(field('Measure', measure), field('Source', source), field('Compare by', groupBy));
  controls.addEventListener('change', draw);
  await draw();
  return [h('div', { class: 'card' }, controls), report];
}
