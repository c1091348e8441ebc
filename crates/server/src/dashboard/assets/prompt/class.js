// What the class took from the sources, and which key points it made.
/** @import { Child } from '../lib/dom.js' */
/** @import { Query } from '../lib/navigation.js' */
/** @import { ClassCount, ClassErrors, ClassUse, Passage, Prompt, SentenceUse, Summary } from '../lib/types.js' */
/** @import { Tab } from './context.js' */
import { barChart } from '../charts/bars.js';
import { correction } from '../essay/items.js';
import { prose } from '../essay/prose.js';
import { excerpt, shownText } from '../essay/text.js';
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { capitalised, count, counted, percent, quoted, shortened } from '../lib/format.js';
import { classesOf } from '../lib/lists.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { actions, card, columns, lead, link, note, notice, paragraph } from '../ui/blocks.js';
import { classChoice } from '../ui/forms.js';
import { choices, essaysIn, leftOutNote, newestChoice, noEssays, rescoreButton, versionChoice } from './context.js';

const LISTED = 4;
const COUNTED_AT_ONCE = 1000;
/** Shorter sentences are mostly headings and asides, which nobody misses. */
const FEWEST_WORDS = 8;
/** One essay's slip, or one wrong mark, says nothing of the class. */
const FEWEST_MISREADINGS = 2;
const SHADES = [
  { kind: 'most', least: 0.3, name: '30% or more' },
  { kind: 'some', least: 0.1, name: '10% to 30%' },
  { kind: 'few', least: Number.MIN_VALUE, name: 'Under 10%' },
  { kind: 'unused', least: 0, name: 'Nobody' },
];

/** @typedef {(text: Child, filter: Query) => Child} ToEssays Leads to the essays behind a figure, for those who may read them. */

/** @param {Summary} summary @param {Prompt | null} prompt @param {ToEssays} toEssays */
function keyPointsCard({ key_points: shares, prompt: id, smallest_cell: fewest }, prompt, toEssays) {
  /** @param {string} name */
  const textOf = (name) => prompt?.key_points?.find((point) => point.name === name)?.text ?? name;
  if (!shares.length) {
    return card('Key points', prompt?.key_points?.length
      ? paragraph(`Shares are shown once ${fewest} essays have been checked for the key points.`)
      : paragraph('These essays were not checked for key points. ',
        can('write') && [link(href('edit-prompt', id), 'List what a good answer says'), ', and then analyse the essays again.']));
  }
  const [weakest] = shares.toSorted((a, b) => a.made - b.made);
  return card('Key points',
    lead(`The point made least often, in ${percent(weakest.made)} of the essays, is ${quoted(shortened(textOf(weakest.name), 140))}`),
    h('div', { class: 'wordy' }, barChart('Share of essays that make each key point', shares.map(({ name, made, contradicted }) => [
      [textOf(name), h('small', { class: 'actions' },
        can('read') && [toEssays('Who made it', { key_point: name }), toEssays('Who missed it', { key_point: name, key_point_status: 'missed' })],
        contradicted > 0 && toEssays(`Contradicted in ${percent(contradicted)}`, { key_point: name, key_point_status: 'contradicted' }))],
      made,
    ]), percent, 1)));
}

/** @param {Passage} source @param {ClassUse} use @param {ToEssays} toEssays */
function shadedSource({ name, text }, { essays, sentences }, toEssays) {
  /** @type {{element: HTMLElement, explained: HTMLElement} | null} */
  let opened = null;

  /** @param {SentenceUse} sentence @param {HTMLElement} element */
  function toggle({ used, verbatim, paraphrase, contradiction, used_in: users, contradicted_in: doubters }, element) {
    opened?.element.setAttribute('aria-expanded', 'false');
    opened?.explained.remove();
    const explained = h('div', { class: 'mark-note paraphrase', role: 'status' },
      `Used in ${count(used)} of ${counted(essays, 'essay')}: copied in ${count(verbatim)}, and put in other words in ${count(paraphrase)}.`,
      actions(used > 0 && toEssays('Who used it', among(users)), contradiction > 0 && toEssays(`Contradicted in ${count(contradiction)}`, among(doubters))));
    opened = opened?.element === element ? null : { element, explained };
    opened?.element.setAttribute('aria-expanded', 'true');
    opened?.element.after(explained);
  }

  const openers = sentences.filter(({ source }) => source.name === name).map((sentence) => ({
    span: sentence.source,
    kind: SHADES.find(({ least }) => sentence.used / essays >= least)?.kind ?? 'unused',
    name: `Used in ${counted(sentence.used, 'essay')}`,
    open: (/** @type {HTMLElement} */ element) => toggle(sentence, element),
  }));
  return h('section', { class: 'card heat' },
    h('h2', {}, `Source: ${capitalised(name)}`),
    note('The stronger the shade, the more essays draw on a sentence. Select one for its figures.'),
    h('ul', { class: 'legend' }, SHADES.map(({ kind, name: share }) => h('li', {}, h('mark', { class: kind }, share)))),
    prose(shownText(text), { openers }).element);
}

