import assert from 'node:assert/strict';
import { test } from 'node:test';
import { api, journey, server } from '../support/app.js';

journey('each empty page names the next step, and a marked essay is one click away', {}, async ({ page, visit, press, see }) => {
  await api('DELETE', '/samples');
  const steps = { prompts: 'New prompt', grade: 'Upload essays', essays: 'Upload essays', uploads: 'Upload essays', upload: 'Write a prompt', score: 'Write a prompt', languages: 'Upload essays' };
  for (const [route, step] of Object.entries(steps)) {
    await visit(route);
    assert.equal(await page.locator('.empty').getByRole('link', { name: step }).count(), 1, route);
  }
  await visit('');
  await see('See how each essay uses its sources');
  await press('Show me a marked essay');
  await page.locator('.essay-text mark[role=button]').first().waitFor();
  await see('Sample, model-written');
  await see(/^Key points: \d of \d$/);
  await page.locator('.essay-text .slip').first().waitFor();
});

journey('an essay of her own on no prompt ends the welcome', {}, async ({ visit, seeHeading }) => {
  await api('POST', '/essays', { id: 'own', text: 'This is mine.' });
  await visit('');
  await seeHeading('Your work');
  await api('DELETE', '/essays/own');
});

journey('an address typed without its # opens the page', {}, async ({ page, visit, seeHeading }) => {
  await visit('');
  for (const target of await page.locator('.masthead a').evaluateAll((links) => links.map((link) => link.hash))) {
    await page.goto(target.slice(1));
    assert.equal(new URL(page.url()).hash || '#/', target);
  }
  await page.goto('/models');
  await seeHeading('First languages');
  await page.goto('/prompts/sample-group-work?tab=scores');
  await seeHeading('Final scores');
});

test('a file is sent again only if the browser holds another', async () => {
  const get = (file, headers) => fetch(`${server.origin}/assets/${file}`, { headers });
  const held = { 'If-None-Match': (await get('main.js')).headers.get('ETag') };
  assert.deepEqual([(await get('main.js', held)).status, (await get('sections.js', held)).status], [304, 200]);
});
