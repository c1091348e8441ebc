/** @import { Model, Page, PromptEntry, Training, View } from '../lib/types.js' */
import { languageCaution } from '../essay/language.js';
import { allPrompts, can, get, path, poll, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { percent, words } from '../lib/format.js';
import { go, href, refresh } from '../lib/navigation.js';
import { badge, card, heading, link, note, table } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { field, fieldRow, form, input, promptOptions, select } from '../ui/forms.js';

/** @param {PromptEntry[]} prompts @param {AbortSignal} signal */
function trainingCard(prompts, signal) {
  const status = h('p', { role: 'status' });
  const bar = h('progress', { 'aria-label': 'Training', hidden: true });

  /** @param {Record<string, string>} values */
  async function train({ name, prompt, group }) {
    /** @type {Training} */
    let job = await send('POST', '/models', { json: { name, target: { prompt: prompt || null, group: group || null } } });
    bar.hidden = false;
    try {
      for await (job of poll(path`/trainings/${job.id}`, signal)) fill(status, `${words(job.status)}. Training goes on if you leave.`);
    } finally {
      bar.hidden = true;
      fill(status);
    }
    if (job.status === 'failed') throw new Error(job.error ?? 'The training failed.');
    if (!signal.aborted) go(href('models', job.name));
  }

  return card('Train a model', note('It learns from stored essays that declare a first language.'),
    form('Train', train,
      fieldRow(
        field('Model name', input('name', { required: true }), 'A name in use gets a new version.'),
        field('Prompt', select('prompt', [['', 'All prompts'], ...promptOptions(prompts)])),
        field('Group', input('group'), 'All, if blank.')),
      bar, status));
}

async function rollBack() {
  toast(`The default model is now “${(await send('DELETE', '/default-model')).name}”.`);
  refresh();
}

/** @type {View} */
export async function modelsView({ signal }) {
  /** @type {[Page<Model>, PromptEntry[]]} */
  const [models, prompts] = await Promise.all([get('/models'), allPrompts()]);
  const rows = models.items.map((model) => [
    [link(href('models', model.name), model.name), ' ', model.is_default && badge('In use', 'good')],
    model.version, model.languages.length, percent(model.accuracy), model.data ?? 'not stated',
  ]);
  return [
    heading('Models', 'What each first-language model learned from, and how often it is right.',
      can('admin') && actionButton('Roll back the default', rollBack, { confirm: 'New essays will use the model that was the default before.' })),
    languageCaution(),
    card('Model cards', table('Models', ['Model', 'Version', 'Languages', 'Accuracy', 'Training data'], rows, true)),
    can('write') && trainingCard(prompts, signal),
  ];
}
