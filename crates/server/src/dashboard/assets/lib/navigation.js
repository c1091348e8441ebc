// The address holds the page and every choice made on it, so that Back, Reload and a shared link all show the same thing.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */
/**
 * One drawing of a page. Its functions do nothing once the user has left, so that work which ends late disturbs no one.
 * @typedef {object} Visit
 * @property {string} section
 * @property {string} id
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Fires when the page is left or drawn again.
 * @property {() => Promise<void>} redraw Draws the page again from fresh data, keeping the place and the focus.
 * @property {(choices: Query) => Promise<void>} choose Puts choices in the address, and redraws.
 * @property {(choices: Query) => void} note Puts choices in the address only.
 * @property {(hash: string, options?: {replace?: boolean, toPlace?: boolean}) => void} go
 */
/** @typedef {(visit: Visit) => Promise<import('./dom.js').Child>} View */

/** @type {(visit: Visit, isNewPage: boolean) => Promise<void>} */
let drawPage;
let drawing = new AbortController();
let pagesOpened = 0;
let returnsToPlace = false;
/** How far down each address was read. @type {Map<string, number>} */
const places = new Map();
/** @type {string | null} */
let shownAddress = null;

/** Leaves out empty values. @param {Query} query */
export function queryString(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  const text = given.map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(String(value))}`).join('&');
  return text && `?${text}`;
}

/** @param {string} section @param {string | null} [id] @param {Query} [query] */
export const href = (section, id, query = {}) => `#/${section}${id ? `/${encodeURIComponent(id)}` : ''}${queryString(query)}`;

/** Ends the reads of a page that is no longer wanted. */
export const pageSignal = () => drawing.signal;

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function currentRoute() {
  const [, section, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { section, id: decoded(id), query: new URLSearchParams(query) };
}

/** @returns {Visit} */
function newVisit() {
  drawing.abort();
  drawing = new AbortController();
  const page = pagesOpened;
  const isHere = () => page === pagesOpened;

  /** @param {Query} choices */
  function note(choices) {
    if (!isHere()) return;
    const { section, id, query } = currentRoute();
    history.replaceState(history.state, '', href(section, id, { ...Object.fromEntries(query), ...choices }));
    shownAddress = location.hash;
  }
  async function redraw() {
    if (isHere()) await drawPage(newVisit(), false);
  }
  return {
    ...currentRoute(),
    signal: drawing.signal,
    redraw,
    note,
    choose(choices) {
      note(choices);
      return redraw();
    },
    go(hash, { replace = false, toPlace = false } = {}) {
      if (!isHere()) return;
      returnsToPlace = toPlace;
      if (replace || hash === location.hash) restart(hash);
      else location.hash = hash;
    },
  };
}

async function openPage() {
  if (shownAddress !== null) places.set(shownAddress, window.scrollY);
  shownAddress = null;
  const place = returnsToPlace || history.state?.seen ? places.get(location.hash) : 0;
  returnsToPlace = false;
  history.replaceState({ seen: true }, '');
  pagesOpened += 1;
  const visit = newVisit();
  await drawPage(visit, true);
  if (visit.signal.aborted) return;
  shownAddress = location.hash;
  window.scrollTo(0, place ?? 0);
}

/** Opens a page afresh, in place of this one in the history. @param {string} [hash] */
export function restart(hash = location.hash) {
  history.replaceState(null, '', hash || href(''));
  openPage();
}

/** @param {typeof drawPage} draw */
export function startRouting(draw) {
  drawPage = draw;
  history.scrollRestoration = 'manual';
  window.addEventListener('hashchange', openPage);
  openPage();
}
