/** @import { Attributes, Child } from '../lib/dom.js' */
/** @import { PromptEntry } from '../lib/types.js' */
import { fill, h, uniqueId } from '../lib/dom.js';
import { problem, whileBusy } from './feedback.js';

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
  control.id = uniqueId();
  const hintId = `${control.id}-hint`;
  if (hint) control.setAttribute('aria-describedby', hintId);
  return h('div', { class: 'field' },
    h('label', { for: control.id }, label), control, hint && h('small', { id: hintId }, hint));
}

/** @param {string} name @param {Attributes} [attributes] */
export const input = (name, attributes = {}) => h('input', { name, autocomplete: 'off', ...attributes });

/** @param {string} name @param {string} label */
export const checkbox = (name, label) => h('label', { class: 'checkbox' }, h('input', { type: 'checkbox', name }), label);

/** @param {string} name @param {string[][]} options Each a value and its label. @param {string | null} [chosen] */
export const select = (name, options, chosen) =>
  h('select', { name }, options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

/** @param {PromptEntry[]} prompts */
export const promptOptions = (prompts) => prompts.map((prompt) => [prompt.id, prompt.title || prompt.id]);

/** @param {...Child} fields */
export const fieldRow = (...fields) => h('div', { class: 'fields' }, fields);

/** A blank field is no number, not zero. @param {string | undefined} text */
export const numberOrNull = (text) => (text ? Number(text) : null);

/**
 * A form that shows what went wrong beside its button.
 * @param {string} action @param {(values: Record<string, string>) => unknown} submit @param {...Child} children
 */
export function form(action, submit, ...children) {
  const button = h('button', { class: 'primary' }, action);
  const failure = h('div');
  const element = h('form', { class: 'form' }, children, failure, h('div', { class: 'actions' }, button));
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    fill(failure);
    const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value)]));
    whileBusy(button, () => submit(values), (error) => fill(failure, problem(error)));
  });
  return element;
}
