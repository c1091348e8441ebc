/** @import { Essay, View } from '../lib/types.js' */
import { essayReport, promptOf } from '../essay/report.js';
import { allPrompts, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { href } from '../lib/navigation.js';
import { heading, link, note } from '../ui/blocks.js';
import { checkbox, field, fieldRow, form, input, promptOptions, select } from '../ui/forms.js';

/** @type {View} */
export async function scoreView({ query }) {
  const prompts = [...promptOptions(await allPrompts()), ['', 'No prompt: first language only']];
  const result = h('div', { id: 'result', class: 'stack' });
  const details = fieldRow(field('Essay id', input('id'), 'Made up for you if blank.'), field('Author', input('author')), field('Group', input('group')));
  details.hidden = true;
  const keep = checkbox('keep', 'Keep it with the stored essays');
  keep.addEventListener('change', () => details.toggleAttribute('hidden'));

  /** @param {Record<string, string>} values */
  async function score({ text, prompt, keep: kept, id, author, group }) {
    fill(result);
    const extras = kept ? { id: id || null, author: author || null, group: group || null } : {};
    const json = { text, prompt: prompt || null, store: Boolean(kept), ...extras };
    /** @type {Essay} */
    const essay = await send('POST', '/essays', { query: { evidence: true }, json });
    const title = h('h2', { tabindex: -1 }, 'Result');
    fill(result,
      h('div', {}, title, note(kept ? ['Kept as ', link(href('essays', essay.id), essay.id), '.'] : 'This essay was not stored.')),
      essayReport({ ...essay, text }, await promptOf(essay)));
    title.focus({ preventScroll: true });
    title.scrollIntoView();
  }

  return [
    heading('Score an essay', 'See how it uses its sources. Nothing is stored unless you ask.'),
    h('div', { class: 'card' }, form('Score essay', score,
      field('Prompt', select('prompt', prompts, query.get('prompt'))),
      field('Essay text', h('textarea', { name: 'text', rows: 11, required: true, class: 'prose', placeholder: 'Paste the essay here' })),
      keep, details)),
    result,
  ];
}
