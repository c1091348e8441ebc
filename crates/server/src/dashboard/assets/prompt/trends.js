// Whether the use of the sources goes with the score.
/** @import { Study, Trend } from '../lib/types.js' */
/** @import { Context, Tab } from './context.js' */
import { lineChart } from '../charts/lines.js';
import { get, path } from '../lib/api.js';
import { NONE, capitalised, count, counted, decimal, language, pValue, scoreBand } from '../lib/format.js';
import { ALL_MEASURES, WHOLE_ESSAY_MEASURES, measureChange, measureFormat, measureName } from '../lib/measures.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { card, columns, disclosure, emptyState, lead, linkButton, note, paragraph, table } from '../ui/blocks.js';
import { choice } from '../ui/forms.js';
import { choices, essaysIn, noEssays, scoredIn, versionChoice } from './context.js';

const TOP_PREDICTORS = 8;
const SIGNIFICANT = 0.05;

/** @param {Trend} trend */
const isClear = ({ weighted_linear: test }) => test != null && test.p < SIGNIFICANT;

/** @param {Trend} trend @param {string} measure */
function finding(trend, measure) {
  const name = measureName(measure);
  if (trend.slope == null || !trend.weighted_linear) return 'There are too few different scores to tell whether there is a trend.';
  const uneven = trend.linear === false ? ' It does not follow a straight line, so read the plot.' : '';
  if (!isClear(trend)) return `These essays do not show clearly that “${name}” rises or falls with the score.${uneven}`;
  const change = measureChange(measure, Math.abs(trend.slope)).replace('+', '');
  return `“${name}” ${trend.slope > 0 ? 'rises' : 'falls'} with the score, by about ${change} for each point.${uneven}`;
}

/** @param {Trend[]} groups @param {string} measure @param {(trend: Trend) => string} nameOf */
function difference(groups, measure, nameOf) {
  const ranked = groups.filter(({ slope }) => slope != null).sort((a, b) => Number(b.slope) - Number(a.slope));
  const ends = [ranked[0], ranked[ranked.length - 1]].map((trend) => `${measureChange(measure, trend?.slope)} for ${trend ? nameOf(trend) : 'the others'}`);
  return `The trend differs between the groups. With each point of the score, the measure changes by ${ends.join(', and by ')}.`;
}

/** @param {Study} study @param {string} chosen */
function rankingCard({ rankings }, chosen) {
  const all = rankings.find(({ group }) => group == null)?.predictors ?? [];
  // A prompt with one source has its figures under that source's name alone.
  const source = all.some((one) => one.source === chosen) ? chosen : all.find((one) => one.source)?.source;
  // The study's other measures are parts of these, and mean nothing to a teacher.
  const predictors = all.filter((one) => (one.source ?? source) === source && (one.measure === 'words' || one.measure in ALL_MEASURES)).slice(0, TOP_PREDICTORS);
  return predictors.length > 0 && card('What goes with a high score',
    note('1 means that the two rise together perfectly, 0 that they are unrelated, and −1 that one falls as the other rises. This does not show cause.'),
    table('Predictors', ['Measure', 'Link with the score', 'At equal length'], predictors.map((one) =>
      [measureName(one.measure), decimal(one.correlation?.r), decimal(one.partial_correlation?.r)]), { stacks: false }));
}

/** @param {Context} context @param {Study} study @param {string} measure */
function whyNoTrend({ prompt, counts }, study, measure) {
  const scored = scoredIn(counts);
  const grade = can('write') && linkButton(href('grade', null, { prompt: prompt.id }), 'Grade essays', 'primary');
  if (scored < study.smallest_cell) {
    return emptyState({ title: 'Too few essays have a score' }, `A trend needs at least ${study.smallest_cell} scored essays, and there are ${scored}.`, grade);
  }
  if (study.essays < study.smallest_cell) {
    return emptyState({ title: 'Too few of these essays can be compared' },
      `Only ${counted(study.essays, 'essay')} of this choice can be used. The others have no score, answered another version, or could not be measured.`, grade);
  }
  if (!study.trends[0]?.overall.n) {
    return emptyState({ title: `“${measureName(measure)}” does not apply here` }, 'It could not be measured for these essays. Choose another measure.');
  }
  return emptyState({ title: 'The scores are spread too thinly' }, `No score was given to ${study.smallest_cell} or more of these essays, so no average can be shown.`, grade);
}

