/** @import { View } from '../lib/types.js' */
import { allPrompts, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { go, href } from '../lib/navigation.js';
import { heading } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { field, fieldRow, form, input, numberOrNull } from '../ui/forms.js';

function sourceEditor() {
  const list = h('div', { class: 'stack' });
  /** @type {Set<{name: HTMLInputElement, text: HTMLTextAreaElement}>} */
  const sources = new Set();
  const addButton = actionButton('Add another source', () => add('').focus());

  /** @param {string} suggestedName */
  function add(suggestedName) {
    const source = { name: h('input', { required: true, value: suggestedName }), text: h('textarea', { required: true, rows: 6 }) };
    const remove = actionButton('Remove this source', () => {
      sources.delete(source);
      group.remove();
      addButton.focus();
    });
    const group = h('fieldset', { class: 'form' }, h('legend', {}, 'Source passage'),
      field('Source name', source.name), field('Source text', source.text), h('div', { class: 'actions' }, remove));
    sources.add(source);
    list.append(group);
    return source.name;
  }

  add('reading');
  return {
    elements: [list, h('div', { class: 'actions' }, addButton)],
    passages: () => [...sources].map(({ name, text }) => ({ name: name.value.trim(), text: text.value })),
  };
}

/** @type {View} */
export async function newPromptView() {
  const editor = sourceEditor();

  /** @param {Record<string, string>} values */
  async function save({ id, title, instructions, lowest, highest }) {
    // The API would quietly make a new version of the other prompt.
    if ((await allPrompts()).some((prompt) => prompt.id === id)) throw new Error('A prompt already has that id. Choose another.');
    await send('PUT', path`/prompts/${id}`, {
      json: {
        title: title || null, instructions: instructions || null, sources: editor.passages(),
        score_min: numberOrNull(lowest), score_max: numberOrNull(highest),
      },
    });
    toast('The prompt is saved. Now add its essays.');
    go(href('uploads', null, { prompt: id }));
  }

  return [
    heading('Add a prompt', 'The question, and the passages that students read or heard before they wrote.'),
    h('div', { class: 'card' }, form('Save prompt', save,
      fieldRow(field('Title', input('title')), field('Prompt id', input('id', { required: true }), 'A short name, such as year9-rivers.')),
      field('Question', h('textarea', { name: 'instructions', rows: 2 }), 'An essay that repeats its wording is not counted as copying.'),
      fieldRow(
        field('Lowest score', input('lowest', { type: 'number', step: 'any', value: 1 })),
        field('Highest score', input('highest', { type: 'number', step: 'any', value: 5 }))),
      editor.elements)),
  ];
}
