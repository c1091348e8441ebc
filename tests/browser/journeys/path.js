// From a rubric to a gradebook.
import assert from 'node:assert/strict';
import { addPrompt, api, journey, nextOnDesk, sampleEssays } from '../support/app.js';

const RUBRIC = 'Criteria\tGood (3)\tFair (2)\tWeak (1)\nIdeas\tRich\tClear\tThin\nStyle\tFluent\tPlain\tHalting';
const FLAWED = 'The lecturer describes a compny where the teams were slow. For example, people did not recieve the same share of the work.';

journey('a class goes from its first grades through suggestions to a filled gradebook', { name: 'rater-a' }, async (teacher) => {
  const { page, visit, field, press, follow, confirm, see, seeHeading, textOf, dialog, saved } = teacher;
  const step = (title) => page.locator('main:not([aria-busy]) .path [aria-current]').getByRole('heading', { name: title }).waitFor();
  const pupils = sampleEssays.map(({ text, score }, index) => ({ id: `path-${index}-essay`, author: String(100 + index), text, score }));
  // Its essays would be copies of these.
  await api('DELETE', '/samples');
  await addPrompt('path', pupils.map((essay, index) => ({ ...essay, score: index % 3 ? essay.score : null })), { review: { audit_share: 0.3 } });
  await visit('prompts/path');
  await step('Get suggestions for the rest');
  await press('Suggest scores');
  await step('Read the doubtful ones');

  await follow('Read them');
  await press('Start grading');
  let name;
  for (let left = (await api('GET', '/review?prompt=path')).total; left > 0; left--) {
    name = await nextOnDesk(teacher, name);
    assert.equal(await textOf('.back'), `${left} in the queue`);
    if ((await textOf('.key-hint')).includes('takes the suggestion')) await page.keyboard.press('Enter');
    else await press('Take off the queue').then(() => confirm('Take it off'));
  }
  await follow('Go on to the next step');
  await step('Accept the rest');
  await press('Accept suggestions');
  await dialog.getByRole('button', { name: /^Accept \d+ suggestions?$/ }).click();
  await step('Hand back');
  await teacher.assertPlainWords();

  assert.equal((await saved(() => press('Download the grade sheet'))).trim().split('\n').length, 1 + pupils.length);
  const sheet = ['Student,ID,Section,Essay (9)', '    Points Possible,,,10.00', ...[...pupils, { author: '999' }].map(({ author }) => `Student ${author},${author},7,`)];
  await press('Fill in Moodle’s or Canvas’s sheet');
  await field('The sheet').setInputFiles({ name: 'canvas.csv', mimeType: 'text/csv', buffer: Buffer.from(sheet.join('\n')) });
  await see('Student 999: no essay has this author');
  const filled = (await saved(() => confirm('Download the filled sheet'))).trim().split('\n');
  assert.equal(filled.filter((line) => /^Student 1\d\d,.*,\d[\d.]*$/.test(line)).length, pupils.length);
  await follow('Print the class’s feedback');
  await seeHeading(`Feedback for ${pupils.length} students`);
  assert.equal(await page.locator('.sheet').count(), pupils.length);
  await api('DELETE', '/prompts/path?cascade=true');
  await api('POST', '/samples');
});

journey('a pasted rubric is clicked at the desk, and the teacher has the last word on feedback', { name: 'rater-a' }, async (teacher) => {
  const { page, visit, field, press, confirm, see, textOf } = teacher;
  await addPrompt('rubric');
  await visit('edit-prompt/rubric');
  await press('Paste or upload a rubric');
  await field('Paste it here').fill(RUBRIC);
  await confirm('Read the rubric');
  await field('Trait 2').waitFor();
  await press('Discard changes');
  await confirm('Cancel');
  await press('Save prompt');
  await see('2 traits and a scale of 2 to 6');

  await api('POST', '/essays', { id: 'rubric-1', prompt: 'rubric', text: FLAWED });
  await visit('essays/rubric-1');
  await page.locator('.prose .slip', { hasText: 'compny' }).click();
  await page.locator('.mark-note').getByRole('button', { name: 'Hide' }).click();
  await see('Hidden from the student: 1');
  await page.locator('.prose .slip', { hasText: 'recieve' }).click();
  await page.locator('.mark-note').getByRole('button', { name: 'Reword' }).click();
  await field('What the student reads').fill('I before E, except after C.');
  await confirm('Save wording');
  await page.locator('main:not([aria-busy]):not(:has(.mark-note))').waitFor();
  await press('2 Clear');
  await press('3 Fluent');
  await press('Save score');
  await see('Saved 5 for rubric-1.');

  await visit('feedback/rubric-1');
  await see('For 3: Rich');
  await see('I before E, except after C.');
  assert.doesNotMatch(await textOf('.error-kinds'), /company/);
});
