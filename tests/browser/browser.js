// Drives the system's Chromium.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const PATIENCE_MS = 90_000;
const POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";
const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--no-first-run'];

function findChromium() {
  const candidates = ['chromium', 'chromium-browser'].flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error('Put chromium on PATH, or name it in CHROMIUM.');
  return found;
}

export const launch = () => chromium.launch({ executablePath: findChromium(), args: OFFLINE, timeout: PATIENCE_MS });

/** With ESSAYLENS_ASSETS set, the dashboard comes from that folder, so that an edit needs no rebuild. */
export async function openPage(browser, origin) {
  const page = await browser.newPage({ baseURL: origin, viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  const folder = process.env.ESSAYLENS_ASSETS;
  if (folder) {
    await page.route(({ pathname }) => pathname === '/' || pathname.startsWith('/assets/'), (route) => {
      const file = new URL(route.request().url()).pathname.replace(/^\/(assets\/)?/, '') || 'index.html';
      return route.fulfill({ path: join(folder, file), headers: { 'Content-Security-Policy': POLICY } });
    });
  }
  return page;
}

/** Loads a route afresh, so that nothing of the last page can satisfy a wait. */
export async function visit(page, route) {
  await page.goto('about:blank');
  await page.goto(`/#/${route}`);
  await page.locator('main:not([aria-busy]) h1').waitFor();
}
