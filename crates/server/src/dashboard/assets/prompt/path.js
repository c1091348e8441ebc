// The one way from a task to grades that are handed back, and where on it the teacher is.
/** @import { Child } from '../lib/dom.js' */
/** @import { Prompt, ScorerReport } from '../lib/types.js' */
/** @import { Context, Tab } from './context.js' */
/** @typedef {{title: string, isDone: boolean, body: Child}} Step */
/**
 * @typedef {Context & {filter: {prompt: string, group: string | null}, essays: number, open: number, queued: number,
 *   report: ScorerReport | null}} Progress Of the chosen class. `open` essays have no final score.
 */
import { find, get, hasStatus, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, counted, listed, scale, sum } from '../lib/format.js';
import { classesOf } from '../lib/lists.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { actions, link, linkButton, note, notice, paragraph } from '../ui/blocks.js';
import { classChoice } from '../ui/forms.js';
import { acceptStep } from './accept.js';
import { choices, gradedIn, scoredIn } from './context.js';
import { handBackStep } from './hand-back.js';
import { suggestionsStep } from './suggestions.js';

const USUAL_FIRST_GRADES = 10;

/** @param {Prompt} prompt @returns {Step} */
function taskStep({ id, sources, key_points: points = [], traits = [], levels = [], score_min: lowest, score_max: highest }) {
  const hasLevels = levels.length > 0 || traits.some((trait) => trait.levels?.length);
  const parts = [
    sources.length > 0 && counted(sources.length, 'source'), points.length > 0 && counted(points.length, 'key point'),
    traits.length > 0 && counted(traits.length, 'trait'), scale(lowest, highest) && `a scale of ${scale(lowest, highest)}`,
  ].filter((part) => typeof part === 'string');
  return {
    title: 'The task and its rubric',
    isDone: true,
    body: paragraph(parts.length > 0 && `It has ${listed(parts)}. `,
      can('write') && link(href('edit-prompt', id), hasLevels ? 'Edit the task' : 'Add your rubric, so that feedback can use its words')),
  };
}

/** @param {Progress} progress @returns {Step} */
const essaysStep = ({ essays, filter }) => ({
  title: 'The essays',
  isDone: essays > 0,
  body: [
    paragraph(essays ? link(href('essays', null, filter), counted(essays, 'essay')) : 'No essays yet.'),
    can('write') && actions(
      linkButton(href('upload', null, filter), 'Upload essays', essays ? '' : 'primary'),
      !essays && linkButton(href('score', null, { prompt: filter.prompt }), 'Paste one essay')),
  ],
});

/** @param {Progress} progress @returns {Step} */
function firstGradesStep({ counts, prompt, filter, essays, open }) {
  const scored = scoredIn(counts);
  const isDone = essays > 0 && (open === 0 || prompt.scorer != null || scored >= USUAL_FIRST_GRADES);
  return {
    title: 'Grade a few yourself',
    isDone,
    body: [
      paragraph(isDone
        ? `People have graded ${counted(scored, 'essay')} of this task.`
        : `A scorer learns from your grades. Start with ${USUAL_FIRST_GRADES}; it has ${count(scored)}. The queue offers essays that span the class.`),
      open > 0 && prompt.scorer == null && can('write')
        && actions(linkButton(href('grade', null, filter), isDone ? 'Grade more' : 'Grade the first essays', isDone ? '' : 'primary')),
    ],
  };
}

/** @param {Progress} progress @returns {Step} */
function doubtfulStep({ prompt, filter, essays, open, queued }) {
  const isReached = prompt.scorer != null || (essays > 0 && open === 0);
  const state = queued ? `${counted(queued, 'essay needs', 'essays need')} a person to read.` : 'None is waiting.';
  return {
    title: 'Read the doubtful ones',
    isDone: isReached && queued === 0,
    body: isReached
      ? [paragraph(state), queued > 0 && actions(linkButton(href('grade', null, filter), 'Read them', 'primary'))]
      : note('Those that the scorer is unsure of, that are flagged, and a few at random.'),
  };
}

/** A teacher may not read the report of a scorer that other classes share. @param {Context} context @returns {Promise<ScorerReport | null>} */
const liveReport = async ({ prompt }) =>
  (prompt.scorer == null ? null : find(path`/prompts/${prompt.id}/scorer`).catch((error) => (hasStatus(error, 403) ? null : Promise.reject(error))));

/** @type {Tab} */
export async function pathTab(context) {
  const { visit, prompt: { id } } = context;
  const filter = { prompt: id, group: visit.query.get('group') };
  const [prompt, classes, queue, report] = await Promise.all([
    get(path`/prompts/${id}`), classesOf(id), get('/review', { ...filter, limit: 1 }), liveReport(context),
  ]);
  const chosen = classes.filter(({ group }) => !filter.group || group === filter.group);
  const essays = sum(chosen.map((one) => one.essays));
  const progress = { ...context, filter, essays, open: essays - gradedIn(chosen), queued: queue.total, report };
  const steps = [
    taskStep(prompt), essaysStep(progress), firstGradesStep(progress), suggestionsStep(progress), doubtfulStep(progress),
    await acceptStep(progress), handBackStep(progress),
  ];
  const current = steps.find(({ isDone }) => !isDone);
  return [
    choices(classChoice(visit, classes)),
    queue.items[0]?.reasons.includes('watch_phrase')
      && notice('bad', 'An essay has a phrase from your watch list.', link(href('grade', queue.items[0].id, filter), 'Read it first')),
    h('ol', { class: 'card path' }, steps.map((step) =>
      h('li', { class: step.isDone && 'done', 'aria-current': step === current && 'step' },
        h('div', { class: 'stack' }, h('h2', {}, step.title, step.isDone && h('span', { class: 'unseen' }, ' (done)')), step.body)))),
  ];
}
