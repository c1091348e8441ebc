// The prompts and the classes, as people tell them apart.
/** @import { ClassCount, PromptEntry } from './types.js' */
import { get, getAll } from './api.js';

/** Those that share a title have their ID after it. @returns {Promise<PromptEntry[]>} */
export async function allPrompts() {
  /** @type {PromptEntry[]} */
  const prompts = await getAll('/prompts');
  const byTitle = Map.groupBy(prompts, ({ title }) => title?.trim().toLowerCase());
  const isShared = (/** @type {string | null} */ title) => title && Number(byTitle.get(title.trim().toLowerCase())?.length) > 1;
  return prompts.map((prompt) => (isShared(prompt.title) ? { ...prompt, title: `${prompt.title} (${prompt.id})` } : prompt));
}

/** @param {string | null} [prompt] @returns {Promise<ClassCount[]>} */
export const classesOf = async (prompt) => (await get('/classes', { prompt })).items;

/** The class that is meant, whatever case it was typed in. @param {string} typed */
export async function classNamed(typed) {
  const wanted = typed.trim();
  const names = wanted ? (await classesOf()).map(({ group }) => group) : [];
  return names.includes(wanted) ? wanted : names.find((name) => name?.toLowerCase() === wanted.toLowerCase()) ?? wanted;
}
