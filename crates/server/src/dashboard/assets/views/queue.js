// What is waiting for a person, and the way to the desk.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Page, ClassCount, PromptEntry, QueueEntry } from '../lib/types.js' */
import { allPrompts, classesOf } from '../lib/lists.js';
import { reasonBadges } from '../essay/heading.js';
import { forgetSkipped, goToNext, queueFilter } from '../essay/next.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { NONE, counted, sum } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can, isPerson, isRater, raterName, setRaterName } from '../lib/session.js';
import { essayName, promptName } from '../lib/wording.js';
import { choices, gradedIn } from '../prompt/context.js';
import { actions, card, emptyState, heading, lead, link, linkButton, note, notice, paragraph, table } from '../ui/blocks.js';
import { choice, classChoice, field, form, input, promptOptions } from '../ui/forms.js';

const PAGE_SIZE = 20;

/** @param {Visit} visit @param {boolean} takesAll */
function startForm(visit, takesAll) {
  /** @param {Record<string, string>} values */
  function submit({ rater }) {
    if (!isPerson() && !rater.trim()) throw new Error('Type your name first.');
    setRaterName(rater?.trim());
    forgetSkipped();
    return goToNext(visit, takesAll);
  }
  return can('write') && form({ action: takesAll ? 'Grade the rest' : 'Start grading', submit },
    !isPerson() && choices(field('Your name', input('rater', { value: raterName(), required: true }), 'Your scores are kept under it.')));
}

/** @param {Visit} visit @param {number} queued @param {number} open */
function startCard(visit, queued, open) {
  const filter = queueFilter(visit);
  return h('section', { class: 'card' },
    lead(queued ? `${counted(queued, 'essay needs', 'essays need')} a person to read, the most urgent first.` : 'Nothing in the queue needs a person.'),
    open > 0 && paragraph(`In all, ${counted(open, 'essay has', 'essays have')} no final score. `,
      link(href('prompts', filter.prompt, { group: filter.group }), 'A scorer can suggest scores for you to accept'), ', or you can grade them all.'),
    startForm(visit, !queued || (visit.query.has('done') && open > 0)));
}

/** @param {Visit} visit @param {Page<QueueEntry>} queue @param {PromptEntry[]} prompts */
function queueCard(visit, { items, next_cursor: next }, prompts) {
  const names = new Map(prompts.map((one) => [one.id, promptName(one)]));
  const filter = queueFilter(visit);
  const rows = items.map((item) => [
    link(href('grade', item.id, filter), essayName(item)), names.get(item.prompt ?? '') ?? NONE, reasonBadges(item.reasons), item.claimed_by,
  ]);
  return card('The queue', table('The queue', ['Essay', 'Prompt', 'Why', 'Being read by'], rows), actions(
    visit.query.get('cursor') && linkButton(href('grade', null, filter), 'Most urgent'),
    next && linkButton(href('grade', null, { ...filter, cursor: next }), 'Less urgent')));
}

/** @param {Visit} visit @param {number} essays */
function nothingLeft(visit, essays) {
  const filter = queueFilter(visit);
  if (!essays) {
    return emptyState({ title: 'Nothing to grade yet' }, 'Essays come here once they are uploaded.',
      can('write') && linkButton(href('upload', null, filter), 'Upload essays', 'primary'));
  }
  return emptyState({ title: 'Every essay has its final score' }, 'Nothing is waiting.',
    linkButton(href('prompts', filter.prompt, { group: filter.group }), 'Hand back grades and feedback', 'primary'),
    linkButton(href('essays', null, filter), 'See the grades'));
}

/** A rater is shown no list, only what she is handed. @param {Visit} visit */
const raterStart = (visit) => [
  heading({ title: 'Grade' }),
  h('section', { class: 'card' }, lead(visit.query.has('done') ? 'Nothing more is waiting for you.' : 'You are handed one essay at a time.'), startForm(visit, false)),
];

/** @param {Visit} visit */
export async function queueView(visit) {
  if (isRater()) return raterStart(visit);
  const filter = queueFilter(visit);
  /** @type {[Page<QueueEntry> & {catching_up: boolean}, ClassCount[], PromptEntry[]]} */
  const [queue, classes, prompts] = await Promise.all([
    get('/review', { ...filter, cursor: visit.query.get('cursor'), limit: PAGE_SIZE }), classesOf(filter.prompt), allPrompts(),
  ]);
  const queued = queue.total ?? 0;
  const chosen = classes.filter(({ group }) => !filter.group || group === filter.group);
  const essays = sum(chosen.map((one) => one.essays));
  const open = essays - gradedIn(chosen);
  return [
    heading({ title: 'Grade' }),
    choices(prompts.length > 1 && choice(visit, 'Prompt', 'prompt', [['', 'All prompts'], ...promptOptions(prompts)]), classChoice(visit, classes)),
    visit.query.get('done') === 'yes' && queued + open > 0 && notice('good', 'You have reached the end.',
      queued > 0 ? 'What is left in the queue was skipped, is being read by someone else, or needs another rater.'
        : link(href('prompts', filter.prompt, { group: filter.group }), 'Go on to the next step')),
    queued + open > 0 ? startCard(visit, queued, open) : nothingLeft(visit, essays),
    queue.catching_up && note('Essays from before are still being added to the queue.'),
    queue.items.length > 0 && queueCard(visit, queue, prompts),
  ];
}
