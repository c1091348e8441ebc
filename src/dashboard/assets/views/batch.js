/** @import { BatchReport, View } from '../lib/types.js' */
import { can, get, isPending, path, poll, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { count, words } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { card, heading, linkButton, table } from '../ui/blocks.js';
import { actionButton, problem } from '../ui/feedback.js';

/** @param {string} route @param {BatchReport} report */
function failedRows(route, { errors, next_cursor: cursor }) {
  const more = h('div');
  if (cursor) {
    fill(more, actionButton('Show more failed rows', async () => more.replaceWith(...failedRows(route, await get(route, { cursor })))));
  }
  return [table('Failed rows', ['Failed row', 'Why'], errors.map(({ row, detail }) => [row, detail])), more];
}

/** A card that follows a batch to its end. @param {string} title @param {string} id @param {AbortSignal} signal */
export function batchProgress(title, id, signal) {
  const route = path`/batches/${id}`;
  const bar = h('progress', { 'aria-label': `Progress of ${title}` });
  const status = h('p', { role: 'status' }, 'Queued');
  const failures = h('div');
  const cancel = actionButton('Cancel the rest', () => send('DELETE', route));
  const actions = h('div', { class: 'actions' }, can('write') && cancel);
  let shownErrors = 0;

  /** @param {BatchReport} batch */
  function show(batch) {
    bar.max = batch.total || 1;
    bar.value = batch.succeeded + batch.failed;
    fill(status, `${words(batch.status)}: ${count(batch.succeeded)} of ${count(batch.total)} succeeded, ${count(batch.failed)} failed.`);
    if (batch.failed !== shownErrors) fill(failures, failedRows(route, batch));
    shownErrors = batch.failed;
    if (isPending(batch)) return;
    // Updates and rescoring touch essays that belong to other batches.
    fill(actions, linkButton(href('essays', null, { batch: batch.kind === 'score' ? id : null }), 'See the essays'));
  }
  async function follow() {
    for await (const batch of poll(route, signal)) show(batch);
  }

  follow().catch((error) => fill(actions, problem(error)));
  return card(title, bar, status, failures, actions);
}

/** @type {View} */
export async function batchView({ id, signal }) {
  return [heading('Batch', 'The work goes on if you leave this page.'), batchProgress(id, id, signal)];
}
