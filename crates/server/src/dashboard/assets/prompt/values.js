// A prompt as the editor's form holds it, and back.
/** @import { Prompt, ReviewRule, RubricLevel } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { points } from '../lib/format.js';
import { entriesIn, entryValues } from '../ui/entries.js';
import { numberIn, shareIn } from '../ui/forms.js';

const NAME_WORDS = 5;
const LONGEST_NAME = 40;

/** With the service's defaults. @param {Prompt | null} prompt @returns {ReviewRule} */
export const reviewRuleOf = (prompt) => ({ raters: 1, largest_gap: 1, blind: false, audit_share: 0.05, ...prompt?.review });

/** @param {Prompt | null} prompt @returns {Values} */
export function formValues(prompt) {
  const rule = reviewRuleOf(prompt);
  return {
    title: prompt?.title ?? '',
    instructions: prompt?.instructions ?? '',
    raters: String(rule.raters),
    gap: String(rule.largest_gap),
    audit: points(rule.audit_share * 100),
    blind: rule.blind ? 'on' : '',
    provisional: prompt?.provisional_scores ? 'on' : '',
    ...entryValues('source', prompt?.sources ?? [{ name: 'Reading', text: '' }]),
    ...entryValues('point', prompt?.key_points ?? []),
    ...rubricValues(prompt ?? { score_min: 1, score_max: 5 }),
  };
}

/** One level on each line, as `3: what it means`. @param {RubricLevel[]} [levels] */
const levelsText = (levels = []) => levels.map(({ score, text }) => `${score}: ${text.replace(/\s+/g, ' ')}`).join('\n');

/** @param {string | undefined} typed @param {string} owner */
const levelsFrom = (typed = '', owner) => typed.split('\n').filter((line) => line.trim()).map((line) => {
  const [, score, text] = /^\s*(-?\d+(?:[.,]\d+)?)\s*[:.=)–-]?\s*(\S.*)$/.exec(line) ?? [];
  if (!text) throw new Error(`Each level of ${owner} starts with its score, as in “3: Clear and complete”.`);
  return { score: Number(score.replace(',', '.')), text: text.trim() };
});

/** @param {Pick<Prompt, 'score_min' | 'score_max' | 'score_step' | 'levels' | 'total' | 'traits'>} rubric @returns {Values} */
export const rubricValues = ({ score_min: lowest, score_max: highest, score_step: step, levels, total, traits = [] }) => ({
  score_min: String(lowest ?? ''),
  score_max: String(highest ?? ''),
  score_step: String(step ?? ''),
  levels: levelsText(levels),
  total: total ?? '',
  ...entryValues('trait', traits.map((trait) => ({ ...trait, levels: levelsText(trait.levels) }))),
});

/** A form turns every line end into a line feed, which must not count as a change. @param {string} typed @param {(string | null | undefined)[]} stored */
const asStored = (typed, stored) => stored.find((text) => text?.replace(/\r\n?/g, '\n') === typed) ?? typed;

/** @param {Values} values @param {Prompt | null} [before] */
export function sourcesFrom(values, before) {
  const stored = before?.sources.map(({ text }) => text) ?? [];
  return entriesIn(values, 'source')
    .map(({ name, text }, index) => ({ name: name.trim() || `Source ${index + 1}`, text: asStored(text, stored) }))
    .filter(({ text }) => text.trim());
}

/** A new point is named after its first words, which head its column in an export. @param {Values} values */
function pointsFrom(values) {
  const entries = entriesIn(values, 'point').filter(({ text }) => text.trim());
  const taken = new Set(entries.map(({ name }) => name));
  return entries.map(({ name, text }) => {
    if (name) return { name, text };
    const firstWords = text.toLowerCase().match(/[a-z0-9]+/g)?.slice(0, NAME_WORDS).join('-').slice(0, LONGEST_NAME) ?? 'point';
    let fresh = firstWords;
    for (let number = 2; taken.has(fresh); number++) fresh = `${firstWords}-${number}`;
    taken.add(fresh);
    return { name: fresh, text };
  });
}

/** @param {Values} values */
const traitsFrom = (values) => entriesIn(values, 'trait').filter((entry) => Object.values(entry).join('').trim()).map(({ name, min, max, weight, levels }) => ({
  name: name.trim(),
  min: numberIn(min, `The lowest score for ${name}`),
  max: numberIn(max, `The highest score for ${name}`),
  weight: numberIn(weight, `The weight of ${name}`),
  levels: levelsFrom(levels, name),
}));

/** @param {Values} values @param {Prompt | null} before */
function ruleFrom(values, before) {
  const audit = shareIn(values.audit, 'The share checked at random') ?? 0;
  const gap = numberIn(values.gap, 'The largest gap') ?? 0;
  return { ...before?.review, raters: Number(values.raters), largest_gap: gap, blind: Boolean(values.blind), audit_share: audit };
}

/** Keeps what the form does not show. @param {Values} values @param {Prompt | null} before */
export function promptFrom(values, before) {
  const sources = sourcesFrom(values, before);
  const hasContrasted = before?.contrast?.every((contrasted) => sources.some(({ name }) => name === contrasted));
  return {
    title: values.title.trim() || null,
    instructions: asStored(values.instructions, [before?.instructions]) || null,
    sources,
    contrast: hasContrasted ? before?.contrast : null,
    score_min: numberIn(values.score_min, 'The lowest score'),
    score_max: numberIn(values.score_max, 'The highest score'),
    score_step: numberIn(values.score_step, 'The step'),
    levels: levelsFrom(values.levels, 'the scale'),
    total: values.total || null,
    key_points: pointsFrom(values),
    traits: traitsFrom(values),
    provisional_scores: Boolean(values.provisional),
    review: ruleFrom(values, before),
  };
}
