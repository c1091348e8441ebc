// Requests to the service. One that is safe to repeat waits out a lost connection or a busy server.
/** @import { Query } from './navigation.js' */
/**
 * @typedef {object} Options
 * @property {Query} [query]
 * @property {unknown} [json]
 * @property {Blob} [file]
 * @property {Record<string, string>} [headers]
 * @property {boolean} [repeatable] Whether doing it twice does no more than doing it once. GET and PUT are.
 * @property {AbortSignal} [signal]
 */
import { pageSignal, queryString } from './navigation.js';
import { tabStorage } from './storage.js';

const UNREACHED = 0;
const TOO_MANY_REQUESTS = 429;
const PASSING_FAULTS = [UNREACHED, 502, 503, 504];
const FIRST_PAUSE_MS = 400;
const LONGEST_PAUSE_MS = 2500;
/** A read is retried for as long as its page is open. A write gives up, so that its sender knows that it is not saved. */
const WRITE_PATIENCE_MS = 45_000;
/** A connection that dies in silence would otherwise hold a page for good. */
const READ_TIMEOUT_MS = 90_000;
const LARGEST_PAGE = 100;

let keyInUse = new AbortController();
let waiting = 0;
/** @type {(isWaiting: boolean) => void} */
let tellConnection = () => {};

export class ApiError extends Error {
  /** @param {number} status @param {{detail: string, code?: string, field?: string, missing?: string}} problem */
  constructor(status, { detail, code, field, missing }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.field = field;
    this.missing = missing;
  }
}

/** @param {unknown} error @param {...number} statuses */
export const hasStatus = (error, ...statuses) => error instanceof ApiError && statuses.includes(error.status);

/** A template tag that escapes ids, which may hold slashes and spaces. @param {TemplateStringsArray} parts @param {...(string | number)} ids */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

/** @param {typeof tellConnection} listener */
export function onConnection(listener) {
  tellConnection = listener;
}

/** Ends whatever was being sent with the last key. @param {string | null} key */
export function useKey(key) {
  keyInUse.abort();
  keyInUse = new AbortController();
  tabStorage.write('key', key);
}

/** @param {number} milliseconds @param {AbortSignal} signal @returns {Promise<void>} */
function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    function wake() {
      signal.removeEventListener('abort', wake);
      resolve();
    }
    signal.addEventListener('abort', wake);
    setTimeout(wake, milliseconds);
  });
}

/** @param {string} method @param {string} route @param {Options} options @param {AbortSignal} signal */
async function attempt(method, route, { query = {}, json, file, headers: extra }, signal) {
  const headers = new Headers(extra);
  const key = tabStorage.read('key');
  if (key) headers.set('Authorization', `Bearer ${key}`);
  if (json) headers.set('Content-Type', 'application/json');
  if (file) headers.set('Content-Type', 'application/octet-stream');
  const body = json ? JSON.stringify(json) : file;
  const isTimed = method === 'GET' && !query.format;
  const end = isTimed ? AbortSignal.any([signal, AbortSignal.timeout(READ_TIMEOUT_MS)]) : signal;
  let response, text;
  try {
    response = await fetch(`/v1${route}${queryString(query)}`, { method, headers, body, signal: end, cache: 'no-store' });
    text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(await response.arrayBuffer());
  } catch {
    signal.throwIfAborted();
    throw new ApiError(UNREACHED, { detail: 'The server could not be reached. What you typed is kept: check your connection, and try again.' });
  }
  if (response.ok) return { text, headers: response.headers };
  const isOurs = response.headers.get('Content-Type')?.includes('problem+json');
  throw new ApiError(response.status, isOurs ? JSON.parse(text) : { detail: 'The server did not answer properly. Try again in a moment.' });
}

/** @param {string} method @param {string} route @param {Options} [options] */
export async function request(method, route, options = {}) {
  const isRead = method === 'GET';
  const repeatable = options.repeatable ?? (isRead || method === 'PUT');
  const page = options.signal ?? (isRead ? pageSignal() : null);
  const signal = page ? AbortSignal.any([page, keyInUse.signal]) : keyInUse.signal;
  const deadline = isRead ? Infinity : Date.now() + WRITE_PATIENCE_MS;
  let isWaiting = false;
  try {
    for (let wait = FIRST_PAUSE_MS; ; wait = Math.min(wait * 2, LONGEST_PAUSE_MS)) {
      try {
        return await attempt(method, route, options, signal);
      } catch (error) {
        const mayPass = hasStatus(error, TOO_MANY_REQUESTS) || (repeatable && hasStatus(error, ...PASSING_FAULTS));
        if (!mayPass || Date.now() > deadline) throw error;
      }
      if (!isWaiting && ++waiting === 1) tellConnection(true);
      isWaiting = true;
      await pause(wait, signal);
    }
  } finally {
    if (isWaiting && --waiting === 0) tellConnection(false);
  }
}

/** Callers name the answer's type. @param {string} method @param {string} route @param {Options} [options] @returns {Promise<any>} */
export async function send(method, route, options) {
  const { text } = await request(method, route, options);
  return text ? JSON.parse(text) : null;
}

/** @param {string} route @param {Query} [query] */
export const get = (route, query) => send('GET', route, { query });

/** Null where there is no such thing. @param {string} route @param {Query} [query] */
export const find = (route, query) => get(route, query).catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));

/** What is gone already counts as deleted. @param {string} route @param {Query} [query] */
export const remove = (route, query) =>
  send('DELETE', route, { query, repeatable: true }).catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));

/** Every item of a list that comes in pages. @param {string} route @param {Query} [query] @returns {Promise<any[]>} */
export async function getAll(route, query) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(route, { ...query, cursor, limit: LARGEST_PAGE });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** A plain link could not carry the key. @param {string} route @param {Query} query @param {string} filename */
export async function download(route, query, filename) {
  const { text } = await request('GET', route, { query, signal: keyInUse.signal });
  saveFile(text, filename);
}

/** @param {string} text @param {string} filename */
export function saveFile(text, filename) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = filename;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {{status: string}} job */
export const isPending = (job) => job.status === 'queued' || job.status === 'running';

/**
 * Shows a job's state until it ends, and then returns that. Null if the user has left.
 * @template {{status: string}} Job
 * @param {() => Promise<Job>} read @param {AbortSignal} signal @param {(job: Job) => void} [show]
 */
export async function follow(read, signal, show) {
  for (let wait = FIRST_PAUSE_MS; ; wait = Math.min(wait * 1.3, LONGEST_PAUSE_MS)) {
    await pause(wait, signal);
    const job = signal.aborted ? null : await read().catch((error) => (signal.aborted ? null : Promise.reject(error)));
    if (!job || signal.aborted) return null;
    show?.(job);
    if (!isPending(job)) return job;
  }
}
