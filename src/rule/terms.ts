import { UsageError } from '../errors.js';

/**
 * Comma-separated terms: `strict`, `parentheses`, `italics`, `loose` and `nth=N`. `parseRule` returns the canonical
 * form, such as `strict`, `nth=2` or `italics,nth=2`, so that `===` compares two rules.
 */
export type Rule = string;

export interface RuleTerms {
  /** Whether links in parentheses count. */
  readonly parentheses: boolean;
  /** Whether italic links count. */
  readonly italics: boolean;
  /** Which of the distinct linked articles is chosen, from 1. */
  readonly nth: number;
}

export const DEFAULT_RULE: Rule = 'strict';
const MAX_NTH = 10;
const FILTER_TERMS = ['strict', 'parentheses', 'italics', 'loose'];
const HINT = `Use strict, parentheses, italics, loose or nth=N with N from 1 to ${MAX_NTH}. Commas combine them, as in "italics,nth=2".`;

/** Returns the canonical form of a rule. Throws a UsageError if `text` is not a rule. */
export function parseRule(text: unknown): Rule {
  if (typeof text !== 'string') throw new UsageError('A rule must be a string.', { hint: HINT });
  const { parentheses, italics, nth } = decodeRule(text);
  const filter = FILTER_TERMS[Number(parentheses) + 2 * Number(italics)];
  if (nth === 1) return filter;
  return filter === 'strict' ? `nth=${nth}` : `${filter},nth=${nth}`;
}

/** A census decodes its rule for every page. */
const decodedRules = new Map<Rule, RuleTerms>();

/** Throws a UsageError if `rule` is not a rule. */
export const decodeRule = (rule: Rule): RuleTerms => decodedRules.getOrInsertComputed(rule, parseTerms);

function parseTerms(rule: Rule): RuleTerms {
  const createError = (problem: string) => new UsageError(`The rule "${rule}" ${problem}.`, { hint: HINT });
  const terms = new Set(rule.split(',').map((term) => term.trim()));
  const positions = [...terms].filter((term) => /^nth\b/.test(term));
  const unknown = [...terms].find((term) => !FILTER_TERMS.includes(term) && !positions.includes(term));
  if (unknown !== undefined) throw createError(unknown ? `has the unknown term "${unknown}"` : 'has an empty term');
  if (positions.length > 1) throw createError('has more than one nth=N');
  const nth = Number(/^nth=(\d+)$/.exec(positions[0] ?? 'nth=1')?.[1]);
  if (!(nth >= 1 && nth <= MAX_NTH)) throw createError(`needs a whole number from 1 to ${MAX_NTH} after "nth="`);
  const parentheses = terms.has('parentheses') || terms.has('loose');
  const italics = terms.has('italics') || terms.has('loose');
  if (terms.has('strict') && (parentheses || italics))
    throw createError('contradicts itself: strict counts no link in parentheses or italics');
  return { parentheses, italics, nth };
}

/** Returns why the rule does not count a prose link, or undefined if it does. */
export function getFilterReason(
  rule: Rule,
  link: { inParentheses: boolean; italic: boolean },
): 'parentheses' | 'italics' | undefined {
  const { parentheses, italics } = decodeRule(rule);
  if (link.inParentheses && !parentheses) return 'parentheses';
  return link.italic && !italics ? 'italics' : undefined;
}

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth'];

/** Returns "first", "second" and so on, for text about the link that `rule` chooses. */
export const formatOrdinal = (rule: Rule): string => ORDINALS[decodeRule(rule).nth - 1];
