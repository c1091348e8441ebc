// The tests share one server and run in order. Signing in comes last, since the first key closes the server.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, before, test } from 'node:test';
import { launch, openPage, visit } from './browser.js';
import { startServer } from './server.js';

const PROMPT = 'prompts/sample-group-work';
const COPIED = 'Beavers build dams that slow the river and spread its water across the valley floor';
const SOURCE = `🦫🦫 𝒜 note. ${COPIED}. The new wetlands shelter frogs, insects and wading birds.`;
const MARKUP = '<script>window.ran = true</script> <img src="/nothing" onerror="window.ran = true">';
const ESSAY = `😀😀😀 I enjoyed this topic! ${COPIED}. Nobody expected that. ${MARKUP}`;

let server, browser, page;
const consoleErrors = [];

before(async () => {
  server = await startServer();
  browser = await launch();
  page = await openPage(browser, server.origin);
  page.on('console', (message) => message.type() === 'error' && consoleErrors.push(message.text()));
  page.on('pageerror', (error) => consoleErrors.push(String(error)));
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

const field = (label) => page.getByLabel(label, { exact: true });
const press = (name) => page.getByRole('button', { name, exact: true }).click();
const follow = (name) => page.getByRole('link', { name, exact: true }).click();
const see = (text) => page.getByText(text).first().waitFor();
const seeHeading = (name) => page.getByRole('heading', { name, exact: true }).waitFor();
const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
const tile = (label) => page.locator('.tiles > div', { has: page.getByText(label, { exact: true }) }).locator('.value');
const textOf = async (selector) => (await page.locator(selector).allTextContents()).join('');
const storedEssays = async () => (await (await fetch(`${server.origin}/v1/summary`)).json()).essays;

async function paste(text) {
  await visit(page, 'score?prompt=sample-group-work');
  await field('Essay text').fill(text);
  await press('Score essay');
  await seeHeading('Result');
}

test('a pasted essay is scored, and kept only on request', async () => {
  const before = await storedEssays();
  await paste('The reading claims that groups solve problems faster. The lecturer disagrees: a few members did all the work.');
  assert.match(await tile('Predicted score').textContent(), /^[1-5]$/);
  await see('never feeds a score');
  await see('The model abstained');
  assert.equal(await field('Likeliest first languages').count(), 0);
  assert.equal(await storedEssays(), before);

  await page.getByLabel('Keep it').check();
  await press('Score essay');
  await see('Kept as');
  assert.equal(await storedEssays(), before + 1);
});

test('markup in an essay stays text', async () => {
  await paste(ESSAY);
  assert.equal(await textOf('.essay-text'), ESSAY);
  assert.equal(await page.locator('main script, main img').count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test('a new prompt takes an upload, and reports the failed row', async () => {
  await visit(page, 'new-prompt');
  await field('Title').fill('Beavers');
  await field('Prompt id').fill('beavers');
  await field('Source text').fill(SOURCE);
  await press('Save prompt');
  await seeHeading('Uploads');
  assert.equal(await field('Prompt').inputValue(), 'beavers');

  const rows = [{ id: 'class 9/ana', text: ESSAY }, { id: 'no-text' }, { id: 'ben', text: 'Frogs like the wetlands that beavers make.' }];
  const buffer = Buffer.from(rows.map((row) => JSON.stringify(row)).join('\n'));
  await field('Files').setInputFiles({ name: 'class.jsonl', mimeType: 'application/x-ndjson', buffer });
  await press('Upload');
  await see('Done: 2 of 3 succeeded, 1 failed.');
  assert.equal(await field('Failed rows').getByRole('rowheader').textContent(), '2');
  await follow('See the essays');
  await see('2 essays on this page');
});

test('highlights fall on the right words after astral characters', async () => {
  await visit(page, 'essays?prompt=beavers');
  await follow('class 9/ana');
  await seeHeading('class 9/ana');
  assert.equal(await textOf('.essay-text'), ESSAY);
  assert.equal(await textOf('.source-text'), SOURCE);
  assert.equal(await textOf('.essay-text .copied'), COPIED);
  assert.equal(await textOf('.source-text .copied'), COPIED);
  assert.match(await textOf('.source-text .missed'), /wetlands/);
});

test('the keyboard follows a highlight to its source and back', async () => {
  const focusIsIn = (selector) => page.evaluate((within) => document.activeElement.closest(within) !== null, selector);
  await visit(page, 'essays/class%209%2Fana');
  for (let presses = 0; presses < 40 && !(await focusIsIn('.essay-text .copied')); presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  assert.ok(await focusIsIn('.source-text .copied'));
  assert.equal(await textOf('.source-text .linked'), COPIED);
  await page.keyboard.press('Enter');
  assert.ok(await focusIsIn('.essay-text .copied'));
  await page.keyboard.press('Escape');
  assert.equal(await page.locator('.linked').count(), 0);
});

test('an essay takes a human score, and can be deleted', async () => {
  await visit(page, 'essays/ben');
  await field('Human score').fill('3');
  await press('Save score');
  await tile('Human score').getByText('3').waitFor();
  await press('Delete essay');
  await confirm('Delete essay');
  await seeHeading('Essays');
  assert.equal((await fetch(`${server.origin}/v1/essays/ben`)).status, 404);
});

test('filters narrow the list and its export', async () => {
  await visit(page, 'essays');
  await field('Group').fill('native');
  await field('Human score').fill('4');
  await press('Apply filters');
  await page.getByRole('link', { name: 'Clear' }).waitFor();
  const groups = await page.locator('td[data-label="Group"]').allTextContents();
  assert.deepEqual([...new Set(groups)], ['native']);
  assert.match(await textOf('td[data-label="Human"]'), /^4+$/);
  await see('sample, model-written');

  const [download] = await Promise.all([page.waitForEvent('download'), press('Export CSV')]);
  assert.equal((await readFile(await download.path(), 'utf8')).trim().split('\n').length, groups.length + 1);
});

test('a prompt shows plots, trends and its scorer, and can be rescored', async () => {
  await visit(page, PROMPT);
  await seeHeading('Essays by human score');
  await follow('Trends');
  await page.getByRole('img', { name: 'Coverage by human score' }).waitFor();
  await field('Measure').selectOption('amc_difference');
  await page.getByRole('img', { name: 'AMC difference by human score' }).waitFor();
  await page.getByText('Show the figures').click();
  await page.getByRole('columnheader', { name: 'Interval' }).waitFor();
  await follow('Scorer report');
  assert.match(await tile('Weighted kappa').textContent(), /^[01]\.\d\d$/);
  await press('Fit a new scorer');
  await confirm('Fit a new scorer');
  await see('Version 2, fitted');
  await press('Rescore the essays');
  await confirm('Rescore the essays');
  await see(/^Done: .* 0 failed/);
});

test('a prompt with too few essays shows no figures', async () => {
  await visit(page, 'prompts/beavers');
  assert.equal(await tile('Mean coverage').textContent(), 'suppressed');
  await follow('Scorer report');
  await seeHeading('No scorer yet');
});

test('a model has a card', async () => {
  await visit(page, 'models');
  await follow('default');
  await seeHeading('Model card: default');
  assert.match(await tile('Accuracy').textContent(), /^\d+%$/);
  await see('must not be used for decisions about a person');
});

test('a model is trained, made the default and rolled back', async () => {
  const habits = { de: 'We have since years the opinion, that', es: 'Is very important for the people that' };
  const rows = Object.entries(habits).flatMap(([l1, habit]) => Array.from({ length: 30 }, (_, index) =>
    `${l1}-${index},${l1},training,"${habit} ${index + 2} beavers build dams. ${habit} the river becomes slow."`));
  await visit(page, 'uploads?prompt=beavers');
  await field('Files').setInputFiles({ name: 'writers.csv', mimeType: 'text/csv', buffer: Buffer.from(['id,l1,group,Answer', ...rows].join('\n')) });
  await page.getByText('More options').click();
  await field('Column names').fill('text=Answer');
  await press('Upload');
  await see('Done: 60 of 60 succeeded');

  await visit(page, 'models');
  await field('Model name').fill('ours');
  await field('Group').fill('training');
  await press('Train');
  await seeHeading('Model card: ours');
  await press('Make default');
  await confirm('Make default');
  await see('In use');
  await follow('Models');
  await press('Roll back the default');
  await confirm('Roll back the default');
  await see('The default model is now “default”');
});

test('no page scrolls sideways on a phone', async () => {
  await page.setViewportSize({ width: 390, height: 844 });
  const tabs = ['plots', 'trends', 'scorer', 'sources'].map((tab) => `${PROMPT}?tab=${tab}`);
  for (const route of ['', 'score', 'essays', 'essays/sample-01', 'uploads', 'new-prompt', 'prompts', ...tabs, 'models', 'models/default']) {
    await visit(page, route);
    assert.equal(await page.getByRole('alert').count(), 0, `#/${route} shows a problem`);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 390, `#/${route} is too wide`);
  }
  await page.setViewportSize({ width: 1280, height: 900 });
});

test('the samples can be removed', async () => {
  await visit(page, '');
  await press('Remove the samples');
  await confirm('Remove the samples');
  await page.locator('.banner').waitFor({ state: 'detached' });
});

test('nothing so far logged an error', () => assert.deepEqual(consoleErrors, []));

test('a key signs in, and its scope decides what is offered', async () => {
  const key = await server.createKey('read');
  // The server may take a moment to notice its first key.
  for (let tries = 0; tries < 180 && (await fetch(`${server.origin}/v1/tenant`)).ok; tries++) await page.waitForTimeout(500);
  await visit(page, 'essays/class%209%2Fana');
  await field('Key').fill('wrong');
  await press('Sign in');
  await page.getByRole('alert').waitFor();
  await field('Key').fill(key);
  await press('Sign in');
  await seeHeading('class 9/ana');
  assert.equal(await page.getByRole('button', { name: 'Delete essay' }).count(), 0);
  assert.equal(await page.getByRole('link', { name: 'Score', exact: true }).count(), 0);

  await page.reload();
  await seeHeading('class 9/ana');
  await press('Sign out');
  await seeHeading('Sign in');
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  assert.deepEqual(consoleErrors.filter((message) => !message.includes('401')), []);
});
