/** @import { Query, Visit } from '../lib/navigation.js' */
/** @import { Essay, Page, PromptEntry } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { allPrompts, classNamed } from '../lib/lists.js';
import { download, get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { NONE, counted, moment, percent, points } from '../lib/format.js';
import { href, queryString } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { FLAGS, essayName, flagName, isChosenId, isFlag, promptName } from '../lib/wording.js';
import { actions, badge, disclosure, emptyState, heading, link, linkButton, note, table } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';
import { field, fieldRow, form, input, numberIn, numberInput, promptOptions, select, valuesOf } from '../ui/forms.js';

const PAGE_SIZE = 25;
const RARER_FILTERS = ['group', 'score', 'from', 'to'];
/** These come by a link from another page, and have no control. */
const LINKED_FILTERS = ['batch', 'prompt_version', 'author', 'key_point', 'key_point_status', 'ids'];
const FILTERS = ['search', 'prompt', 'scored', 'advisory', ...RARER_FILTERS, ...LINKED_FILTERS];

/** The start of a day in the reader's time zone. @param {string} day @param {number} [daysLater] */
function startOf(day, daysLater = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return Number.isNaN(date.getTime()) ? null : date.toISOString();
}

/** The last day counts whole. @param {Values} filters @returns {Query} */
const queryFor = (filters) =>
  ({ ...filters, search: filters.search.trim(), score: numberIn(filters.score, 'The score'), from: startOf(filters.from), to: startOf(filters.to, 1) });

/** @param {Visit} visit @param {Values} filters @param {PromptEntry[]} prompts */
function filterForm(visit, filters, prompts) {
  /** @param {Values} values */
  async function submit(values) {
    queryFor({ ...filters, ...values });
    await visit.choose({ ...values, group: await classNamed(values.group), cursor: null });
  }
  const zone = `In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll('_', ' ')}`;
  const more = disclosure('More filters', fieldRow(
    field('Class', input('group')),
    field('Final score', numberInput('score')),
    field('First day', input('from', { type: 'date' }), zone),
    field('Last day', input('to', { type: 'date' }))));
  more.open = RARER_FILTERS.some((name) => filters[name]);
  const clear = Object.values(filters).some(Boolean) && linkButton(href('essays'), 'Clear filters', 'quiet');
  const element = form({ action: 'Search', submit, values: filters, beside: clear },
    fieldRow(
      field('Student or essay ID', input('search', { type: 'search' })),
      field('Prompt', select('prompt', [['', 'Any'], ...promptOptions(prompts)])),
      field('Graded', select('scored', [['', 'Either way'], ['true', 'Graded'], ['false', 'Not yet graded']])),
      field('Flag', select('advisory', [['', 'With or without'], ['any', 'Any flag'], ...Object.entries(FLAGS)]))),
    more);
  element.addEventListener('change', (event) => event.target instanceof HTMLSelectElement && element.requestSubmit());
  return element;
}

/** @param {Essay} essay */
const suggested = ({ predicted_score: predicted }) => [points(predicted?.value), predicted?.provisional && h('small', {}, 'provisional')];

/** @param {Visit} visit @param {Essay[]} essays @param {PromptEntry[]} prompts */
function essayTable({ query }, essays, prompts) {
  const names = new Map(prompts.map((prompt) => [prompt.id, promptName(prompt)]));
  const list = queryString(Object.fromEntries(query)).slice(1);
  const rows = essays.map((essay) => [
    [link(href('essays', essay.id, { list }), essayName(essay)), essay.author && isChosenId(essay.id) && h('small', {}, essayName({ id: essay.id }))],
    [names.get(essay.prompt ?? '') ?? NONE, essay.group && h('small', {}, essay.group)],
    [points(essay.score), essay.score_from === 'accepted' && h('small', {}, 'accepted')],
    suggested(essay),
    percent(essay.similarity?.combined.copied),
    essay.advisories.filter(({ code }) => isFlag(code)).map(({ code }) => badge(flagName(code), 'warning')),
    essay.submitted_at && h('small', {}, moment(essay.submitted_at)),
  ]);
  return table('Essays', ['Essay', 'Prompt and class', 'Final score', 'Suggested', 'Copied', 'Flags', 'Handed in'], rows);
}

/** @param {Values} filters */
const linkedFilters = ({ batch, prompt_version: version, author, key_point: point, key_point_status: status, ids }) => [
  batch && ' from one upload', version && ` to version ${version} of the prompt`, author && ` by ${author}`,
  point && ` in which that key point is ${status || 'made'}`, ids && ' behind that figure',
];

/** @param {Visit} visit */
export async function essaysView(visit) {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, visit.query.get(name) ?? '']));
  const cursor = visit.query.get('cursor');
  /** @type {[Page<Essay>, PromptEntry[]]} */
  const [page, prompts] = await Promise.all([get('/essays', { ...queryFor(filters), cursor, limit: PAGE_SIZE }), allPrompts()]);
  const isFiltered = Object.values(filters).some(Boolean);
  if (!page.items.length && !isFiltered && !cursor) {
    return [heading({ title: 'Essays' }), emptyState({ title: 'No essays yet' }, 'Essays that are uploaded or kept appear here, with their scores.',
      can('write') && [linkButton(href('upload'), 'Upload essays', 'primary'), linkButton(href('score'), 'Paste one essay')])];
  }
  const search = filterForm(visit, filters, prompts);

  /** What is typed counts, whether or not it was searched for. @param {string} format @param {string} filename */
  async function exportEssays(format, filename) {
    /** @type {Values} */
    const typed = { ...filters, ...valuesOf(search), group: await classNamed(valuesOf(search).group) };
    await download('/essays', { ...queryFor(typed), format }, filename);
    if (FILTERS.some((name) => typed[name] !== filters[name])) await visit.choose({ ...typed, cursor: null });
  }

  return [
    heading({ title: 'Essays' }, actionButton('Download the grade sheet', () => exportEssays('grades', 'grades.csv')),
      actionButton('Export as a spreadsheet', () => exportEssays('csv', 'essays.csv')), can('write') && linkButton(href('score'), 'Paste one essay')),
    h('div', { class: 'card', role: 'search' }, search),
    page.items.length ? h('div', { class: 'card' },
      note(page.total == null ? 'Essays' : counted(page.total, 'essay'), linkedFilters(filters), ', newest first.'),
      essayTable(visit, page.items, prompts),
      actions(
        cursor && linkButton(href('essays', null, filters), 'Newest essays'),
        page.next_cursor && linkButton(href('essays', null, { ...filters, cursor: page.next_cursor }), 'Older essays')))
      : emptyState({ title: 'No essay matches' }, 'Try fewer filters.', linkButton(href('essays'), 'Show all essays')),
  ];
}
