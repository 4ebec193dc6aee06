import { listSpellings, normalizeTitle, type Site } from '../titles/titles.js';

/**
 * MediaWiki renders every revision with the current templates. To render an old version of a template, its text is
 * inlined at each call, and the wiki expands the rest. This file has the part of the preprocessor that inlining needs.
 */

type Node = string | Group;

/** A call `{{…}}`, a parameter `{{{…}}}` or a link `[[…]]`. `parts` are separated by pipes. */
interface Group {
  opener: '{{' | '{{{' | '[[';
  parts: Node[][];
}

const CLOSERS = { '{{': '}}', '{{{': '}}}', '[[': ']]' };
const TOKEN = /<(nowiki|pre|math|ref)\b[^<>]*(?<!\/)>.*?<\/\1\s*>|\{{2,}|\}{2,}|\[\[|\]\]|\||[^<{}[\]|]+|./gis;
const COMMENT = /<!--.*?(?:-->|$)/gs;
/** MediaWiki's own limit on the depth of calls is 100. A template that calls itself stops here. */
const MAX_DEPTH = 20;

export const isModule = (title: string): boolean => title.startsWith('Module:');

/** The title of the template or Lua module that a call names. Undefined for a parser function or a computed name. */
export function toTemplateTitle(name: string, site: Site): string | undefined {
  const bareName = name.trim().replace(/^(safesubst|template) *: */i, '');
  const moduleName = /^#invoke *:(.*)/is.exec(bareName)?.[1];
  const title = moduleName === undefined && /^[#!=]|:/.test(bareName) ? null : normalizeTitle(moduleName ?? bareName);
  return title ? `${moduleName === undefined ? 'Template' : 'Module'}:${listSpellings(title, site)[0]}` : undefined;
}

/** The templates and modules that wikitext calls by name, outside footnotes. */
export function listCalledTitles(wikitext: string, site: Site): string[] {
  const text = wikitext.replace(COMMENT, '').replace(/<ref\b[^<>]*(?<!\/)>.*?<\/ref\s*>/gis, '');
  // The idiom {{{{{|safesubst:}}}Name}} calls Name.
  const calls = text.replace(/\{\{\{\|[\w:]*\}\}\}/g, '').matchAll(/(?<!\{)\{\{([^{}|]+)(?=\||\}\})/g);
  return [...new Set(calls.map(([, name]) => toTemplateTitle(name, site) ?? ''))].filter(Boolean);
}

/** The part of a template's page that other pages include. */
export function getIncludedText(wikitext: string): string {
  const text = wikitext.replace(COMMENT, '');
  const sections = Array.from(text.matchAll(/<onlyinclude>(.*?)<\/onlyinclude>/gs), ([, section]) => section);
  return (sections.length > 0 ? sections.join('') : text).replace(
    /<noinclude\s*>.*?(?:<\/noinclude\s*>|$)|<noinclude\s*\/>|<\/?includeonly\s*>/gis,
    '',
  );
}

/** Replaces each call of a template in `texts`, which has the included text by title. Other calls stay. */
export function inlineTemplates(wikitext: string, texts: ReadonlyMap<string, string>, site: Site): string {
  /** `isNested` is true inside a call that stays, where a literal pipe would start another argument. */
  type Frame = { values: ReadonlyMap<string, string>; depth: number; isNested: boolean };

  const expand = (nodes: readonly Node[], frame: Frame): string =>
    nodes.map((node) => (typeof node === 'string' ? expandText(node, frame) : expandGroup(node, frame))).join('');

  const expandText = (text: string, { isNested }: Frame): string => (isNested && text === '|' ? '{{!}}' : text);

  function expandGroup({ opener, parts }: Group, frame: Frame): string {
    const name = expand(parts[0], frame).trim();
    if (opener === '{{{') return frame.values.get(name) ?? (parts[1] ? expand(parts[1], frame) : `{{{${name}}}}`);
    const text = opener === '{{' && frame.depth < MAX_DEPTH ? texts.get(toTemplateTitle(name, site) ?? '') : undefined;
    if (text === undefined)
      return opener + parts.map((part) => expand(part, { ...frame, isNested: true })).join('|') + CLOSERS[opener];
    const values = bindArguments(parts.slice(1), { ...frame, isNested: true });
    const output = expand(parse(text), { ...frame, values, depth: frame.depth + 1 });
    // MediaWiki starts a new line for output that opens a table or a list.
    return /^(\{\||[*#:;])/.test(output) ? `\n${output}` : output;
  }

  function bindArguments(parts: readonly Node[][], frame: Frame): Map<string, string> {
    let position = 0;
    return new Map(
      parts.map((part) => {
        const [first, ...rest] = part;
        const [, name, start] = (typeof first === 'string' && /^([^=<]*)=(.*)$/s.exec(first)) || [];
        if (name === undefined) return [String(++position), expand(part, frame)];
        return [name.trim(), expand([start, ...rest], frame).trim()];
      }),
    );
  }

  return expand(parse(wikitext.replace(COMMENT, '')), { values: new Map(), depth: 0, isNested: false });
}

/** A bracket that is never closed is text, as in MediaWiki. */
function parse(wikitext: string): Node[] {
  const root: Node[] = [];
  const open: { brackets: string; parts: Node[][] }[] = [];
  const append = (...nodes: Node[]): number => (open.at(-1)?.parts.at(-1) ?? root).push(...nodes);

  /** Closes as many groups as a run of closing brackets can, and returns the rest of the run. */
  function close(run: string): string {
    const top = open.at(-1);
    if (!top || run.length < 2 || (top.brackets[0] === '[') !== (run[0] === ']')) return run;
    const opener = top.brackets.slice(0, Math.min(run.length, 3)) as Group['opener'];
    const group = { opener, parts: top.parts };
    top.brackets = top.brackets.slice(opener.length);
    if (top.brackets.length >= 2) top.parts = [[group]];
    else {
      open.pop();
      append(top.brackets, group);
    }
    return close(run.slice(opener.length));
  }

  for (const [token] of wikitext.matchAll(TOKEN)) {
    if (/^(\{\{|\[\[)/.test(token)) open.push({ brackets: token, parts: [[]] });
    else if (token === '|' && open.length > 0) open.at(-1)?.parts.push([]);
    else append(/^(\}\}|\]\])/.test(token) ? close(token) : token);
  }
  const unclosed = open.flatMap(({ brackets, parts }) =>
    parts.flatMap((part, index) => [index ? '|' : brackets, ...part]),
  );
  return [...root, ...unclosed];
}
