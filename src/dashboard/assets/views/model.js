/** @import { Card, Model, View } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { matrix } from '../charts/matrix.js';
import { languageCaution } from '../essay/language.js';
import { can, get, path, send } from '../lib/api.js';
import { count, counted, decimal, language, percent } from '../lib/format.js';
import { refresh } from '../lib/navigation.js';
import { badge, card, columns, facts, heading, note, table, tiles } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';

/** @param {Card} about */
function trainingFacts(about) {
  const leftOut = Object.entries(about.left_out).map(([label, texts]) => `${language(label)} (${texts})`);
  return card('What it learned from', facts(
    ['Data', about.data ?? 'Not stated'],
    ['Licence', about.licence ?? 'Not stated'],
    ['Predicts', about.label === 'l1' ? 'First language' : about.label],
    ['Recipe', `${about.recipe}, with ${counted(about.features, 'feature')}`],
    ['Adaptation', about.adaptation ?? 'None'],
    ['Proper names', about.keeps_names ? 'Kept' : 'Left out'],
    ['Too few texts', leftOut.join(', ') || 'None']));
}

/** @param {Card} about */
function languagesCard({ languages, top_features: features, cross_validation: { confusions } }) {
  const rows = Object.entries(languages).map(([label, texts]) => {
    const predictions = confusions[label] ?? {};
    const total = Object.values(predictions).reduce((sum, n) => sum + n, 0);
    const strongest = (features[label] ?? []).slice(0, 6).map((one) => `“${one.feature}”${one.looks_like_topic ? '†' : ''}`);
    return [language(label), count(texts), percent(total ? (predictions[label] ?? 0) / total : null), strongest.join(' ')];
  });
  return card('Languages', table('Languages', ['Language', 'Texts', 'Recall', 'Strongest features'], rows, true),
    note("† Looks like a topic, not a habit of the writer's language."));
}

/** @type {View} */
export async function modelView({ id }) {
  /** @type {Model & {card: Card}} */
  const model = await get(path`/models/${id}`);
  const about = model.card;
  const { accuracy, interval, mean_recall: recall, essays, confusions } = about.cross_validation;

  async function makeDefault() {
    await send('PUT', '/default-model', { json: { name: model.name } });
    toast(`The default model is now “${model.name}”.`);
    refresh();
  }

  return [
    heading(`Model card: ${model.name}`, [`Version ${model.version} `, model.is_default && badge('In use', 'good')],
      can('admin') && !model.is_default && actionButton('Make default', makeDefault, { confirm: 'New essays will use this model.' })),
    languageCaution(),
    tiles(
      ['Accuracy', percent(accuracy), `95% interval ${interval.map(percent).join(' to ')}`],
      ['Mean recall', percent(recall), `over ${counted(model.languages.length, 'language')}`],
      ['On unseen prompts', about.held_out_prompts ? percent(about.held_out_prompts.accuracy) : 'Not measured'],
      ['Calibration error', decimal(about.calibration_error), 'Lower is better']),
    columns(
      trainingFacts(about),
      card('Accuracy by length',
        note(`Cross-validated on ${counted(essays, 'text')}, without abstaining. Expect less on writing of another kind.`),
        barChart('Accuracy by length', about.by_length.map((cut) => [counted(cut.words, 'word'), cut.accuracy]), percent, 1))),
    languagesCard(about),
    card('Confusions', note('Rows are true languages and columns predicted ones. Boxed cells are right.'),
      matrix('Confusions', 'True', Object.keys(confusions), (truth, guess) => confusions[truth][guess] ?? 0,
        (label) => (language(label) === label ? label : `${language(label)} (${label})`))),
  ];
}
