// The parts of the API's answers that the dashboard reads. /openapi.json is the reference.

/** @typedef {number | null | undefined} Figure Missing where it cannot be measured, or rests on too few essays. */
/** @typedef {'stats' | 'read' | 'write' | 'admin'} Scope */
/**
 * @typedef {{name: string, scope: Scope, open: boolean, smallest_cell: number,
 *   person: {name: string, role: 'admin' | 'teacher' | 'rater', classes: string[] | null} | null,
 *   settings: {native_language: boolean, language_precision?: Figure, watch_phrases?: string[]}}} Tenant
 */
/**
 * @template T
 * @typedef {{items: T[], next_cursor: string | null, total?: number | null}} Page
 */

// Prompts

/** @typedef {{name: string, text: string}} Passage */
/** @typedef {{score: number, text: string}} RubricLevel */
/** @typedef {{name: string, min?: Figure, max?: Figure, weight?: Figure, levels?: RubricLevel[]}} Trait */
/** @typedef {{raters: number, largest_gap: number, blind: boolean, audit_share: number}} ReviewRule */
/** @typedef {{id: string, version: number, title: string | null, source_names: string[], scorer: Figure}} PromptEntry */
/**
 * @typedef {{id: string, version: number, latest_version: number, created_at: string, title: string | null,
 *   instructions: string | null, sources: Passage[], contrast: string[] | null, score_min: number | null, score_max: number | null,
 *   score_step?: Figure, levels?: RubricLevel[], total?: 'sum' | 'mean' | null, key_points?: Passage[], traits?: Trait[], provisional_scores?: boolean,
 *   review?: Partial<ReviewRule>, scorer: Figure}} Prompt
 */

// Essays

/** @typedef {{start: number, end: number}} Span In code points. */
/** @typedef {Span & {name: string, rank?: number}} SourceSpan */
/**
 * @typedef {{kind: 'verbatim' | 'quoted' | 'paraphrase' | 'contradiction', essay: Span, source: SourceSpan, also?: SourceSpan[],
 *   confidence?: number, differs?: {essay: Span, source: Span}, isPartlyQuoted?: boolean}} Mark
 */
/** @typedef {{essay: Span, source: SourceSpan | null, kind: string}} Match */
/** @typedef {{marks?: Mark[], clauses: Match[], copied: Match[], missed: SourceSpan[]}} SimilarityEvidence */
/**
 * @typedef {{similarity?: SimilarityEvidence | null, key_points?: {name: string, essay: Span[]}[] | null,
 *   predicted_score?: {factor: string, points: number, passages?: Padding[], suspected?: Padding[]}[] | null,
 *   parts?: (Span & {kind: string})[] | null}} Evidence
 */
/** @typedef {Record<string, Figure>} Measures */
/** @typedef {Span & {reason: string, words: number}} Padding */
/** @typedef {{model: string, version: string, language: string | null, abstained: string | null, candidates?: string[], probabilities: Record<string, number>}} NativeLanguage */
/** @typedef {{value: number, confidence?: Figure, interval?: number[] | null, provisional?: boolean, traits?: Record<string, {value: number}>}} Prediction */
/**
 * @typedef {object} Essay
 * @property {string} id
 * @property {string | null} prompt
 * @property {Figure} prompt_version
 * @property {{code: string, detail: string}[]} advisories
 * @property {string | null} [author]
 * @property {string | null} [group]
 * @property {string | null} [l1]
 * @property {Figure} [score]
 * @property {string | null} [score_from]
 * @property {string | null} [revises]
 * @property {Record<string, number>} [traits]
 * @property {Record<string, unknown>} [metadata]
 * @property {string | null} [submitted_at]
 * @property {number} [words]
 * @property {string | null} [text]
 * @property {string} [format]
 * @property {{sources: Record<string, Measures>, combined: Measures} | null} [similarity]
 * @property {{name: string, status: string}[] | null} [key_points]
 * @property {NativeLanguage | null} [native_language]
 * @property {Prediction | null} [predicted_score]
 * @property {Evidence} [evidence]
 */
/** @typedef {{score: Figure, items: {id: string}[]}} NextLevel */

// Feedback

/**
 * @typedef {{id: string, detail: string, essay?: Span, quote?: string, fix?: string, context?: string[], source_quote?: string,
 *   again?: Span[], reworded?: boolean, hidden?: boolean}} Item
 */
