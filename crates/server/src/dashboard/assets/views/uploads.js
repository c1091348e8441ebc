/** @import { Visit } from '../lib/navigation.js' */
/** @import { Batch, Page, PromptEntry } from '../lib/types.js' */
import { allPrompts } from '../lib/lists.js';
import { follow, get, isPending, path } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { NONE, moment } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { actions, emptyState, heading, link, linkButton, note, table } from '../ui/blocks.js';
import { problem } from '../ui/feedback.js';
import { batchBadge, batchName, batchOutcome } from '../upload/batches.js';

const PAGE_SIZE = 20;

/** @param {Visit} visit @param {Batch} batch */
function liveOutcome({ signal }, batch) {
  const element = h('div');
  /** @param {Batch} now */
  const show = (now) => fill(element, batchBadge(now), note(batchOutcome(now)));
  show(batch);
  if (isPending(batch)) follow(() => get(path`/batches/${batch.id}`, { limit: 1 }), signal, show).catch((error) => fill(element, problem(error)));
  return element;
}

/** @param {Visit} visit */
export async function uploadsView(visit) {
  const cursor = visit.query.get('cursor');
  /** @type {[Page<Batch>, PromptEntry[]]} */
  const [page, prompts] = await Promise.all([get('/batches', { cursor, limit: PAGE_SIZE }), allPrompts()]);
  const names = new Map(prompts.map((prompt) => [prompt.id, promptName(prompt)]));
  const upload = can('write') && linkButton(href('upload'), 'Upload essays', 'primary');
  if (!page.items.length) {
    return [heading({ title: 'Uploads' }), emptyState({ title: 'Nothing is uploaded yet' }, 'Bring a whole class at once, from a spreadsheet or a folder of documents.', upload)];
  }
  const rows = page.items.map((batch) =>
    [link(href('uploads', batch.id), batchName(batch)), names.get(batch.prompt ?? '') ?? NONE, moment(batch.created_at), liveOutcome(visit, batch)]);
  return [
    heading({ title: 'Uploads', subtitle: 'Open one to see its failed rows, or to undo it.' }, upload),
    h('div', { class: 'card' }, table('Uploads', ['File', 'Prompt', 'Time', 'Outcome'], rows), actions(
      cursor && linkButton(href('uploads'), 'Newest uploads'),
      page.next_cursor && linkButton(href('uploads', null, { cursor: page.next_cursor }), 'Older uploads'))),
  ];
}
