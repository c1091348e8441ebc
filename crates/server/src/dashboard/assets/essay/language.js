/** @import { Essay, NativeLanguage } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { language, percent } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { card, facts, link, note, notice } from '../ui/blocks.js';

/** @type {Record<string, string>} */
const ABSTENTIONS = {
  too_short: 'the essay is too short',
  not_english: 'the essay does not read as English',
  unlike_training_text: 'the essay is unlike those that the model learned from',
  other_language: 'it seems to be none of the languages that the model knows',
  unsure: 'no language stands out',
};

export const languageCaution = () =>
  notice('warning', 'For research only.', 'An estimated first language never affects a score, and must not be used for decisions about a person.');

/** @param {NativeLanguage} prediction */
function verdict({ language: label, abstained }) {
  return label ? language(label) : `No answer: ${ABSTENTIONS[abstained ?? ''] ?? ABSTENTIONS.unsure}.`;
}

/** @param {NativeLanguage} prediction */
function likeliest({ probabilities }) {
  const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]).slice(0, 4);
  return barChart('Likeliest first languages', ranked.map(([label, chance]) => [language(label), chance]), percent, 1);
}

/** @param {Essay} essay */
export function languageCard({ l1, native_language: prediction }) {
  return (l1 || prediction) && card('First language',
    facts(['Declared', l1 ? language(l1) : 'Not declared'], ['Estimated', prediction && verdict(prediction)]),
    prediction?.language && [likeliest(prediction), languageCaution()],
    prediction && note(link(href('models', `${prediction.model}@${prediction.version}`), 'About the model that was used')));
}
