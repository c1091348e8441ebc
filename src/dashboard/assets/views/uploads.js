/** @import { Batch, Page, PromptEntry, View } from '../lib/types.js' */
import { allPrompts, can, get, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { count, day, words } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { card, disclosure, empty, heading, link, linkButton, note, table } from '../ui/blocks.js';
import { problem } from '../ui/feedback.js';
import { checkbox, field, fieldRow, form, input, promptOptions, select } from '../ui/forms.js';
import { batchProgress } from './batch.js';

const FILE_TYPES = '.jsonl,.ndjson,.json,.csv,.tsv,.xlsx,.txt,.docx,.zip';

/** @param {PromptEntry[]} prompts @param {string | null} chosen @param {AbortSignal} signal */
function uploader(prompts, chosen, signal) {
  const files = input('files', { type: 'file', multiple: true, required: true, accept: FILE_TYPES });
  const progress = h('div', { class: 'stack' });

  /** @param {Record<string, string>} values */
  async function upload({ prompt, columns, sheet, update }) {
    for (const file of [...(files.files ?? [])]) {
      const slot = h('div', {}, card(file.name, h('progress', { 'aria-label': 'Sending' }), note('Sending the file…')));
      progress.prepend(slot);
      const query = { prompt, columns, sheet, filename: file.name, update: update ? true : null };
      // One unreadable file does not stop the others.
      await send('POST', '/batches', { query, file }).then(
        (batch) => fill(slot, batchProgress(file.name, batch.id, signal)),
        (error) => fill(slot, card(file.name, problem(error))));
    }
    files.value = '';
  }

  return [
    card('Upload essays', form('Upload', upload,
      field('Prompt', select('prompt', [...promptOptions(prompts), ['', 'Named in each row']], chosen), 'Used for rows that name no prompt.'),
      field('Files', files,
        'A table (CSV, TSV, Excel, JSON or JSON Lines) with a “text” column, and if you like id, author, group, l1 and score. '
        + 'Or Word and text files, one essay each, singly or in a zip.'),
      disclosure('More options',
        fieldRow(
          field('Column names', input('columns'), 'Where yours differ, as in text=Answer,author=Student'),
          field('Sheet', input('sheet'), 'For a workbook with several tables.')),
        checkbox('update', 'Update stored essays by id, such as to add human scores')))),
    progress,
  ];
}

/** @type {View} */
export async function uploadsView({ query, signal }) {
  /** @type {[Page<Batch>, PromptEntry[]]} */
  const [page, prompts] = await Promise.all([get('/batches', { cursor: query.get('cursor'), limit: 20 }), allPrompts()]);
  const rows = page.items.map((batch) => [
    link(href('uploads', batch.id), batch.id), day(batch.created_at), words(batch.kind), words(batch.status),
    `${count(batch.succeeded)} of ${count(batch.total)}`, count(batch.failed),
  ]);
  return [
    heading('Uploads', 'Score a whole class at once.', can('write') && linkButton(href('new-prompt'), 'Add a prompt')),
    can('write') && uploader(prompts, query.get('prompt'), signal),
    card('Earlier batches',
      rows.length ? table('Batches', ['Batch', 'Date', 'Kind', 'Status', 'Succeeded', 'Failed'], rows, true) : empty('There are none.'),
      page.next_cursor && h('div', { class: 'actions' }, linkButton(href('uploads', null, { cursor: page.next_cursor }), 'Older batches'))),
  ];
}
