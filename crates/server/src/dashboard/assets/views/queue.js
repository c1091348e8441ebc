// What is waiting for a person, and the way to the desk.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Page, PromptEntry, QueueEntry, VersionCount } from '../lib/types.js' */
import { reasonBadges } from '../essay/heading.js';
import { forgetSkipped, goToNext } from '../essay/next.js';
import { get, getAll } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { NONE, counted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can, raterName, setRaterName } from '../lib/session.js';
import { essayName, promptName } from '../lib/wording.js';
import { countsOf, essaysIn, scoredIn } from '../prompt/context.js';
import { FEWEST_FOR_A_SCORER } from '../prompt/scorer.js';
import { actions, card, emptyState, heading, lead, link, linkButton, note, notice, paragraph, table } from '../ui/blocks.js';
import { choice, field, form, input, promptOptions } from '../ui/forms.js';

const PAGE_SIZE = 20;

/** @param {Visit} visit @param {number} queued @param {number} unscored */
function startCard(visit, queued, unscored) {
  const isQueueDone = !queued || (visit.query.has('done') && unscored > 0);
  /** @param {Record<string, string>} values */
  function submit({ rater }) {
    if (!rater.trim()) throw new Error('Type your name first.');
    setRaterName(rater.trim());
    forgetSkipped();
    return goToNext(visit, isQueueDone);
  }
  return h('section', { class: 'card' },
    lead(queued ? `${counted(queued, 'essay needs', 'essays need')} a person to read, the most urgent first.` : 'Nothing in the queue needs a person.'),
    unscored > 0 && paragraph(`In all, ${counted(unscored, 'essay has', 'essays have')} no final score. `,
      queued ? 'You can go on to those when the queue is done.' : 'Grade those too, or export them with their suggested scores.'),
    can('write') && form({ action: isQueueDone ? 'Grade the rest' : 'Start grading', submit },
      h('div', { class: 'choices' }, field('Your name', input('rater', { value: raterName(), required: true }), 'Your scores are kept under it.'))));
}

/** @param {Visit} visit @param {Page<QueueEntry>} queue @param {PromptEntry[]} prompts */
function queueCard({ query }, { items, next_cursor: next }, prompts) {
  const names = new Map(prompts.map((one) => [one.id, promptName(one)]));
  const prompt = query.get('prompt');
  const rows = items.map((item) => [
    link(href('grade', item.id, { prompt }), essayName(item)), names.get(item.prompt ?? '') ?? NONE, reasonBadges(item.reasons), item.claimed_by,
  ]);
  return card('The queue', table('The queue', ['Essay', 'Prompt', 'Why', 'Being read by'], rows), actions(
    query.get('cursor') && linkButton(href('grade', null, { prompt }), 'Most urgent'),
    next && linkButton(href('grade', null, { prompt, cursor: next }), 'Less urgent')));
}

/** @param {string | null} prompt @param {number} essays */
function nothingLeft(prompt, essays) {
  if (!essays) {
    return emptyState({ title: 'Nothing to grade yet' }, 'Essays come here once they are uploaded.',
      can('write') && linkButton(href('upload', null, { prompt }), 'Upload essays', 'primary'));
  }
  return emptyState({ title: 'Every essay has its final score' }, 'Nothing is waiting. You can export the grades, and print feedback from each essay.',
    linkButton(href('essays', null, { prompt }), 'See the grades', 'primary'),
    prompt && linkButton(href('prompts', prompt), 'See how the class did'));
}

/** @param {Visit} visit */
export async function queueView(visit) {
  const prompt = visit.query.get('prompt');
  /** @type {[Page<QueueEntry> & {catching_up: boolean}, VersionCount[], PromptEntry[]]} */
  const [queue, counts, prompts] = await Promise.all([
    get('/review', { prompt, cursor: visit.query.get('cursor'), limit: PAGE_SIZE }),
    countsOf(prompt),
    getAll('/prompts'),
  ]);
  const queued = queue.total ?? 0;
  const essays = essaysIn(counts);
  const open = essays - scoredIn(counts);
  const current = prompts.find(({ id }) => id === prompt);
  const canTeach = current && current.scorer == null && scoredIn(counts) >= FEWEST_FOR_A_SCORER && can('write');
  return [
    heading({ title: 'Grade' }),
    prompts.length > 1 && h('div', { class: 'choices' }, choice(visit, 'Prompt', 'prompt', [['', 'All prompts'], ...promptOptions(prompts)])),
    visit.query.get('done') && queued + open > 0 && notice('good', 'You have reached the end.',
      queued > 0 && 'What is left in the queue was skipped, is being read by someone else, or needs another rater.'),
    canTeach && open > 0 && notice('plain', 'A scorer can learn from your scores now.', link(href('prompts', prompt, { tab: 'scorer' }), 'Fit a scorer')),
    queued + open > 0 ? startCard(visit, queued, open) : nothingLeft(prompt, essays),
    queue.catching_up && note('Essays from before are still being added to the queue.'),
    queue.items.length > 0 && queueCard(visit, queue, prompts),
  ];
}
