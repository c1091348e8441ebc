// The last step: the grade sheet, the platform's own sheet filled in, and the class's feedback.
/** @import { Filled, Unmatched } from '../lib/types.js' */
/** @import { Progress, Step } from './path.js' */
import { download, path, request, saveFile, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { counted, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { actions, linkButton, note, paragraph, stack } from '../ui/blocks.js';
import { actionButton, problem } from '../ui/feedback.js';
import { field, formDialog, input } from '../ui/forms.js';

/** @param {string} title @param {Unmatched[]} people */
const unmatched = (title, people) => people.length > 0
  && [h('h3', {}, title), h('ul', { class: 'next-steps' }, people.map(({ name, why }) => h('li', {}, `${name}: ${why}`)))];

/** @param {Progress} progress */
function openGradebook({ filter: { prompt, group } }) {
  const route = path`/prompts/${prompt}/gradebook`;
  const [sheet, assignment] = [input('sheet', { type: 'file', accept: '.csv,text/csv', required: true }), input('assignment')];
  const matches = h('div', { class: 'stack', role: 'status' });
  const options = (preview = false) => ({ query: { group, assignment: assignment.value.trim(), preview }, file: sheet.files?.[0], repeatable: true });

  async function preview() {
    if (!sheet.files?.length) return fill(matches);
    /** @type {Filled} */
    const found = await send('POST', route, options(true));
    fill(matches, paragraph(`${counted(found.filled, 'grade')} will go into the column ${quoted(found.column)}.`),
      unmatched('Students who get no grade', found.unmatched_students), unmatched('Grades that have no row', found.unmatched_essays));
  }
  const submit = async () => saveFile((await request('POST', route, options())).text, `filled-${sheet.files?.[0].name}`);
  const dialog = formDialog({ title: 'Fill in your platform’s sheet', action: 'Download the filled sheet', submit },
    field('The sheet', sheet, 'Moodle’s grading worksheet, or Canvas’s gradebook export. Import the filled one there.'),
    field('Assignment', assignment, 'Only for a Canvas sheet that has several.'),
    matches);
  dialog.addEventListener('change', () => preview().catch((error) => fill(matches, problem(error))));
}

/** @param {Progress} progress @returns {Step} */
export function handBackStep(progress) {
  const { filter, essays, open } = progress;
  const tone = open === 0 ? 'primary' : '';
  return {
    title: 'Hand back',
    isDone: false,
    body: essays > open
      ? stack(actions(
        actionButton('Download the grade sheet', () => download('/essays', { ...filter, format: 'grades' }, 'grades.csv'), { tone }),
        actionButton('Fill in Moodle’s or Canvas’s sheet', () => openGradebook(progress)),
        linkButton(href('feedback', null, filter), 'Print the class’s feedback')))
      : note('A grade sheet, your platform’s own sheet filled in, and a page of feedback for each student.'),
  };
}
