// What an essay shares with others. The comparison may still be under way, so the page does not wait for it.
/** @import { Overlap } from '../lib/types.js' */
/** @import { Reader } from './reader.js' */
import { get, hasStatus, path } from '../lib/api.js';
import { fill } from '../lib/dom.js';
import { counted, percent } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { card, link, note, stack } from '../ui/blocks.js';
import { explain } from '../ui/feedback.js';
import { pointing, rows } from './findings.js';

const PAIRS_SHOWN = 5;

export const OVERLAP_IS_OFF = 'Your administrator has switched off the comparison of essays with each other.';

/** Null where it is switched off. @param {string} route @param {import('../lib/navigation.js').Query} query @returns {Promise<Overlap | null>} */
export const readOverlap = (route, query) => get(route, query).catch((error) => (hasStatus(error, 409) ? null : Promise.reject(error)));

/** @param {string} id @param {Overlap} overlap @param {Reader} reader */
function findings(id, { pairs, templates, pending, next_cursor: hasMore }, reader) {
  if (!pairs.length && !templates.length) {
    return note(pending ? 'None so far. Some essays are still being compared.' : 'No passage is shared with another essay.');
  }
  return [
    note('For you to judge: it does not show who copied, or whether anyone did.'),
    rows([
      ...pairs.map(({ b, share_a: share, passages }) => [
        pointing(`${percent(share)} of this essay is also in another.`, passages.map(({ a }) => a), reader),
        link(href('pair', id, { with: b }), 'Compare side by side'),
      ]),
      ...templates.map(({ words, essay_count: total, essays }) =>
        pointing(`${counted(words, 'word')} are shared by ${counted(total, 'essay')}, as learnt wording would be.`, essays.filter((one) => one.id === id), reader)),
    ]),
    hasMore && note('Further essays share less with it. The prompt’s Overlap tab has them all.'),
  ];
}

/** @param {string} id @param {Reader} reader */
export function overlapCard(id, reader) {
  const body = stack(note('Comparing with the other essays…'));
  body.setAttribute('aria-busy', 'true');
  readOverlap(path`/essays/${id}/overlap`, { limit: PAIRS_SHOWN })
    .then((overlap) => (overlap ? findings(id, overlap, reader) : note(OVERLAP_IS_OFF)), (error) => note(explain(error)))
    .then((found) => {
      fill(body, found);
      body.removeAttribute('aria-busy');
    });
  return card('Overlap', body);
}
