/** @import { View } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { can, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, day } from '../lib/format.js';
import { href, refresh } from '../lib/navigation.js';
import { card, heading, linkButton, note, sampleBadge, tiles } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { SAMPLE_PROMPT, promptTable, promptsAndCounts } from './prompts.js';

const RECENT_DAYS = 10;

/** @param {'POST' | 'DELETE'} method @param {string} outcome */
async function changeSamples(method, outcome) {
  await send(method, '/samples');
  toast(outcome);
  refresh();
}

function samplesBanner() {
  const remove = actionButton('Remove the samples', () => changeSamples('DELETE', 'The samples are removed.'),
    { confirm: 'The sample essays are deleted. Their prompt stays while essays of your own use it.' });
  return h('div', { class: 'banner' },
    h('p', {}, sampleBadge(), ' A language model wrote and scored the sample essays. They show the tools, and say nothing about real students.'),
    can('write') && remove);
}

/** @type {View} */
export async function overviewView() {
  const [prompts, overview] = await promptsAndCounts();
  const days = Object.entries(overview.days).slice(-RECENT_DAYS);
  return [
    heading('Overview', 'How your students use their sources.', can('write') && [
      !prompts.length && actionButton('Add the samples', () => changeSamples('POST', 'The samples are added.')),
      linkButton(href('uploads'), 'Upload essays'),
      linkButton(href('score'), 'Score an essay', 'primary'),
    ]),
    prompts.some(({ id }) => id === SAMPLE_PROMPT) && samplesBanner(),
    tiles(
      ['Essays', count(overview.essays)],
      ['Human-scored', count(overview.versions.reduce((sum, { scored }) => sum + scored, 0))],
      ['Prompts', count(prompts.length)],
      ['Fitted scorers', count(prompts.filter(({ scorer }) => scorer != null).length)]),
    card('Prompts', promptTable(prompts, overview)),
    card('Essays submitted', note('On the latest days that had any, in UTC.'),
      barChart('Essays by day', days.map(([date, essays]) => [day(date), essays]))),
  ];
}
