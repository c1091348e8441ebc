/** @import { Child } from '../lib/dom.js' */
import { fill, h, landmark, uniqueId } from '../lib/dom.js';
import { explain } from '../lib/format.js';

/** @param {unknown} error */
export const problem = (error) => h('p', { class: 'problem', role: 'alert' }, explain(error));

/** @param {string} message */
export function toast(message) {
  const item = h('p', {}, message);
  fill(landmark('toast'), item);
  setTimeout(() => item.remove(), 6000);
}

/** @param {string} title @param {Child} body @param {...HTMLButtonElement} buttons @returns {Promise<string>} */
function openDialog(title, body, ...buttons) {
  const id = uniqueId();
  const dialog = h('dialog', { 'aria-labelledby': id },
    h('h2', { id }, title), body, h('form', { method: 'dialog', class: 'actions' }, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue);
  }));
}

/** @param {string} action @param {string} consequence */
async function confirmed(action, consequence) {
  const buttons = [h('button', {}, 'Go back'), h('button', { value: 'yes', class: 'primary' }, action)];
  return (await openDialog(`${action}?`, h('p', {}, consequence), ...buttons)) === 'yes';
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
    report(error);
  } finally {
    button.removeAttribute('aria-disabled');
  }
}

/** @param {string} label @param {() => unknown} work @param {{confirm?: string, tone?: string}} [options] */
export function actionButton(label, work, { confirm, tone } = {}) {
  const button = h('button', { type: 'button', class: tone }, label);
  button.addEventListener('click', () => whileBusy(
    button,
    async () => (!confirm || (await confirmed(label, confirm))) && work(),
    (error) => openDialog('That did not work', problem(error), h('button', {}, 'Close')),
  ));
  return button;
}