/** @param {Prompt} prompt @param {ClassUse} use @param {ToEssays} toEssays */
function sourceCards({ sources }, use, toEssays) {
  const texts = new Map(sources.map(({ name, text }) => [name, shownText(text)]));
  const sentences = use.sentences.map((sentence) => ({ ...sentence, text: excerpt(texts.get(sentence.source.name) ?? [], sentence.source) }));
  const full = sentences.filter(({ text }) => text.split(/\s+/).length >= FEWEST_WORDS);

  /** @param {string} title @param {string} meaning @param {typeof sentences} ranked @param {'used' | 'contradiction'} figure */
  const ranking = (title, meaning, ranked, figure) => ranked.length > 0 && card(title, note(meaning),
    h('div', { class: 'wordy' }, barChart(title, ranked.slice(0, LISTED).map((one) => [
      [shortened(one.text, 160), one[figure] > 0 && h('small', {}, toEssays('See these essays', among(figure === 'used' ? one.used_in : one.contradicted_in)))],
      one[figure] / use.essays,
    ]), percent, 1)));

  const misread = sentences.filter(({ contradiction }) => contradiction >= FEWEST_MISREADINGS).sort((a, b) => b.contradiction - a.contradiction);
  return [
    columns(
      ranking('Used most', 'The share of essays that copy or reword the sentence.', sentences.filter(({ used }) => used > 0).sort((a, b) => b.used - a.used), 'used'),
      ranking('Used least', 'Full sentences that the class passed over.', full.toSorted((a, b) => a.used - b.used), 'used')),
    ranking('Contradicted most', 'The share of essays that seem to say otherwise.', misread, 'contradiction'),
    columns(sources.map((source) => shadedSource(source, use, toEssays))),
  ];
}

/** @param {string[]} ids */
const among = (ids) => ({ ids: JSON.stringify(ids) });

/** @param {ClassErrors} errors @param {ToEssays} toEssays */
const errorsCard = ({ essays, kinds }, toEssays) => kinds.length > 0 && card('The commonest errors',
  note(`In ${counted(essays, 'essay')}, with the corrections that most students need. The examples name nobody.`),
  h('div', { class: 'error-kinds' }, kinds.map((kind) => h('div', {},
    h('h3', {}, `${kind.title}: `, toEssays(counted(kind.essays.length, 'essay'), among(kind.essays))),
    h('ul', { class: 'rows' }, kind.examples.slice(0, LISTED).map((example) => h('li', {}, correction(example))))))));

/** @type {Tab} */
export async function classTab(context) {
  if (!essaysIn(context.counts)) return noEssays(context);
  const route = path`/prompts/${context.prompt.id}`;
  const { control, query } = versionChoice(context, { canJoin: true });
  const group = context.visit.query.get('group');
  const { control: extent, newest } = group ? { control: null, newest: null } : newestChoice(context, COUNTED_AT_ONCE);
  /** @type {[Summary, Prompt | null, ClassUse | null, ClassErrors | null, ClassCount[]]} */
  const [summary, prompt, use, errors, classes] = await Promise.all([
    get(`${route}/summary`, { ...query, group, newest }),
    can('read') ? get(route, { version: query.version }) : null,
    can('read') ? get(`${route}/source-use`, { ...query, group, newest }) : null,
    can('read') ? get(`${route}/errors`, { group }) : null,
    can('read') ? classesOf(context.prompt.id) : [],
  ]);
  const shown = { prompt: context.prompt.id, group, prompt_version: query.versions ? null : query.version };
  /** @type {ToEssays} */
  const toEssays = (text, filter) => (can('read') ? link(href('essays', null, { ...shown, ...filter }), text) : text);
  const hasSources = Boolean(prompt?.sources.length);
  return [
    choices(classChoice(context.visit, classes), control, extent),
    !group && leftOutNote(context, summary.essays, newest),
    hasSources && use && use.left_out > 0 && notice('warning', `${counted(use.left_out, 'essay')} left out.`,
      'They have no marks of the present kind.', h('div', { class: 'actions' }, rescoreButton(context, 'Analyse the essays again'))),
    keyPointsCard(summary, prompt, toEssays),
    errors && errorsCard(errors, toEssays),
    prompt && use && hasSources && use.essays > 0 && sourceCards(prompt, use, toEssays),
    prompt && !hasSources && note('This prompt has no sources, so there are no passages to follow.'),
  ];
}
