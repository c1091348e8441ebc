import assert from 'node:assert/strict';
import { addPrompt, api, essaysOf, journey } from '../support/app.js';

const essay = (id, details) => ({ id, text: `Essay ${id.slice(0, 20)} says that groups are slow.`, ...details });

journey('a list keeps its filter and its place, and a dialog closes with its page', {}, async ({ page, visit, press, follow, confirm, see, seeHeading, dialog }) => {
  await addPrompt('listed', Array.from({ length: 22 }, (_, index) => essay(`listed-${index}`)));
  await visit('essays?prompt=listed');
  const isInPlace = () => page.waitForFunction(() => location.hash.includes('prompt=listed') && window.scrollY > 300);
  await follow('listed-1');
  await press('Delete');
  await dialog.getByText('Delete listed-1?').waitFor();
  await page.goBack();
  await seeHeading('Essays');
  assert.equal(await dialog.count(), 0);
  await isInPlace();
  assert.equal((await essaysOf('listed')).length, 22);

  await follow('listed-2');
  await follow('Feedback to print');
  await follow('The essay');
  await press('Delete');
  await confirm('Delete essay');
  await see('21 essays, newest first.');
  await isInPlace();
  await assert.rejects(api('GET', '/essays/listed-2'), /not_found/);
});

journey('one day as both ends finds its essays, in the reader’s time zone', { timezoneId: 'America/New_York' }, async ({ page, visit, field, press, see, textOf }) => {
  await addPrompt('dated', [essay('late', { submitted_at: '2026-03-03T03:30:00Z' }), essay('next-day', { submitted_at: '2026-03-03T06:00:00Z' })]);
  await visit('essays?prompt=dated');
  await page.getByText('More filters').click();
  await field('First day').fill('2026-03-02');
  await field('Last day').fill('2026-03-02');
  await press('Search');
  await see('1 essay, newest first.');
  assert.match(await textOf('tbody'), /^late.*2 Mar 2026, 22:30 (GMT-5|EST)$/);
});

journey('an export follows a filter that is only typed, and a long id breaks no table', {}, async ({ page, visit, field, press, saved }) => {
  await addPrompt('exported', [essay('x'.repeat(200)), essay('wanted', { author: 'Zoë' })]);
  await visit('essays?prompt=exported');
  assert.ok(await page.locator('.scroller').evaluate((table) => table.scrollWidth <= table.clientWidth));
  await field('Student or essay ID').fill('zoe');
  const lines = (await saved(() => press('Export as a spreadsheet'))).trim().split('\n');
  assert.deepEqual(lines.slice(1).map((line) => line.split(',')[0]), ['wanted']);
});

journey('a class is found in either case, and two prompts of one title are told apart', {}, async ({ visit, page, field, press, see }) => {
  await addPrompt('twin-a', [essay('in-7A', { group: '7A' })], { title: 'Twins' });
  await addPrompt('twin-b', [], { title: 'Twins' });
  await visit('essays');
  await page.getByText('More filters').click();
  await field('Class').fill('7a');
  await press('Search');
  await see('1 essay, newest first.');
  await see('Twins (twin-a)');
});
