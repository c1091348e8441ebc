// How well a scorer does: the verdict, and then the figures behind it.
/** @import { Agreement, Figure, ScorerReport } from '../lib/types.js' */
/** @import { Tone } from '../ui/blocks.js' */
import { barChart } from '../charts/bars.js';
import { matrix } from '../charts/matrix.js';
import { h } from '../lib/dom.js';
import { NONE, TOO_FEW, count, counted, decimal, percent, points, quoted, signed, words } from '../lib/format.js';
import { plainly } from '../lib/wording.js';
import { badge, card, columns, lead, note, notice, stack, table } from '../ui/blocks.js';

/** A larger table of scores against scores could not be read. */
const MOST_LEVELS = 13;

const AGREEMENT_MEANING = 'Agreement is 1 when it is perfect, and 0 when it is no better than chance. From 0.70 it is commonly thought good enough.';

/** @type {Record<string, [string, Tone]>} */
const LEVELS = {
  ready: ['Ready to use', 'good'], with_review: ['Use with review', 'warning'], not_ready: ['Not ready', 'bad'], refit: ['Fit it again', 'warning'],
};

/** @param {ScorerReport} report */
export const isReady = ({ verdict }) => ['ready', 'with_review'].includes(verdict?.level ?? '');

/** @param {ScorerReport} report */
export const verdictBadge = ({ verdict }) => verdict && LEVELS[verdict.level] && badge(...LEVELS[verdict.level]);

/** @param {ScorerReport} report */
export const verdictInWords = ({ verdict, outdated }) => [
  verdict && lead(plainly(verdict.summary)),
  verdict?.next.length ? h('ul', { class: 'next-steps' }, verdict.next.map((step) => h('li', {}, plainly(step)))) : null,
  outdated && notice('warning', 'The prompt has changed since this was fitted.', 'Fit a new scorer.'),
];

/** @param {Figure} value @param {number[] | null | undefined} interval @param {(value: Figure) => string} format */
const withRange = (value, interval, format) => [format(value), interval && h('small', {}, `likely ${interval.map(format).join(' to ')}`)];

/** @param {ScorerReport} report */
function agreementCard({ agreement, human_agreement: humans, intervals, length_only_qwk: byLength, essays }) {
  /** @param {string} name @param {'qwk' | 'exact' | 'adjacent'} key @param {(value: Figure) => string} format */
  const row = (name, key, format) => [name, withRange(agreement[key], intervals?.[key], format), ...(humans ? [format(humans[key])] : [])];
  return card('How close it comes to people',
    note(`Each of ${counted(essays, 'essay')} was scored by a scorer that had not seen it. ${AGREEMENT_MEANING}`),
    table('Agreement', ['Figure', 'Scorer and a person', ...(humans ? ['Two people'] : [])], [
      row('Agreement', 'qwk', decimal), row('The same score', 'exact', percent), row('Within one point', 'adjacent', percent),
    ], { stacks: false }),
    byLength != null && note(`Counting words alone would reach an agreement of ${decimal(byLength)}.`));
}

/** @param {ScorerReport} report */
function confusionCard({ confusions }) {
  const scores = [...new Set(confusions.flatMap(({ human, machine }) => [human, machine]))].sort((a, b) => a - b);
  const counts = new Map(confusions.map(({ human, machine, n }) => [`${points(human)} ${points(machine)}`, n]));
  return scores.length > 0 && scores.length <= MOST_LEVELS && card('Where it differs',
    note('Rows are people’s scores, and columns the scorer’s. The boxed cells count essays on which they agree.'),
    matrix('People’s scores against the scorer’s', 'Given', scores.map(points), (human, machine) => counts.get(`${human} ${machine}`) ?? 0));
}

/** @param {ScorerReport} report */
const learningCard = ({ learning_curve: curve = [] }) => curve.length > 1 && card('Would more essays help?',
  note('Agreement, by the number of essays learned from. If it is still climbing, grade more.'),
  barChart('Agreement by essays learned from', curve.map(({ essays, qwk }) => [counted(essays, 'essay'), qwk]), decimal, 1));

/** @param {ScorerReport} report */
const reviewCard = ({ review_curve: curve = [] }) => curve.length > 1 && card('Would review help?',
  note('How often the scorer gives the same score as a person on the rest, when people grade the essays that it is least sure of.'),
  barChart('Same score, by the share reviewed', curve.map((point) => [`${percent(point.share_reviewed)} reviewed`, point.exact]), percent, 1));

/** @param {ScorerReport} report */
const traitsCard = ({ traits = [] }) => traits.length > 0 && card('Traits', note('How close it comes on each part of the rubric.'),
  table('Traits', ['Trait', 'Essays', 'Agreement', 'Same score'], traits.map(({ name, essays, agreement, qwk_interval: interval }) =>
    [words(name), count(essays), withRange(agreement.qwk, interval, decimal), percent(agreement.exact)]), { stacks: false }));

/** @param {ScorerReport} report */
const fairnessCard = ({ groups }) => groups.length > 0 && card('Is it fair to each class?',
  note('A lean below zero means that the scorer is harsher on that class than people are. Beyond 0.10 either way deserves a look.'),
  table('Fairness', ['Class', 'Essays', 'Lean', 'Agreement'], groups.map(({ group, n, dsm, agreement }) =>
    [group, count(n), dsm == null ? NONE : signed(dsm), agreement ? decimal(agreement.qwk) : TOO_FEW]), { stacks: false }));

/** @param {ScorerReport} report @param {ScorerReport['flags'][number]} flag */
function caution({ agreement, groups }, { code, group, detail }) {
  /** @param {Figure} lean */
  const side = (lean) => (Number(lean) > 0 ? 'higher' : 'lower');
  const name = quoted(group ?? '');
  /** @type {Record<string, string>} */
  const sentences = {
    low_qwk: 'It agrees with people less than is commonly asked for.',
    low_r: 'It often ranks essays in another order than people do.',
    qwk_below_humans: 'Two people agree with each other clearly more than it agrees with them.',
    r_below_humans: 'Two people rank the essays more alike than it and a person do.',
    high_smd: `It gives ${side(agreement.smd)} scores than people do, on average.`,
    low_group_qwk: `For the class ${name}, it agrees with people less than is commonly asked for.`,
    high_dsm: `It gives the class ${name} ${side(groups.find((one) => one.group === group)?.dsm)} scores than people do.`,
  };
  return sentences[code] ?? plainly(detail);
}

/** @param {ScorerReport} report */
export const reportFigures = (report) => [
  report.flags.length > 0 && card('Cautions', h('ul', { class: 'rows' }, report.flags.map((flag) => h('li', {}, caution(report, flag))))),
  columns(
    stack(agreementCard(report), traitsCard(report), fairnessCard(report)),
    stack(confusionCard(report), learningCard(report), reviewCard(report))),
];
