/** @import { Attributes, Child } from '../lib/dom.js' */
/** @import { Visit } from '../lib/navigation.js' */
/** @import { ClassCount, PromptEntry } from '../lib/types.js' */
/** @typedef {Record<string, string>} Values */
/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */
import { fill, h, uniqueId } from '../lib/dom.js';
import { quoted, shortened } from '../lib/format.js';
import { draft } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { actions } from './blocks.js';
import { actionButton, openDialog, problem, whileBusy } from './feedback.js';

/** @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  control.id = uniqueId();
  const hintId = `${control.id}-hint`;
  if (hint) control.setAttribute('aria-describedby', hintId);
  return h('div', { class: 'field' }, h('label', { for: control.id }, label), control, hint && h('small', { id: hintId }, hint));
}

/** @param {string} name @param {Attributes} [attributes] */
export const input = (name, attributes = {}) => h('input', { name, autocomplete: 'off', ...attributes });

/** Not of the type `number`, which reports letters as an empty field. @param {string} name @param {number | string | null} [value] */
export const numberInput = (name, value) => input(name, { inputmode: 'decimal', class: 'number', value });

/** @param {string} name @param {string | null | undefined} text @param {Attributes} [attributes] */
export const textArea = (name, text, attributes = {}) => h('textarea', { name, rows: 3, ...attributes }, text);

/** @param {string} name @param {string} label @param {boolean} [checked] @param {string} [hint] */
export const checkbox = (name, label, checked = false, hint) =>
  h('label', { class: 'checkbox' }, h('input', { type: 'checkbox', name, checked }), h('span', {}, label, hint && h('small', {}, hint)));

/** @param {string} name @param {string[][]} options Each a value and its label. @param {string | null} [chosen] */
export const select = (name, options, chosen) =>
  h('select', { name }, options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

/** A choice that lives in the address. @param {Visit} visit @param {string} label @param {string} name @param {string[][]} options @param {string} [chosen] */
export function choice(visit, label, name, options, chosen) {
  const control = select(name, options, chosen ?? visit.query.get(name));
  control.addEventListener('change', () => visit.choose({ [name]: control.value }));
  return field(label, control);
}

/** Absent where there is only one. @param {Visit} visit @param {ClassCount[]} classes */
export const classChoice = (visit, classes) => classes.length > 1
  && choice(visit, 'Class', 'group', [['', 'All classes'], ...classes.flatMap(({ group }) => (group ? [[group, group]] : []))]);

/** @param {PromptEntry[]} prompts */
export const promptOptions = (prompts) => prompts.map((prompt) => [prompt.id, promptName(prompt)]);

/** @param {...Child} fields */
export const fieldRow = (...fields) => h('div', { class: 'fields' }, fields);

/** A blank is no number, and anything else that is not one is refused. @param {string | undefined} typed @param {string} label */
export function numberIn(typed, label) {
  const text = typed?.trim() ?? '';
  if (!text) return null;
  if (!/^-?(\d+([.,]\d*)?|[.,]\d+)$/.test(text)) throw new Error(`${label} must be a number, and ${quoted(shortened(text, 20))} is not one.`);
  return Number(text.replace(',', '.'));
}

/** From 0 to 1, for a percentage with or without its sign. @param {string} typed @param {string} label */
export function shareIn(typed, label) {
  const percentage = numberIn(typed.replace(/%\s*$/, ''), label);
  if (percentage != null && (percentage < 0 || percentage > 100)) throw new Error(`${label} must lie between 0 and 100.`);
  return percentage == null ? null : percentage / 100;
}

/** @param {HTMLElement} element */
const controlsOf = (element) => /** @type {Control[]} */ ([...element.querySelectorAll('[name]:not([type=file])')]);

/** @param {Control} control @returns {control is HTMLInputElement} */
const isCheckbox = (control) => control.type === 'checkbox';

/** An unticked box is an empty value. @param {HTMLElement} element @returns {Values} */
export const valuesOf = (element) =>
  Object.fromEntries(controlsOf(element).map((control) => [control.name, isCheckbox(control) && !control.checked ? '' : control.value]));

/** @param {HTMLElement} element @param {Values} values */
export function restore(element, values) {
  for (const control of controlsOf(element).filter(({ name }) => Object.hasOwn(values, name))) {
    if (isCheckbox(control)) control.checked = values[control.name] !== '';
    else control.value = values[control.name];
  }
}

/**
 * A form that shows what went wrong beside its button.
 * @param {object} options
 * @param {string} options.action
 * @param {(values: Values) => unknown} options.submit
 * @param {() => unknown} [options.then] Runs once the work is done and its draft is settled.
 * @param {string} [options.draft] The name under which what is typed is kept.
 * @param {Values} [options.values] What it starts with, where there is no draft.
 * @param {boolean} [options.keepsDraft] Whether it stays after the work is done.
 * @param {boolean} [options.marksUnsaved] Whether it says so while it holds a draft.
 * @param {Child} [options.beside] Further buttons.
 * @param {...Child} children
 */
export function form({ action, submit, then, draft: name, values: initial = {}, keepsDraft = false, marksUnsaved = false, beside }, ...children) {
  const button = h('button', { class: 'primary' }, action);
  const failure = h('div', { class: 'failure' });
  const unsaved = h('span', { class: 'badge warning', hidden: true }, 'Not saved yet');
  const element = h('form', { class: 'form' }, children, failure, actions(button, beside, marksUnsaved && unsaved));
  const kept = name ? draft(name) : null;
  restore(element, kept?.read() ?? initial);
  const mark = () => (unsaved.hidden = !kept?.read());
  mark();
  element.addEventListener('input', () => {
    kept?.write(valuesOf(element));
    mark();
  });

  async function work() {
    const values = valuesOf(element);
    fill(failure);
    await submit(values);
    if (!keepsDraft) kept?.settle(values);
    mark();
    await then?.();
  }
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    whileBusy(button, work, (error) => fill(failure, problem(error)));
  });
  return element;
}

/** @param {{title: string, action: string, submit: (values: Values) => unknown, then?: () => unknown}} options @param {...Child} children */
export function formDialog({ title, action, submit, then }, ...children) {
  const close = () => dialog.close();
  function finish() {
    close();
    return then?.();
  }
  const dialog = openDialog(title, form({ action, submit, then: finish, beside: actionButton('Cancel', close) }, children));
  return dialog;
}
