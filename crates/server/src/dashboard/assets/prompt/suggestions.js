// The step that fits a scorer, asks before a doubtful one is used, and has it score the essays.
/** @import { ScorerEntry, ScorerReport } from '../lib/types.js' */
/** @import { Progress, Step } from './path.js' */
import { follow, path, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { plainly } from '../lib/wording.js';
import { actions, link, note, paragraph, stack } from '../ui/blocks.js';
import { actionButton, confirmed, toast } from '../ui/feedback.js';
import { scoredIn } from './context.js';
import { isReady, verdictBadge, verdictInWords } from './report.js';
import { FEWEST_FOR_A_SCORER } from './scorer.js';

/** Null if the user has left. @param {Progress} progress @param {HTMLElement} status @returns {Promise<(ScorerEntry & ScorerReport) | null>} */
async function fit({ prompt, visit }, status) {
  const route = path`/prompts/${prompt.id}/scorers`;
  fill(status, h('progress', { 'aria-label': 'Fitting' }), note('Learning from your grades…'));
  const { version } = await send('POST', route, { json: { recipe: 'fast' } });
  const fitted = await follow(() => send('GET', `${route}/${version}`), visit.signal);
  fill(status);
  if (fitted?.status === 'failed') throw new Error(plainly(fitted.error));
  return fitted;
}

/** @param {Progress} progress @param {HTMLElement} status */
async function fitAndSuggest(progress, status) {
  const fitted = await fit(progress, status);
  if (!fitted) return;
  const warning = {
    title: 'This scorer is not ready', action: 'Use it anyway', tone: 'danger',
    body: stack(verdictInWords(fitted), note('Its suggestions would be shown at the desk, and could not be accepted all at once.')),
  };
  if (!isReady(fitted) && !(await confirmed(warning))) return;
  const route = path`/prompts/${progress.prompt.id}`;
  await send('PUT', `${route}/scorer`, { json: { version: fitted.version } });
  const batch = await send('POST', `${route}/rescore`, { query: { keep_versions: true } });
  fill(status, h('progress', { 'aria-label': 'Scoring' }), note('Suggesting a score for each essay…'));
  if (await follow(() => send('GET', path`/batches/${batch.id}`), progress.visit.signal)) toast('The essays have their suggestions.');
  await progress.visit.redraw();
}

/** @param {Progress} progress @returns {Step} */
export function suggestionsStep(progress) {
  const { prompt, counts, essays, open, report } = progress;
  const status = h('div', { class: 'stack', role: 'status' });
  const hasScorer = prompt.scorer != null;
  const unlearned = scoredIn(counts) - (report?.essays ?? 0);
  const mayFit = can('write') && open > 0 && scoredIn(counts) >= FEWEST_FOR_A_SCORER && (!hasScorer || (report != null && (unlearned > 0 || report.outdated)));
  const work = () => fitAndSuggest(progress, status).finally(() => fill(status));
  return {
    title: 'Get suggestions for the rest',
    isDone: hasScorer || (essays > 0 && open === 0),
    body: [
      report?.verdict
        ? paragraph(verdictBadge(report), ' ', plainly(report.verdict.summary), ' ', link(href('prompts', prompt.id, { tab: 'scorer' }), 'See the figures'))
        : note(hasScorer ? 'A scorer is in use.' : 'The scorer is first tested against your own grades, and you are told how well it does.'),
      mayFit && actions(actionButton(hasScorer ? 'Learn from the newer grades too' : 'Suggest scores', work, { tone: hasScorer ? '' : 'primary' })),
      status,
    ],
  };
}
