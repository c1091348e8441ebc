// One pasted essay, marked at once.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Essay, PromptEntry } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { allPrompts } from '../lib/lists.js';
import { errorsOnly } from '../essay/feedback-editor.js';
import { essayFigures } from '../essay/figures.js';
import { promptOf, workspace } from '../essay/workspace.js';
import { ApiError, get, path, remove, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { href } from '../lib/navigation.js';
import { draft, tokenFor } from '../lib/session.js';
import { emptyState, heading, link, linkButton, note, stack } from '../ui/blocks.js';
import { checkbox, field, fieldRow, form, input, promptOptions, select, textArea } from '../ui/forms.js';

/** @param {Values} values @returns {Promise<Essay>} */
async function post({ text, prompt, keep, author, group }) {
  const details = { author: author.trim() || null, group: group.trim() || null };
  // The same essay gets the same id, so that a second press or a lost reply stores nothing twice.
  const id = `pasted-${tokenFor([text, prompt])}`;
  const store = () => send('POST', '/essays', { query: { evidence: true }, json: { text, prompt, ...(keep ? { id, ...details } : { store: false }) }, repeatable: true });
  return store().catch(async (error) => {
    if (!(error instanceof ApiError && error.code === 'conflict')) throw error;
    // Its student or class was corrected.
    const { items, score } = await get(path`/essays/${id}/ratings`);
    if (items.length || score != null) throw new Error('This essay is kept under another name or class, and has a score. Open it to change its class, or delete it first.');
    await remove(path`/essays/${id}`);
    return store();
  });
}

/** @param {Visit} visit */
export async function scoreView(visit) {
  /** @type {PromptEntry[]} */
  const prompts = await allPrompts();
  const title = heading({ title: 'Try an essay', subtitle: 'Paste one essay to see it marked. It is stored only if you ask.' });
  if (!prompts.length) {
    return [title, emptyState({ title: 'First, a prompt' }, 'An essay is marked against its question and sources.', linkButton(href('new-prompt'), 'Write a prompt', 'primary'))];
  }
  const result = stack();

  /** @param {Values} values */
  async function submit(values) {
    const essay = { ...await post(values), text: values.text };
    const head = h('h2', { tabindex: -1 }, 'Result');
    fill(result,
      h('div', {}, head, note(values.keep ? ['This essay is kept. ', link(href('essays', essay.id), 'Open it to give a score')] : 'This essay was not stored.')),
      workspace({ essay, prompt: await promptOf(essay), editor: await errorsOnly(values.text, values.prompt), isStored: Boolean(values.keep) }),
      essayFigures(essay));
    // Someone who has typed on in the meantime keeps her place.
    if (document.activeElement?.matches('textarea, input')) return;
    head.focus({ preventScroll: true });
    head.scrollIntoView();
  }

  const asked = visit.query.get('prompt');
  const chooser = select('prompt', [['', 'Choose a prompt'], ...promptOptions(prompts)], asked);
  chooser.required = true;
  chooser.addEventListener('change', () => visit.note({ prompt: chooser.value }));
  if (asked) draft('pasted').write({ ...draft('pasted').read(), prompt: asked });
  return [
    title,
    h('div', { class: 'card on-screen' }, form({ action: 'Score essay', submit, draft: 'pasted', keepsDraft: true },
      field('Prompt', chooser),
      field('Essay text', textArea('text', '', { rows: 10, required: true, class: 'prose' })),
      checkbox('keep', 'Keep it with the stored essays'),
      h('div', { class: 'if-ticked' }, fieldRow(field('Student', input('author')), field('Class', input('group')))))),
    result,
  ];
}
