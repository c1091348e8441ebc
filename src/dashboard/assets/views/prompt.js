/** @import { Prompt, PromptEntry, View } from '../lib/types.js' */
import { allPrompts, can, get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { capitalised } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { plotsTab } from '../prompt/plots.js';
import { scorerTab } from '../prompt/scorer.js';
import { trendsTab } from '../prompt/trends.js';
import { card, columns, heading, linkButton, sampleBadge } from '../ui/blocks.js';
import { problem } from '../ui/feedback.js';
import { SAMPLE_PROMPT } from './prompts.js';

/** @param {PromptEntry} entry */
async function sourcesTab({ id }) {
  /** @type {Prompt} */
  const { instructions, sources } = await get(path`/prompts/${id}`);
  return [
    instructions && card('Question', h('p', { class: 'prose' }, instructions)),
    columns(sources.map(({ name, text }) => card(capitalised(name), h('div', { class: 'prose' }, text)))),
  ];
}

/** @type {View} */
export async function promptView({ id, query }) {
  // From the list, because a key for statistics may not read the prompt itself.
  const prompt = (await allPrompts()).find((entry) => entry.id === id);
  if (!prompt) throw new Error('There is no such prompt.');
  const tabs = [
    { key: 'plots', name: 'Plots', draw: plotsTab },
    { key: 'trends', name: 'Trends', draw: trendsTab },
    { key: 'scorer', name: 'Scorer report', draw: scorerTab },
    ...(can('read') ? [{ key: 'sources', name: 'Sources', draw: sourcesTab }] : []),
  ];
  const current = tabs.find(({ key }) => key === query.get('tab')) ?? tabs[0];
  return [
    heading(prompt.title || id, [`${id}, version ${prompt.version} `, id === SAMPLE_PROMPT && sampleBadge()],
      can('read') && linkButton(href('essays', null, { prompt: id }), 'See its essays'),
      can('write') && linkButton(href('uploads', null, { prompt: id }), 'Upload essays')),
    h('nav', { class: 'tabs', 'aria-label': 'Prompt' }, tabs.map((tab) =>
      h('a', { href: href('prompts', id, { tab: tab.key }), 'aria-current': tab === current && 'page' }, tab.name))),
    await current.draw(prompt).catch(problem),
  ];
}
