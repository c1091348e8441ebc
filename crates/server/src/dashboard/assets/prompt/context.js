// What the tabs of a prompt's page share: its counts, and the choice of version.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { PromptEntry, VersionCount } from '../lib/types.js' */
/** @typedef {{visit: Visit, prompt: PromptEntry, counts: VersionCount[]}} Context */
/** @typedef {(context: Context) => Promise<import('../lib/dom.js').Child>} Tab */
import { get, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, counted, sum } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { emptyState, linkButton, note, paragraph, stack } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';
import { checkbox, choice, valuesOf } from '../ui/forms.js';

const SAME_SCALE = 'same-scale';

/** @param {VersionCount[]} counts @param {number} [version] */
export const essaysIn = (counts, version) =>
  sum(counts.filter((count) => version == null || count.prompt_version === version).map(({ essays }) => essays));

/** @param {VersionCount[]} counts */
export const scoredIn = (counts) => sum(counts.map(({ scored }) => scored));

/** Accepted suggestions too. @param {{scored: number, accepted: number}[]} counts */
export const gradedIn = (counts) => sum(counts.map(({ scored, accepted }) => scored + accepted));

/** @param {VersionCount[]} counts */
export const hasOnlySamples = (counts) => counts.length > 0 && counts.every(({ essays, samples }) => essays === samples);

/** As they are now, for one prompt or for all. @param {string | null} prompt */
export async function countsOf(prompt) {
  /** @type {{versions: VersionCount[]}} */
  const { versions } = await get('/summary');
  return versions.filter((count) => !prompt || count.prompt === prompt);
}

/** @param {Context} context */
export const noEssays = ({ prompt }) => emptyState({ title: 'No essays yet' },
  can('write') ? 'Upload your class’s essays, or paste one to see how it is marked.' : 'This page fills once essays are uploaded.',
  can('write') && [
    linkButton(href('upload', null, { prompt: prompt.id }), 'Upload essays', 'primary'),
    linkButton(href('score', null, { prompt: prompt.id }), 'Paste one essay'),
  ]);

/**
 * Starts on all the versions where a tab can join them, and else on the one with the most essays.
 * @param {Context} context @param {{canJoin: boolean}} options
 */
export function versionChoice({ visit, counts }, { canJoin }) {
  const versions = [...new Set(counts.map((count) => Number(count.prompt_version)))];
  const largest = versions.toSorted((a, b) => essaysIn(counts, b) - essaysIn(counts, a))[0];
  const options = versions.map((version) => [String(version), `Version ${version} (${counted(essaysIn(counts, version), 'essay')})`]);
  const isJoinable = canJoin && versions.length > 1;
  if (isJoinable) options.unshift([SAME_SCALE, 'All versions on the same scale']);
  const asked = options.find(([value]) => value === visit.query.get('version'))?.[0];
  const chosen = asked ?? (isJoinable ? SAME_SCALE : String(largest));
  return {
    control: versions.length > 1 && choice(visit, 'Essays of', 'version', options, chosen),
    query: chosen === SAME_SCALE ? { version: largest, versions: 'same_scale' } : { version: chosen },
  };
}

/**
 * A prompt with more essays than a tab can count at once starts on its newest.
 * @param {Context} context @param {number} most
 */
export function newestChoice({ visit, counts }, most) {
  const isOffered = can('read') && essaysIn(counts) > most;
  const chosen = visit.query.get('counted') === 'all' ? 'all' : 'newest';
  return {
    control: isOffered && choice(visit, 'Count', 'counted', [['newest', `The newest ${count(most)} essays`], ['all', 'All essays (slower)']], chosen),
    newest: isOffered && chosen === 'newest' ? most : null,
  };
}

/** @param {Context} context @param {number} shown @param {number | null} [newest] */
export function leftOutNote({ counts }, shown, newest) {
  const total = essaysIn(counts);
  if (shown === newest) return note(`This shows the newest ${count(shown)} of ${counted(total, 'essay')}.`);
  return shown < total && note(`This shows ${shown} of ${counted(total, 'essay')}. The others answered another version of the prompt, or were analysed by another release.`);
}

/** @param {...import('../lib/dom.js').Child} controls */
export const choices = (...controls) => h('div', { class: 'choices' }, controls);

/** @param {Context} context @param {string} label */
export function rescoreButton({ visit, prompt, counts }, label) {
  const total = essaysIn(counts);
  const older = total - essaysIn(counts, prompt.version);
  const move = checkbox('move', `Also move ${counted(older, 'essay')} from an earlier version to version ${prompt.version}`, false,
    'Their writers may not have seen its question and sources. An essay that is graded on another scale stays.');
  const body = stack(
    paragraph(`The marks${prompt.scorer == null ? '' : ' and suggested scores'} of ${counted(total, 'essay')} are made afresh. Final scores stay.`),
    older > 0 && move);
  async function rescore() {
    const batch = await send('POST', path`/prompts/${prompt.id}/rescore`, { query: { keep_versions: !valuesOf(move).move } });
    visit.go(href('uploads', batch.id));
  }
  return can('write') && total > 0 && actionButton(label, rescore, { ask: () => ({ title: `${label}?`, body, action: label }) });
}
