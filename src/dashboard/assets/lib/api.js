/** @import { Page, PromptEntry, Scope, Tenant } from './types.js' */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */
/** @typedef {{query?: Query, json?: unknown, file?: File}} Options */

const KEY = 'essaylens-key';
const SCOPES = ['stats', 'read', 'write', 'admin'];

/** @type {Tenant | null} */
let tenant = null;

export class ApiError extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** @param {unknown} error @param {...number} statuses */
export const hasStatus = (error, ...statuses) => error instanceof ApiError && statuses.includes(error.status);

/** A template tag that escapes ids, which may hold slashes and spaces. @param {TemplateStringsArray} parts @param {...string} ids */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

/** Leaves out empty values. @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  const text = given.map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(String(value))}`).join('&');
  return text && `?${text}`;
}

/** @param {string} method @param {string} route @param {Options} options */
async function request(method, route, { query = {}, json, file }) {
  const headers = new Headers();
  const key = sessionStorage.getItem(KEY);
  if (key) headers.set('Authorization', `Bearer ${key}`);
  if (json) headers.set('Content-Type', 'application/json');
  if (file) headers.set('Content-Type', 'application/octet-stream');
  const body = json ? JSON.stringify(json) : file;
  const response = await fetch(`/v1${route}${queryString(query)}`, { method, headers, body }).catch(() => {
    throw new ApiError(0, 'The server could not be reached. Check your connection and try again.');
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw new ApiError(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

/** Callers name the answer's type. @param {string} method @param {string} route @param {Options} [options] @returns {Promise<any>} */
export async function send(method, route, options = {}) {
  const response = await request(method, route, options);
  return response.status === 204 ? null : response.json();
}

/** @param {string} route @param {Query} [query] */
export const get = (route, query) => send('GET', route, { query });

/** Null where there is no such thing. @param {string} route @param {Query} [query] */
export const find = (route, query) => get(route, query).catch((error) => (hasStatus(error, 404) ? null : Promise.reject(error)));

/** A plain link could not carry the key. @param {string} route @param {Query} query @param {string} filename */
export async function download(route, query, filename) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await (await request('GET', route, { query })).blob());
  link.download = filename;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function allPrompts() {
  /** @type {PromptEntry[]} */
  const prompts = [];
  let cursor = null;
  do {
    /** @type {Page<PromptEntry>} */
    const page = await get('/prompts', { cursor });
    prompts.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return prompts;
}

/**
 * Yields a job's state until it has ended or the user has left.
 * @param {string} route @param {AbortSignal} signal
 */
export async function* poll(route, signal) {
  for (let pause = 400; !signal.aborted; pause = Math.min(pause * 1.3, 2000)) {
    // Being told to slow down says nothing about the job.
    const job = await get(route).catch((error) => (hasStatus(error, 429, 503) ? null : Promise.reject(error)));
    if (signal.aborted) return;
    if (job) yield job;
    if (job && !isPending(job)) return;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** @param {{status: string}} job */
export const isPending = (job) => job.status === 'queued' || job.status === 'running';

/** @returns {Promise<Tenant>} */
export async function currentTenant() {
  return (tenant ??= await get('/tenant'));
}

/** @param {Scope} scope */
export const can = (scope) => tenant !== null && SCOPES.indexOf(tenant.scope) >= SCOPES.indexOf(scope);

export function signOut() {
  sessionStorage.removeItem(KEY);
  tenant = null;
}

/** @param {string} key */
export async function signIn(key) {
  // Anything else cannot go in a header.
  if (!/^[!-~]+$/.test(key)) throw new Error('That is not a key. Paste it again, with nothing around it.');
  signOut();
  sessionStorage.setItem(KEY, key);
  await currentTenant().catch((error) => {
    signOut();
    throw error;
  });
}
