// A second, naive implementation of docs/rule.md for MediaWiki's old parser. It shares no code with src/, and parses
// the whole page with another HTML parser.
import { load } from 'cheerio';

export const FILTERS = ['strict', 'parentheses', 'italics', 'loose'];

const NOT_PROSE = `table, style, .thumb, .gallery, .image, .floatright, .floatleft, .hatnote, .dablink, .infobox, .toc,
  .reference, .references, .mw-references-wrap, .error, .noprint, .IPA, .mw-empty-elt, .mw-editsection, #coordinates,
  [style*="display:none"], [style*="display: none"], div[style*="float"], div[style*="solid"]`;
const BLOCKS = 'p, li, dd, dt, ul, ol, dl, div, center, blockquote, pre, hr, h1, h2, h3, h4, h5, h6';
const ITALICS = 'i, em, [style*="italic"]';

/** Returns the title of a link to a page of the wiki, or undefined for any other link. */
function getTitle(anchor) {
  const href = anchor.attr('href') ?? '';
  const encoded = /^\/wiki\/([^#]+)|^\/w\/index\.php\?title=([^&]+)&action=edit&redlink=1/.exec(href);
  return encoded ? decodeURIComponent(encoded[1] ?? encoded[2]).replaceAll('_', ' ') : undefined;
}

/** Returns a page's prose links to other titles outside `namespaces`, with red links. */
export function readNaiveLinks(html, self, namespaces) {
  const $ = load(html);
  $(NOT_PROSE).remove();
  const prefixes = namespaces.map((name) => `${name.toLowerCase()}:`);
  const links = [];
  let depth = 0;
  const readAnchor = (anchor) => {
    const title = getTitle(anchor);
    if (!title || title === self || prefixes.some((prefix) => title.toLowerCase().startsWith(prefix))) return;
    if (!anchor.closest('p, li, dd, pre').is('p, li, dd')) return;
    const uprightText = anchor.clone().find(ITALICS).remove().end().text();
    const italic = anchor.closest(ITALICS).length > 0 || (anchor.text().trim() !== '' && uprightText.trim() === '');
    links.push({ position: links.length + 1, title, inParentheses: depth > 0, italic });
  };
  const visit = (node) => {
    if (node.name === 'a') return readAnchor($(node));
    for (const character of node.type === 'text' ? node.data : '') {
      if ('(（'.includes(character)) depth++;
      if (')）'.includes(character) && depth > 0) depth--;
    }
    const isBlock = node.type === 'tag' && $(node).is(BLOCKS);
    if (isBlock) depth = 0;
    node.children?.forEach(visit);
    if (isBlock) depth = 0;
  };
  visit($.root()[0]);
  return links;
}

export const filterNaiveLinks = (links, filter) =>
  links
    .filter(({ inParentheses }) => !inParentheses || filter === 'parentheses' || filter === 'loose')
    .filter(({ italic }) => !italic || filter === 'italics' || filter === 'loose');

/** Returns the article that a rule chooses, or null. `articles` maps each existing title to its article. */
export function chooseNaiveArticle(links, self, articles, filter, nth) {
  const linked = new Set(filterNaiveLinks(links, filter).map(({ title }) => articles.get(title)));
  return [...linked].filter((article) => article !== undefined && article !== self)[nth - 1] ?? null;
}
