/** @import { Essay, NativeLanguage } from '../lib/types.js' */
import { barChart } from '../charts/bars.js';
import { language, percent } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { card, facts, link, note, notice } from '../ui/blocks.js';

export const languageCaution = () =>
  notice('warning', 'For research only.', 'An estimated first language never affects a score, and must not be used for decisions about a person.');

const eitherOf = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Empty where the model had nothing to say. @param {NativeLanguage} prediction */
const verdict = ({ language: label, candidates = [] }) => (label ? language(label) : eitherOf.format(candidates.map(language)));

/** @param {NativeLanguage} prediction */
function likeliest({ probabilities }) {
  const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]).slice(0, 4);
  return barChart('Likeliest first languages', ranked.map(([label, chance]) => [language(label), chance]), percent, 1);
}

/** @param {Essay} essay */
export function languageCard({ l1, native_language: prediction }) {
  const estimate = prediction && verdict(prediction);
  return Boolean(l1 || estimate) && card('First language',
    facts(['Declared', l1 ? language(l1) : null], [prediction?.language ? 'Estimated' : 'Not sure, but probably', estimate || null]),
    prediction && estimate !== '' && [
      likeliest(prediction), languageCaution(),
      note(link(href('models', `${prediction.model}@${prediction.version}`), 'About the model that was used')),
    ]);
}
