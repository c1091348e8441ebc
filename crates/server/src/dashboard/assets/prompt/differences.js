// What changed from one version of a prompt to the next.
/** @import { Child } from '../lib/dom.js' */
/** @import { Prompt } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { capitalised, quoted, scale } from '../lib/format.js';

/** @param {string} text */
const sentencesOf = (text) => text.split(/(?<=[.!?]["”’']?)\s+|\n+/).map((sentence) => sentence.trim()).filter(Boolean);

/** Each part of a prompt that makes a version, as a list of statements. @param {Prompt} prompt @returns {Map<string, string[]>} */
const partsOf = (prompt) => new Map([
  ['Question', sentencesOf(prompt.instructions ?? '')],
  ...prompt.sources.map(({ name, text }) => /** @type {[string, string[]]} */ ([`Source ${quoted(capitalised(name))}`, sentencesOf(text)])),
  ['Key points', prompt.key_points?.map(({ text }) => text) ?? []],
  ['Scale', [scale(prompt.score_min, prompt.score_max) ?? 'No scale']],
  ['Traits', prompt.traits?.map(({ name, min, max }) => [name, scale(min, max)].filter(Boolean).join(', ')) ?? []],
]);

/** @param {Prompt} earlier @param {Prompt} later @returns {Child} */
export function differences(earlier, later) {
  const [before, after] = [partsOf(earlier), partsOf(later)];
  const changes = [...new Set([...after.keys(), ...before.keys()])].flatMap((part) => {
    const [old, fresh] = [new Set(before.get(part)), new Set(after.get(part))];
    const removed = [...old].filter((text) => !fresh.has(text)).map((text) => h('p', {}, 'Removed: ', h('del', {}, text)));
    const added = [...fresh].filter((text) => !old.has(text)).map((text) => h('p', {}, 'Added: ', h('ins', {}, text)));
    return removed.length + added.length ? [h('li', {}, h('h3', {}, part), removed, added)] : [];
  });
  return changes.length ? h('ul', { class: 'rows' }, changes) : h('p', {}, 'The words are the same. Only their order, their spacing or a name changed.');
}
