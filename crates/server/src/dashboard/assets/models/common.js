// What the pages on first languages share.
/** @import { Model } from '../lib/types.js' */
import { moment, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { heading, tabs } from '../ui/blocks.js';

/** Names one version, where the name alone would mean the newest. @param {Pick<Model, 'name' | 'version'>} model */
export const reference = ({ name, version }) => `${name}@${version}`;

/** @param {Model} model */
export const isBuiltIn = ({ name, created_at: time }) => name === 'default' && !time;

export const BUILT_IN_VERDICT = 'It learned from academic papers, and does little better than guessing on students’ essays. Train one on your own essays before you rely on it.';

/** @param {Model} model */
export function modelName(model) {
  if (isBuiltIn(model)) return 'the built-in model';
  return model.created_at ? `${quoted(model.name)} of ${moment(model.created_at)} (${model.version.slice(0, 4)})` : quoted(model.name);
}

/** @param {'languages' | 'models'} current */
export const languagesHeading = (current) => [
  heading({ title: 'First languages' }),
  tabs('First languages', [['languages', 'What each group does differently'], ['models', 'Models']].map(([key, name]) =>
    ({ target: href(key), name, current: key === current }))),
];
