// Who graded, deleted or changed what, for an administrator.
/** @import { Action, Page } from '../lib/types.js' */
import { get } from '../lib/api.js';
import { moment, shortened } from '../lib/format.js';
import { isChosenId } from '../lib/wording.js';
import { card, disclosure, table } from '../ui/blocks.js';

/** @type {Record<string, string>} */
const ACTIONS = {
  'PUT /v1/essays/{id}/ratings/{rater}': 'Gave a score', 'DELETE /v1/essays/{id}/ratings/{rater}': 'Withdrew a score',
  'PATCH /v1/essays/{id}': 'Changed an essay’s score or details', 'PATCH /v1/essays/{id}/feedback': 'Edited feedback',
  'DELETE /v1/essays/{id}': 'Deleted an essay', 'DELETE /v1/authors/{id}': 'Erased a student',
  'PUT /v1/prompts/{id}': 'Saved a prompt', 'DELETE /v1/prompts/{id}': 'Deleted a prompt', 'POST /v1/prompts/{id}/rescore': 'Scored the essays again',
  'POST /v1/prompts/{id}/acceptances': 'Accepted suggestions', 'DELETE /v1/prompts/{id}/acceptances/{acceptance}': 'Took accepted scores back',
  'POST /v1/prompts/{id}/scorers': 'Fitted a scorer', 'PUT /v1/prompts/{id}/scorer': 'Put a scorer in use',
  'POST /v1/batches': 'Uploaded a file', 'DELETE /v1/batches/{id}': 'Stopped or undid an upload',
  'POST /v1/review/dismiss': 'Took an essay off the queue', 'POST /v1/review/release': 'Skipped an essay', 'PATCH /v1/tenant': 'Changed the settings',
};

/** @param {string} actor */
const actorName = (actor) => (actor === 'open' ? 'Someone at this computer' : actor.replace(/^person:/, '').replace(/^(key|operator):/, 'The $1 '));

export async function actionsCard() {
  /** @type {Page<Action>} */
  const { items } = await get('/actions');
  const rows = items.map(({ at, actor, action, subject }) =>
    [moment(at), actorName(actor), ACTIONS[action] ?? 'Made another change', subject && isChosenId(subject) && shortened(subject, 40)]);
  return items.length > 0 && card('Who did what', disclosure('Show the latest changes', table('Changes', ['When', 'Who', 'What', 'To'], rows)));
}