/** @typedef {{score: number, out_of: Figure, level: RubricLevel | null, next_level: RubricLevel | null}} Standing */
/**
 * @typedef {{id: string, author: string | null, author_name: string | null, title: string | null, text: string | null, format: string | null,
 *   grade: (Standing & {traits: (Standing & {name: string})[]}) | null, comments: Item[], strengths: Item[], next_steps: Item[],
 *   errors: {title: string, items: Item[]}[], mended: Item[], marks: Item[]}} Feedback
 */
/** @typedef {{essays: number, kinds: {title: string, essays: string[], errors: number, examples: Item[]}[]}} ClassErrors */

// Raters and overlap

/** @typedef {{rater: string, score: number, traits: Record<string, number> | null, comment: string | null, rated_at: string, etag: string}} Rating */
/** @typedef {{items: Rating[], history: Rating[], score: number | null, score_from: 'ratings' | 'set' | 'accepted' | null}} Ratings */
/** @typedef {{id: string, author?: string | null, prompt: string | null, reasons: string[], claimed_by: string | null}} QueueEntry */
/** @typedef {QueueEntry & {prompt_version: Figure, blind: boolean, text: string | null, format: string, watched: Span[], result: Essay | null, ratings: Rating[]}} Review */
/** @typedef {{verdict: string, detail: string}} Check */
/** @typedef {Check & {prompt: string}} Verdict */
/**
 * @typedef {object} Monitoring
 * @property {Check & {periods: {start: string, n: number, agreement: Agreement | null}[]}} machine
 * @property {Check & {items: (Check & {rater: string, essays: number, severity: Figure, agreement: Agreement | null,
 *   periods: {start: string, n: number, severity: Figure}[]})[]}} raters
 * @property {Check & {measures: {name: string, shift: Figure}[], periods: {start: string, n: number, shifts: Measures}[]}} drift
 */
/** @typedef {{a: string, b: string, share_a: number, share_b: number, words: number, passages: {a: Span, b: Span, words: number}[]}} Pair */
/**
 * @typedef {{pending: number, pairs: Pair[], next_cursor: string | null,
 *   templates: {text: string | null, words: number, essay_count: number, essays: (Span & {id: string})[]}[]}} Overlap
 */

// Uploads

/** @typedef {{read: Record<string, string>, ignored: string[], suggested: Record<string, string>}} Columns */
/** @typedef {{row: number, detail: string, id?: string | null, column?: string | null}} RowError */
/**
 * @typedef {{id: string, kind: string, status: string, name: string | null, prompt: string | null, created_at: string, columns: Columns | null,
 *   total: number, succeeded: number, failed: number, created: number, updated: number, unchanged: number, repeated: number,
 *   unanswered: number, left_out: string[], undone: boolean, kept_on_scale: number}} Batch
 */
/** @typedef {Batch & {essays: number, errors: RowError[], next_cursor: string | null}} BatchReport */
/**
 * @typedef {{format: string, columns: Columns, total: number, failed: number, unanswered: number, repeated: number,
 *   unchanged: number, replaces: number, notes: string[],
 *   left_out: string[], essays: Partial<Essay>[], errors: RowError[], problem?: string | null}} Preview
 */

// A class

/** @typedef {{prompt: string | null, prompt_version: Figure, essays: number, scored: number, accepted: number, samples: number}} VersionCount */
/** @typedef {{group: string | null, essays: number, scored: number, accepted: number}} ClassCount */
/** @typedef {{id: string | null, accepted: number, held_back: number, held_back_for: Record<string, number>}} Acceptance */
/** @typedef {{id: string, accepted: number, undone: boolean, created_at: string}} PastAcceptance */
/** @typedef {{name: string, why: string}} Unmatched */
/** @typedef {{platform: string, column: string, filled: number, unmatched_students: Unmatched[], unmatched_essays: Unmatched[]}} Filled */
/** @typedef {{at: string, actor: string, action: string, subject: string | null}} Action */
/** @typedef {{key: string | null, n: Figure, means: Measures | null}} Cell */
/**
 * @typedef {{prompt: string, essays: number, smallest_cell: number, band?: Figure, overall: Cell, by_score: Cell[], by_group: Cell[],
 *   by_day: Cell[], histograms: Record<string, number[]>, predicted_scores: Record<string, Record<string, number>>,
 *   advisories: Record<string, number>, key_points: {name: string, made: number, contradicted: number}[],
 *   traits?: {name: string, mean: Figure, predicted_mean: Figure}[]}} Summary
 */
