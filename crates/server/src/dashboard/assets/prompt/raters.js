// Whether the scorer, the raters and the essays are still as they should be.
/** @import { Monitoring, Check } from '../lib/types.js' */
/** @import { Tone } from '../ui/blocks.js' */
/** @import { Tab } from './context.js' */
import { barChart } from '../charts/bars.js';
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { NONE, count, decimal, percent, points, signed, utcDay } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { factorName, plainly } from '../lib/wording.js';
import { actions, badge, disclosure, lead, linkButton, note, table } from '../ui/blocks.js';
import { choice } from '../ui/forms.js';
import { choices, essaysIn, noEssays } from './context.js';

/** @type {Record<string, [string, Tone]>} */
const VERDICTS = { ok: ['Fine', 'good'], warning: ['Look into this', 'warning'], unknown: ['Too early to say', 'plain'] };
const PERIODS = [['week', 'Week'], ['day', 'Day'], ['month', 'Month']];
const SLIGHT = 0.05;
/** Fills the chart, so that a slight drift looks slight. */
const LARGE_DRIFT = 0.5;

/** @param {string} verdict */
const verdictBadge = (verdict) => badge(...(VERDICTS[verdict] ?? VERDICTS.unknown));

/** @param {string} title @param {Check} check @param {...import('../lib/dom.js').Child} figures */
const checkCard = (title, { verdict, detail }, ...figures) =>
  h('section', { class: 'card' }, h('div', { class: 'spread' }, h('h2', {}, title), verdictBadge(verdict)), lead(plainly(detail)), figures);

/** @param {import('../lib/types.js').Figure} severity */
function strictness(severity) {
  if (severity == null) return NONE;
  return Math.abs(severity) < SLIGHT ? 'The same' : `${points(Math.abs(severity))} ${severity > 0 ? 'harsher' : 'more lenient'}`;
}

/** @param {Monitoring['machine']} machine */
function machineCard(machine) {
  const rows = machine.periods.map(({ start, n, agreement }) => [utcDay(start), count(n), percent(agreement?.exact), decimal(agreement?.qwk)]);
  return checkCard('The scorer against people', machine, rows.length > 0 && [
    note('On essays drawn at random, which the scorer did not learn from. Agreement is 1 when perfect, and 0 when no better than chance.'),
    table('The scorer against people', ['From (UTC)', 'Essays', 'Same score', 'Agreement'], rows, { stacks: false }),
  ]);
}

/** @param {Monitoring['raters']} raters */
function ratersCard(raters) {
  const rows = raters.items.map(({ rater, verdict, detail, essays, severity, agreement }) =>
    [rater, count(essays), strictness(severity), percent(agreement?.exact), [verdictBadge(verdict), note(plainly(detail))]]);
  const overTime = raters.items.flatMap(({ rater, periods }) => periods.map(({ start, n, severity }) => [rater, utcDay(start), count(n), strictness(severity)]));
  return checkCard('Raters', raters,
    rows.length > 0 && table('Raters', ['Rater', 'Essays', 'Points against others', 'Same score', 'Verdict'], rows),
    overTime.length > 0 && disclosure('Raters over time', table('Raters over time', ['Rater', 'From (UTC)', 'Essays', 'Points against others'], overTime)));
}

/** @param {Monitoring['drift']} drift */
function driftCard(drift) {
  const measures = drift.measures.filter(({ shift }) => shift != null);
  const rows = drift.periods.map(({ start, n, shifts }) => [utcDay(start), count(n), ...measures.map(({ name }) => signed(shifts[name]))]);
  return checkCard('New essays against those the scorer learned from', drift, measures.length > 0 && [
    note('How far the average suggested score has moved, and through which qualities. 0 is no change, and 1 is the usual spread of the scores.'),
    barChart('Drift', measures.map(({ name, shift }) => [factorName(name), shift]), signed, LARGE_DRIFT),
    rows.length > 0 && disclosure('Changes over time',
      table('Changes over time', ['From (UTC)', 'Essays', ...measures.map(({ name }) => factorName(name))], rows, { stacks: false })),
  ]);
}

/** @type {Tab} */
export async function ratersTab(context) {
  const { visit, prompt, counts } = context;
  if (!essaysIn(counts)) return noEssays(context);
  const [period] = PERIODS.find(([key]) => key === visit.query.get('period')) ?? PERIODS[0];
  /** @type {Monitoring} */
  const { machine, raters, drift } = await get(path`/prompts/${prompt.id}/agreement`, { period });
  const lacksRatings = [machine, raters].some(({ verdict }) => verdict === 'unknown');
  return [
    choices(choice(visit, 'Count by', 'period', PERIODS, period)),
    machineCard(machine),
    ratersCard(raters),
    driftCard(drift),
    lacksRatings && can('write') && actions(linkButton(href('grade', null, { prompt: prompt.id }), 'Grade more essays')),
  ];
}
