/** @import { Essay, View } from '../lib/types.js' */
import { essayReport, promptOf } from '../essay/report.js';
import { can, get, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { day } from '../lib/format.js';
import { go, href, refresh } from '../lib/navigation.js';
import { card, columns, facts, heading, link, sampleBadge } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { field, form, input, numberOrNull } from '../ui/forms.js';

/** @param {Essay} essay */
function detailsCard({ author, group, prompt_version: version, metadata = {} }) {
  /** @type {[string, string][]} */
  const extras = Object.entries(metadata).map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]);
  return card('Details', facts(
    ['Author', author ? link(href('essays', null, { author }), author) : 'Not given'],
    ['Group', group ?? 'Not given'], ['Prompt version', version ?? 'None'], ...extras));
}

/** @type {View} */
export async function essayView({ id }) {
  const route = path`/essays/${id}`;
  /** @type {Essay} */
  const essay = await get(route, { evidence: true, include: 'text' });
  const prompt = await promptOf(essay);

  /** @param {Record<string, string>} values */
  async function saveScore({ score }) {
    await send('PATCH', route, { json: { score: numberOrNull(score) } });
    toast('The human score is saved.');
    refresh();
  }
  async function remove() {
    await send('DELETE', route);
    toast('The essay is deleted.');
    go(href('essays'));
  }

  const scoreInput = input('score', { type: 'number', step: 'any', min: prompt?.score_min, max: prompt?.score_max, value: essay.score });
  const subtitle = h('span', { class: 'byline' },
    prompt && link(href('prompts', prompt.id), prompt.title || prompt.id),
    essay.submitted_at && h('span', {}, day(essay.submitted_at)),
    essay.metadata?.sample === true && sampleBadge());
  return [
    heading(essay.id, subtitle,
      can('write') && actionButton('Delete essay', remove, { tone: 'danger', confirm: 'Its text and results are erased for good.' })),
    essayReport(essay, prompt),
    columns(
      can('write') && card('Your score', form('Save score', saveScore, field('Human score', scoreInput, 'Leave it blank to remove the score.'))),
      detailsCard(essay)),
  ];
}
