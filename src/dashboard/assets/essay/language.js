/** @import { Essay, NativeLanguage } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { language, percent, words } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { card, facts, link, note, notice } from '../ui/blocks.js';

/** @type {Record<string, string>} */
const ABSTENTIONS = {
  too_short: 'the essay is too short',
  not_english: 'the essay does not read as English',
  unlike_training_text: 'the essay is unlike the text that the model learned from',
  unsure: 'no language stands out',
};

export const languageCaution = () =>
  notice('For research only', 'A predicted first language never feeds a score, and must not be used for decisions about a person.');

/** @param {NativeLanguage | null} prediction */
function verdict(prediction) {
  if (!prediction) return 'No prediction was made.';
  if (prediction.language) return language(prediction.language);
  const reason = prediction.abstained ?? 'unsure';
  return `The model abstained: ${ABSTENTIONS[reason] ?? words(reason)}.`;
}

/** @param {NativeLanguage} prediction */
function likeliest({ probabilities }) {
  const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]).slice(0, 4);
  return barChart('Likeliest first languages', ranked.map(([label, chance]) => [language(label), chance]), percent, 1);
}

/** @param {Essay} essay @param {string} [advice] The advisory that came with an abstention. */
export function languageCard({ l1, native_language: prediction }, advice) {
  return card('First language',
    facts(['Declared', l1 ? language(l1) : 'Not declared'], ['Predicted', verdict(prediction)]),
    prediction?.language ? likeliest(prediction) : advice && note(advice),
    languageCaution(),
    prediction && note(link(href('models', prediction.model), `Read the card of the model “${prediction.model}”`)));
}
