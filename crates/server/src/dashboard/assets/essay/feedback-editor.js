// The student's feedback at the desk, where the teacher hides or rewords any of it.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Feedback, Item } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
/** @import { Reader } from './reader.js' */
/** @typedef {ReturnType<typeof editorOf>} Editor */
import { get, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { shortened } from '../lib/format.js';
import { can } from '../lib/session.js';
import { actions, card, disclosure, note } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';
import { field, formDialog, input, textArea } from '../ui/forms.js';
import { pointing, rows } from './findings.js';
import { correction, placesOf } from './items.js';

/** @param {Visit} visit @param {string} id */
export const feedbackEditor = async (visit, id) => editorOf(await get(path`/essays/${id}/feedback`, { hidden: true }), visit);

/** For an essay that is not stored, and so cannot be edited. @param {string} text @param {string} prompt */
export async function errorsOnly(text, prompt) {
  /** @type {{errors: {start: number, end: number, fix: string, why: string}[]}} */
  const { errors } = await send('POST', '/check', { json: { text, prompt }, repeatable: true });
  const letters = Array.from(text);
  const items = errors.map(({ start, end, fix, why }) => ({ id: '', detail: why, essay: { start, end }, quote: letters.slice(start, end).join(''), fix }));
  return editorOf({ id: '', strengths: [], next_steps: [], mended: [], marks: [], errors: items.length ? [{ title: 'Corrections', items }] : [] }, null);
}

/** @param {Pick<Feedback, 'id' | 'strengths' | 'next_steps' | 'mended' | 'marks' | 'errors'>} page @param {Visit | null} visit */
function editorOf(page, visit) {
  /** @param {Item} item @param {object | null} edit */
  const change = (item, edit) => send('PATCH', path`/essays/${page.id}/feedback`, { json: { items: { [item.id]: edit } }, repeatable: true });

  /** @param {Item} item */
  function reword(item) {
    const submit = (/** @type {Values} */ { detail, fix }) => change(item, { detail: detail.trim() || null, fix });
    formDialog({ title: 'Reword this for the student', action: 'Save wording', submit, then: visit?.redraw },
      item.fix != null && field('Correction', input('fix', { value: item.fix })),
      field('What the student reads', textArea('detail', item.detail), 'Leave it blank for the usual words.'));
  }

  /** @param {Item} item */
  function controls(item) {
    const about = shortened(item.quote || item.detail, 40);
    const toggle = () => change(item, { hidden: !item.hidden }).then(visit?.redraw);
    return visit && can('write') && actions(
      actionButton(item.hidden ? 'Show again' : 'Hide', toggle, { tone: 'quiet', about }),
      !item.hidden && actionButton('Reword', () => reword(item), { tone: 'quiet', about }));
  }

  /** @param {Item[]} items */
  const shown = (items) => items.filter(({ hidden }) => !hidden);
  const errors = page.errors.flatMap(({ items }) => items);

  /** @param {Reader} reader */
  function feedbackCard(reader) {
    /** @param {Item[]} items */
    const list = (items) => rows(items.map((item) => [pointing(item.fix == null ? item.detail : correction(item), placesOf(item), reader), controls(item)]));
    /** @param {string} title @param {Item[]} items */
    const part = (title, items) => shown(items).length > 0 && [h('h3', {}, title), list(shown(items))];
    const all = [...page.strengths, ...page.next_steps, ...page.mended, ...errors, ...page.marks];
    const hidden = [...new Map(all.filter((item) => item.hidden).map((item) => [item.id, item])).values()];
    return card('Feedback for the student',
      part('Done well', page.strengths),
      part('To do next', page.next_steps),
      part('Mended since the last draft', page.mended),
      page.errors.map(({ title, items }) => shown(items).length > 0 && disclosure(`${title}: ${shown(items).flatMap(placesOf).length}`, list(shown(items)))),
      hidden.length > 0 && disclosure(`Hidden from the student: ${hidden.length}`, list(hidden)),
      !all.length && note('Nothing was found that is sure enough to say.'));
  }

  return { errors: shown(errors), marks: page.marks, controls, card: feedbackCard };
}
