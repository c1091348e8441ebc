/** @import { Visit } from '../lib/navigation.js' */
/** @import { Overlap } from '../lib/types.js' */
import { OVERLAP_CAUTION, essaysOf, sideBySide } from '../essay/pair.js';
import { get, path } from '../lib/api.js';
import { counted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName } from '../lib/wording.js';
import { backLink, emptyState, heading, lead, linkButton, note } from '../ui/blocks.js';

/** @param {string} id @param {string | null} other */
async function findPair(id, other) {
  let cursor = null;
  do {
    /** @type {Overlap} */
    const page = await get(path`/essays/${id}/overlap`, { cursor });
    const pair = page.pairs.find(({ b }) => b === other);
    if (pair) return pair;
    cursor = page.next_cursor;
  } while (cursor);
  return null;
}

/** @param {Visit} visit */
export async function pairView({ id, query }) {
  const pair = await findPair(id, query.get('with'));
  if (!pair) {
    return emptyState({ title: 'These essays share nothing', level: 'h1' }, 'One of them may have been deleted.', linkButton(href('essays', id), 'Open the essay'));
  }
  const essays = await essaysOf(pair);
  const [{ prompt }] = essays;
  return [
    heading({ title: essays.map(essayName).join(' and '), back: prompt && backLink(href('prompts', prompt, { tab: 'overlap' }), 'Overlap in this class') }),
    lead(`They share ${counted(pair.words, 'word')} in ${counted(pair.passages.length, 'passage')}, beyond the sources and the question.`),
    note(OVERLAP_CAUTION),
    sideBySide(pair, essays, { whole: true }),
  ];
}
