// One upload, followed to its end.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { BatchReport, Prompt } from '../lib/types.js' */
import { find, follow, get, isPending, path, remove } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { counted, listed, moment, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { actions, backLink, card, heading, link, linkButton, note } from '../ui/blocks.js';
import { actionButton, showFailure, toast } from '../ui/feedback.js';
import { batchBadge, batchName, batchOutcome } from '../upload/batches.js';
import { failedRows, filesLeftOut } from '../upload/failures.js';

const PAGE_SIZE = 50;

/** @param {Visit} visit @param {BatchReport} batch */
function undoButton(visit, batch) {
  const route = path`/batches/${batch.id}`;
  async function ask() {
    if (batch.kind === 'update') return { title: `Undo ${quoted(batchName(batch))}?`, body: 'The scores and details that it changed go back to what they were.', action: 'Undo the changes', tone: 'danger' };
    const { essays } = await get(route, { limit: 1 });
    return {
      title: `Undo ${quoted(batchName(batch))}?`,
      body: `This deletes the ${counted(essays, 'essay')} that it added, with any scores given since. Other essays stay.`,
      action: `Delete ${counted(essays, 'essay')}`,
      tone: 'danger',
    };
  }
  async function undo() {
    await remove(route, { essays: true });
    toast('The upload is undone.');
    await visit.redraw();
  }
  return actionButton('Undo this upload', undo, { tone: 'danger', ask });
}

/** @param {Visit} visit @param {BatchReport} batch */
function progressCard({ signal, redraw }, batch) {
  const route = path`/batches/${batch.id}`;
  const bar = h('progress', { 'aria-label': 'Progress' });
  const status = h('p', { class: 'lead', role: 'status' });
  /** @param {BatchReport} now */
  function show(now) {
    Object.assign(bar, { max: now.total || 1, value: now.succeeded + now.failed });
    fill(status, batchOutcome(now));
  }
  show(batch);
  follow(() => get(route, { limit: 1 }), signal, show).then((ended) => ended && redraw(), showFailure);
  return h('section', { class: 'card' }, status, bar, note('This goes on if you leave.'),
    can('write') && actions(actionButton('Stop the rest', () => remove(route))));
}

/** @param {Visit} visit @param {BatchReport} batch */
function outcomeCard(visit, batch) {
  const { prompt, columns, undone } = batch;
  const hasOwnEssays = batch.kind === 'score' && batch.essays > 0;
  return h('section', { class: 'card' },
    h('p', { class: 'lead' }, undone ? 'This upload was undone.' : batchOutcome(batch)),
    columns?.ignored.length ? note(`Columns that were not read: ${listed(columns.ignored.map(quoted))}.`) : null,
    filesLeftOut(batch),
    actions(
      can('write') && (undone
        ? linkButton(href('upload'), 'Upload again', 'primary')
        : batch.succeeded > 0 && linkButton(href('prompts', prompt), 'Go to grading', 'primary')),
      !undone && linkButton(href('essays', null, hasOwnEssays ? { batch: batch.id } : { prompt }), 'See the essays'),
      can('write') && (hasOwnEssays || (batch.kind === 'update' && !undone && batch.updated > 0)) && undoButton(visit, batch)));
}

/** @param {Visit} visit */
export async function batchView(visit) {
  const cursor = visit.query.get('cursor');
  /** @type {BatchReport} */
  const batch = await get(path`/batches/${visit.id}`, { cursor, limit: PAGE_SIZE });
  /** @type {Prompt | null} */
  const prompt = batch.prompt ? await find(path`/prompts/${batch.prompt}`) : null;
  return [
    heading({
      title: batchName(batch),
      back: backLink(href('uploads'), 'Uploads'),
      subtitle: [prompt && link(href('prompts', prompt.id), promptName(prompt)), h('span', {}, moment(batch.created_at)), batchBadge(batch)],
    }),
    isPending(batch) ? progressCard(visit, batch) : outcomeCard(visit, batch),
    batch.errors.length > 0 && card('Rows that failed',
      batch.kind === 'score' && note('Put these right in your file, and upload it again. The essays that are here already are skipped.'),
      failedRows(batch.errors),
      actions(
        cursor && linkButton(href('uploads', batch.id), 'First rows'),
        batch.next_cursor && linkButton(href('uploads', batch.id, { cursor: batch.next_cursor }), 'More rows'))),
  ];
}
