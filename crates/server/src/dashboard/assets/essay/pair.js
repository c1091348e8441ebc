// Two essays side by side, with the passages that they share.
/** @import { Essay, Pair, Span } from '../lib/types.js' */
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { moment, percent } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName } from '../lib/wording.js';
import { link, note } from '../ui/blocks.js';
import { prose, quotation } from './prose.js';
import { shownText } from './text.js';

const LONGEST_EXCERPT = 320;

export const OVERLAP_CAUTION = 'Shared passages are for you to judge. They do not show who copied, or whether anyone did: both may have used the same notes.';

/** @param {Pair} pair @returns {Promise<Essay[]>} */
export const essaysOf = ({ a, b }) => Promise.all([a, b].map((id) => get(path`/essays/${id}`, { include: 'text' })));

/** @param {Essay} essay @param {Span} span */
function opening({ text, format }, { start, end }) {
  const isCut = end - start > LONGEST_EXCERPT;
  return h('blockquote', {}, quotation(shownText(text ?? '', format), { start, end: isCut ? start + LONGEST_EXCERPT : end }), isCut && '…');
}

/** @param {Pair} pair @param {Essay[]} essays @param {{whole: boolean}} options Whole essays, or only the longest passage. */
export function sideBySide(pair, essays, { whole }) {
  const passages = pair.passages.toSorted((one, other) => other.words - one.words);
  /** @param {'a' | 'b'} side @param {number} index */
  function column(side, index) {
    const essay = essays[index];
    const spans = passages.map((passage) => passage[side]);
    const text = () => (whole ? prose(shownText(essay.text ?? '', essay.format), { styles: { shared: spans } }).element : opening(essay, spans[0]));
    return h('div', { class: whole ? 'card' : 'stack' },
      h('div', {}, h(whole ? 'h2' : 'h3', {}, link(href('essays', essay.id), essayName(essay))),
        note(`${percent(pair[`share_${side}`])} of it is shared`, essay.submitted_at && ` · handed in ${moment(essay.submitted_at)}`)),
      essay.text == null ? note('The text is no longer kept.') : text());
  }
  return h('div', { class: 'side-by-side' }, column('a', 0), column('b', 1));
}
