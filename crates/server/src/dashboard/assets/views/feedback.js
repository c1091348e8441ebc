// A sheet for the student. It holds nothing of the scorer's guess, of other students, or of a first language.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Essay, Ratings, Span } from '../lib/types.js' */
import { POINT_STATUS, keyPointsOf } from '../essay/findings.js';
import { KINDS, hasOlderEvidence, marksOf } from '../essay/marks.js';
import { prose } from '../essay/prose.js';
import { traitsInWords } from '../essay/ratings.js';
import { excerpt, shownText } from '../essay/text.js';
import { promptOf } from '../essay/workspace.js';
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { points, quoted, scale, shortened } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName, promptName } from '../lib/wording.js';
import { backLink, badge, card, heading, note, paragraph } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';

const LONGEST_CITATION = 240;

/** @param {Essay} essay @param {string[]} shown */
function markedEssay(essay, shown) {
  const marks = hasOlderEvidence(essay) ? [] : marksOf(essay);
  const kinds = Object.entries(KINDS).filter(([kind]) => marks.some((mark) => mark.kind === kind));
  const styles = {
    ...Object.fromEntries(kinds.map(([kind]) => [`underlined ${kind}`, marks.filter((mark) => mark.kind === kind).map((mark) => mark.essay)])),
    differs: marks.flatMap(({ differs }) => differs?.essay ?? []),
  };
  return card('Your essay',
    kinds.length > 0 && h('p', { class: 'legend' }, 'A program marked how you used the sources:', kinds.map(([kind, { name }]) => h('mark', { class: kind }, name))),
    prose(shown, { styles }).element);
}

/** @param {string} label @param {string[]} shown @param {Span} span */
const cited = (label, shown, span) => note(`${label}: ${quoted(shortened(excerpt(shown, span).trim(), LONGEST_CITATION))}`);

/** @param {Visit} visit */
export async function feedbackView({ id }) {
  /** @type {[Essay, Ratings]} */
  const [essay, ratings] = await Promise.all([get(path`/essays/${id}`, { include: 'text', evidence: true }), get(path`/essays/${id}/ratings`)]);
  const prompt = await promptOf(essay);
  const shown = shownText(essay.text ?? '', essay.format);
  const sourceText = (/** @type {string} */ name) => shownText(prompt?.sources.find((source) => source.name === name)?.text ?? '');
  const keyPoints = keyPointsOf(essay, prompt);
  const advice = essay.evidence?.advice ?? [];
  const comments = ratings.items.filter(({ comment }) => comment);
  const range = scale(prompt?.score_min, prompt?.score_max);
  return h('div', { class: 'narrow stack feedback' },
    heading({ title: `Feedback for ${essayName(essay)}`, subtitle: prompt && promptName(prompt), back: backLink(href('essays', id), 'The essay') },
      actionButton('Print', () => window.print(), { tone: 'primary' })),
    prompt?.instructions && h('p', { class: 'question' }, prompt.instructions),
    card('Your score',
      essay.score == null ? paragraph('Not graded yet.') : h('p', { class: 'suggestion' }, h('strong', {}, points(essay.score)), range && `on a scale of ${range}`),
      traitsInWords(essay.traits) && paragraph(traitsInWords(essay.traits)),
      comments.map(({ rater, comment }) => h('blockquote', { class: 'comment' }, comment, h('small', {}, rater)))),
    keyPoints.length > 0 && card('What a good answer says', note('A program looked for each point, and can overlook one that you made.'),
      h('ul', { class: 'rows' }, keyPoints.map(({ text, status }) => h('li', {}, badge(...POINT_STATUS[status]), ' ', text)))),
    advice.length > 0 && card('What to work on', h('ul', { class: 'rows' }, advice.map(({ detail, essay: span, source }) =>
      h('li', {}, detail, span && cited('You wrote', shown, span), source && cited('The source says', sourceText(source.name), source))))),
    essay.text != null && markedEssay(essay, shown));
}
