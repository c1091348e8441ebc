import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { addPrompt, api, journey, sampleEssays } from '../support/app.js';

const declared = (from, to) => sampleEssays.slice(from, to).map(({ text }, index) =>
  ({ prompt: 'declared', text: text.slice(0, 500), author: `writer-${from + index}`, l1: index % 2 ? 'es' : 'ja' }));

journey('training survives a lost connection, and the version on screen is the one that is set', {}, async (teacher) => {
  const { page, network, visit, reload, field, press, follow, confirm, see } = teacher;
  const finished = page.getByRole('link', { name: 'See how well it does' });
  async function train() {
    await field('Model name').fill('ours');
    await field('Essays to the prompt').selectOption('declared');
    await press('Train');
  }
  await addPrompt('declared', declared(0, 24));
  await visit('models');
  await see('there is none to roll back to');
  const queued = network.holdReply(/^POST \/v1\/models/);
  await train();
  await queued.arrived;
  await network.offlineDuring(async () => {
    queued.release();
    await see('Waiting for the server.');
    await pause(3000);
  });
  await finished.waitFor();
  const [older] = (await api('GET', '/models')).items.filter(({ name }) => name === 'ours');

  for (const essay of declared(24, 28)) await api('POST', '/essays', essay);
  await train();
  await finished.nth(1).click();
  await press('Use this model');
  await confirm('Use this model');
  await page.locator('.heading').getByText('In use').waitFor();
  await teacher.assertPlainWords();
  assert.equal((await api('GET', '/models')).items.find((model) => model.is_default).version, older.version);

  await follow('Models');
  await page.getByRole('row', { name: /In use/ }).getByRole('link').click();
  await page.locator('.heading').getByText('In use').waitFor();
  await follow('Models');
  await press('Roll back to the built-in model');
  await confirm('Roll back');
  await see('New essays are read by the built-in model.');

  await api('PATCH', '/tenant', { native_language: false });
  await reload();
  await see('First languages are switched off.');
  assert.equal(await page.getByRole('button', { name: 'Train' }).count(), 0);
  await api('PATCH', '/tenant', { native_language: true });
});

journey('a training that is refused, or has failed since, gives its reason in plain words', {}, async (teacher) => {
  const { network, visit, reload, field, press, see } = teacher;
  await addPrompt('undeclared');
  await visit('models');
  await field('Model name').fill('doomed');
  await field('Essays to the prompt').selectOption('undeclared');
  await press('Train');
  await see(/^Training needs .*first languages/);
  await teacher.assertPlainWords();

  const failed = { id: '1', name: 'doomed', status: 'failed', version: null, error: 'no essay has an `l1`', created_at: '2026-03-02T09:30:00Z' };
  network.alterReply(/^GET \/v1\/trainings/, (list) => ({ ...list, items: [failed] }));
  await reload();
  await see('Failed No essay has a first language.');
});
