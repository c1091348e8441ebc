// Runs the real binary on a data folder of its own.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';

const BINARY = process.env.ESSAYLENS_BINARY ?? 'target/debug/essaylens';
const STARTUP_MS = 300_000;

function listeningAddress(child) {
  const log = [];
  return new Promise((resolve, reject) => {
    const fail = (why) => reject(new Error(`${BINARY} ${why}\n${log.join('\n')}`));
    setTimeout(() => fail('did not start in time'), STARTUP_MS).unref();
    child.on('error', reject).on('close', (code) => fail(`exited with ${code}`));
    createInterface({ input: child.stderr }).on('line', (line) => {
      log.push(line);
      const address = line.startsWith('{') && JSON.parse(line).address;
      if (address) resolve(address);
    });
  });
}

export async function startServer(settings = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'essaylens-browser-'));
  const env = { ...process.env, ...settings };
  delete env.DATABASE_URL;
  const child = spawn(BINARY, ['serve', '--data-dir', folder, '--listen', '127.0.0.1:0'], { env, stdio: ['ignore', 'ignore', 'pipe'] });

  async function stop() {
    if (child.pid && child.kill('SIGTERM')) await once(child, 'exit');
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Runs a command on the same data, and returns what it prints. */
  async function run(command) {
    return (await promisify(execFile)(BINARY, [...command.split(' '), '--data-dir', folder], { env })).stdout.trim();
  }

  try {
    return { origin: `http://${await listeningAddress(child)}`, run, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
