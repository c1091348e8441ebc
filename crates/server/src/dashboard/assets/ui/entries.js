// A part of a form with any number of like entries. Their controls are named `list.number.part`.
/** @import { Child } from '../lib/dom.js' */
/** @import { Values } from './forms.js' */
import { fill, h } from '../lib/dom.js';
import { actions, stack } from './blocks.js';
import { restore, valuesOf } from './forms.js';

/** @param {Values} values @param {string} list @returns {Values[]} */
export function entriesIn(values, list) {
  /** @type {Values[]} */
  const entries = [];
  for (const [name, value] of Object.entries(values)) {
    const [own, index, part] = name.split('.');
    if (own === list) entries[Number(index)] = { ...entries[Number(index)], [part]: value };
  }
  return entries;
}

/** @param {string} list @param {Record<string, unknown>[]} entries @returns {Values} */
export const entryValues = (list, entries) => Object.fromEntries(entries.flatMap((entry, index) =>
  Object.entries(entry).map(([part, value]) => [`${list}.${index}.${part}`, String(value ?? '')])));

/**
 * @param {{list: string, noun: string, values: Values}} options
 * @param {(name: (part: string) => string, number: number) => Child} drawEntry
 */
export function entryList({ list, noun, values }, drawEntry) {
  const rows = stack();
  const current = () => entriesIn(valuesOf(rows), list);

  /** @param {Values[]} entries */
  function draw(entries) {
    fill(rows, entries.map((entry, index) => h('div', { class: 'entry' },
      stack(drawEntry((part) => `${list}.${index}.${part}`, index + 1)),
      h('button', { type: 'button', class: 'quiet', 'aria-label': `Remove ${noun} ${index + 1}`, onclick: () => remove(index) }, 'Remove'))));
    restore(rows, entryValues(list, entries));
    // The form keeps its draft on this event.
    rows.dispatchEvent(new Event('input', { bubbles: true }));
  }

  /** @param {number} index */
  function remove(index) {
    draw(current().toSpliced(index, 1));
    addButton.focus();
  }

  /** @param {Values} entry */
  const add = (entry) => draw([...current(), entry]);

  function addBlank() {
    add({});
    /** @type {HTMLElement | null | undefined} */ (rows.lastElementChild?.querySelector('input, textarea'))?.focus();
  }

  const addButton = h('button', { type: 'button', onclick: addBlank }, `Add a ${noun}`);
  const buttons = actions(addButton);
  draw(entriesIn(values, list));
  return { element: stack(rows, buttons), buttons, add, replace: draw };
}
