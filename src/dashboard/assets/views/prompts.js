/** @import { Overview, PromptEntry, View } from '../lib/types.js' */
import { allPrompts, can, get } from '../lib/api.js';
import { count } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { badge, card, empty, heading, link, linkButton, sampleBadge, table } from '../ui/blocks.js';

export const SAMPLE_PROMPT = 'sample-group-work';

/** @returns {Promise<[PromptEntry[], Overview]>} */
export const promptsAndCounts = () => Promise.all([allPrompts(), get('/summary')]);

/** @param {PromptEntry[]} prompts @param {Overview} overview */
export function promptTable(prompts, { versions }) {
  if (!prompts.length) return empty('There are no prompts yet.');
  return table('Prompts', ['Prompt', 'Sources', 'Essays', 'Scorer'], prompts.map(({ id, title, source_names: names, scorer }) => [
    [link(href('prompts', id), title || id), ' ', id === SAMPLE_PROMPT && sampleBadge()],
    names.join(', ') || 'none',
    count(versions.reduce((sum, version) => sum + (version.prompt === id ? version.essays : 0), 0)),
    scorer == null ? badge('Not fitted') : badge('Fitted', 'good'),
  ]), true);
}

/** @type {View} */
export async function promptsView() {
  return [
    heading('Prompts', 'Each has its own plots, trends and scorer.', can('write') && linkButton(href('new-prompt'), 'Add a prompt', 'primary')),
    card('All prompts', promptTable(...(await promptsAndCounts()))),
  ];
}
