// One version of a first-language model: how often it is right, and what it learned from.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Card, Model, Page, Tenant } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { matrix } from '../charts/matrix.js';
import { languageCaution } from '../essay/language.js';
import { get, path, remove, send } from '../lib/api.js';
import { capitalised, count, counted, language, listed, moment, percent, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can, currentTenant } from '../lib/session.js';
import { plainly } from '../lib/wording.js';
import { BUILT_IN_VERDICT, isBuiltIn, modelName, reference } from '../models/common.js';
import { backLink, badge, card, columns, facts, heading, lead, note, notice, stack, table } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';

const FEATURES_SHOWN = 6;

/** A key for statistics is not told small counts, so for it a count that is absent need not be 0. @param {Card['cross_validation']['confusions']} confusions @param {string} truth @param {string} guess */
const countIn = (confusions, truth, guess) => confusions[truth]?.[guess] ?? (can('read') ? 0 : null);

/** @param {Card} about */
function trainingCard({ data, licence, learned_from: learned, keeps_names: keepsNames }) {
  return card('What it learned from', facts(
    ['Writing', data ?? (learned?.selection && plainly(learned.selection)) ?? 'Not stated'],
    ['Essays used', learned && `${count(learned.essays)}, by ${counted(learned.authors, 'writer')}`],
    ['Sample essays', learned?.samples && 'Included. A language model wrote them'],
    ['Trained', learned?.trained_at && moment(learned.trained_at)],
    ['Licence', licence],
    ['Names of languages, countries and cities', keepsNames ? 'Used as clues' : 'Not used as clues']));
}

/** @param {Card} about */
const answersCard = ({ answers }) => answers?.length ? card('Surer answers are fewer',
  note('The model can be asked to answer only when it is sure enough.'),
  table('Answers', ['Asked to be sure', 'Answers', 'Is right'], answers.map((row) =>
    [row.precision, row.answered, row.right].map(percent)), { stacks: false })) : null;

/** @param {Card} about */
function languagesCard({ languages, top_features: features, cross_validation: { confusions } }) {
  const rows = Object.entries(languages).map(([label, texts]) => {
    const clues = (features[label] ?? []).filter((one) => !one.looks_like_topic).slice(0, FEATURES_SHOWN).map(({ feature }) => quoted(feature));
    const right = countIn(confusions, label, label);
    return [language(label), count(texts), percent(right == null || !confusions[label] ? null : right / texts), clues.join(' ')];
  });
  return card('Languages', note('How many of each language’s essays it recognises, and its strongest clues other than topics.'),
    table('Languages', ['Language', 'Essays', 'Recognised', 'Clues'], rows));
}

/** @param {Card} about @param {Model[]} models */
function comparisonCard({ comparison }, models) {
  const other = models.find((one) => reference(one) === comparison?.model);
  return comparison && card('Beside the model that was in use',
    note(`Both on the same ${counted(comparison.essays, 'essay')}, which neither had learned from.`),
    table('Comparison', ['Figure', other ? capitalised(modelName(other)) : 'The earlier one', 'This one'],
      [['Right answers', percent(comparison.other_accuracy), percent(comparison.accuracy)]], { stacks: false }));
}

/** @param {Visit} visit @param {Model} model */
function buttons(visit, model) {
  const name = modelName(model);
  async function use() {
    await send('PUT', '/default-model', { json: { name: reference(model) } });
    toast(`${capitalised(name)} is in use.`);
    await visit.redraw();
  }
  async function deleteModel() {
    await remove(path`/models/${reference(model)}`);
    visit.go(href('models'), { replace: true });
  }
  const askToUse = () => ({ title: 'Use this model?', body: `New essays will use ${name}.`, action: 'Use this model' });
  const askToDelete = () => ({ title: `Delete ${name}?`, body: 'This deletes 1 version of the model. Its estimates stay with their essays.', action: 'Delete model', tone: 'danger' });
  return can('admin') && !model.is_default && [
    model.created_at && actionButton('Delete', deleteModel, { tone: 'danger', ask: askToDelete }),
    actionButton('Use this model', use, { tone: 'primary', ask: askToUse }),
  ];
}

/** @param {Visit} visit */
export async function modelView(visit) {
  /** @type {[Model & {card: Card}, Page<Model>, Tenant]} */
  const [model, models, { smallest_cell: fewest }] = await Promise.all([get(path`/models/${visit.id}`), get('/models'), currentTenant()]);
  const about = model.card;
  const leftOut = Object.keys(about.left_out).map(language);
  const { accuracy, interval, essays, confusions } = about.cross_validation;
  return [
    heading({ title: capitalised(modelName(model)), back: backLink(href('models'), 'Models'), subtitle: model.is_default && badge('In use', 'good') }, buttons(visit, model)),
    isBuiltIn(model) && lead(BUILT_IN_VERDICT),
    lead(`Made to choose among its ${counted(model.languages.length, 'language')}, it is right for ${percent(accuracy)} of ${counted(essays, 'text')} that it had not seen `,
      `(likely ${interval.map(percent).join(' to ')}). `,
      about.held_out_prompts && `On topics that it had not seen, it is right for ${percent(about.held_out_prompts.accuracy)}. `,
      'Expect less on writing of another kind.'),
    model.precision != null && note(`It names a language only when it is ${percent(model.precision)} sure. Otherwise it lists candidates`,
      about.candidates ? `, which hold the writer’s language ${percent(about.candidates.hold_the_language)} of the time.` : '.',
      about.new_subjects && about.new_subjects.precision > model.precision && ' On a subject that it has seen little of, it must be surer, and may give only candidates.'),
    leftOut.length > 0 && notice('warning', `It does not know ${listed(leftOut)}.`, 'There were too few essays, or too few writers.'),
    languageCaution(),
    columns(
      stack(comparisonCard(about, models.items), trainingCard(about)),
      stack(answersCard(about), about.by_length.length > 0 && card('Longer texts are easier', note('The share of right answers, by the words read.'),
        barChart('Right answers by length', about.by_length.map((cut) => [counted(cut.words, 'word'), cut.accuracy]), percent, 1)))),
    languagesCard(about),
    Object.keys(confusions).length > 0 && card('Which it confuses', note('Rows are the true languages, and columns its answers. The boxed cells are right.'),
      matrix('Confusions', 'True language', model.languages, (truth, guess) => countIn(confusions, truth, guess),
        (label) => (language(label) === label ? label : `${language(label)} (${label})`), `Under ${fewest}`)),
  ];
}
