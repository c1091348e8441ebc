// A scorer's life: fit a candidate, compare it with the one in use, put it in use, and go back.
/** @import { Child } from '../lib/dom.js' */
/** @import { ScorerEntry, ScorerReport } from '../lib/types.js' */
/** @import { Context, Tab } from './context.js' */
import { follow, get, isPending, path, remove, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { NONE, count, counted, decimal, moment, percent } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { plainly } from '../lib/wording.js';
import { actions, badge, card, columns, emptyState, lead, link, linkButton, note, notice, stack, table } from '../ui/blocks.js';
import { actionButton, showFailure, toast } from '../ui/feedback.js';
import { essaysIn, noEssays, rescoreButton, scoredIn } from './context.js';
import { isReady, reportFigures, verdictBadge, verdictInWords } from './report.js';

export const FEWEST_FOR_A_SCORER = 6;

/** @type {Record<string, string>} */
const STAGES = { reading: 'Reading the essays', fitting: 'Learning from the scores', comparing: 'Comparing with the scorer in use' };

/** @param {Pick<ScorerEntry, 'version' | 'created_at'>} entry */
const scorerName = ({ version, created_at: time }) => `scorer ${version} of ${moment(time)}`;

/** @param {Context} context */
const routeOf = ({ prompt }) => path`/prompts/${prompt.id}`;

/** @param {Context} context @param {boolean} isFirst @param {boolean} hasDeep */
function fitButtons(context, isFirst, hasDeep) {
  /** @param {string} recipe */
  async function fit(recipe) {
    await send('POST', `${routeOf(context)}/scorers`, { json: { recipe } });
    await context.visit.choose({ scorer: null });
  }
  return can('write') && [
    actionButton(isFirst ? 'Fit a scorer' : 'Fit a new scorer', () => fit('fast'), { tone: isFirst ? 'primary' : '' }),
    hasDeep && actionButton('Fit a slower, closer one', () => fit('deep')),
  ];
}

/** @param {Context} context @param {ScorerEntry} entry @param {string} label @param {() => Promise<unknown>} change @param {{tone?: string, warning?: Child}} [options] */
function switchButton({ visit }, entry, label, change, { tone, warning } = {}) {
  async function act() {
    await change();
    toast(`Scorer ${entry.version} is in use.`);
    await visit.choose({ scorer: null });
  }
  const body = `New essays get their suggested score from ${scorerName(entry)}. Those that are here keep theirs until you score them again.`;
  return can('write') && actionButton(label, act, { tone, ask: () => ({ title: `${label}?`, body: stack(warning, body), action: label }) });
}

/** @param {Context} context @param {ScorerEntry & ScorerReport} entry */
const useButton = (context, entry) => switchButton(context, entry, `Use scorer ${entry.version}`,
  () => send('PUT', `${routeOf(context)}/scorer`, { json: { version: entry.version } }),
  isReady(entry) ? { tone: 'primary' } : { warning: notice('bad', 'This scorer is not ready.', plainly(entry.verdict?.summary ?? 'It could not be tested')) });

/** @param {Context} context @param {ScorerEntry} entry */
const rollBackButton = (context, entry) => switchButton(context, entry, `Roll back to scorer ${entry.version}`,
  () => send('POST', `${routeOf(context)}/scorer/rollback`));

/** @param {Context} context @param {ScorerEntry} entry */
function deleteButton(context, entry) {
  async function deleteScorer() {
    await remove(`${routeOf(context)}/scorers/${entry.version}`);
    await context.visit.choose({ scorer: null });
  }
  const ask = () => ({ title: `Delete ${scorerName(entry)}?`, body: 'This deletes 1 scorer and its report. Scores that it suggested stay.', action: 'Delete scorer', tone: 'danger' });
  return can('write') && !entry.live && !isPending(entry) && actionButton('Delete', deleteScorer, { tone: 'quiet danger', ask, about: `scorer ${entry.version}` });
}

/** @param {Context} context @param {ScorerEntry} entry */
function progressCard(context, entry) {
  const bar = h('progress', { 'aria-label': 'Fitting' });
  const status = h('p', { role: 'status' });
  /** @param {ScorerEntry} now */
  function show({ progress }) {
    fill(status, progress ? `${STAGES[progress.stage] ?? 'Working'}…` : 'Waiting to start…');
    if (progress?.total) Object.assign(bar, { max: progress.total, value: progress.done });
  }
  show(entry);
  const { signal, redraw } = context.visit;
  follow(() => get(`${routeOf(context)}/scorers/${entry.version}`), signal, show).then((ended) => ended && redraw(), showFailure);
  return card(`Fitting scorer ${entry.version}`, bar, status, note('This goes on if you leave. Nothing changes until you put the new scorer in use.'));
}

/** @param {string} role @param {ScorerEntry & ScorerReport} report @param {...Child} rest */
const scorerCard = (role, report, ...rest) => h('section', { class: 'card' },
  h('div', {}, h('div', { class: 'spread' }, h('h2', {}, `${role}: scorer ${report.version}`), verdictBadge(report)),
    note(`Fitted on ${moment(report.created_at)}, from ${counted(report.essays, 'essay')}.`)),
  report.cautions?.map((caution) => notice('warning', 'Fit a new scorer.', caution)),
  verdictInWords(report),
  report.left_out?.map(({ reason, n }) => note(`Left out: ${count(n)} (${reason}).`)),
  rest);

/** @param {ScorerEntry & ScorerReport} candidate */
function comparisonCard({ comparison, version }) {
  if (!comparison) return null;
  const { live_agreement: live, candidate_agreement: candidate } = comparison;
  const verdict = lead(plainly(comparison.verdict.replace(/version(?= \d)/g, 'scorer')));
  if (!live || !candidate) return card('Side by side', verdict);
  const sides = [live, candidate];
  return card('Side by side',
    verdict,
    note(`The two give different scores to ${percent(comparison.changed)} of these essays.`),
    table('Comparison', ['Figure', `Scorer ${comparison.live}`, `Scorer ${version}`], [
      ['Agreement with people', ...sides.map(({ qwk }) => decimal(qwk))],
      ['The same score', ...sides.map(({ exact }) => percent(exact))],
      ['Within one point', ...sides.map(({ adjacent }) => percent(adjacent))],
    ], { stacks: false }));
}

/** @param {ScorerEntry} entry */
function standing(entry) {
  if (entry.live) return badge('In use', 'good');
  if (entry.status === 'failed') return [badge('Failed', 'bad'), entry.error && note(plainly(entry.error))];
  return badge(isPending(entry) ? 'Being fitted' : 'Not in use');
}

/** @param {Context} context @param {ScorerEntry[]} entries */
const versionsCard = (context, entries) => card('All scorers', table('Scorers', ['Scorer', 'Fitted', 'State', 'Essays', 'Agreement', 'Actions'], entries.map((entry) => [
  entry.status === 'done' ? link(href('prompts', context.prompt.id, { tab: 'scorer', scorer: entry.version }), `Scorer ${entry.version}`) : `Scorer ${entry.version}`,
  moment(entry.created_at), standing(entry), entry.essays == null ? NONE : count(entry.essays), decimal(entry.qwk), deleteButton(context, entry),
])));

/** @param {Context} context @param {number} scored */
const tooFew = ({ prompt }, scored) => emptyState({ title: 'No scorer yet' },
  `A scorer learns from the scores that you give, and then suggests scores for other essays. It needs ${FEWEST_FOR_A_SCORER} graded essays, and there ${scored === 1 ? 'is' : 'are'} ${scored}.`,
  can('write') && linkButton(href('grade', null, { prompt: prompt.id }), 'Grade essays', 'primary'));

/** @type {Tab} */
export async function scorerTab(context) {
  const route = routeOf(context);
  /** @type {{items: ScorerEntry[], deep_installed?: boolean, rollback_to?: number | null}} */
  const { items: entries, deep_installed: hasDeep = false, rollback_to: earlier } = await get(`${route}/scorers`);
  const scored = scoredIn(context.counts);
  const canFit = scored >= FEWEST_FOR_A_SCORER;
  if (!entries.length) {
    if (!essaysIn(context.counts)) return noEssays(context);
    return canFit ? emptyState({ title: 'No scorer yet' },
      `A scorer can learn from your ${counted(scored, 'graded essay')}. You see how well it does before it is used.`, fitButtons(context, true, hasDeep)) : tooFew(context, scored);
  }

  const fitted = entries.filter(({ status }) => status === 'done');
  const asked = fitted.find(({ version }) => String(version) === context.visit.query.get('scorer'));
  const shown = [fitted.find(({ live }) => live), [asked ?? fitted[0]].find((entry) => entry && !entry.live)];
  /** @type {((ScorerEntry & ScorerReport) | undefined)[]} */
  const [live, candidate] = await Promise.all(shown.map((entry) => entry && get(`${route}/scorers/${entry.version}`)));
  const previous = entries.find(({ version }) => version === earlier);
  const running = entries.filter(isPending);
  const detailed = candidate ?? live;
  return [
    running.map((entry) => progressCard(context, entry)),
    entries[0].status === 'failed' && notice('bad', `Fitting scorer ${entries[0].version} failed.`, plainly(entries[0].error ?? 'No reason is known')),
    columns(
      live && scorerCard('In use', live,
        actions(rescoreButton(context, 'Score the essays again'), previous && rollBackButton(context, previous)),
        !previous && can('write') && note('No scorer was in use before this one, so there is none to roll back to.')),
      candidate && scorerCard('Not in use', candidate, actions(useButton(context, candidate)),
        !live && note('Essays can be scored once a scorer is in use.'))),
    candidate && candidate.comparison?.live === live?.version && comparisonCard(candidate),
    !running.length && actions(canFit ? fitButtons(context, !fitted.length, hasDeep) : note(`A new scorer needs ${FEWEST_FOR_A_SCORER} graded essays.`)),
    detailed && [h('h2', { class: 'section-title' }, `The figures for scorer ${detailed.version}`), reportFigures(detailed)],
    versionsCard(context, entries),
  ];
}
