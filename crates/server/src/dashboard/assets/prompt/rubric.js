// The editor's card for the scale and the traits, which can be filled from a table or from another prompt.
/** @import { PromptEntry } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { get, path, send } from '../lib/api.js';
import { actions, card, note } from '../ui/blocks.js';
import { entriesIn, entryList } from '../ui/entries.js';
import { actionButton, toast } from '../ui/feedback.js';
import { field, fieldRow, formDialog, input, numberInput, promptOptions, restore, select, textArea } from '../ui/forms.js';
import { rubricValues } from './values.js';

const LEVELS_EXAMPLE = '3: Clear and complete\n2: Partly clear\n1: Hard to follow';

/** @param {Values} values */
const traitList = (values) => entryList({ list: 'trait', noun: 'trait', values }, (name, number) => [
  fieldRow(
    field(`Trait ${number}`, input(name('name'), { placeholder: 'Such as Organisation' })),
    field(`Lowest for trait ${number}`, numberInput(name('min'))),
    field(`Highest for trait ${number}`, numberInput(name('max'))),
    field(`Weight of trait ${number}`, numberInput(name('weight')))),
  field(`Levels of trait ${number}`, textArea(name('levels'), '', { placeholder: LEVELS_EXAMPLE, rows: 4 })),
]);

/** The plain text of a table that is copied from a document loses its cells. @param {ClipboardEvent} event */
function pasteAsTable(event) {
  const table = new DOMParser().parseFromString(event.clipboardData?.getData('text/html') ?? '', 'text/html').querySelector('table');
  if (!table || !(event.target instanceof HTMLTextAreaElement)) return;
  event.preventDefault();
  for (const block of table.querySelectorAll('p, li, br, div')) block.after(' ');
  const textOf = (/** @type {Element} */ cell) => cell.textContent?.replace(/\s+/g, ' ').replace(/"([^"]*)"/g, '“$1”').trim();
  event.target.value = [...table.rows].map((row) => [...row.cells].map(textOf).join('\t')).join('\n');
}

/** @param {Values} values @param {PromptEntry[]} others */
export function rubricCard(values, others) {
  const traits = traitList(values);

  /** @param {Parameters<typeof rubricValues>[0]} rubric */
  function take(rubric) {
    const given = rubricValues(rubric);
    restore(element, given);
    traits.replace(entriesIn(given, 'trait'));
    toast('The rubric is filled in. Check it, and save the prompt.');
  }

  function openTable() {
    const [pasted, chosen] = [textArea('table', '', { rows: 6 }), input('file', { type: 'file', accept: '.csv,.tsv,.txt,.md,.xlsx,.docx,.odt' })];
    pasted.addEventListener('paste', pasteAsTable);
    const submit = async () => take(await send('POST', '/rubrics', { file: chosen.files?.[0] ?? new Blob([pasted.value]), repeatable: true }));
    formDialog({ title: 'Your rubric as a table', action: 'Read the rubric', submit },
      field('Paste it here', pasted, 'A row for each criterion, and a column for each level with its score in the heading.'),
      field('Or choose its file', chosen));
  }

  const openCopy = () => formDialog({ title: 'Copy a rubric', action: 'Copy it', submit: async ({ from }) => take(await get(path`/prompts/${from}`)) },
    field('From the prompt', select('from', promptOptions(others))));

  const element = card('Rubric',
    actions(actionButton('Paste or upload a rubric', openTable), others.length > 0 && actionButton('Copy from another prompt', openCopy)),
    fieldRow(
      field('Lowest score', numberInput('score_min')),
      field('Highest score', numberInput('score_max')),
      field('In steps of', numberInput('score_step'), 'Any, if blank.'),
      field('The score is', select('total', [['', 'Given on its own'], ['sum', 'The sum of the traits'], ['mean', 'The mean of the traits']]))),
    field('What each score means', textArea('levels', '', { placeholder: LEVELS_EXAMPLE }), 'One on each line. Students read these in their feedback.'),
    note('Traits are the parts of your rubric that get a score of their own. They use the scale above unless you give another.'),
    traits.element);
  return element;
}
