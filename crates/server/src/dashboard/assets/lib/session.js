// Who is signed in, and what they may do.
/** @import { Scope, Tenant } from './types.js' */
import { get, useKey } from './api.js';
import { randomToken } from './dom.js';
import { preferences, tabStorage } from './storage.js';

const SCOPES = ['stats', 'read', 'write', 'admin'];
const FNV_PRIME = 0x100000001b3n;

/** @type {Tenant | null} */
let tenant = null;

/** @param {{fresh?: boolean}} [options] @returns {Promise<Tenant>} */
export async function currentTenant({ fresh = false } = {}) {
  if (tenant && !fresh) return tenant;
  /** @type {Tenant} */
  const found = await get('/tenant');
  tenant = found;
  return found;
}

/** @param {Scope} scope */
export const can = (scope) => tenant !== null && SCOPES.indexOf(tenant.scope) >= SCOPES.indexOf(scope);

/** Whether every class is within reach. */
export const seesAll = () => !tenant?.person || tenant.person.role === 'admin';
/** Someone who only rates what she is handed. */
export const isRater = () => tenant?.person?.role === 'rater';
export const isPerson = () => Boolean(tenant?.person);

/** The name under which this person's scores are kept. @returns {string | null} */
export const raterName = () => tenant?.person?.name ?? preferences.read('rater');

/** The service takes names that differ only in case for one rater. @param {string | null} name */
export const isOwnName = (name) => name != null && name.toLowerCase() === raterName()?.toLowerCase();

/** @param {string | null} name */
export const setRaterName = (name) => preferences.write('rater', isPerson() ? null : name);

/** Unsaved work, which survives Back, Reload and a lapsed key. @param {string} name */
export function draft(name) {
  const key = `draft:${tenant?.name}:${tenant?.person?.name ?? ''}:${name}`;
  return {
    read: () => tabStorage.read(key),
    /** @param {unknown} value */
    write: (value) => tabStorage.write(key, value),
    /** Keeps a draft that was typed on while it was being saved. @param {unknown} saved */
    settle(saved) {
      if (JSON.stringify(tabStorage.read(key)) === JSON.stringify(saved)) tabStorage.write(key, null);
    },
  };
}

export function forgetKey() {
  useKey(null);
  tenant = null;
}

/** Leaves nothing for the next person at this computer. */
export function signOut() {
  if (isPerson()) preferences.write('signed-out', true);
  forgetKey();
  tabStorage.clear();
  setRaterName(null);
}

/** @param {string} key */
export async function signIn(key) {
  // Anything else cannot go in a header.
  if (!/^[!-~]+$/.test(key)) throw new Error('That is not a key. Paste it again, with nothing around it.');
  useKey(key);
  try {
    await currentTenant({ fresh: true });
  } catch (error) {
    forgetKey();
    throw error;
  }
}

/**
 * The same token for the same piece of work, in this tab. It tells the service that a second try is no second essay.
 * @param {unknown} work
 */
export function tokenFor(work) {
  if (!tabStorage.read('salt')) tabStorage.write('salt', randomToken(8));
  // FNV-1a, since `crypto.subtle` is missing on plain HTTP.
  let hash = BigInt(`0x${tabStorage.read('salt')}`);
  for (const byte of new TextEncoder().encode(JSON.stringify(work))) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * FNV_PRIME);
  return hash.toString(16);
}
