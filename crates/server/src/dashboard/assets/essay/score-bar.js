// The score, the traits and a comment, which stay in reach while the essay scrolls.
/** @import { Child } from '../lib/dom.js' */
/** @import { Prediction, Prompt, Rating, Ratings } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { get, hasStatus, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { points, scale, words } from '../lib/format.js';
import { isOwnName, raterName, setRaterName } from '../lib/session.js';
import { toast } from '../ui/feedback.js';
import { field, form, input, numberIn, numberInput, textArea } from '../ui/forms.js';
import { levelChooser } from './levels.js';
import { addScoreKeys, isTouchScreen } from './score-keys.js';

/** @typedef {import('../lib/types.js').Trait} Scaled */

/** @param {Prompt | null} prompt @returns {Scaled} */
export const wholeScore = (prompt) => ({ name: 'Score', min: prompt?.score_min, max: prompt?.score_max, levels: prompt?.levels });

/** @param {Prompt | null} prompt @returns {Scaled[]} */
const traitsOf = (prompt) => prompt?.traits?.map((own) => ({ ...own, min: own.min ?? prompt.score_min, max: own.max ?? prompt.score_max })) ?? [];

/** Null for a blank. @param {string} typed @param {Scaled} scaled */
export function scoreIn(typed, { name, min, max }) {
  const score = numberIn(typed, words(name));
  if (score != null && min != null && max != null && (score < min || score > max)) {
    throw new Error(`${words(name)} must lie from ${scale(min, max)}, and ${points(score)} does not.`);
  }
  return score;
}

/** @param {Scaled} scaled @param {HTMLElement} control */
function scoreField({ name, min, max }, control) {
  if (min != null && max != null) control.setAttribute('placeholder', `${points(min)}–${points(max)}`);
  return field(words(name), control);
}

/** @param {Values} values @param {Prompt | null} prompt */
function ratingIn(values, prompt) {
  const score = prompt?.total ? undefined : scoreIn(values.score, wholeScore(prompt));
  if (score === null) throw new Error('Type a score first.');
  const traits = traitsOf(prompt).map((trait) => [trait.name, scoreIn(values[`trait:${trait.name}`], trait)]).filter(([, given]) => given != null);
  if (prompt?.total && traits.length < traitsOf(prompt).length) throw new Error('Give each trait its score. The total follows from them.');
  return { score, traits: Object.fromEntries(traits), comment: values.comment.trim() || null };
}

/** @param {Rating | undefined} rating @returns {Values} */
const valuesFor = (rating) => ({
  score: String(rating?.score ?? ''),
  comment: rating?.comment ?? '',
  ...Object.fromEntries(Object.entries(rating?.traits ?? {}).map(([name, score]) => [`trait:${name}`, String(score)])),
});

/** @param {Rating} stored @param {ReturnType<typeof ratingIn>} typed */
const isSame = (stored, typed) => JSON.stringify([stored.score, stored.traits ?? {}, stored.comment]) === JSON.stringify([typed.score ?? stored.score, typed.traits, typed.comment]);

/** What the fields hold once Enter takes the suggestion. @param {Prediction} suggestion @param {Prompt | null} prompt @returns {Values} */
const suggested = ({ value, traits = {} }, prompt) => ({
  ...(prompt?.total ? {} : { score: String(value) }),
  ...Object.fromEntries(traitsOf(prompt).flatMap(({ name }) => (traits[name] ? [[`trait:${name}`, String(traits[name].value)]] : []))),
});

/** @param {Rating & {final_score: number | null, counts?: boolean}} saved @param {string} name @param {boolean} isBlind */
function outcome({ score, final_score: final, counts }, name, isBlind) {
  const saved = `Saved ${points(score)} for ${name}.`;
  if (!isBlind && counts === false) return `${saved} It does not change the final score of ${points(final)}.`;
  if (isBlind || final === score) return saved;
  return `${saved} ${final == null ? 'It needs another rater.' : `The final score is ${points(final)}.`}`;
}

/**
 * @param {object} options
 * @param {string} options.id
 * @param {string} options.name
 * @param {Prompt | null} options.prompt
 * @param {Prediction | null} [options.suggestion] Enter takes it where no score is typed.
 * @param {false | (() => Promise<void>)} [options.accept] Does so in place of a rating, where nothing at all is typed.
 * @param {Rating[]} options.ratings
 * @param {string} options.action
 * @param {() => unknown} options.then
 * @param {boolean} [options.isBlind]
 * @param {boolean} [options.takesFocus]
 * @param {Child} [options.beside]
 */
export function scoreBar({ id, name, prompt, suggestion, accept, ratings, action, then, isBlind = false, takesFocus = false, beside }) {
  const own = ratings.find(({ rater }) => isOwnName(rater));
  let etag = own?.etag;

  /** @param {Values} values */
  async function submit(values) {
    const isBlank = Object.entries(values).every(([key, typed]) => ['comment', 'rater'].includes(key) || !typed.trim());
    if (suggestion && accept && isBlank && !values.comment.trim()) return accept();
    const json = ratingIn(suggestion && isBlank ? { ...values, ...suggested(suggestion, prompt) } : values, prompt);
    const rater = raterName() ?? values.rater.trim();
    if (!rater) throw new Error('Type your name, so that your score is kept apart from other raters’.');
    const route = path`/essays/${id}/ratings`;
    /** @param {Record<string, string>} headers */
    const save = (headers) => send('PUT', route + path`/${rater}`, { json, headers });
    const saved = await save(etag ? { 'If-Match': etag } : { 'If-None-Match': '*' }).catch(async (error) => {
      if (!hasStatus(error, 412)) throw error;
      /** @type {Ratings} */
      const { items } = await get(route);
      const stored = items.find((rating) => rating.rater.toLowerCase() === rater.toLowerCase());
      etag = stored?.etag;
      // After a lost reply, what stands in the way is this very rating.
      if (!stored || isSame(stored, json)) return save({});
      throw new Error(`A score of ${points(stored.score)} was saved under your name in the meantime. Save again to replace it.`);
    });
    etag = saved.etag;
    setRaterName(rater);
    toast(outcome(saved, name, isBlind));
  }

  const scales = [
    ...(prompt?.total ? [] : [{ scaled: wholeScore(prompt), control: numberInput('score') }]),
    ...traitsOf(prompt).map((scaled) => ({ scaled, control: numberInput(`trait:${scaled.name}`) })),
  ];
  const score = scales[0].control;
  const levels = levelChooser(scales);
  score.toggleAttribute('data-start', takesFocus && !isTouchScreen());
  const element = form({ action, submit, then, beside, draft: `rating:${raterName()}:${id}`, values: valuesFor(own) },
    levels.element,
    h('div', { class: 'score-fields' },
      !raterName() && field('Your name', input('rater', { class: 'number', size: 12 })),
      scales.map(({ scaled, control }) => scoreField(scaled, control)),
      field('Comment for the student', textArea('comment', '', { rows: 1 }))));
  levels.show(scales[0]);
  addScoreKeys(element, score);
  // The bar grows around the focus, so a button that took it would move from under the pointer.
  element.addEventListener('mousedown', (event) => event.target instanceof HTMLButtonElement && event.preventDefault());
  return h('section', { class: 'score-bar', 'aria-label': 'Your score' }, element);
}
