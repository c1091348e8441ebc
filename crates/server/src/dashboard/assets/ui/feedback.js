// Buttons that do work, and what is said before, during and after it.
/** @import { Child } from '../lib/dom.js' */
/** @typedef {{title: string, body: Child, action: string, tone?: string}} Question */
import { ApiError } from '../lib/api.js';
import { fill, h, landmark, uniqueId } from '../lib/dom.js';
import { plainly } from '../lib/wording.js';
import { actions, paragraph } from './blocks.js';

const TOAST_MS = 5000;

/** @type {Record<string, string>} */
const REFUSALS = {
  unauthorized: 'That key is not known, or has been withdrawn.',
  forbidden: 'Your key does not allow this.',
  erased: 'This essay was erased at its writer’s request, and cannot be stored again here.',
  overloaded: 'The server is busy. Try again in a moment.',
  rate_limited: 'The server is busy. Try again in a moment.',
};

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError) return REFUSALS[error.code ?? ''] ?? plainly(error.message);
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export const problem = (error) => h('p', { class: 'notice bad', role: 'alert' }, explain(error));

/** @param {...Child} message */
export function toast(...message) {
  const item = h('p', {}, message);
  fill(landmark('toast'), item);
  setTimeout(() => item.remove(), TOAST_MS);
}

/** @param {string} title @param {...Child} body */
export function openDialog(title, ...body) {
  const id = uniqueId();
  const dialog = h('dialog', { 'aria-labelledby': id }, h('h2', { id }, title), body);
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A dialog belongs to the page that opened it. */
export function closeDialogs() {
  for (const dialog of document.querySelectorAll('dialog')) dialog.close('');
}

/** @param {...Child} buttons */
const closers = (...buttons) => h('form', { method: 'dialog' }, actions(buttons));

/** @param {Question} question @returns {Promise<boolean>} */
function confirmed({ title, body, action, tone = 'primary' }) {
  const dialog = openDialog(title, paragraph(body), closers(h('button', {}, 'Cancel'), h('button', { value: 'yes', class: tone }, action)));
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes')));
}

/**
 * Runs one piece of work at a time. The button is not disabled, since that would drop the keyboard's focus.
 * @param {HTMLElement} button @param {() => unknown} work @param {(error: unknown) => unknown} report
 */
export async function whileBusy(button, work, report) {
  if (button.hasAttribute('aria-disabled')) return;
  button.setAttribute('aria-disabled', 'true');
  try {
    await work();
  } catch (error) {
    const wasLeft = error instanceof DOMException && error.name === 'AbortError';
    // A failure must be heard of even where its page has been left since.
    if (!wasLeft) (button.isConnected ? report : showFailure)(error);
  } finally {
    button.removeAttribute('aria-disabled');
  }
}

/** @param {unknown} error */
export function showFailure(error) {
  openDialog('That did not work', problem(error), closers(h('button', {}, 'Close')));
}

/**
 * @param {string} label @param {() => unknown} work
 * @param {{tone?: string, ask?: () => Question | Promise<Question>, about?: string}} [options] `about` tells like buttons apart for a screen reader.
 */
export function actionButton(label, work, { tone, ask, about } = {}) {
  const button = h('button', { type: 'button', class: tone, 'aria-label': about && `${label} ${about}` }, label);
  async function act() {
    const address = location.hash;
    const question = await ask?.();
    if (location.hash !== address) return;
    if (!question || (await confirmed(question))) await work();
  }
  button.addEventListener('click', () => whileBusy(button, act, showFailure));
  return button;
}
