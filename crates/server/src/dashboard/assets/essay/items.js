// One item of feedback, as the student and the teacher both see it.
/** @import { Item } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { quoted, shortened } from '../lib/format.js';
import { note } from '../ui/blocks.js';

const LONGEST_QUOTE = 480;

/** An error among its neighbours, struck through, with what replaces it. @param {Item} item */
export const correction = ({ context = [], quote, fix, again }) => h('span', { class: 'correction' },
  context[0], quote && h('del', {}, quote), quote && fix && ' ', fix && h('ins', {}, fix), context[1], again && ` (${1 + again.length} times)`);

/** Every place that it is about. @param {Item} item */
export const placesOf = ({ essay, again = [] }) => (essay ? [essay, ...again] : []);

/** @param {string} label @param {string | undefined} words */
const cited = (label, words) => words && note(`${label}: ${quoted(shortened(words.trim(), LONGEST_QUOTE))}`);

/** @param {Item} item */
export const itemInWords = (item) => (item.fix == null
  ? [h('p', {}, item.detail), cited('You wrote', item.quote), cited('The source says', item.source_quote)]
  : [correction(item), note(item.detail)]);