/** @typedef {{source: SourceSpan, used: number, verbatim: number, paraphrase: number, contradiction: number, used_in: string[], contradicted_in: string[]}} SentenceUse */
/** @typedef {{essays: number, left_out: number, sentences: SentenceUse[]}} ClassUse */
/** @typedef {{p: number}} FTest */
/** @typedef {{r: number} | null} Correlation */
/** @typedef {{score: number, n: number, mean: Figure, interval: number[] | null}} Level */
/** @typedef {{group: string | null, n: number, levels: Level[], slope: Figure, weighted_linear: FTest | null, linear?: boolean | null}} Trend */
/** @typedef {{measure: string, source: string | null, correlation: Correlation, partial_correlation: Correlation}} Predictor */
/**
 * @typedef {{essays: number, smallest_cell: number, band?: Figure, trends: {overall: Trend, groups: Trend[], slopes_differ: FTest | null}[],
 *   rankings: {group: string | null, predictors: Predictor[]}[]}} Study
 */

// Scorers

/** @typedef {{n: number, exact: number, adjacent: number, qwk: Figure, smd: Figure}} Agreement */
/**
 * @typedef {{version: number, status: string, live: boolean, created_at: string, error: string | null, essays: Figure, qwk: Figure,
 *   progress: {stage: string, done: number, total: number} | null}} ScorerEntry
 */
/**
 * @typedef {object} ScorerReport
 * @property {string[]} [cautions]
 * @property {boolean} outdated
 * @property {number} essays
 * @property {{level: string, summary: string, next: string[]}} [verdict]
 * @property {Agreement} agreement
 * @property {Agreement | null} human_agreement
 * @property {Record<string, number[] | null> | null} [intervals]
 * @property {Figure} [length_only_qwk]
 * @property {{essays: number, qwk: Figure}[]} [learning_curve]
 * @property {{share_reviewed: number, exact: Figure}[]} [review_curve]
 * @property {{name: string, essays: number, agreement: Agreement, qwk_interval: number[] | null}[]} [traits]
 * @property {{group: string, n: number, dsm: Figure, agreement: Agreement | null}[]} groups
 * @property {{human: number, machine: number, n: number}[]} confusions
 * @property {{code: string, group?: string | null, detail: string}[]} flags
 * @property {{live: number, essays: number, candidate_agreement: Agreement | null, live_agreement: Agreement | null, changed: Figure,
 *   verdict: string} | null} [comparison]
 * @property {{reason: string, n: number}[]} [left_out]
 */

// First languages

/** @typedef {{essays: number, accuracy: number, interval: number[], confusions: Record<string, Record<string, number>>}} Accuracy */
/**
 * @typedef {{data: string | null, licence: string | null, keeps_names: boolean, languages: Record<string, number>,
 *   left_out: Record<string, number>, cross_validation: Accuracy, held_out_prompts: Accuracy | null,
 *   by_length: {words: number, accuracy: number}[], top_features: Record<string, {feature: string, looks_like_topic: boolean}[]>,
 *   answers?: {precision: number, answered: number, right: Figure}[],
 *   new_subjects?: {precision: number} | null,
 *   candidates?: {hold_the_language: number, mean_number: number} | null,
 *   comparison?: {model: string, essays: number, accuracy: number, other_accuracy: number} | null,
 *   learned_from?: {essays: number, authors: number, selection: string | null, samples: boolean, trained_at?: string} | null}} Card
 */
/** @typedef {{name: string, version: string, is_default: boolean, is_previous_default: boolean, created_at: string | null, languages: string[], accuracy: number, precision: Figure}} Model */
/** @typedef {{can_train: boolean, essays: number, languages: string[], too_few: string[]}} LanguageReadiness */
/** @typedef {{id: string, name: string, status: string, version: string | null, error: string | null, created_at: string}} Training */
/**
 * @typedef {{description: string, direction: string, rate: number, rate_others: number, effect_size: number,
 *   examples?: {essay: string, before: string, text: string, after: string, correction?: string}[]}} Pattern
 */
/**
 * @typedef {{samples: boolean, newest_only: boolean, essays: number,
 *   languages: {l1: string, essays: number, authors: number, patterns: Pattern[], topic_words?: Pattern[]}[]}} LanguageReport
 */

export {};
