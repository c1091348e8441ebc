// The form for a new prompt, or for a change to one.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Prompt } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { allPrompts } from '../lib/lists.js';
import { find, hasStatus, path, request, send } from '../lib/api.js';
import { h, randomToken } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { draft } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { backLink, card, heading, note, notice } from '../ui/blocks.js';
import { entryList } from '../ui/entries.js';
import { actionButton, toast } from '../ui/feedback.js';
import { checkbox, field, fieldRow, form, input, numberInput, select, textArea, valuesOf } from '../ui/forms.js';
import { rubricCard } from './rubric.js';
import { formValues, promptFrom, sourcesFrom } from './values.js';

/** An ID that people can read in an export, and that no other prompt has. @param {string} title @param {string[]} taken */
function newId(title, taken) {
  const plain = title.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().match(/[a-z0-9]+/g)?.slice(0, 6).join('-').slice(0, 50) ?? 'prompt';
  return taken.includes(plain) ? `${plain}-${randomToken(2)}` : plain;
}

/** @param {Values} values */
const sourceList = (values) => entryList({ list: 'source', noun: 'source', values }, (name, number) => [
  field(`Name of source ${number}`, input(name('name'), { placeholder: 'Such as Reading or Lecture' })),
  field(`Text of source ${number}`, textArea(name('text'), '', { rows: 8, class: 'prose' })),
]);

/** @param {Values} values */
const pointList = (values) => entryList({ list: 'point', noun: 'key point', values }, (name, number) => [
  field(`Key point ${number}`, textArea(name('text'), '', { rows: 2 })),
  input(name('name'), { type: 'hidden' }),
]);

const reviewCard = () => card('Who decides the score',
  fieldRow(
    field('Raters for each essay', select('raters', [['1', 'One'], ['2', 'Two, averaged']])),
    field('Largest gap between two raters', numberInput('gap'), 'Beyond it, a third rater decides.'),
    field('Share checked at random (%)', numberInput('audit'), 'These essays show how well the scorer is doing.')),
  checkbox('blind', 'Grade blind', false, "Raters see neither the suggested score nor each other's."),
  checkbox('provisional', 'Suggest provisional scores', false, 'Until this prompt has a scorer of its own, essays get a rough score from general qualities of writing.'));

/** @param {Visit} visit */
export async function editorView(visit) {
  const stored = visit.id ? await request('GET', path`/prompts/${visit.id}`) : null;
  /** @type {Prompt | null} */
  const before = stored && JSON.parse(stored.text);
  const draftName = `prompt:${visit.id}`;
  const kept = draft(draftName);
  const values = kept.read() ?? { ...formValues(before), etag: stored?.headers.get('ETag') ?? '' };
  // In the form, so that a draft remembers what it was based on.
  const etag = input('etag', { type: 'hidden' });
  const [sources, points] = [sourceList(values), pointList(values)];
  const prompts = await allPrompts();
  let id = visit.id;

  async function suggest() {
    const typed = valuesOf(element);
    const json = { instructions: typed.instructions, sources: sourcesFrom(typed) };
    if (!json.sources.length) throw new Error('Key points are suggested from the sources. Add a source first.');
    const { key_points: suggested } = await send('POST', '/key-points/suggestions', { json, repeatable: true });
    const fresh = suggested.filter((/** @type {{text: string}} */ { text }) => !Object.values(valuesOf(element)).includes(text));
    for (const { text } of fresh) points.add({ text });
    toast(fresh.length ? `${counted(fresh.length, 'sentence')} added from the sources. Put them in your own words.` : 'There is nothing more to suggest.');
  }

  /** @param {Values} typed */
  async function submit(typed) {
    const json = promptFrom(typed, before);
    // Chosen once, so that a second try makes no second prompt.
    id ||= newId(typed.title, (await allPrompts()).map((prompt) => prompt.id));
    const route = path`/prompts/${id}`;
    /** @type {Prompt} */
    const saved = await send('PUT', route, { json, headers: typed.etag ? { 'If-Match': typed.etag } : {} }).catch(async (error) => {
      if (!hasStatus(error, 412)) throw error;
      const current = await find(route);
      if (!current) {
        etag.value = '';
        kept.write(valuesOf(element));
        throw new Error('Someone deleted this prompt while you were editing it. Save again to make it anew, without its essays.');
      }
      // After a lost reply, what stands in the way is this very change.
      if (JSON.stringify(promptFrom(formValues(current), current)) === JSON.stringify(promptFrom(typed, current))) return current;
      etag.value = '';
      kept.write(valuesOf(element));
      throw new Error('Someone changed this prompt while you were editing it. Save again to replace their changes, or discard yours to see theirs.');
    });
    const isNewVersion = before && saved.version !== before.version;
    toast(isNewVersion ? `Saved as version ${saved.version}. Essays that are here stay with the version they answered.` : 'The prompt is saved.');
  }

  function discard() {
    kept.write(null);
    visit.go(href('prompts', visit.id));
  }

  const askToDiscard = () => kept.read() && { title: 'Discard what you typed?', body: 'It has not been saved, and cannot be brought back.', action: 'Discard it', tone: 'danger' };
  const then = () => visit.go(href('prompts', id));
  const element = form({ action: 'Save prompt', submit, then, draft: draftName, values, beside: actionButton('Discard changes', discard, { ask: askToDiscard }) },
    card('The task',
      field('Title', input('title', { required: !before, 'data-start': !before })),
      field('Question', textArea('instructions', '', { rows: 5 }), 'As the students read it. Repeating its wording does not count as copying.')),
    card('Sources', note('What students read or heard before they wrote. Leave this empty for a task without sources.'), sources.element),
    card('Key points', note('What a good answer says, one idea each, in your own words. Every essay is checked for them.'), points.element),
    rubricCard(values, prompts.filter((prompt) => prompt.id !== visit.id)),
    reviewCard(),
    etag);
  points.buttons.append(actionButton('Suggest from the sources', suggest));

  return h('div', { class: 'narrow stack' },
    heading({ title: before ? 'Edit the prompt' : 'New prompt', back: backLink(href('prompts', visit.id), before ? promptName(before) : 'Prompts') }),
    kept.read() && notice('plain', 'Not saved yet.', 'This is what you last typed here.'),
    before && note('A change to the question, sources, key points, scale or traits makes a new version. Essays stay with the version that they answered.'),
    element);
}
