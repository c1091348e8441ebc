import assert from 'node:assert/strict';
import { addPrompt, api, journey, sampleEssays, samplePrompt } from '../support/app.js';

const scored = (count, factor = 1) => sampleEssays.slice(0, count).map(({ text, score }) => ({ text, score: score * factor }));

journey('an edit makes a version, whose differences and essays can be seen', {}, async ({ page, visit, reload, field, press, follow, confirm, see, seeHeading, textOf, dialog }) => {
  await addPrompt('versions', scored(8));
  await visit('edit-prompt/versions');
  await press('Save prompt');
  await see('The prompt is saved.');
  assert.equal((await api('GET', '/prompts/versions')).version, 1);

  await follow('Edit');
  await field('Question').fill('Say what the lecturer doubts.');
  await press('Suggest from the sources');
  await field('Key point 2').waitFor();
  const second = await field('Key point 2').inputValue();
  await press('Remove key point 1');
  await reload();
  assert.equal(await field('Question').inputValue(), 'Say what the lecturer doubts.');
  assert.equal(await field('Key point 1').inputValue(), second);
  await press('Save prompt');
  await follow('Prompt and versions');
  await page.getByText('What changed in version 2').click();
  assert.equal(await textOf('del'), samplePrompt.instructions);
  assert.match(await textOf('ins'), /^Say what the lecturer doubts\./);

  for (const essay of scored(3)) await api('POST', '/essays', { prompt: 'versions', ...essay });
  await visit('prompts/versions?tab=scores');
  await see('These 11 essays have');
  await field('Essays of').selectOption('1');
  await see('This shows 8 of 11 essays');
  await reload();
  await see('These 8 essays have');

  await follow('Prompt and versions');
  await press('Analyse the essays again');
  await dialog.getByLabel('Also move 8 essays from an earlier version to version 2').check();
  await confirm('Analyse the essays again');
  await see('11 essays analysed again.');

  await visit('prompts/versions?tab=class');
  await see('The point made least often');
  await seeHeading('Used most');
  await page.locator('.heat .prose mark:not(.unused)').first().click();
  const [, users] = /Used in (\d+) of 11 essays/.exec(await textOf('.mark-note'));
  await follow('Who used it');
  await see(new RegExp(`^${users} essays? .*behind that figure`));
  await page.goBack();

  await follow('Prompt and versions');
  await press('Delete prompt');
  await dialog.getByText('Delete “Task versions”?').waitFor();
  await confirm('Delete the prompt and 11 essays');
  await seeHeading('Prompts');
  await visit('prompts/versions');
  await see('That prompt may have been deleted');
});

journey('a large prompt opens on its newest essays, says so, and can count them all', {}, async ({ page, visit, field, see }) => {
  const copied = { text: 'The desk went on sale, customers sent it back, and the company lost a lot of money.' };
  await addPrompt('large', Array.from({ length: 1002 }, () => copied));
  const firstUsed = page.locator('.heat .prose mark:not(.unused)').first();
  await visit('prompts/large?tab=class');
  await see('This shows the newest 1,000 of 1,002 essays.');
  await firstUsed.click();
  await see('Used in 1,000 of 1,000 essays');

  await field('Count').selectOption('all');
  await page.getByText('This shows the newest').waitFor({ state: 'detached' });
  await firstUsed.click();
  await see('Used in 1,002 of 1,002 essays');
  await api('DELETE', '/prompts/large?cascade=true');
});

journey('an edit does not silently replace another person’s', {}, async ({ network, visit, field, press, see }) => {
  await addPrompt('contested');
  await visit('edit-prompt/contested');
  await field('Title').fill('First title');
  const lost = network.loseReply(/^PUT /);
  await press('Save prompt');
  await lost;
  await see('The prompt is saved.');

  await visit('edit-prompt/contested');
  await field('Title').fill('Second title');
  await addPrompt('contested', [], { title: 'A colleague’s title' });
  await press('Save prompt');
  await see('Someone changed this prompt');
  assert.equal((await api('GET', '/prompts/contested')).title, 'A colleague’s title');
  await press('Save prompt');
  await see('The prompt is saved.');
  assert.equal((await api('GET', '/prompts/contested')).title, 'Second title');
});

journey('trends on a scale of 0 to 100 come in bands, and a missing one gives its true reason', {}, async ({ page, visit, see, textOf }) => {
  const essays = scored(24, 16).map((essay, index) => ({ ...essay, score: essay.score + (index % 4) }));
  await addPrompt('hundred', essays, { score_min: 0, score_max: 100 });
  await visit('prompts/hundred?tab=trends&measure=copied');
  const labels = await page.locator('.plot text').allTextContents();
  assert.ok(labels.some((label) => /^\d+–\d+$/.test(label)), labels.join());
  assert.ok(labels.every((label) => !/^[-−]/.test(label)), labels.join());
  assert.match(await textOf('[aria-label="Trend tests"]'), /percentage points/);

  await addPrompt('sourceless', scored(6), { sources: [] });
  await visit('prompts/sourceless?tab=trends');
  await see('This prompt has no sources');
});

journey('essays that share a passage are shown side by side', {}, async ({ page, visit, follow, see, seeHeading }) => {
  const shared = 'Last summer my uncle and his three neighbours rebuilt the old stone bridge behind the mill. They argued every evening about '
    + 'mortar, borrowed a crane from the quarry, lost a wheelbarrow in the river, and still finished two weeks before the harvest fair, '
    + 'which surprised the mayor so much that she paid for the lanterns herself and asked them to mend the church roof next.';
  await addPrompt('shared', [
    { id: 'shared-1', author: 'student-1', text: `Teams can do a lot. ${shared}` },
    { id: 'shared-2', author: 'student-2', text: `${shared} So the lecturer is wrong.` },
  ]);
  await visit('prompts/shared?tab=overlap');
  await see(/\d+ words in common/);
  await follow('Compare the whole essays');
  await seeHeading(/^student-\d and student-\d$/);
  const passages = await page.locator('.shared').allTextContents();
  assert.deepEqual(passages.map((text) => text.includes('lost a wheelbarrow')), [true, true]);
});
