import assert from 'node:assert/strict';
import { addPrompt, api, journey, sampleEssays } from '../support/app.js';

const scored = (from, to) => sampleEssays.slice(from, to).map(({ text, score }) => ({ prompt: 'fitted', text, score }));
const liveScorer = async () => (await api('GET', '/prompts/fitted')).scorer;

journey('a scorer is fitted, compared, put in use and rolled back', {}, async (teacher) => {
  const { page, network, visit, reload, button, press, confirm, see, seeHeading, dialog } = teacher;
  const offered = (name) => page.getByRole('button', { name }).count();
  await addPrompt('fitted', scored(0, 4));
  await visit('prompts/fitted?tab=scorer');
  await see('It needs 6 graded essays, and there are 4.');
  assert.equal(await offered(/Fit|Score the essays|Roll back/), 0);

  for (const essay of scored(4, 14)) await api('POST', '/essays', essay);
  await reload();
  await press('Fit a scorer');
  await seeHeading('All scorers');
  await reload();
  await button('Use scorer 1').waitFor();
  assert.equal(await liveScorer(), null);
  assert.equal(await offered('Score the essays again'), 0);
  await press('Use scorer 1');
  await confirm('Use scorer 1');
  await see('there is none to roll back to');
  assert.equal(await offered('Roll back'), 0);

  for (const essay of scored(14, 20)) await api('POST', '/essays', essay);
  await press('Fit a new scorer');
  await seeHeading('Side by side');
  await teacher.assertPlainWords();
  await press('Use scorer 2');
  await confirm('Use scorer 2');
  await seeHeading('In use: scorer 2');
  await press('Roll back to scorer 1');
  await dialog.getByText(/scorer 1 of \d+ \w+ \d{4}, \d\d:\d\d UTC/).waitFor();
  await confirm('Roll back to scorer 1');
  await seeHeading('In use: scorer 1');
  assert.equal(await liveScorer(), 1);

  const withFailure = ({ items, ...rest }) => ({ ...rest, items: [{ ...items[0], version: 3, status: 'failed', error: 'the essays were deleted' }, ...items] });
  network.alterReply(/^GET .*\/scorers$/, withFailure);
  await reload();
  await see('Fitting scorer 3 failed. The essays were deleted.');
});
