// The scores that people gave an essay, and the ways to take one back.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Prompt, Rating, Ratings } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { hasStatus, path, remove, request, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { moment, points, words } from '../lib/format.js';
import { can, isOwnName } from '../lib/session.js';
import { actions, card, disclosure, note, paragraph } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { field, formDialog, numberInput } from '../ui/forms.js';
import { scoreIn, wholeScore } from './score-bar.js';

/** @typedef {{visit: Visit, id: string, name: string, prompt: Prompt | null}} Subject */

/** @param {Record<string, number> | null | undefined} traits */
export const traitsInWords = (traits) => Object.entries(traits ?? {}).map(([name, score]) => `${words(name)} ${points(score)}`).join(' · ');

/** @param {Rating[]} ratings */
export const ratingRows = (ratings) => ratings.length > 0 && h('ul', { class: 'rows' }, ratings.map(({ rater, score, traits, comment, rated_at: time }) =>
  h('li', {}, h('div', { class: 'spread' }, h('span', {}, rater), h('strong', {}, points(score))),
    traitsInWords(traits) && note(traitsInWords(traits)), comment && h('p', { class: 'comment' }, comment), note(moment(time)))));

/** Refuses to replace a final score that the user has not seen. @param {Subject} subject @param {number | null} seen @param {number | null} score */
async function setFinalScore({ id }, seen, score) {
  const changed = 'Someone changed the final score while this page was open. Reload to see theirs.';
  const { text, headers } = await request('GET', path`/essays/${id}`);
  if (![seen, score].includes(JSON.parse(text).score)) throw new Error(changed);
  await send('PATCH', path`/essays/${id}`, { json: { score }, headers: { 'If-Match': headers.get('ETag') ?? '*' } })
    .catch((error) => Promise.reject(hasStatus(error, 412) ? new Error(changed) : error));
}

/** @param {Subject} subject @param {Ratings} ratings */
function overrideButton(subject, { score: seen }) {
  /** @param {Values} values */
  async function submit(values) {
    const score = scoreIn(values.final, wholeScore(subject.prompt));
    if (score == null) throw new Error('Type a score first.');
    await setFinalScore(subject, seen, score);
    toast(`The final score is ${points(score)}.`);
  }
  const open = () => formDialog({ title: `Set the final score of ${subject.name}`, action: 'Set the final score', submit, then: subject.visit.redraw },
    paragraph('It stands whatever the raters give. Their scores are kept.'), field('Final score', numberInput('final', seen)));
  return actionButton('Overrule…', open, { tone: 'quiet' });
}

/** @param {Subject} subject @param {Ratings} ratings */
function clearButton(subject, { score: seen, items }) {
  async function clear() {
    await setFinalScore(subject, seen, null);
    await subject.visit.redraw();
  }
  const after = items.length ? 'The raters’ scores decide instead.' : 'The essay then has no score.';
  const ask = () => ({ title: `Clear the final score of ${subject.name}?`, body: `The score ${points(seen)} is removed. ${after}`, action: 'Clear the score', tone: 'danger' });
  return actionButton('Clear the final score', clear, { tone: 'quiet', ask });
}

/** @param {Subject} subject @param {Rating} own */
function withdrawButton({ visit, id, name }, own) {
  async function withdraw() {
    await remove(path`/essays/${id}/ratings/${own.rater}`);
    toast('Your score is withdrawn.');
    await visit.redraw();
  }
  const ask = () => ({ title: `Withdraw your score for ${name}?`, body: `Your ${points(own.score)} and your comment stop counting.`, action: 'Withdraw', tone: 'danger' });
  return actionButton('Withdraw my score', withdraw, { tone: 'quiet', ask });
}

/** @param {Subject} subject @param {Ratings} ratings @param {Record<string, number>} [traits] The final ones. */
export function ratingsCard(subject, ratings, traits) {
  const { items, history, score, score_from: origin } = ratings;
  const own = items.find(({ rater }) => isOwnName(rater));
  const missing = items.length ? 'None yet: another rater is needed.' : 'Not graded yet.';
  return card('Final score',
    score == null ? note(missing) : h('p', { class: 'suggestion' }, h('strong', {}, points(score))),
    origin === 'set' && [traitsInWords(traits) && note(traitsInWords(traits)), note('It came with the essay, or was set by hand. Raters’ scores do not change it.')],
    origin === 'accepted' && note('This is the scorer’s suggestion, which was accepted. A score that you give replaces it.'),
    ratingRows(items),
    history.length > 0 && disclosure('Earlier scores', ratingRows(history)),
    can('write') && actions(
      own && withdrawButton(subject, own),
      origin === 'set' && clearButton(subject, ratings),
      (score != null || items.length > 0) && overrideButton(subject, ratings)));
}
