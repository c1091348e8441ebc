// Home's offer to train a first-language model, once there are enough essays and until there is one.
/** @import { LanguageReadiness, Model, Page } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { counted, language, listed } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { link, notice } from '../ui/blocks.js';

export async function trainingOffer() {
  /** @type {[LanguageReadiness, Page<Model>]} */
  const [readiness, { items: models }] = await Promise.all([get('/languages/readiness'), get('/models')]);
  return readiness.can_train && models.every((model) => !model.created_at) && notice('plain',
    'You have enough essays to train a first-language model.',
    `It would learn ${listed(readiness.languages.map(language))} from ${counted(readiness.essays, 'essay')}. `,
    readiness.too_few.length > 0 && `There are too few for ${listed(readiness.too_few.map(language))}. `,
    link(href('models'), 'Train a model'));
}
