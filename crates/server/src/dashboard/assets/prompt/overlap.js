// The essays that share passages with each other.
/** @import { Overlap, Pair } from '../lib/types.js' */
/** @import { Tab } from './context.js' */
import { OVERLAP_IS_OFF, readOverlap } from '../essay/overlap.js';
import { OVERLAP_CAUTION, essaysOf, sideBySide } from '../essay/pair.js';
import { follow, get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName } from '../lib/wording.js';
import { actions, card, disclosure, emptyState, lead, link, linkButton, note, notice } from '../ui/blocks.js';
import { showFailure } from '../ui/feedback.js';
import { essaysIn, noEssays } from './context.js';

const PAGE_SIZE = 8;

/** @param {Pair} pair */
const pairCard = async (pair) => h('section', { class: 'card' },
  h('div', { class: 'spread' },
    h('h2', {}, `${counted(pair.words, 'word')} in common`),
    link(href('pair', pair.a, { with: pair.b }), 'Compare the whole essays')),
  sideBySide(pair, await essaysOf(pair), { whole: false }));

/** @param {Overlap['templates']} templates */
const templatesCard = (templates) => templates.length > 0 && card('Wording that many essays share',
  note('This is how a learnt answer, or a frame given in class, shows.'),
  h('ul', { class: 'rows' }, templates.map(({ text, essay_count: total, essays }) => h('li', { class: 'stack' },
    h('blockquote', {}, text ?? 'The text is no longer kept.'),
    disclosure(`In ${counted(total, 'essay')}`, h('p', { class: 'byline' }, essays.map((essay) => link(href('essays', essay.id), essayName(essay)))))))));

/** @type {Tab} */
export async function overlapTab(context) {
  const { visit, prompt: { id }, counts } = context;
  if (!essaysIn(counts)) return noEssays(context);
  const cursor = visit.query.get('cursor');
  const route = path`/prompts/${id}/overlap`;
  const overlap = await readOverlap(route, { cursor, limit: PAGE_SIZE });
  const toClass = linkButton(href('prompts', id), 'See how the class used the sources');
  if (!overlap) return emptyState({ title: 'Overlap is not looked for' }, OVERLAP_IS_OFF, toClass);
  const { pairs, templates, pending, next_cursor: next } = overlap;
  if (pending) {
    const read = async () => ({ status: (await get(route, { limit: 1 })).pending ? 'running' : 'done' });
    follow(read, visit.signal).then((ended) => ended && visit.redraw(), showFailure);
  }
  const isEmpty = !pairs.length && !templates.length;
  return [
    pending > 0 && notice('plain', `${counted(pending, 'essay is', 'essays are')} still being compared.`, 'This page renews itself when that is done.'),
    isEmpty && !pending && emptyState({ title: 'No overlap found' }, 'No two essays share a long passage, beyond the sources and the question.', toClass),
    pairs.length > 0 && [lead('These essays share passages beyond the sources and the question. The longest come first.'), note(OVERLAP_CAUTION)],
    await Promise.all(pairs.map(pairCard)),
    actions(
      cursor && linkButton(href('prompts', id, { tab: 'overlap' }), 'Longest pairs'),
      next && linkButton(href('prompts', id, { tab: 'overlap', cursor: next }), 'More pairs')),
    templatesCard(templates),
  ];
}
