import assert from 'node:assert/strict';
import { addPrompt, essaysOf, journey, samplePrompt } from '../support/app.js';

const COPIED = 'Beavers build dams that slow the river and spread its water across the valley floor';
const SOURCE = `🦫🦫 𝒜 note. ${COPIED}. The new wetlands shelter frogs, insects and wading birds.`;
const MARKUP = '<script>window.ran = true</script> <img src="/nothing" onerror="window.ran = true">';
const beavers = { sources: [{ name: 'reading', text: SOURCE }] };

journey('a mark falls on the right words, opens by keyboard, and markup stays text', {}, async ({ page, visit, textOf, see }) => {
  const text = `😀😀😀 I enjoyed this topic! ${COPIED}. Nobody expected that. ${MARKUP}`;
  await addPrompt('beavers', [{ id: 'class 9/one', text }], beavers);
  await visit('essays/class%209%2Fone');
  assert.equal(await textOf('.essay-text .prose'), text);
  assert.equal(await page.locator('main script, main img').count(), 0);
  assert.equal((await textOf('.prose mark.verbatim')).replace(/\.$/, ''), COPIED);
  assert.equal(await page.locator('.mark-note').count(), 0);

  await page.locator('.prose mark.verbatim').focus();
  await page.keyboard.press('Enter');
  await see('This is copied from “Reading”');
  assert.equal((await textOf('.sources .lit')).replace(/\.$/, ''), COPIED);
  await page.keyboard.press('Escape');
  assert.equal(await page.locator('.mark-note, .lit').count(), 0);
});

journey('a copied claim that is turned round shows as a contradiction, with the words that differ', {}, async ({ page, visit, textOf, see }) => {
  const text = 'Groups do not complete difficult projects more quickly than individuals do.';
  await addPrompt('turned', [{ id: 'turned', text }], { sources: samplePrompt.sources.slice(0, 1) });
  await visit('essays/turned');
  assert.equal(await page.locator('.prose mark.verbatim').count(), 0);
  await page.locator('.prose mark.contradiction').click();
  await see('This seems to contradict');
  assert.match(await textOf('.prose mark .differs'), /not/);
  assert.match(await textOf('.mark-note'), /The essay (adds|has) “[^”]*not/);
});

journey('an essay posted as HTML shows its text, with the marks in place', {}, async ({ page, visit, textOf }) => {
  const text = `<style>p { color: red }</style><p title="a>b">Caf&eacute; 😀 &amp; 1 < 2.</p>\n<p>${COPIED.replace('dams', '<b>dams</b>')}.</p>${MARKUP}`;
  await addPrompt('html', [{ id: 'html', text, format: 'html' }], beavers);
  await visit('essays/html');
  assert.equal(await textOf('.essay-text .prose'), `Café 😀 & 1 < 2.\n\n${COPIED}.`);
  assert.equal((await textOf('.prose mark.verbatim')).replace(/\.$/, ''), COPIED);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

journey('a pasted essay survives Back and Reload, and is kept once', {}, async ({ page, network, visit, reload, field, press, follow, see, seeHeading }) => {
  await addPrompt('pasted', [], beavers);
  await visit('score?prompt=pasted');
  await field('Essay text').fill(`${COPIED}.`);
  await follow('Prompts');
  await seeHeading('Prompts');
  await page.goBack();
  await seeHeading('Try an essay');
  await reload();
  assert.equal(await field('Essay text').inputValue(), `${COPIED}.`);

  await press('Score essay');
  await see('This essay was not stored.');
  assert.equal((await essaysOf('pasted')).length, 0);

  await page.getByLabel('Keep it').check();
  const lost = network.loseReply(/^POST \/v1\/essays/);
  await press('Score essay');
  await lost;
  await see('This essay is kept.');
  const again = network.holdReply(/^POST \/v1\/essays/);
  await press('Score essay');
  await again.arrived;
  await field('Essay text').fill('The next essay, typed while the last is scored.');
  again.release();
  await page.locator('button.primary:not([aria-disabled])').waitFor();
  assert.equal(await field('Essay text').inputValue(), 'The next essay, typed while the last is scored.');

  await field('Essay text').fill(`${COPIED}.`);
  await field('Student').fill('student-9');
  await press('Score essay');
  await page.locator('button.primary:not([aria-disabled])').waitFor();
  assert.deepEqual((await essaysOf('pasted')).map(({ author }) => author), ['student-9']);
});
