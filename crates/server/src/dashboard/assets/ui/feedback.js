// Buttons that do work, and what is said before, during and after it.
/** @import { Child } from '../lib/dom.js' */
/** @typedef {{title: string, body: Child, action: string, tone?: string}} Question */
import { ApiError } from '../lib/api.js';
import { fill, h, landmark, uniqueId } from '../lib/dom.js';
import { isPerson } from '../lib/session.js';
import { plainly } from '../lib/wording.js';
import { actions } from './blocks.js';

const TOAST_MS = 5000;

/** What is said for each of the service's codes. @type {Record<string, (error: ApiError) => string>} */
const REFUSALS = {
  unauthorized: () => 'That key is not known or was withdrawn, or your sign-in has run out. Reload the page to sign in again.',
  forbidden: () => (isPerson() ? 'This is beyond your classes, or is for an administrator.' : 'Your key does not allow this.'),
  not_found: ({ missing }) => `${missing ? `That ${missing.replace(/ (?:of|among) .*/, '')}` : 'It'} may have been deleted, or the address may be mistyped.`,
  precondition_failed: () => 'Someone changed this while your page was open. Reload the page to see their change.',
  erased: () => 'This essay was erased at its writer’s request, and cannot be stored again here.',
  overloaded: () => 'The server is busy. Try again in a moment.',
  rate_limited: () => 'The server is busy. Try again in a moment.',
  unavailable: () => 'The server cannot do this just now. Try again in a moment.',
  internal: () => 'The server ran into a fault. Try again, and tell your administrator if it goes on.',
};

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof ApiError) return REFUSALS[error.code ?? '']?.(error) ?? plainly(error.message);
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
export function confirmed({ title, body, action, tone = 'primary' }) {
  const dialog = openDialog(title, h('div', {}, body), closers(h('button', {}, 'Cancel'), h('button', { value: 'yes', class: tone }, action)));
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

/** @param {string} title @param {...Child} body */
export function inform(title, ...body) {
  openDialog(title, body, closers(h('button', {}, 'Close')));
}

/** @param {unknown} error */
export const showFailure = (error) => inform('That did not work', problem(error));

/**
 * @param {string} label @param {() => unknown} work
 * @param {{tone?: string, ask?: () => Question | null | Promise<Question>, about?: string}} [options] `about` tells like buttons apart for a screen reader.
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
