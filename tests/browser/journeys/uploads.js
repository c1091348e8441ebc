import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { addPrompt, essaysOf, journey, sampleEssays } from '../support/app.js';

const csv = (name, rows) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join()).join('\n')) });
const HEADINGS = ['Name', 'Class', 'Mark', 'What I think, and why'];
const ROWS = [
  ['student-1', '9B', '3', 'Groups know more than one person does.'],
  ['student-2', '9B', 'great', 'Teams lose a lot of time in meetings.'],
  ['student-3', '9C', '4', 'Good workers left the furniture company.'],
];

journey('a sheet is previewed, mapped, put right, uploaded once and undone', {}, async (teacher) => {
  const { network, visit, field, press, button, follow, confirm, see, dialog } = teacher;
  await addPrompt('sheets');
  await visit('upload');
  assert.equal(await field('Prompt').inputValue(), '');
  await field('Files').setInputFiles(csv('9B.csv', [HEADINGS, ...ROWS]));
  await see('Choose a prompt to see the preview.');
  await field('Prompt').selectOption('sheets');
  await field('Essay text').selectOption('What I think, and why');
  await see('1 row will fail.');
  await see('In the column “Mark”');
  assert.equal(await field('Student').inputValue(), 'Name');
  await teacher.assertPlainWords();
  assert.equal((await essaysOf('sheets')).length, 0);

  await button('Upload 2 essays').waitFor();
  const lost = network.loseReply(/^POST \/v1\/batches/);
  await press('Upload 2 essays');
  await lost;
  await see('2 essays added and 1 failed.');
  assert.deepEqual((await essaysOf('sheets')).map(({ author, group, score }) => [author, group, score]).sort(), [['student-1', '9B', 3], ['student-3', '9C', 4]]);

  await visit('upload?prompt=sheets');
  await field('Files').setInputFiles(csv('9B again.csv', [HEADINGS, ...ROWS.with(1, ROWS[1].with(2, '2'))]));
  await field('Essay text').selectOption('What I think, and why');
  await see('2 rows repeat an essay that is here already, and will be skipped.');
  await press('Upload 1 essay');
  await see('1 essay added');
  assert.equal((await essaysOf('sheets')).length, 3);

  await follow('Uploads');
  await follow('9B.csv');
  await press('Undo this upload');
  await dialog.getByText('Undo “9B.csv”?').waitFor();
  await confirm('Delete 2 essays');
  await see('This upload was undone');
  assert.deepEqual((await essaysOf('sheets')).map(({ author }) => author), ['student-2']);
});

journey('an upload is followed through three seconds offline', {}, async ({ network, visit, field, press, button, see }) => {
  await addPrompt('offline');
  await visit('upload?prompt=offline');
  await field('Files').setInputFiles(csv('long.csv', [['text'], ...sampleEssays.slice(0, 20).map(({ text }) => [text])]));
  await button('Upload 20 essays').waitFor();
  const firstLook = network.holdReply(/^GET \/v1\/batches\//);
  await press('Upload 20 essays');
  await firstLook.arrived;
  const refused = await network.offlineDuring(async () => {
    firstLook.release();
    await see('Waiting for the server.');
    await pause(3000);
  });
  assert.ok(refused > 1);
  await see('20 essays added.');
});

journey('several documents are one upload, and a second preview says that they are stored', {}, async ({ visit, field, press, see }) => {
  await addPrompt('documents');
  const documents = sampleEssays.slice(0, 3).map(({ text }, index) => ({ name: `essay ${index} é.txt`, mimeType: 'text/plain', buffer: Buffer.from(text) }));
  await visit('upload?prompt=documents');
  await field('Files').setInputFiles(documents);
  await press('Upload 3 essays');
  await see('3 essays added.');
  await visit('upload?prompt=documents');
  await field('Files').setInputFiles(documents);
  await see('0 essays will be added. 3 rows are stored already.');
});

journey('a trait with a comma in its name takes a column', {}, async ({ visit, field, press, see }) => {
  await addPrompt('comma', [], { traits: [{ name: 'Voice, tone' }] });
  await visit('upload?prompt=comma');
  await field('Files').setInputFiles(csv('marks.csv', [['text', 'B'], ['Teams are slow.', '4']]));
  await field('Voice, tone').selectOption('B');
  await press('Upload 1 essay');
  await see('1 essay added.');
  assert.deepEqual((await essaysOf('comma'))[0].traits, { 'Voice, tone': 4 });
});
