// What was found in an essay. A finding that rests on some words can light them up.
/** @import { Child } from '../lib/dom.js' */
/** @import { Essay, NextLevel, Prompt, Span } from '../lib/types.js' */
/** @import { Tone } from '../ui/blocks.js' */
/** @import { Reader } from './reader.js' */
import { get, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { counted, percent, points, scale, shortened, sum, words } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName, flagDetail, flagName, isFlag } from '../lib/wording.js';
import { badge, card, link, note, stack } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';

const MISSED_LISTED = 3;

/** @type {Record<string, [string, Tone]>} */
const POINT_STATUS = { made: ['Made', 'good'], missed: ['Missed', 'plain'], contradicted: ['Contradicted', 'bad'] };

/** @type {Record<string, string>} */
const SET_ASIDE = { copied: 'copied from a source', question: 'that repeat the question', repeated: 'that repeat the essay itself', off_task: 'that seem off the task' };

/** @param {Child} text @param {() => void} show */
const pointer = (text, show) => h('button', { type: 'button', class: 'pointer', title: 'Show where', onclick: show }, text, h('span', { class: 'where' }, ' Show'));

/** @param {Child} text @param {Span[]} spans @param {Reader} reader */
export const pointing = (text, spans, reader) => (spans.length ? pointer(text, () => reader.showInEssay(spans)) : h('span', {}, text));

/** @param {Child[]} items */
export const rows = (items) => h('ul', { class: 'rows' }, items.map((item) => h('li', { class: 'point' }, item)));

/** @param {Essay} essay */
export const setAsideIn = ({ evidence }) => evidence?.predicted_score?.flatMap(({ passages }) => passages ?? []) ?? [];

/** Its heading, references and notes. @param {Essay} essay */
export const framingOf = ({ evidence }) => evidence?.parts?.filter(({ kind }) => kind !== 'block_quotation') ?? [];

/** @param {Essay} essay @param {Prompt | null} prompt */
const keyPointsOf = (essay, prompt) => (essay.key_points ?? []).map(({ name, status }) => ({
  text: prompt?.key_points?.find((point) => point.name === name)?.text ?? name,
  status,
  spans: essay.evidence?.key_points?.find((point) => point.name === name)?.essay ?? [],
}));

/** @param {Essay} essay @param {Prompt | null} prompt @param {Reader} reader */
export function suggestionCard(essay, prompt, reader) {
  const predicted = essay.predicted_score;
  if (!predicted) {
    const step = prompt?.scorer == null ? 'A scorer learns from essays that you grade' : 'Score the essays again with the scorer in use';
    return prompt && card('Suggested score', note('None yet. ', link(href('prompts', prompt.id), step), '.'));
  }
  const { value, interval, confidence, provisional, traits = {} } = predicted;
  const range = scale(prompt?.score_min, prompt?.score_max);
  const byReason = [...Map.groupBy(setAsideIn(essay), ({ reason }) => reason)];
  const suspected = [...Map.groupBy(essay.evidence?.predicted_score?.flatMap((part) => part.suspected ?? []) ?? [], ({ reason }) => reason)];
  const outdated = essay.advisories.some(({ code }) => code === 'scorer_outdated');
  return card('Suggested score',
    h('p', { class: 'suggestion' }, h('strong', {}, points(value)), range && h('span', { class: 'note' }, `on a scale of ${range}`),
      provisional && badge('Provisional', 'warning')),
    interval && note(`Four times in five, a rater’s score lies from ${points(Number(interval[0].toFixed(1)))} to ${points(Number(interval[1].toFixed(1)))}.`,
      confidence != null && ` The chance of exactly ${points(value)} is ${percent(confidence)}.`),
    provisional && note(`A rough guess from ${essay.key_points?.length ? 'the key points made' : 'general qualities of writing'}, not from your scores.`),
    outdated && note('The prompt, or essaylens itself, has changed since its scorer was fitted.'),
    Object.keys(traits).length > 0 && h('dl', { class: 'trait-scores' }, Object.entries(traits).map(([name, trait]) =>
      h('div', { class: 'spread' }, h('dt', {}, words(name)), h('dd', {}, points(trait.value))))),
    byReason.map(([reason, passages]) => pointing(
      `Not counted, in italics: ${counted(sum(passages.map((passage) => passage.words)), 'word')} ${SET_ASIDE[reason] ?? ''}.`, passages, reader)),
    suspected.map(([reason, passages]) => pointing(
      `Counted, but worth a look: ${counted(sum(passages.map((passage) => passage.words)), 'word')} ${SET_ASIDE[reason] ?? ''}.`, passages, reader)));
}

/** @param {Essay} essay */
export function flagsCard({ advisories }) {
  const flags = advisories.filter(({ code }) => isFlag(code));
  return flags.length > 0 && card('Flags', rows(flags.map((flag) => [badge(flagName(flag.code), 'warning'), flagDetail(flag)])));
}

/** @param {Essay} essay @param {Prompt | null} prompt @param {Reader} reader */
export function keyPointsCard(essay, prompt, reader) {
  const found = keyPointsOf(essay, prompt);
  const made = found.filter(({ status }) => status === 'made').length;
  return found.length > 0 && card(`Key points: ${made} of ${found.length}`,
    rows(found.map(({ text, status, spans }) => [badge(...POINT_STATUS[status]), pointing(text, spans, reader)])));
}

/** @param {string} id */
function nextLevelButton(id) {
  async function show() {
    /** @type {NextLevel} */
    const { score, items } = await get(path`/essays/${id}/next-level`);
    /** @type {Essay[]} */
    const essays = await Promise.all(items.map((item) => get(path`/essays/${item.id}`)));
    const found = stack(essays.length
      ? [note(`The nearest essays that people gave ${points(score)}:`), essays.map((one) => link(href('essays', one.id), essayName(one)))]
      : note('No essay has been graded one level up.'));
    found.tabIndex = -1;
    button.replaceWith(found);
    found.focus();
  }
  const button = actionButton('Find essays one level up', show, { tone: 'quiet' });
  return button;
}

/** @param {Essay} essay */
export const nextLevelCard = (essay) => essay.prompt != null && essay.text != null && (essay.score ?? essay.predicted_score) != null
  && h('div', { class: 'on-screen' }, nextLevelButton(essay.id));

/** @param {Essay} essay @param {Reader} reader */
export function missedCard({ evidence }, reader) {
  const ranked = evidence?.similarity?.missed.filter(({ rank }) => rank != null && rank <= MISSED_LISTED) ?? [];
  return ranked.length > 0 && card('Not used from the sources', note('The weightiest sentences that the essay does not draw on.'),
    rows(ranked.sort((a, b) => Number(a.rank) - Number(b.rank)).map((span) => pointer(shortened(reader.sourceWords(span), 110), () => reader.showInSource(span)))));
}
