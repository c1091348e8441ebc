// A new upload: choose the prompt and the files, look at the preview, and only then store.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Prompt, PromptEntry } from '../lib/types.js' */
/** @import { FilePreview } from '../upload/preview.js' */
import { allPrompts } from '../lib/lists.js';
import { get, path } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { counted, quoted, sum } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { promptName } from '../lib/wording.js';
import { actions, backLink, disclosure, emptyState, heading, linkButton, note, stack } from '../ui/blocks.js';
import { actionButton, showFailure } from '../ui/feedback.js';
import { checkbox, field, fieldRow, input, promptOptions, restore, select, valuesOf } from '../ui/forms.js';
import { bundled } from '../upload/bundle.js';
import { filePreview } from '../upload/preview.js';

/** No prompt can have this id. */
const NAMED_IN_FILE = ' ';

/** @param {PromptEntry[]} prompts @param {HTMLElement} files */
const settingsCard = (prompts, files) => h('div', { class: 'card' },
  fieldRow(
    field('Prompt', select('prompt', [['', 'Choose a prompt'], ...promptOptions(prompts), [NAMED_IN_FILE, 'Each row names its own']])),
    field('The file holds', select('update', [['', 'New essays'], ['true', 'Scores or details for essays that are here']])),
    field('Class', input('group'), 'For essays that name none.')),
  field('Files', files, 'A spreadsheet with one essay in each row, your learning platform’s export, or Word, PDF or text files, singly or in a zip.'),
  disclosure('More options',
    checkbox('repeats', 'Store repeats again', false, 'Otherwise a row with the same student and text as a stored essay is skipped.'),
    checkbox('overrule', 'Replace scores that people gave', false, 'Otherwise a row that would replace one fails.'),
    fieldRow(
      field('Put before every ID', input('id_prefix', { placeholder: 'Such as 9B-' }), 'Where two classes use the same IDs or file names.'),
      field('Dates such as 03/04', select('dates', [['', 'Ask if unclear'], ['dmy', 'Day first'], ['mdy', 'Month first']])),
      field('Sheet', input('sheet'), 'For a workbook with several.'))));

/** @param {Visit} visit */
export async function uploadView(visit) {
  /** @type {PromptEntry[]} */
  const prompts = await allPrompts();
  const title = heading({ title: 'Upload essays', subtitle: 'You see how the file is read before anything is stored.', back: backLink(href('uploads'), 'Uploads') });
  if (!prompts.length) {
    return [title, emptyState({ title: 'First, a prompt' }, 'Essays are marked against their question and sources.', linkButton(href('new-prompt'), 'Write a prompt', 'primary'))];
  }
  const files = input('files', { type: 'file', multiple: true });
  const settings = settingsCard(prompts, files);
  const [cards, finish] = [stack(), h('div', { role: 'status' })];
  /** @type {FilePreview[]} */
  let previews = [];
  let changes = 0;

  async function upload() {
    const batches = [];
    for (const preview of previews.filter((one) => one.rows() > 0)) batches.push(await preview.upload());
    visit.go(href('uploads', batches.length === 1 ? batches[0].id : null));
  }

  function drawFinish() {
    const { prompt, update } = valuesOf(settings);
    const rows = sum(previews.map((preview) => preview.rows()));
    const target = prompts.find(({ id }) => id === prompt);
    if (!previews.length) fill(finish);
    else if (!prompt) fill(finish, note('Choose a prompt to see the preview.'));
    else if (previews.some((preview) => preview.isReading())) fill(finish, note('Reading…'));
    else if (!rows) fill(finish, note('There is nothing to upload.'));
    else {
      const label = update ? `Update ${counted(rows, 'essay')}` : `Upload ${counted(rows, 'essay')}`;
      fill(finish, actions(actionButton(label, upload, { tone: 'primary' }), target && note(`to ${quoted(promptName(target))}`)));
    }
  }

  /** @param {Event} event */
  async function change({ target }) {
    const turn = ++changes;
    const { prompt, repeats, overrule, ...options } = valuesOf(settings);
    visit.note({ prompt, repeats, ...options });
    if (target === files) previews = (await bundled([...files.files ?? []])).map((file) => filePreview(file, drawFinish));
    fill(cards, prompt && previews.map(({ element }) => element));
    for (const { element } of previews) element.setAttribute('aria-busy', 'true');
    drawFinish();
    if (!prompt) return;
    /** @type {Prompt | null} */
    const chosen = prompt === NAMED_IN_FILE ? null : await get(path`/prompts/${prompt}`);
    const duplicates = options.update ? null : repeats ? 'keep' : 'skip';
    const next = { options: { ...options, prompt: chosen?.id, duplicates, overrule: options.update && overrule ? true : null }, traits: chosen?.traits?.map(({ name }) => name) ?? [] };
    for (const preview of previews) {
      if (turn === changes) await preview.use(next);
    }
  }

  restore(settings, Object.fromEntries(visit.query));
  settings.addEventListener('change', (event) => change(event).catch((error) => visit.signal.aborted || showFailure(error)));
  return [title, settings, cards, finish];
}
