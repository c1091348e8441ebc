// The models that estimate a first language: which is in use, the others, and training.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Model, Page, PromptEntry, Tenant, Training } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { allPrompts, classNamed } from '../lib/lists.js';
import { languageCaution } from '../essay/language.js';
import { follow, get, isPending, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { capitalised, count, moment, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can, currentTenant } from '../lib/session.js';
import { plainly } from '../lib/wording.js';
import { BUILT_IN_VERDICT, isBuiltIn, languagesHeading, modelName, reference } from '../models/common.js';
import { actions, badge, card, lead, link, note, notice, paragraph, table } from '../ui/blocks.js';
import { actionButton, showFailure, toast } from '../ui/feedback.js';
import { field, fieldRow, form, input, promptOptions, select } from '../ui/forms.js';

const RECENT_TRAININGS = 5;

/** @param {Visit} visit @param {Model[]} models */
function rollBack(visit, models) {
  const previous = models.find((model) => model.is_previous_default);
  if (!previous) return note('No model was in use before this one, so there is none to roll back to.');
  const name = modelName(previous);
  async function act() {
    /** @returns {Promise<Model[]>} */
    const current = async () => (await get('/models')).items;
    const standing = (/** @type {Model[]} */ all) => all.filter((model) => model.is_default || model.is_previous_default).map((model) => [reference(model), model.is_default]).join();
    const isStale = standing(await current()) !== standing(models);
    if (!isStale) await send('DELETE', '/default-model');
    const inUse = (await current()).find((model) => model.is_default);
    await visit.redraw();
    if (isStale) throw new Error('Someone changed the model in use while this page was open, so nothing was rolled back.');
    if (inUse) toast(`${capitalised(modelName(inUse))} is in use.`);
  }
  return actions(actionButton(`Roll back to ${name}`, act, { ask: () => ({ title: 'Roll back?', body: `New essays will use ${name}.`, action: 'Roll back' }) }));
}

/** @param {Visit} visit @param {Training} job */
function trainingRow({ signal, redraw }, job) {
  if (isPending(job)) follow(() => get(path`/trainings/${job.id}`), signal).then((ended) => ended && redraw(), showFailure);
  return h('li', { class: 'point' },
    h('h3', {}, `${quoted(job.name)}, started ${moment(job.created_at)}`),
    isPending(job) && [h('progress', { 'aria-label': 'Training' }), note('Training goes on if you leave.')],
    job.status === 'failed' && paragraph(badge('Failed', 'bad'), ' ', plainly(job.error ?? 'No reason is known')),
    job.version && paragraph(badge('Done', 'good'), ' ', link(href('models', reference({ name: job.name, version: job.version })), 'See how well it does')));
}

/** @param {Visit} visit @param {PromptEntry[]} prompts */
function trainingForm(visit, prompts) {
  /** A name becomes that of a file, so it loses its accents and spaces. @param {Values} values */
  async function submit({ name, prompt, group }) {
    const plain = name.trim().normalize('NFKD').replace(/\p{M}/gu, '').replace(/[^\p{L}\p{N}_]+/gu, '-');
    await send('POST', '/models', { json: { name: plain, target: { prompt: prompt || null, group: await classNamed(group) || null } } });
  }
  return [
    note('It learns from stored essays that declare a first language, and needs at least ten for each language. It is not used until you say so.'),
    form({ action: 'Train', submit, then: visit.redraw, draft: 'training' }, fieldRow(
      field('Model name', input('name', { required: true }), 'A name that is taken gets a new version.'),
      field('Essays to the prompt', select('prompt', [['', 'All prompts'], ...promptOptions(prompts)])),
      field('Of the class', input('group'), 'All, if blank.'))),
  ];
}

/** @param {Visit} visit */
export async function modelsView(visit) {
  /** @type {[Page<Model>, PromptEntry[], Tenant, Page<Training> | null]} */
  const [{ items: models }, prompts, tenant, trainings] = await Promise.all([
    get('/models'), allPrompts(), currentTenant({ fresh: true }), can('read') ? get('/trainings') : null,
  ]);
  const isOn = tenant.settings.native_language;
  const inUse = models.find((model) => model.is_default);
  const jobs = trainings?.items.filter((job, index) => index < RECENT_TRAININGS || isPending(job)) ?? [];
  const rows = models.map((model) => [
    [link(href('models', reference(model)), capitalised(modelName(model))), ' ', model.is_default && badge('In use', 'good')],
    count(model.languages.length),
  ]);
  return [
    languagesHeading('models'),
    isOn ? languageCaution() : notice('plain', 'First languages are switched off.', 'None is estimated, and no model can be trained. ',
      can('admin') && link(href('settings'), 'Switch them on in the settings')),
    h('section', { class: 'card' },
      isOn && inUse && lead(`New essays are read by ${modelName(inUse)}. `, isBuiltIn(inUse) && BUILT_IN_VERDICT),
      note('A model’s own page says how often it is right, and compares it with the one before on the same essays.'),
      table('Models', ['Model', 'Languages'], rows),
      can('admin') && rollBack(visit, models)),
    jobs.length > 0 && card('Recent training', h('ul', { class: 'rows' }, jobs.map((job) => trainingRow(visit, job)))),
    isOn && can('write') && card('Train a model', trainingForm(visit, prompts)),
  ];
}
