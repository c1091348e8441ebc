import assert from 'node:assert/strict';
import { journey, server } from '../support/app.js';

async function signIn({ field, press }, key) {
  await field('Key').fill(key);
  await press('Sign in');
}

/** The first key closes the service, which takes it a moment to notice. */
async function openClosed({ page, visit }, route) {
  do await visit(route);
  while (await page.locator('h1').textContent() !== 'Sign in');
}

journey('the sign-in hint gives a key to the stored essays, and signing out needs no server', {}, async (person) => {
  const { page, network, button, press, see, seeHeading, textOf } = person;
  await server.run('keys create --tenant another');
  await openClosed(person, 'essays/sample-01');
  await signIn(person, 'not-a-key');
  await see('That key is not known');
  await signIn(person, await server.run((await textOf('pre')).replace(/^essaylens /, '')));
  await page.locator('.essay-text .prose').waitFor();

  await person.field('Comment for the student').fill('A private remark');
  const hanging = network.holdReply(/^GET \/v1\//);
  await person.follow('Prompts');
  await hanging.arrived;
  await network.offlineDuring(async () => {
    await press('Sign out');
    assert.equal(await page.locator('.prose').count(), 0);
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  });
  hanging.release();
  await seeHeading('Sign in');
  assert.equal(await page.title(), 'Sign in · essaylens');
  assert.equal(await button('Sign out').count(), 0);
});

journey('a key for statistics is offered only what it may open', {}, async (person) => {
  const { page, visit, seeHeading } = person;
  const key = await server.run('keys create --tenant default --scope stats');
  await openClosed(person, 'prompts/sample-group-work');
  await signIn(person, key);
  await seeHeading('Key points');
  assert.deepEqual(await page.locator('#navigation a').allTextContents(), ['Home', 'Prompts', 'Languages']);
  const tabs = await page.locator('.tabs a').evaluateAll((links) => links.map((link) => link.hash.slice(2)));
  for (const route of ['', 'languages', 'models', 'models/default', ...tabs]) {
    await visit(route);
    assert.doesNotMatch(await page.title(), /could not be shown|Sign in/, route);
    assert.equal(await page.locator('main button').count(), 0, route);
  }
  await server.run(`keys revoke ${key}`);
  await openClosed(person, 'prompts');
  await person.see('your key was withdrawn');
});
