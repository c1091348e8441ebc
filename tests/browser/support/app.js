// One service and one browser for the whole run, and a person at that browser for each test.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, before, test } from 'node:test';
import { launch } from './browser.js';
import { startProxy } from './proxy.js';
import { startServer } from './server.js';

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);
const SAMPLES = new URL('../../../samples/', import.meta.url);
/** What a teacher should never be shown. */
const JARGON = /`|\b(?:undefined|null|NaN|qwk|tenant)\b|\[object|\b[a-z]+_[a-z_]+\b|[0-9a-f]{8}-[0-9a-f]{4}-/i;

export const [samplePrompt] = JSON.parse(await readFile(new URL('prompt.json', SAMPLES), 'utf8'));
export const sampleEssays = (await readFile(new URL('essays.jsonl', SAMPLES), 'utf8')).trim().split('\n').map((line) => JSON.parse(line));

export let server;
let browser;

before(async () => {
  server = await startServer();
  browser = await launch();
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

/** Straight to the service, to set a scene or to see what was stored. */
export async function api(method, route, json) {
  const headers = json ? { 'Content-Type': 'application/json' } : {};
  const response = await fetch(`${server.origin}/v1${route}`, { method, headers, body: json && JSON.stringify(json) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${route}: ${text}`);
  return text ? JSON.parse(text) : null;
}

export const essaysOf = async (prompt) => (await api('GET', `/essays?prompt=${prompt}&limit=100`)).items;

/** The sample task under another id, with these essays. */
export async function addPrompt(id, essays = [], changes = {}) {
  const { instructions, sources, score_min: lowest, score_max: highest } = samplePrompt;
  await api('PUT', `/prompts/${id}`, { title: `Task ${id}`, instructions, sources, score_min: lowest, score_max: highest, ...changes });
  for (const essay of essays) await api('POST', '/essays', { prompt: id, ...essay });
}

function reopen(hash) {
  for (const part of document.querySelectorAll('main, #toast')) part.replaceChildren();
  if (location.hash === hash) window.dispatchEvent(new Event('hashchange'));
  else location.hash = hash;
}

async function newPerson(t, { name, viewport = { width: 1280, height: 900 }, timezoneId = 'UTC', origin = server.origin } = {}) {
  const network = await startProxy(origin);
  const context = await browser.newContext({ baseURL: network.origin, viewport, timezoneId });
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const crashes = [];
  page.on('pageerror', (error) => crashes.push(String(error)));
  t.after(async () => {
    await context.close();
    network.stop();
    assert.deepEqual(crashes, []);
  });
  if (name) await page.addInitScript((rater) => window === top && location.protocol === 'http:' && localStorage.setItem('essaylens:rater', JSON.stringify(rater)), name);

  const dialog = page.getByRole('dialog');
  const button = (label) => page.getByRole('button', { name: label, exact: true });
  const drawn = () => page.locator('main:not([aria-busy], :has([aria-busy])) h1').waitFor();
  return {
    page,
    network,
    dialog,
    button,
    field: (label) => page.getByLabel(label, { exact: true }),
    press: (label) => button(label).click(),
    follow: (label) => page.getByRole('link', { name: label, exact: true }).first().click(),
    confirm: (label) => dialog.getByRole('button', { name: label, exact: true }).click(),
    see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    seeHeading: (text) => page.locator('main:not([aria-busy])').getByRole('heading', { name: text, exact: true }).waitFor(),
    textOf: async (selector) => (await page.locator(selector).allTextContents()).join(''),
    /** Opens an address, and empties the last page so that nothing of it can satisfy a wait. */
    async visit(route) {
      if (page.url().startsWith(`${network.origin}/#`)) await page.evaluate(reopen, `#/${route}`);
      else await page.goto(`/#/${route}`);
      await drawn();
    },
    async reload() {
      await page.reload();
      await drawn();
    },
    /** The text of the file that `act` has the page save. */
    async saved(act) {
      await page.evaluate(() => {
        const make = URL.createObjectURL;
        window.saved = new Promise((resolve) => {
          URL.createObjectURL = (file) => {
            resolve(file.text());
            return make(file);
          };
        });
      });
      await act();
      return page.evaluate(() => window.saved);
    },
    async assertPlainWords() {
      const lines = (await page.locator('main').innerText()).split('\n');
      assert.deepEqual(lines.filter((line) => JARGON.test(line)), []);
    },
  };
}

/** The name of the essay on the desk, once it is another than `last`. */
export async function nextOnDesk({ page }, last) {
  const name = page.locator('main:not([aria-busy]):has(.score-bar) h1');
  await (last ? name.filter({ hasNotText: last }) : name).waitFor();
  return name.textContent();
}

/** A test, with a person at a fresh browser, and a way to bring in another. */
export function journey(title, options, work) {
  test(title, async (t) => work(await newPerson(t, options), (other) => newPerson(t, other)));
}
