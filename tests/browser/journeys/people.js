// Signing in at a real provider, against a service of its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { journey, nextOnDesk } from '../support/app.js';
import { startServer } from '../support/server.js';

async function startProvider() {
  const child = spawn(process.execPath, [new URL('../../provider/provider.js', import.meta.url).pathname], { stdio: ['ignore', 'pipe', 'ignore'] });
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith('http://')) return { issuer: line, stop: () => child.kill() && once(child, 'exit') };
  }
  throw new Error('The provider did not start.');
}

async function signIn({ visit, press, field, see }, route, account) {
  await visit(route);
  await press('Sign in with your school account');
  await field('Account').fill(account);
  await press('Continue');
  await see('Sign out');
}

journey('a teacher signs in and has only her class, and a rater only what she is handed', {}, async (_, another) => {
  const provider = await startProvider();
  const settings = { ESSAYLENS_OIDC__ISSUER: provider.issuer, ESSAYLENS_OIDC__AUDIENCE: 'essaylens', ESSAYLENS_SERVER__SAMPLES: 'false' };
  const school = await startServer(settings);
  try {
    const headers = { Authorization: `Bearer ${await school.run('keys create --tenant default')}`, 'Content-Type': 'application/json' };
    const store = (method, route, json) => fetch(`${school.origin}/v1${route}`, { method, headers, body: JSON.stringify(json) });
    await store('PUT', '/prompts/task', { score_min: 1, score_max: 5 });
    for (const group of ['7a', '7b']) await store('POST', '/essays', { id: `in-${group}`, group, prompt: 'task', text: `Teams are slow in ${group}.` });

    const teacher = await another({ origin: school.origin });
    await signIn(teacher, 'essays', 'teacher');
    await teacher.see('1 essay, newest first.');
    for (const route of ['', 'settings', 'uploads', ...['path', 'class', 'overlap', 'scores', 'scorer', 'raters', 'details'].map((tab) => `prompts/task?tab=${tab}`)]) {
      await teacher.visit(route);
      assert.doesNotMatch(await teacher.page.title() + await teacher.textOf('main'), /could not be shown|may not open|7b/, route);
    }
    await teacher.visit('grade');
    await teacher.press('Start grading');
    assert.equal(await nextOnDesk(teacher), 'in-7a');
    await teacher.page.keyboard.type('4\n');
    await teacher.seeHeading('Every essay has its final score');

    const rater = await another({ origin: school.origin });
    await signIn(rater, '', 'rater');
    assert.deepEqual(await rater.page.locator('#navigation a').allTextContents(), ['Home', 'Grade']);
    await rater.press('Start grading');
    assert.equal(await nextOnDesk(rater), 'in-7b');
    await rater.page.keyboard.type('2\n');
    await rater.see('Nothing more is waiting for you.');
    const { items } = await (await store('GET', '/ratings')).json();
    assert.deepEqual(items.map(({ id, rater: name }) => [id, name]).sort(), [['in-7a', 'teacher'], ['in-7b', 'rater']]);
  } finally {
    await Promise.all([school.stop(), provider.stop()]);
  }
});
