// The parts of the API's answers that the dashboard reads. /openapi.json is the reference.

/** @typedef {number | null | undefined} Figure Null where undefined or suppressed. */
/** @typedef {'stats' | 'read' | 'write' | 'admin'} Scope */
/** @typedef {{name: string, scope: Scope, open: boolean}} Tenant */
/**
 * @template T
 * @typedef {{items: T[], next_cursor: string | null}} Page
 */

/** @typedef {{name: string, text: string}} Passage */
/** @typedef {{id: string, version: number, title: string | null, source_names: string[], scorer: Figure}} PromptEntry */
/**
 * @typedef {{id: string, version: number, title: string | null, instructions: string | null, sources: Passage[],
 *   score_min: Figure, score_max: Figure}} Prompt
 */

/** @typedef {{start: number, end: number}} Span In code points. */
/** @typedef {Span & {name: string}} SourceSpan */
/** @typedef {{essay: Span, source: SourceSpan | null, kind: string}} Match */
/** @typedef {{clauses: Match[], copied: Match[], missed: SourceSpan[]}} SimilarityEvidence */
/** @typedef {Record<string, Figure>} Measures */
/** @typedef {{model: string, language: string | null, abstained: string | null, probabilities: Record<string, number>}} NativeLanguage */
/**
 * @typedef {object} Essay
 * @property {string} id
 * @property {string | null} prompt
 * @property {Figure} prompt_version
 * @property {string | null} author
 * @property {string | null} group
 * @property {string | null} l1
 * @property {Figure} score
 * @property {Record<string, unknown>} [metadata]
 * @property {string | null} submitted_at
 * @property {number} words
 * @property {string | null} [text]
 * @property {{sources: Record<string, Measures>, combined: Measures} | null} similarity
 * @property {NativeLanguage | null} native_language
 * @property {{value: number, raw: number, needs_review: boolean} | null} predicted_score
 * @property {{code: string, detail: string}[]} advisories
 * @property {{similarity?: SimilarityEvidence | null, predicted_score?: {factor: string, points: number}[]} | null} [evidence]
 */

/** @typedef {{id: string, kind: string, status: string, total: number, succeeded: number, failed: number, created_at: string}} Batch */
/** @typedef {Batch & {errors: {row: number, detail: string}[], next_cursor: string | null}} BatchReport */

/** @typedef {{prompt: string | null, prompt_version: Figure, engine: string, essays: number, scored: number}} VersionCount */
/** @typedef {{essays: number, versions: VersionCount[], days: Record<string, number>}} Overview */
/** @typedef {{key: string | null, n: Figure, suppressed: boolean, means: Measures | null}} Cell */
/**
 * @typedef {{prompt_version: number, essays: number, versions: VersionCount[], smallest_cell: number, overall: Cell,
 *   by_score: Cell[], by_group: Cell[], by_day: Cell[], histograms: Record<string, number[]>,
 *   predicted_scores: Record<string, Record<string, number>>, advisories: Record<string, number>}} Summary
 */

/** @typedef {{f: number, df: number[], p: number}} FTest */
/** @typedef {{r: number, p: number} | null} Correlation */
/** @typedef {{score: number, n: number, mean: Figure, interval: number[] | null}} Level */
/**
 * @typedef {{group: string | null, n: number, levels: Level[], slope: Figure, weighted_linear: FTest | null,
 *   reason: string | null, correlation: Correlation, partial_correlation: Correlation}} Trend
 */
/** @typedef {{measure: string, source: string | null, correlation: Correlation, partial_correlation: Correlation}} Predictor */
/**
 * @typedef {{essays: number, smallest_cell: number, left_out: {reason: string, n: number}[],
 *   trends: {overall: Trend, groups: Trend[], slopes_differ: FTest | null}[],
 *   rankings: {group: string | null, predictors: Predictor[]}[]}} Study
 */

/** @typedef {{n: number, exact: number, adjacent: number, r: Figure, qwk: Figure, smd: Figure}} Agreement */
/**
 * @typedef {{scorer: number, outdated: boolean, created_at: string, essays: number, agreement: Agreement,
 *   human_agreement: Agreement | null, prmse: Figure, review_rate: number,
 *   groups: {group: string, n: number, dsm: Figure, agreement: Agreement | null}[],
 *   confusions: {human: number, machine: number, n: number}[], flags: {code: string, detail: string}[]}} ScorerReport
 */

/** @typedef {{essays: number, accuracy: number, interval: number[], mean_recall: number, confusions: Record<string, Record<string, number>>}} Accuracy */
/**
 * @typedef {{label: string, data: string | null, licence: string | null, recipe: string, adaptation: string | null,
 *   keeps_names: boolean, features: number, languages: Record<string, number>, left_out: Record<string, number>,
 *   cross_validation: Accuracy, held_out_prompts: Accuracy | null, calibration_error: number,
 *   by_length: {words: number, essays: number, accuracy: number}[],
 *   top_features: Record<string, {feature: string, looks_like_topic: boolean}[]>}} Card
 */
/** @typedef {{name: string, version: string, is_default: boolean, languages: string[], accuracy: number, data: string | null}} Model */
/** @typedef {{id: string, name: string, status: string, error: string | null}} Training */

/** @typedef {{id: string, query: URLSearchParams, signal: AbortSignal}} Visit The signal fires when the user leaves. */
/** @typedef {(visit: Visit) => Promise<import('./dom.js').Child>} View */

export {};
