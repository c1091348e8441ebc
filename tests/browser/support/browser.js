// Drives the system's Chromium, or its Firefox where BROWSER=firefox.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

const STARTUP_MS = 120_000;
const CHROMIUM_OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--no-first-run'];

const isFirefox = process.env.BROWSER === 'firefox';

function findProgram(variable, names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find(existsSync);
  if (!found) throw new Error(`Put ${names[0]} on PATH, or name it in ${variable}.`);
  return found;
}

export function launch() {
  // This channel speaks WebDriver BiDi, and so needs no patched build.
  if (isFirefox) return firefox.launch({ channel: 'moz-firefox', executablePath: findProgram('FIREFOX', ['firefox-esr', 'firefox']), timeout: STARTUP_MS });
  return chromium.launch({ executablePath: findProgram('CHROMIUM', ['chromium', 'chromium-browser']), args: CHROMIUM_OFFLINE, timeout: STARTUP_MS });
}
