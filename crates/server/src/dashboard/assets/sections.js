// Every page, by the first part of its address. `index` draws it without an id, and `item` with one.
/** @import { View } from './lib/navigation.js' */
/** @import { Scope } from './lib/types.js' */
import { can, isRater, seesAll } from './lib/session.js';
import { editorView } from './prompt/editor.js';
import { batchView } from './views/batch.js';
import { deskView } from './views/desk.js';
import { essayView } from './views/essay.js';
import { essaysView } from './views/essays.js';
import { classFeedbackView, feedbackView } from './views/feedback.js';
import { homeView } from './views/home.js';
import { languagesView } from './views/languages.js';
import { modelView } from './views/model.js';
import { modelsView } from './views/models.js';
import { pairView } from './views/pair.js';
import { promptView } from './views/prompt.js';
import { promptsView } from './views/prompts.js';
import { queueView } from './views/queue.js';
import { scoreView } from './views/score.js';
import { settingsView } from './views/settings.js';
import { uploadView } from './views/upload.js';
import { uploadsView } from './views/uploads.js';

/**
 * Those with a `name` stand in the main menu, and the others belong `under` one of them.
 * @typedef {{key: string, name?: string, under?: string, scope: Scope, needsAll?: boolean, index?: View, item?: View}} Section
 */

/** @param {Section} section */
export const mayOpen = ({ key, scope, needsAll }) => (isRater() ? ['', 'grade', 'settings'].includes(key) : can(scope) && (!needsAll || seesAll()));

/** @type {Section[]} */
export const SECTIONS = [
  { key: '', name: 'Home', scope: 'stats', index: homeView },
  { key: 'grade', name: 'Grade', scope: 'read', index: queueView, item: deskView },
  { key: 'prompts', name: 'Prompts', scope: 'stats', index: promptsView, item: promptView },
  { key: 'new-prompt', under: 'prompts', scope: 'write', index: editorView },
  { key: 'edit-prompt', under: 'prompts', scope: 'write', item: editorView },
  { key: 'essays', name: 'Essays', scope: 'read', index: essaysView, item: essayView },
  { key: 'score', under: 'essays', scope: 'write', index: scoreView },
  { key: 'feedback', under: 'essays', scope: 'read', index: classFeedbackView, item: feedbackView },
  { key: 'pair', under: 'essays', scope: 'read', item: pairView },
  { key: 'uploads', name: 'Uploads', scope: 'read', index: uploadsView, item: batchView },
  { key: 'upload', under: 'uploads', scope: 'write', index: uploadView },
  { key: 'languages', name: 'Languages', scope: 'stats', needsAll: true, index: languagesView },
  { key: 'models', under: 'languages', scope: 'stats', needsAll: true, index: modelsView, item: modelView },
  { key: 'settings', scope: 'stats', index: settingsView },
];
