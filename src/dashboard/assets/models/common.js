// What the pages on first languages share.
/** @import { Model } from '../lib/types.js' */
import { moment, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { heading, tabs } from '../ui/blocks.js';

/** Names one version, where the name alone would mean the newest. @param {Pick<Model, 'name' | 'version'>} model */
export const reference = ({ name, version }) => `${name}@${version}`;

/** @param {Model} model */
export const modelName = ({ name, created_at: time }) => {
  if (time) return `${quoted(name)} of ${moment(time)}`;
  return name === 'default' ? 'the built-in model' : quoted(name);
};

/** @param {'languages' | 'models'} current */
export const languagesHeading = (current) => [
  heading({ title: 'First languages' }),
  tabs('First languages', [['languages', 'What each group does differently'], ['models', 'Models']].map(([key, name]) =>
    ({ target: href(key), name, current: key === current }))),
];
