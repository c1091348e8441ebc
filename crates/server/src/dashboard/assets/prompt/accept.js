// The step that makes suggestions final, and takes that back.
/** @import { Acceptance, PastAcceptance } from '../lib/types.js' */
/** @import { Progress, Step } from './path.js' */
import { get, path, remove, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, counted, moment } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { actions, linkButton, note, paragraph, stack } from '../ui/blocks.js';
import { actionButton, confirmed, inform, toast } from '../ui/feedback.js';

/** @type {Record<string, string>} */
const HELD_BACK = {
  in_review: 'in the queue, for a person to read',
  no_suggestion: 'without a suggestion yet',
  provisional: 'with only a provisional score',
  scorer_outdated: 'scored by a scorer that is out of date',
  scorer_not_ready: 'scored by a scorer that is not ready',
  not_compared: 'still being compared with other essays',
  other_scale: 'scored on another scale',
};

/** @param {Acceptance} preview */
const heldBack = ({ held_back: total, held_back_for: causes }) => total > 0 && [
  paragraph(`${counted(total, 'essay stays', 'essays stay')} without a final score:`),
  h('ul', { class: 'next-steps' }, Object.entries(causes).map(([cause, essays]) => h('li', {}, `${count(essays)} ${HELD_BACK[cause] ?? 'for another reason'}`))),
];

/** @param {Progress} progress */
async function accept({ visit, filter: { prompt, group } }) {
  const route = path`/prompts/${prompt}/acceptances`;
  /** @type {Acceptance} */
  const preview = await send('POST', route, { json: { group, preview: true }, repeatable: true });
  if (!preview.accepted) return inform('No suggestion can be accepted yet', heldBack(preview));
  const action = `Accept ${counted(preview.accepted, 'suggestion')}`;
  const body = stack(paragraph('They become final scores. A grade that you give later replaces one, and you can undo this.'), heldBack(preview));
  if (!(await confirmed({ title: `${action}?`, body, action }))) return;
  const { accepted } = await send('POST', route, { json: { group } });
  toast(`${counted(accepted, 'suggestion is', 'suggestions are')} now final.`);
  await visit.redraw();
}

/** @param {Progress} progress @param {PastAcceptance} past */
function pastAcceptance({ visit, prompt }, { id, accepted, created_at: time }) {
  async function undo() {
    await remove(path`/prompts/${prompt.id}/acceptances/${id}`);
    await visit.redraw();
  }
  const ask = () => ({ title: 'Take these scores back?', body: 'Essays that a person has graded since keep their grades.', action: 'Take them back', tone: 'danger' });
  return actions(note(`${counted(accepted, 'suggestion')} accepted on ${moment(time)}.`),
    can('write') && actionButton('Undo', undo, { tone: 'quiet', ask, about: `the acceptance of ${moment(time)}` }));
}

/** @param {Progress} progress @returns {Promise<Step>} */
export async function acceptStep(progress) {
  const { prompt, filter, essays, open, queued } = progress;
  /** @type {{items: PastAcceptance[]}} */
  const { items } = await get(path`/prompts/${prompt.id}/acceptances`);
  const isReached = prompt.scorer != null && open > 0;
  return {
    title: 'Accept the rest',
    isDone: essays > 0 && open === 0,
    body: [
      essays > 0 && paragraph(open ? `${counted(open, 'essay has', 'essays have')} no final score.` : 'Every essay has its final score.'),
      isReached && can('write') && actions(
        actionButton('Accept suggestions', () => accept(progress), { tone: queued ? '' : 'primary' }),
        linkButton(href('grade', null, { ...filter, done: 'rest' }), 'Grade them myself', 'quiet')),
      items.filter(({ undone, accepted }) => !undone && accepted > 0).map((past) => pastAcceptance(progress, past)),
    ],
  };
}
