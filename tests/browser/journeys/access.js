// Every page, for people who use a screen reader, a dark theme or a phone.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { api, journey } from '../support/app.js';

const PROMPT = 'prompts/sample-group-work';
/** Some show what earlier journeys have left. */
const PAGES = [
  '', 'grade', 'grade/sample-01', 'prompts', 'edit-prompt/sample-group-work', 'essays', 'essays/sample-01', 'feedback/sample-01', 'feedback?prompt=teams-at-work', 'score', 'upload',
  'uploads', 'pair/shared-1?with=shared-2', 'prompts/shared?tab=overlap', 'prompts/fitted?tab=scorer', 'languages', 'models', 'models/default', 'settings', 'nowhere',
  ...['path', 'class', 'scores', 'trends', 'raters', 'details'].map((tab) => `${PROMPT}?tab=${tab}`),
];

async function violations(page) {
  const found = await page.evaluate(async () => (await window.axe.run({ resultTypes: ['violations'] })).violations);
  return found.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}

for (const [theme, width] of [['light', 1280], ['dark', 360]]) {
  journey(`every page passes axe, fits ${width} px and speaks plainly, in the ${theme} theme`, { viewport: { width, height: 800 } }, async (person) => {
    const { page, visit, field } = person;
    await api('POST', '/samples');
    await visit('settings');
    await field('Theme').selectOption(theme);
    await page.evaluate(axe.source);
    const faults = [];
    const [batch] = (await api('GET', '/batches')).items;
    for (const route of [...PAGES, `uploads/${batch.id}`]) {
      await visit(route);
      await page.evaluate(() => document.querySelectorAll('details').forEach((details) => (details.open = true)));
      await page.evaluate(() => document.querySelector('mark[role=button]')?.click());
      await page.evaluate(() => window.scrollTo(0, 0));
      const found = await violations(page);
      if (await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth)) found.push('wider than the window');
      if (route !== 'nowhere' && /could not be shown|not here/.test(await page.title())) found.push('not drawn');
      await person.assertPlainWords().catch((error) => found.push(error.message));
      faults.push(...found.map((fault) => `${route}: ${fault}`));
    }
    assert.deepEqual(faults, []);
    assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), theme);
  });
}
