// A first visit says what this is. Later ones say what is waiting.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Page, QueueEntry, Verdict } from '../lib/types.js' */
/** @import { Counted } from './prompts.js' */
import { find, get, path, remove, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { counted, quoted, sum } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can, currentTenant, isRater, seesAll } from '../lib/session.js';
import { plainly, promptName } from '../lib/wording.js';
import { actions, heading, lead, link, linkButton, note, notice, paragraph, stack } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { trainingOffer } from '../models/offer.js';
import { countsOf, essaysIn } from '../prompt/context.js';
import { promptCards, promptsWithCounts } from './prompts.js';
import { queueView } from './queue.js';

const [SAMPLE_ESSAY, SAMPLE_WITH_POINTS] = ['sample-11', 'sample-key-points'];
const STEPS = [
  ['Set the task', 'Give the question, the sources and your rubric.', 'new-prompt', 'Write a prompt'],
  ['Bring the essays', 'From a spreadsheet, Word files, or your learning platform’s export.', 'upload', 'Upload essays'],
  ['Grade', 'Read each essay beside its sources. A scorer learns from your first grades and suggests the rest. Then hand back grades and feedback.', 'grade', 'Open the grading desk'],
];

/** @param {Visit} visit */
async function showSample(visit) {
  if (!(await find(path`/essays/${SAMPLE_ESSAY}`))) {
    toast('Adding the sample essays…');
    await send('POST', '/samples', { repeatable: true });
  }
  if (can('write')) {
    toast('Checking the key points. The first time, their model is downloaded.');
    // Without a network the sample is shown without them.
    await send('POST', '/samples', { query: { key_points: true }, repeatable: true }).catch(() => null);
  }
  visit.go(href('essays', await find(path`/essays/${SAMPLE_WITH_POINTS}`) ? SAMPLE_WITH_POINTS : SAMPLE_ESSAY));
}

/** Written for this page, to show what the three marks look like. */
const illustration = () => h('figure', { class: 'card' },
  h('p', { class: 'prose' },
    h('mark', { class: 'verbatim' }, 'A group has a wider range of knowledge than any single person.'), ' ',
    h('mark', { class: 'paraphrase' }, 'People also dare more when the blame is shared.'), ' ',
    h('mark', { class: 'contradiction' }, 'Staff who feel valued are ', h('span', { class: 'differs' }, 'more'), ' likely to leave.')),
  h('figcaption', { class: 'legend' }, 'An illustration:',
    h('mark', { class: 'verbatim' }, 'Copied'), h('mark', { class: 'paraphrase' }, 'Reworded'), h('mark', { class: 'contradiction' }, 'Contradicts')));

/** @param {Visit} visit @param {boolean} hasSamples */
const welcome = (visit, hasSamples) => [
  h('section', { class: 'welcome' },
    stack(
      h('h1', {}, 'See how each essay uses its sources'),
      lead('essaylens marks what a student copied, put in their own words or got wrong, checks your key points, corrects their English, and suggests a score. You give the grade.'),
      note('For research, it can also estimate which first language shows in the writing.'),
      actions(
        seesAll() && (can('write') || (hasSamples && can('read'))) && actionButton('Show me a marked essay', () => showSample(visit), { tone: 'primary' }),
        can('write') && linkButton(href('new-prompt'), 'Write my own prompt'))),
    illustration()),
  can('write')
    ? h('ol', { class: 'steps' }, STEPS.map(([title, text, section, action]) =>
      h('li', { class: 'card' }, h('h2', {}, title), paragraph(text), link(href(section), action))))
    : note('Your key lets you look, and there is little to see yet. Someone who may write adds the prompts and essays.'),
];

/** @param {Visit} visit */
function samplesNote(visit) {
  async function removeSamples() {
    await remove('/samples');
    toast('The samples are removed.');
    await visit.redraw();
  }
  const ask = () => ({
    title: 'Remove the samples?', action: 'Remove the samples', tone: 'danger',
    body: 'All the sample essays are deleted. So is the sample prompt, unless you have edited it or essays of your own answer it.',
  });
  return h('div', { class: 'spread' },
    note('A language model wrote and scored the sample essays. They say nothing about real students.'),
    can('write') && seesAll() && actionButton('Remove the samples', removeSamples, { tone: 'quiet', ask }));
}

/** @param {Counted[]} prompts */
async function waiting(prompts) {
  /** @type {[Page<QueueEntry>, Page<Verdict>]} */
  const [queue, verdicts] = await Promise.all([get('/review', { limit: 1 }), seesAll() ? get('/verdicts') : { items: [] }]);
  const names = new Map(prompts.map(({ prompt }) => [prompt.id, promptName(prompt)]));
  return [
    queue.items[0]?.reasons.includes('watch_phrase') && notice('bad', 'An essay has a phrase from your watch list.', link(href('grade'), 'Read it first')),
    h('section', { class: 'card' }, h('div', { class: 'spread' },
      lead(queue.total ? `${counted(queue.total, 'essay needs', 'essays need')} a person to read.` : 'No essay is waiting for a person to read.'),
      Boolean(queue.total) && linkButton(href('grade'), 'Go to the queue', 'primary'))),
    verdicts.items.filter(({ verdict }) => verdict === 'warning').map(({ prompt, detail }) =>
      notice('warning', `${quoted(names.get(prompt) ?? prompt)}:`, plainly(detail), ' ', link(href('prompts', prompt, { tab: 'raters' }), 'See the figures'))),
  ];
}

/** @param {Visit} visit */
export async function homeView(visit) {
  if (isRater()) return queueView(visit);
  const [prompts, counts, { settings }] = await Promise.all([promptsWithCounts(), countsOf(null), currentTenant()]);
  const samples = sum(counts.map((count) => count.samples));
  const hasSamples = samples > 0;
  const isFirstVisit = essaysIn(counts) === samples && prompts.every((one) => one.counts.some((count) => count.samples));
  return [
    isFirstVisit ? welcome(visit, hasSamples) : [
      heading({ title: 'Your work' }, can('write') && [linkButton(href('new-prompt'), 'New prompt'), linkButton(href('upload'), 'Upload essays')]),
      can('read') && await waiting(prompts),
      can('write') && seesAll() && settings.native_language && await trainingOffer(),
      can('admin') && !settings.watch_phrases?.length
        && notice('plain', 'No watch phrases are set.', 'A starter list puts essays that may disclose harm at the head of the queue. ', link(href('settings'), 'Add it in the settings')),
    ],
    prompts.length > 0 && promptCards(prompts),
    hasSamples && samplesNote(visit),
  ];
}
