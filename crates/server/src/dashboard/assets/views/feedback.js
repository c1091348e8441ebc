// The page for a student, alone or with the whole class's. It shows what the service says a student may see, and no more.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Feedback, Item, Standing } from '../lib/types.js' */
import { itemInWords, placesOf } from '../essay/items.js';
import { prose } from '../essay/prose.js';
import { shownText, widened } from '../essay/text.js';
import { get, getAll, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { counted, points, words } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName } from '../lib/wording.js';
import { backLink, card, emptyState, heading, note, notice, paragraph } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';

/** More would bury the student. The rest are shaded in her essay. */
const MOST_OF_A_KIND = 6;
const MARKS = { verbatim: 'The source’s words', paraphrase: 'The source’s idea, in your words', contradiction: 'Not what the source says' };

const printButton = () => actionButton('Print', () => window.print(), { tone: 'primary' });

/** @param {Item[]} items */
const list = (items) => h('ul', { class: 'rows' }, items.map((item) => h('li', {}, itemInWords(item))));

/** @param {string} title @param {Item[]} items */
const itemsCard = (title, items) => items.length > 0 && card(title, list(items));

/** @param {Standing} standing */
const outOf = ({ out_of: top }) => (top == null ? '' : `out of ${points(top)}`);

/** @param {Standing} standing */
const levels = ({ level, next_level: next }) => [level && paragraph(level.text), next && note(`For ${points(next.score)}: ${next.text}`)];

/** @param {Feedback} page */
const gradeCard = ({ grade, comments }) => card('Your grade',
  grade ? [h('p', { class: 'suggestion' }, h('strong', {}, points(grade.score)), outOf(grade)), levels(grade)] : paragraph('Not graded yet.'),
  Boolean(grade?.traits.length) && h('ul', { class: 'rows' }, grade?.traits.map((trait) =>
    h('li', {}, h('h3', {}, `${words(trait.name)}: ${points(trait.score)} ${outOf(trait)}`), levels(trait)))),
  comments.map(({ detail }) => h('blockquote', { class: 'comment' }, detail)));

/** @param {Feedback} page */
const languageCard = ({ errors }) => errors.length > 0 && card('Your English',
  note('A program found these. It does not find every error.'),
  h('div', { class: 'error-kinds' }, errors.map(({ title, items }) => h('div', {},
    h('h3', {}, `${title}: ${items.flatMap(placesOf).length}`),
    list(items.slice(0, MOST_OF_A_KIND)),
    items.length > MOST_OF_A_KIND && note('Also: ', items.slice(MOST_OF_A_KIND).map(({ quote, fix }) => `${quote} → ${fix}`).join(', '))))));

/** @param {Feedback} page */
function markedEssay({ text, format, marks, errors }) {
  const shown = shownText(text ?? '', format ?? undefined);
  const spansOf = (/** @type {Item[]} */ items) => items.flatMap(placesOf).map((span) => widened(shown, span));
  const kinds = Object.entries(MARKS).map(([kind, name]) => ({ kind, name, spans: spansOf(marks.filter(({ id }) => id.startsWith(kind))) })).filter(({ spans }) => spans.length);
  const styles = { ...Object.fromEntries(kinds.map(({ kind, spans }) => [`underlined ${kind}`, spans])), slip: spansOf(errors.flatMap(({ items }) => items)) };
  const reworded = marks.filter((mark) => mark.reworded);
  return text != null && card('Your essay',
    kinds.length > 0 && h('p', { class: 'legend' }, kinds.map(({ kind, name }) => h('mark', { class: kind }, name))),
    prose(shown, { styles }).element,
    reworded.length > 0 && list(reworded));
}

/** @param {Feedback} page */
const parts = (page) => [
  gradeCard(page), itemsCard('What you did well', page.strengths), itemsCard('What you mended', page.mended),
  itemsCard('What to do next', page.next_steps), languageCard(page), markedEssay(page),
];

/** @param {Visit} visit */
export async function feedbackView({ id, query }) {
  /** @type {Feedback} */
  const page = await get(path`/essays/${id}/feedback`);
  const back = backLink(href('essays', id, { list: query.get('list') }), 'The essay');
  return h('div', { class: 'narrow stack feedback' }, heading({ title: `Feedback for ${essayName(page)}`, subtitle: page.title, back }, printButton()), parts(page));
}

/** @param {Visit} visit */
export async function classFeedbackView({ query }) {
  const [prompt, group] = [query.get('prompt'), query.get('group')];
  if (!prompt) return emptyState({ title: 'Choose a prompt first', level: 'h1' }, 'A class’s feedback is printed from its prompt’s page.', backLink(href('prompts'), 'Prompts'));
  /** @type {Feedback[]} */
  const pages = await getAll(path`/prompts/${prompt}/feedback`, { group });
  pages.sort((a, b) => essayName(a).localeCompare(essayName(b), undefined, { numeric: true }));
  const ungraded = pages.filter(({ grade }) => !grade).length;
  return h('div', { class: 'narrow stack feedback' },
    h('div', { class: 'stack on-screen' },
      heading({ title: `Feedback for ${counted(pages.length, 'student')}`, subtitle: 'Each starts on a new sheet.', back: backLink(href('prompts', prompt, { group }), 'The prompt') }, printButton()),
      ungraded > 0 && notice('warning', `${counted(ungraded, 'essay has', 'essays have')} no grade yet.`)),
    pages.map((page) => h('article', { class: 'stack sheet' },
      h('div', {}, h('h2', { class: 'section-title' }, `Feedback for ${essayName(page)}`), note(page.title)), parts(page))));
}
