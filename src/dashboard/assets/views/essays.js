/** @import { Essay, Page, PromptEntry, View } from '../lib/types.js' */
import { warningsOf } from '../essay/report.js';
import { allPrompts, download, get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { counted, day, percent, words } from '../lib/format.js';
import { go, href } from '../lib/navigation.js';
import { badge, disclosure, empty, heading, link, linkButton, note, sampleBadge, table } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';
import { field, fieldRow, form, input, promptOptions, select } from '../ui/forms.js';

const PAGE_SIZE = 25;
const RARER_FILTERS = ['author', 'batch', 'from', 'to'];
const FILTERS = ['prompt', 'group', 'score', 'advisory', ...RARER_FILTERS];
const ADVISORIES = [
  'needs_review', 'copied', 'off_topic', 'too_short', 'restates_question', 'repetitive', 'scrambled', 'not_english',
  'no_clauses', 'source_has_no_clauses', 'scorer_outdated', 'language_abstained',
];

/** @param {Record<string, string | null>} filters @param {PromptEntry[]} prompts */
function filterForm(filters, prompts) {
  /** @param {string} label @param {string} name */
  const box = (label, name, type = 'text') => field(label, input(name, { type, value: filters[name], step: type === 'number' && 'any' }));
  const more = disclosure('More filters',
    fieldRow(box('Author', 'author'), box('Batch', 'batch'), box('From (UTC)', 'from', 'date'), box('Before (UTC)', 'to', 'date')));
  more.open = RARER_FILTERS.some((name) => filters[name]);
  const element = form('Apply filters', (values) => go(href('essays', null, values)),
    fieldRow(
      field('Prompt', select('prompt', [['', 'Any'], ...promptOptions(prompts)], filters.prompt)),
      box('Group', 'group'), box('Human score', 'score', 'number'),
      field('Advisory', select('advisory', [['', 'Any'], ...ADVISORIES.map((code) => [code, words(code)])], filters.advisory))),
    more);
  if (Object.values(filters).some(Boolean)) element.lastElementChild?.append(linkButton(href('essays'), 'Clear'));
  return element;
}

/** @param {Essay[]} essays @param {PromptEntry[]} prompts */
function essayTable(essays, prompts) {
  const titles = new Map(prompts.map(({ id, title }) => [id, title || id]));
  const rows = essays.map((essay) => [
    [link(href('essays', essay.id), essay.id), ' ', essay.metadata?.sample === true && sampleBadge()],
    essay.prompt ? titles.get(essay.prompt) : 'none',
    essay.group ?? 'none',
    essay.score ?? 'none',
    essay.predicted_score?.value ?? 'none',
    percent(essay.similarity?.combined.coverage),
    percent(essay.similarity?.combined.copied),
    essay.submitted_at && day(essay.submitted_at),
    warningsOf(essay).map(({ code }) => badge(words(code), 'warning')),
  ]);
  return table('Essays', ['Essay', 'Prompt', 'Group', 'Human', 'Predicted', 'Coverage', 'Copied', 'Submitted', 'Advisories'], rows, true);
}

/** @type {View} */
export async function essaysView({ query }) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
  const cursor = query.get('cursor');
  /** @type {[Page<Essay>, PromptEntry[]]} */
  const [page, prompts] = await Promise.all([get('/essays', { ...filters, cursor, limit: PAGE_SIZE }), allPrompts()]);
  return [
    heading('Essays', 'Open one to read it beside its sources.',
      actionButton('Export CSV', () => download('/essays', { ...filters, format: 'csv' }, 'essays.csv'))),
    h('div', { class: 'card', role: 'search' }, filterForm(filters, prompts)),
    h('div', { class: 'card' },
      page.items.length ? essayTable(page.items, prompts) : empty('No stored essay matches.'),
      h('div', { class: 'actions' },
        note(`${counted(page.items.length, 'essay')} on this page, newest first.`),
        cursor && linkButton(href('essays', null, filters), 'Newest'),
        page.next_cursor && linkButton(href('essays', null, { ...filters, cursor: page.next_cursor }), 'Older essays'))),
  ];
}
