import { queryString } from './api.js';

/** @param {string} section @param {string | null} [id] @param {import('./api.js').Query} [query] */
export const href = (section, id, query = {}) => `#/${section}${id ? `/${encodeURIComponent(id)}` : ''}${queryString(query)}`;

export function currentRoute() {
  const [, section, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { section, id: decodeURIComponent(id), query: new URLSearchParams(query) };
}

/** Draws the page again from fresh data. */
export const refresh = () => window.dispatchEvent(new Event('hashchange'));

/** @param {string} hash */
export function go(hash) {
  if (location.hash === hash) refresh();
  else location.hash = hash;
}
