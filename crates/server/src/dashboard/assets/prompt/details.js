// The prompt as it stands, its versions, and its deletion.
/** @import { Prompt } from '../lib/types.js' */
/** @import { Context, Tab } from './context.js' */
import { get, path, remove } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { capitalised, counted, listed, moment, percent, points, quoted, scale, words } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { actions, badge, card, columns, disclosure, facts, link, note, paragraph, stack } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { countsOf, essaysIn, rescoreButton } from './context.js';
import { differences } from './differences.js';
import { reviewRuleOf } from './values.js';

const VERSIONS_AT_ONCE = 5;

/** @param {Prompt} prompt */
function rulesCard(prompt) {
  const rule = reviewRuleOf(prompt);
  const traits = prompt.traits?.map(({ name, min, max }) => (min == null && max == null ? words(name) : `${words(name)} (${scale(min ?? prompt.score_min, max ?? prompt.score_max)})`));
  return card('Scoring', facts(
    ['Scale', scale(prompt.score_min, prompt.score_max) ?? 'Not set'],
    ['Traits', listed(traits ?? []) || 'None'],
    ['The score', prompt.total && `The ${prompt.total} of the traits`],
    ['In steps of', prompt.score_step],
    ['Final score', rule.raters === 1 ? 'From one rater' : `The average of two raters. A third decides when they are more than ${points(rule.largest_gap)} apart`],
    ['Blind grading', rule.blind ? 'Yes' : 'No'],
    ['Checked at random', percent(rule.audit_share)],
    ['Provisional scores', prompt.provisional_scores ? 'Until there is a scorer' : 'No'],
    ['ID in files', prompt.id]));
}

/** The newest few from `newest` down, and a button for more. @param {Context} context @param {number} newest @returns {Promise<HTMLElement[]>} */
async function versionRows(context, newest) {
  const { prompt, counts } = context;
  const numbers = Array.from({ length: Math.min(newest, VERSIONS_AT_ONCE + 1) }, (_, back) => newest - back);
  /** @type {Prompt[]} */
  const versions = await Promise.all(numbers.map((version) => get(path`/prompts/${prompt.id}`, { version })));
  const rows = versions.slice(0, VERSIONS_AT_ONCE).map((one, index) => {
    const essays = essaysIn(counts, one.version);
    return h('li', { class: 'stack' },
      h('div', { class: 'spread' },
        h('div', {}, h('h3', {}, `Version ${one.version} `, one.version === prompt.version && badge('Current', 'good')), note(moment(one.created_at))),
        essays ? link(href('essays', null, { prompt: prompt.id, prompt_version: one.version }), counted(essays, 'essay')) : note('No essays')),
      versions[index + 1] && disclosure(`What changed in version ${one.version}`, differences(versions[index + 1], one)));
  });
  const more = h('li');
  fill(more, actionButton('Show earlier versions', async () => more.replaceWith(...await versionRows(context, newest - VERSIONS_AT_ONCE))));
  return newest > VERSIONS_AT_ONCE ? [...rows, more] : rows;
}

/** @param {Context} context */
function deleteButton({ visit, prompt }) {
  async function ask() {
    // Counted afresh, since essays may have arrived while the page was open.
    const total = essaysIn(await countsOf(prompt.id));
    return {
      title: `Delete ${quoted(promptName(prompt))}?`,
      body: `This deletes the prompt, its ${counted(prompt.version, 'version')}, its scorers, and ${counted(total, 'essay')} with their scores. It cannot be undone.`,
      action: total ? `Delete the prompt and ${counted(total, 'essay')}` : 'Delete the prompt',
      tone: 'danger',
    };
  }
  async function deletePrompt() {
    await remove(path`/prompts/${prompt.id}`, { cascade: true });
    toast(`${quoted(promptName(prompt))} is deleted.`);
    visit.go(href('prompts'), { replace: true });
  }
  return actionButton('Delete prompt', deletePrompt, { tone: 'danger', ask });
}

/** @type {Tab} */
export async function detailsTab(context) {
  /** @type {[Prompt, HTMLElement[]]} */
  const [prompt, versions] = await Promise.all([get(path`/prompts/${context.prompt.id}`), versionRows(context, context.prompt.version)]);
  return [
    columns(
      stack(
        card('Question', prompt.instructions ? h('p', { class: 'prose' }, prompt.instructions) : paragraph('None is given.')),
        card('Key points', prompt.key_points?.length ? h('ol', { class: 'rows' }, prompt.key_points.map(({ text }) => h('li', {}, text))) : paragraph('None are listed.')),
        prompt.sources.map(({ name, text }) => card(`Source: ${capitalised(name)}`, h('div', { class: 'prose' }, text)))),
      stack(
        rulesCard(prompt),
        card('Versions', h('ul', { class: 'rows' }, versions)),
        can('write') && actions(rescoreButton(context, 'Analyse the essays again'), deleteButton(context)))),
  ];
}
