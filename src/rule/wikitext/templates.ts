import type { Site } from '../../titles/titles.js';
import { EndFinder } from './ends.js';
import { findMatchEnd } from './scanning.js';
import { identifyTemplate, type TemplateIdentity } from './template-names.js';

/** One call of a template, parser function or magic word. */
export interface Template extends TemplateIdentity {
  type: 'template';
  /** The whole call, with its braces. */
  source: string;
}

const NAME = /\{\{[^|{}[\]<>]{1,300}/y;
/** Arguments that make a template add links of its own. */
const LINK_SWITCH = /^(lk|links?|liens?|lead|wiki|up?l|auto)$/;

/** Parses a call with its braces. Returns null if it has no plain name; MediaWiki may then render it as text. */
export function readTemplate(source: string, site: Site): Template | null {
  const next = findMatchEnd(NAME, source, 0);
  const identity = next < 0 ? null : identifyTemplate(source.slice(2, next), site);
  if (!identity) return null;
  const { name, behaviour, mayBeFunction } = identity;
  // Only a parser function may have markup before its first pipe.
  const isPlain = source[next] === '|' || next === source.length - 2;
  if (!isPlain && !(mayBeFunction && (behaviour || name[0] === '#'))) return null;
  return { type: 'template', name, behaviour, mayBeFunction, source };
}

/** Returns a call's arguments by name. Unnamed ones are numbered from 1. */
function parseArguments({ source }: Pick<Template, 'source'>): Map<string, string> {
  const ends = new EndFinder(source);
  const values = new Map<string, string>();
  const markers = /[|=<]|\{\{+|\[\[+|\}\}$/g;
  let [start, equalsIndex, position] = [-1, -1, 0];
  markers.lastIndex = 2;
  for (let marker = markers.exec(source); marker; marker = markers.exec(source)) {
    const { 0: text, index } = marker;
    if (text === '=') equalsIndex = equalsIndex < 0 ? index : equalsIndex;
    else if (text !== '|' && text !== '}}') markers.lastIndex = Math.max(markers.lastIndex, ends.skipMarkup(index));
    else {
      if (start >= 0 && equalsIndex >= 0)
        values.set(source.slice(start, equalsIndex).trim(), source.slice(equalsIndex + 1, index).trim());
      else if (start >= 0) values.set(String(++position), source.slice(start, index).trim());
      [start, equalsIndex] = [index + 1, -1];
    }
  }
  return values;
}

/** Returns the sorted names of the parameters to which a call gives a value. Unnamed ones are `1`, `2` and so on. */
export const listParameterNames = (call: Pick<Template, 'source'>): string[] =>
  [...parseArguments(call)].flatMap(([name, value]) => (value === '' ? [] : name)).sort();

/**
 * Returns the wikitext that a template renders, from its pattern (see `KnownTemplates.shows`). If the template may add
 * a link that is not in the pattern, returns the parts before and after that link.
 */
export function expandTemplate(template: Template, pattern: string): string[] {
  const unused = parseArguments(template);
  const takeArgument = (_: string, names: string): string => {
    const name = names.split('|').find((candidate) => unused.get(candidate)) ?? '';
    const value = unused.get(name) ?? '';
    unused.delete(name);
    return value;
  };
  const [before, after = ''] = pattern.split(/\{[*!]\}/).map((part) => part.replace(/\{([^{}]+)\}/g, takeArgument));
  const rest = [...unused].filter(([, value]) => value !== '');
  const mayLink =
    pattern.includes('{!}') ||
    rest.some(([name, value]) => LINK_SWITCH.test(name) || /\[\[|\{\{/.test(value)) ||
    /^\{\{[^|]*(\[\[|\{\{)/.test(template.source);
  return mayLink ? [before, after] : [before + after];
}

/** Parser functions and transcluded articles can render anything, and some names say that they write text. */
const WRITES_TEXT = /^[#:]|\b(lead|lede)\b|(lead|intro(duction)?|opening|sentence|paragraph|prose|text|header)\d*$/i;
/** A template with a list as an argument most likely renders it. */
const LIST_ARGUMENT = /\|\s*\*/;

/** Whether an unknown template can be assumed to be a box, from its own markup alone. */
export function mayBeBox({ name, mayBeFunction, source }: Template): boolean {
  // The pattern is slow on an infobox, which has many pipes and rarely an asterisk.
  if (WRITES_TEXT.test(name) || (source.includes('*') && LIST_ARGUMENT.test(source))) return false;
  // A parser function that is named in the wiki's language may render its arguments.
  return !(mayBeFunction && /\[\[|\{\{/.test(source.slice(2)));
}

/** A box has named arguments or none. A template that writes a sentence has only a few unnamed ones. */
export function hasOnlyUnnamedArguments(template: Template): boolean {
  if (template.source.includes('\n')) return false;
  const names = [...parseArguments(template).keys()];
  return names.length > 0 && names.every((name) => /^\d+$/.test(name));
}
