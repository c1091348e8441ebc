/** @import { PromptEntry, VersionCount } from '../lib/types.js' */
/** @typedef {{prompt: PromptEntry, counts: VersionCount[]}} Counted */
import { allPrompts } from '../lib/lists.js';
import { h } from '../lib/dom.js';
import { count, counted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { countsOf, essaysIn, gradedIn, hasOnlySamples } from '../prompt/context.js';
import { actions, emptyState, heading, link, linkButton, note, sampleBadge } from '../ui/blocks.js';

/** @returns {Promise<Counted[]>} */
export async function promptsWithCounts() {
  /** @type {[PromptEntry[], VersionCount[]]} */
  const [prompts, counts] = await Promise.all([allPrompts(), countsOf(null)]);
  const byPrompt = Map.groupBy(counts, ({ prompt }) => prompt);
  return prompts.map((prompt) => ({ prompt, counts: byPrompt.get(prompt.id) ?? [] }));
}

/** @param {VersionCount[]} counts */
export const progressInWords = (counts) =>
  (counts.length ? `${count(gradedIn(counts))} of ${counted(essaysIn(counts), 'essay')} graded` : 'No essays yet');

/** @param {Counted} counted */
function nextStep({ prompt: { id }, counts }) {
  if (!can('write')) return null;
  if (!counts.length) return linkButton(href('upload', null, { prompt: id }), 'Upload essays');
  return linkButton(href('prompts', id), gradedIn(counts) < essaysIn(counts) ? 'Go on grading' : 'Hand back');
}

/** @param {Counted[]} prompts */
export const promptCards = (prompts) => h('div', { class: 'prompt-cards' }, prompts.map(({ prompt, counts }) =>
  h('section', { class: 'card' },
    h('h2', {}, link(href('prompts', prompt.id), promptName(prompt))),
    counts.length > 0 && h('progress', { max: essaysIn(counts), value: gradedIn(counts), 'aria-label': 'Graded' }),
    note(progressInWords(counts), prompt.scorer != null && ' · scorer in use'),
    actions(nextStep({ prompt, counts }), hasOnlySamples(counts) && sampleBadge()))));

export async function promptsView() {
  const prompts = await promptsWithCounts();
  const add = () => can('write') && linkButton(href('new-prompt'), 'New prompt', 'primary');
  return [
    heading({ title: 'Prompts', subtitle: 'A prompt is a writing task: its question, sources, key points and scale.' }, prompts.length > 0 && add()),
    prompts.length ? promptCards(prompts) : emptyState({ title: 'No prompts yet' }, 'Essays are marked against a prompt, so that comes first.', add()),
  ];
}
