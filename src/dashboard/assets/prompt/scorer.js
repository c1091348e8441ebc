/** @import { Agreement, PromptEntry, ScorerReport } from '../lib/types.js' */
import { matrix } from '../charts/matrix.js';
import { can, get, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { SUPPRESSED, counted, day, decimal, percent, signed, words } from '../lib/format.js';
import { go, href, refresh } from '../lib/navigation.js';
import { card, columns, empty, note, notice, table, tiles } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';

/** @param {PromptEntry} prompt */
function actions({ id, scorer }) {
  async function fit() {
    await send('POST', path`/prompts/${id}/scorer`);
    toast('The scorer is fitted. Rescore to apply it to the stored essays.');
    refresh();
  }
  async function rescore() {
    go(href('uploads', (await send('POST', path`/prompts/${id}/rescore`)).id));
  }
  return can('write') && h('div', { class: 'actions' },
    scorer == null
      ? actionButton('Fit a scorer', fit, { tone: 'primary' })
      : actionButton('Fit a new scorer', fit, { confirm: 'It learns from the human scores, and scores every essay from now on.' }),
    actionButton('Rescore the essays', rescore, { confirm: "This prompt's stored essays are analysed again, and their scores may change." }));
}

/** @param {ScorerReport} report */
function agreementCard({ agreement, human_agreement: humans, prmse }) {
  /** @param {string} name @param {(one: Agreement) => string} show */
  const row = (name, show) => [name, show(agreement), humans ? show(humans) : 'no second rater'];
  return card('Agreement',
    table('Agreement', ['Figure', 'Scorer and human', 'Two humans'], [
      row('Weighted kappa (QWK)', ({ qwk }) => decimal(qwk)),
      row('Correlation', ({ r }) => decimal(r)),
      row('Same score', ({ exact }) => percent(exact)),
      row('Within one point', ({ adjacent }) => percent(adjacent)),
      row('Standardised mean difference', ({ smd }) => signed(smd)),
    ]),
    note(`Share of the true score's variance explained (PRMSE): ${decimal(prmse)}.`));
}

/** @param {ScorerReport} report */
function confusionCard({ confusions }) {
  const scores = [...new Set(confusions.flatMap(({ human, machine }) => [human, machine]))].sort((a, b) => a - b);
  const counts = new Map(confusions.map(({ human, machine, n }) => [`${human} ${machine}`, n]));
  return card('Human against predicted scores', note('Rows are human scores and columns predicted ones. Boxed cells agree.'),
    matrix('Human against predicted scores', 'Human', scores.map(String), (human, machine) => counts.get(`${human} ${machine}`) ?? 0));
}

/** @param {ScorerReport} report */
function fairnessCard({ groups }) {
  const rows = groups.map(({ group, n, dsm, agreement }) => [
    group, n, dsm == null ? SUPPRESSED : signed(dsm),
    agreement ? decimal(agreement.qwk) : SUPPRESSED, agreement ? percent(agreement.exact) : SUPPRESSED,
  ]);
  return card('Fairness across groups',
    note("The gap is the scorer's mean less the raters', in standard deviations. Below zero, the scorer is the harsher."),
    rows.length ? table('Fairness', ['Group', 'Essays', 'Gap', 'QWK', 'Same score'], rows) : empty('No essay has a group.'));
}

/** @param {PromptEntry} prompt */
export async function scorerTab(prompt) {
  if (prompt.scorer == null) {
    return card('No scorer yet', h('p', {}, "A scorer learns from this prompt's essays that have a human score."), actions(prompt));
  }
  /** @type {ScorerReport} */
  const report = await get(path`/prompts/${prompt.id}/scorer`);
  return [
    report.outdated && notice('Outdated', 'Things have changed since this scorer was fitted. Fit a new one.'),
    report.flags.map(({ code, detail }) => notice(words(code), detail)),
    tiles(
      ['Weighted kappa', decimal(report.agreement.qwk), '1 is perfect agreement, 0 is chance'],
      ['Same score as a human', percent(report.agreement.exact)],
      ['Within one point', percent(report.agreement.adjacent)],
      ['Sent for review', percent(report.review_rate)]),
    columns(agreementCard(report), confusionCard(report)),
    fairnessCard(report),
    note(`Version ${report.scorer}, fitted on ${day(report.created_at)} to ${counted(report.essays, 'essay')}. `,
      'The figures come from five folds that split no author.'),
    actions(prompt),
  ];
}
