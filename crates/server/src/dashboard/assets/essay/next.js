// Which essay a rater gets next: from the queue, and then, if she wants, any that has no score.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Essay, Page, QueueEntry } from '../lib/types.js' */
import { get, getAll, path, send } from '../lib/api.js';
import { href } from '../lib/navigation.js';
import { draft, raterName } from '../lib/session.js';

const LARGEST_PAGE = 100;
const skippedEssays = () => draft('skipped');

/** @param {string} id */
export const skip = (id) => skippedEssays().write([...skipped(), id]);
/** @returns {string[]} */
export const skipped = () => skippedEssays().read() ?? [];
export const forgetSkipped = () => skippedEssays().write(null);

/** Lets others have it. @param {string} id */
export const release = (id) => send('POST', '/review/release', { json: { id, rater: raterName() }, repeatable: true });

/** @param {string | null} prompt @returns {Promise<string | null>} */
async function nextInQueue(prompt) {
  const rater = raterName();
  /** @type {Page<QueueEntry>} */
  const { items } = await get('/review', { prompt, claimed_by: rater, limit: LARGEST_PAGE });
  const held = items.map(({ id }) => id);
  // A claim that is still held comes first, so that a reload or a lost reply passes over nothing.
  let next = held.find((id) => !skipped().includes(id));
  while (!next) {
    const claimed = await send('POST', '/review/claim', { json: { rater, prompt }, repeatable: true });
    if (!claimed) break;
    // A skipped essay is held until the next is found, or it would be offered again at once.
    if (skipped().includes(claimed.id)) held.push(claimed.id);
    else next = claimed.id;
  }
  await Promise.all(held.filter((id) => skipped().includes(id)).map(release));
  return next ?? null;
}

/** Leaves out what this rater has scored, and what another is reading. @param {string | null} prompt @returns {Promise<string | null>} */
async function nextUnscored(prompt) {
  const rated = await getAll('/ratings', { prompt, rater: raterName() });
  const passed = new Set([...skipped(), ...rated.map(({ id }) => id)]);
  let cursor = null;
  do {
    /** @type {Page<Essay>} */
    const page = await get('/essays', { prompt, scored: false, cursor, limit: LARGEST_PAGE });
    for (const { id } of page.items.filter((essay) => !passed.has(essay.id))) {
      const review = await get(path`/essays/${id}/review`, { blind: true });
      if (review.claimed_by == null) return id;
    }
    cursor = page.next_cursor;
  } while (cursor);
  return null;
}

/** @param {Visit} visit @param {boolean} takesAll Whether essays outside the queue follow. */
export async function goToNext(visit, takesAll) {
  const prompt = visit.query.get('prompt');
  const id = (await nextInQueue(prompt)) ?? (takesAll ? await nextUnscored(prompt) : null);
  visit.go(href('grade', id, id ? { prompt, all: takesAll ? 'yes' : null } : { prompt, done: 'yes' }));
}
