// Which essay a rater gets next: from the queue, and then, if she wants, any that has no score.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Page, QueueEntry } from '../lib/types.js' */
import { get, send } from '../lib/api.js';
import { href } from '../lib/navigation.js';
import { draft, isRater, raterName } from '../lib/session.js';

const LARGEST_PAGE = 100;
const skippedEssays = () => draft('skipped');

/** @param {string} id */
export const skip = (id) => skippedEssays().write([...skipped(), id]);
/** @returns {string[]} */
const skipped = () => skippedEssays().read() ?? [];
export const forgetSkipped = () => skippedEssays().write(null);

/** The prompt and the class that are being graded. @param {Visit} visit */
export const queueFilter = ({ query }) => ({ prompt: query.get('prompt') || null, group: query.get('group') || null });

/** Lets others have it. @param {string} id */
const release = (id) => send('POST', '/review/release', { json: { id, rater: raterName() }, repeatable: true });

/** @param {ReturnType<typeof queueFilter>} filter @param {boolean} rest @returns {Promise<string | null>} */
async function claimNext(filter, rest) {
  const rater = raterName();
  /** @type {Page<QueueEntry> | null} */
  const own = isRater() ? null : await get('/review', { ...filter, claimed_by: rater, limit: LARGEST_PAGE });
  const held = own?.items.map(({ id }) => id) ?? skipped();
  // A claim that is still held comes first, so that a reload or a lost reply passes over nothing.
  let next = held.find((id) => !skipped().includes(id));
  while (!next) {
    const claimed = await send('POST', '/review/claim', { json: { rater, ...filter, rest }, repeatable: true });
    if (!claimed) break;
    // A skipped essay is held until the next is found, or it would be offered again at once.
    if (skipped().includes(claimed.id)) held.push(claimed.id);
    else next = claimed.id;
  }
  await Promise.allSettled(held.filter((id) => skipped().includes(id)).map(release));
  return next ?? null;
}

/** @param {Visit} visit @param {boolean} takesAll Whether essays outside the queue follow. */
export async function goToNext(visit, takesAll) {
  const filter = queueFilter(visit);
  const id = await claimNext(filter, takesAll);
  visit.go(href('grade', id, id ? { ...filter, all: takesAll ? 'yes' : null } : { ...filter, done: 'yes' }));
}
