// Uploads and re-analyses, in words.
/** @import { Batch } from '../lib/types.js' */
import { isPending } from '../lib/api.js';
import { count, counted, listed } from '../lib/format.js';
import { badge } from '../ui/blocks.js';

/** @param {Batch} batch */
export const batchName = ({ name, kind }) => name ?? (kind === 'rescore' ? 'Essays analysed again' : 'Upload without a name');

/** @param {Batch} batch */
export function batchBadge(batch) {
  if (batch.undone) return badge('Undone');
  if (isPending(batch)) return badge('Running', 'warning');
  if (batch.status !== 'done') return badge('Stopped');
  return batch.failed ? badge(batch.succeeded ? 'Done, with failures' : 'Failed', 'bad') : badge('Done', 'good');
}

/** @param {Batch} batch */
export function batchOutcome(batch) {
  const { kind, total, succeeded, failed, created, updated, unchanged, repeated, unanswered } = batch;
  if (isPending(batch)) return `${count(succeeded + failed)} of ${count(total)} done.`;
  const isItemised = kind !== 'rescore' && created + updated + unchanged + repeated > 0;
  const successes = isItemised
    ? [created && `${counted(created, 'essay')} added`, updated && `${counted(updated, 'essay')} updated`, unchanged && `${count(unchanged)} unchanged`, repeated && `${counted(repeated, 'repeat')} found`]
    : [`${counted(succeeded, 'essay')} ${kind === 'rescore' ? 'analysed again' : 'stored'}`];
  const parts = [...successes, unanswered && `${count(unanswered)} without an answer`, failed && `${count(failed)} failed`,
    batch.kept_on_scale && `${count(batch.kept_on_scale)} left on the scale of their grades`,
    total > succeeded + failed && `${count(total - succeeded - failed)} dropped when it was stopped`];
  return `${listed(parts.filter((part) => typeof part === 'string'))}.`;
}