/** @param {Study} study @param {string} measure @param {string} source @param {(label: string) => string} groupName */
function report(study, measure, source, groupName) {
  const [{ overall, groups, slopes_differ: slopesDiffer }] = study.trends;
  /** @param {Trend} trend */
  const nameOf = (trend) => (trend === overall ? 'All essays' : groupName(trend.group ?? 'None given'));
  const drawable = groups.filter(({ levels }) => levels.filter(({ mean }) => mean != null).length > 1);
  const series = [overall, ...(groups.length > 1 ? drawable : [])].map((trend) => ({ name: nameOf(trend), levels: trend.levels }));
  const title = `${measureName(measure)}, by score`;
  const axes = {
    format: measureFormat(measure),
    limits: [measure === 'amc_difference' ? -1 : 0, 1],
    scoreName: (/** @type {number} */ score) => scoreBand(score, study.band),
  };
  const rows = [overall, ...(groups.length > 1 ? groups : [])].map((trend) => [
    nameOf(trend), count(trend.n), measureChange(measure, trend.slope),
    trend.weighted_linear ? `${isClear(trend) ? 'Yes' : 'No'} (${pValue(trend.weighted_linear.p)})` : NONE,
  ]);
  return [
    lead(finding(overall, measure)),
    columns(
      card(title,
        note(ALL_MEASURES[measure].meaning, ' Upright lines show the likely range of each average.'),
        lineChart(title, series, axes),
        slopesDiffer && paragraph(slopesDiffer.p < SIGNIFICANT ? difference(groups, measure, nameOf) : 'There is no clear sign that the trend differs between the groups.'),
        disclosure('Show the tests', table('Trend tests', ['Essays of', 'Essays', 'Change for each point', 'More than chance?'], rows))),
      rankingCard(study, source)),
    note(`From ${counted(study.essays, 'scored essay')}. Averages of fewer than ${study.smallest_cell} essays are left out.`),
  ];
}

/** @type {Tab} */
export async function trendsTab(context) {
  const { visit, prompt: { id, source_names: sources }, counts } = context;
  if (!essaysIn(counts)) return noEssays(context);
  if (!sources.length) {
    return emptyState({ title: 'This prompt has no sources' }, 'Trends show how the use of sources goes with the score, so there are none here.',
      linkButton(href('prompts', id, { tab: 'scores' }), 'See the scores'));
  }
  const measures = Object.keys(ALL_MEASURES).filter((key) => key !== 'amc_difference' || sources.length > 1);
  const measure = measures.find((key) => key === visit.query.get('measure')) ?? measures[0];
  const isBySource = !(measure in WHOLE_ESSAY_MEASURES);
  const source = sources.find((name) => name === visit.query.get('source')) ?? 'combined';
  const groupBy = visit.query.get('by') === 'l1' ? 'l1' : 'group';
  const versions = versionChoice(context, { canJoin: true });
  /** @type {Study} */
  const study = await get(path`/prompts/${id}/trends`, { ...versions.query, measure, source: isBySource ? source : null, group_by: groupBy });
  const hasAverages = study.trends[0]?.overall.levels.some(({ mean }) => mean != null);
  return [
    choices(
      choice(visit, 'Measure', 'measure', measures.map((key) => [key, measureName(key)]), measure),
      isBySource && sources.length > 1 && choice(visit, 'Source', 'source', [['combined', 'All sources'], ...sources.map((name) => [name, capitalised(name)])], source),
      choice(visit, 'Compare by', 'by', [['group', 'Class'], ['l1', 'First language']], groupBy),
      versions.control),
    hasAverages ? report(study, measure, source, groupBy === 'l1' ? language : String) : whyNoTrend(context, study, measure),
  ];
}
