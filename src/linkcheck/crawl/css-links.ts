/** Text up to an unescaped one of `delimiters`. A plain `(?:a|b)*` would overflow the stack on an embedded font. */
const createScanPattern = (delimiters: string): string =>
  String.raw`[^${delimiters}\\]*(?:\\[^][^${delimiters}\\]*){0,100000}`;
const STRING = `"${createScanPattern('"\\n')}"?|'${createScanPattern("'\\n")}'?`;
/** Comments, other strings and namespaces are matched too, so that a `url(` inside them is skipped. */
const TOKENS = new RegExp(
  String.raw`/\*[^]*?(?:\*/|$)|@namespace[^;]*|(?:@import\s*|\burl\(\s*)(${STRING})|\burl\((${createScanPattern(')')})|${STRING}`,
  'gi',
);

/** The URLs in a style sheet's `url()` and `@import`. */
export function extractCssLinks(css: string): string[] {
  return (
    Array.from(css.matchAll(TOKENS), ([, quoted, bare]) => unescapeCss(quoted?.slice(1, -1) ?? bare?.trim() ?? ''))
      // `url(#shape)` names an element of the page.
      .filter((link) => link !== '' && !link.startsWith('#'))
  );
}

const unescapeCss = (text: string): string =>
  text.replace(/\\(?:([\da-f]{1,6})\s?|\n|(.))/gis, (_, hex?: string, plain = '') =>
    hex ? String.fromCodePoint(Math.min(Number.parseInt(hex, 16), 0x10ffff)) : plain,
  );
