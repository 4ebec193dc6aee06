// Generated dumps.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DUMP_FOOTER, dumpHeader, dumpPage } from '../scripts/dump-xml.js';
import { buildZimWiki, toZimHref } from '../test/support/zim.js';
import { BENCH_DIRECTORY, createSeededRandom } from './measure.js';

/** English Wikipedia's size. */
export const [ARTICLE_COUNT, REDIRECT_COUNT] = [7_250_000, 11_000_000];

const random = createSeededRandom(2);
const randomInteger = (limit) => Math.floor(random() * limit);
const LETTERS = 'eeeeetttaaaooiinnsshhrrdlcumwfgypbvkeeeeetttaaaooiinnsshhrrdlcumwfgypbvké';
const WORDS = Array.from({ length: 200_000 }, (_, rank) =>
  Array.from({ length: 2 + randomInteger(2 + Math.log(rank + 1)) }, () => LETTERS[randomInteger(LETTERS.length)]).join(
    '',
  ),
);
/** Zipf's law, so that it compresses about as real text does. */
const word = () => WORDS[Math.floor(WORDS.length ** random()) - 1];
const repeat = (count, make, separator = '') => Array.from({ length: count }, make).join(separator);
const words = (count) => repeat(count, word, ' ');
const sha1 = () =>
  repeat(4, () =>
    randomInteger(36 ** 8)
      .toString(36)
      .padStart(8, '0'),
  ).slice(1);

export const getTitle = (page) =>
  page === 0 ? 'Philosophy' : `The ${WORDS[(page * 7919) % WORDS.length]} ${WORDS[page % 997]} ${page}`;
const getAlias = (page, number = 0) => `Alias ${number} of ${page} ${WORDS[page % 9973]}`;

/** Keeps a generated file between runs. With `compress`, each chunk becomes one bzip2 stream. */
function getCachedFile(name, chunks, compress) {
  const path = join(BENCH_DIRECTORY, name);
  if (existsSync(path)) return path;
  rmSync(`${path}.new`, { force: true });
  for (const chunk of chunks())
    appendFileSync(`${path}.new`, compress ? execFileSync('bzip2', { input: chunk, maxBuffer: 2 ** 30 }) : chunk);
  renameSync(`${path}.new`, path);
  return path;
}

function generateArticle(page, count) {
  const link = () => {
    const [to, kind] = [Math.floor(count * random() ** 3), random()];
    return `[[${kind < 0.06 ? words(3) : kind < 0.25 ? getAlias(to) : getTitle(to)}${random() < 0.4 ? `|${words(2)}` : ''}]]`;
  };
  const footnote = () =>
    `<ref name="${word()}">{{cite web |url=https://${word()}.example/${randomInteger(1e6)} |title=${words(6)} |date=${1950 + randomInteger(75)}}}</ref>`;
  const sentence = () =>
    `${words(4 + randomInteger(8))} ${link()} ${words(3 + randomInteger(8))}${random() < 0.15 ? ` (''${words(2)}'')` : ''}.${random() < 0.3 ? footnote() : ''} `;
  const paragraph = () => `${repeat(2 + randomInteger(5), sentence)}\n\n`;
  const table = () =>
    `{| class="wikitable"\n${repeat(3 + randomInteger(20), () => `|-\n| ${link()} || ${randomInteger(9999)} || ${words(2)}\n`)}|}\n`;
  const section = () =>
    `== ${words(2)} ==\n${repeat(1 + randomInteger(3), paragraph)}${random() < 0.15 ? table() : ''}`;
  const field = () =>
    `| ${word()} = ${random() < 0.3 ? link() : random() < 0.2 ? `{{convert|${randomInteger(999)}|km}}${footnote()}` : words(2)}\n`;
  const infobox = random() < 0.7 ? `{{Infobox ${word()}\n${repeat(8 + randomInteger(35), field)}}}\n` : '';
  const figure = random() < 0.3 ? `[[File:${words(2)}.jpg|thumb|${sentence()}]]\n` : '';
  const aside = random() < 0.5 ? ` ({{lang-de|${word()}}}; ${link()})` : '';
  const lead = `{{Short description|${words(4)}}}\n${infobox}${figure}'''${getTitle(page)}'''${aside} ${paragraph()}`;
  return `${lead}${repeat(Math.floor(Math.exp(random() ** 2 * 3.2)) - 1, section)}[[Category:${words(2)}]]`;
}

/** Articles of 1 to 60 kB, each with a redirect or two and a page of another namespace, in chunks of 100 pages. */
function* generateRealisticChunks(count, maxOtherWords) {
  yield dumpHeader();
  let [pages, id] = [[], 0];
  for (let page = 0; page < count; page++) {
    pages.push({ title: getTitle(page), text: generateArticle(page, count) });
    for (let alias = 0; alias <= page % 2; alias++)
      pages.push({ title: getAlias(page, alias), redirect: getTitle(page) });
    pages.push({
      title: `${['Category', 'Template', 'File', 'Help'][page % 4]}:${getTitle(page)}`,
      text: words(randomInteger(maxOtherWords)),
    });
    if (pages.length < 100 && page < count - 1) continue;
    yield pages.map((fields) => dumpPage({ id: ++id, sha1: sha1(), ...fields })).join('');
    pages = [];
  }
  yield DUMP_FOOTER;
}

/** A multistream dump with about 3.7 kB of bzip2 for each article, as in English Wikipedia's 27 GB for 7.25 million. */
export const generateRealisticDump = (count) =>
  getCachedFile(`realistic-${count}.xml.bz2`, () => generateRealisticChunks(count, 500), true);

/** The same dump, decompressed. */
export function generatePlainDump(count) {
  const compressed = generateRealisticDump(count);
  const path = compressed.replace(/\.bz2$/, '');
  if (!existsSync(path)) execFileSync('bzip2', ['-dk', compressed]);
  return path;
}

/** The same pages as one bzip2 stream, with enough in other namespaces to make 6.4 kB for each article, as an export has. */
export function generateRealisticExport(count) {
  const path = join(BENCH_DIRECTORY, `export-${count}.xml.bz2`);
  if (existsSync(path)) return path;
  const plain = getCachedFile(`export-${count}.xml`, () => generateRealisticChunks(count, 2550), false);
  execFileSync('lbzip2', [plain]);
  return path;
}

function generateLeadHtml(page, count) {
  let ids = 0;
  const id = () => `id="mw${(ids++).toString(36)}"`;
  const link = (to = Math.floor(count * random() ** 3)) => {
    const title = random() < 0.2 ? getAlias(to) : getTitle(to);
    return `<a rel="mw:WikiLink" href="${toZimHref(title, '')}" title="${title}" ${id()}>${words(2)}</a>`;
  };
  const footnote = () =>
    `<sup class="mw-ref reference" ${id()}><a href="#cite_note-${randomInteger(9)}"><span class="mw-reflink-text"><span class="cite-bracket">[</span>${randomInteger(9)}<span class="cite-bracket">]</span></span></a></sup>`;
  const sentence = () =>
    `${words(4 + randomInteger(8))} ${link()} ${words(3 + randomInteger(8))}.${random() < 0.3 ? footnote() : ''} `;
  const row = () =>
    `<tr><th scope="row" class="infobox-label" style="white-space:nowrap;padding-right:0.65em">${words(2)}</th><td class="infobox-data" style="line-height:1.3em"><div class="plainlist"><ul><li>${random() < 0.4 ? link() : words(2)}</li></ul></div></td></tr>`;
  const style = (name, rules) =>
    `<style data-mw-deduplicate="TemplateStyles:r1295905060">${Array.from({ length: rules }, (_, rule) => `.mw-parser-output .${name}-${rule}{padding:0;border:none;margin:-3px;width:auto}`).join('')}</style>`;
  const hatnote =
    random() < 0.2 ? `${style('hatnote', 4)}<div role="note" class="hatnote">${words(4)} ${link()}.</div>` : '';
  // First links merge so fast that 500 walks meet about 2,000 pages, as they do on English Wikipedia.
  const firstLink = link(Math.floor(page * random() ** 2));
  const aside = random() < 0.5 ? ` (${link()}: <i lang="de">${words(2)}</i>)` : '';
  return `<div class="mw-content-ltr mw-parser-output" lang="en" dir="ltr"><section data-mw-section-id="0" ${id()}>
<div class="shortdescription nomobile noexcerpt searchaux" style="display:none">${words(4)}</div>${hatnote}
<p class="mw-empty-elt" ${id()}></p>${style('infobox', 18)}<table class="infobox vcard"><tbody>${repeat(16 + randomInteger(32), row)}</tbody></table>
<p ${id()}><b ${id()}>${getTitle(page)}</b>${aside} ${words(3)} ${firstLink} ${repeat(2 + randomInteger(5), sentence)}</p>
${repeat(1 + randomInteger(4), () => `<p ${id()}>${repeat(2 + randomInteger(5), sentence)}</p>\n`)}</section></div>`;
}

/** The rendered leads of Kiwix's `mini` flavour: about 15 kB each, with an infobox, and a redirect or two. */
export function generateRealisticZim(count) {
  function* pages() {
    for (let page = 0; page < count; page++) {
      yield { title: getTitle(page), body: generateLeadHtml(page, count) };
      for (let alias = 0; alias <= page % 2; alias++)
        yield { title: getAlias(page, alias), redirect: getTitle(page) + (page % 10 === 9 ? '#History' : '') };
    }
  }
  const options = { base: 'https://wiki.invalid/wiki/', metadata: { Flavour: 'mini' }, level: 6 };
  return getCachedFile(`leads-${count}.zim`, () => [buildZimWiki(pages(), options)], false);
}

/**
 * Short articles. The last `chain` of them form one path; the others merge towards low numbers, or loop.
 * In the `later` edition, one article in 50 has another link and one in 1,000 is gone.
 */
export function generateHugeDump(count, redirects, chain, later = false) {
  const random = createSeededRandom(3);
  const getLink = (page) => {
    if (page >= count - chain) return getTitle(page - 1);
    const to = page % 5000 === 1 ? page + 1 : page % 5000 === 2 ? page - 1 : Math.floor(page * random());
    return random() < 0.2 ? getAlias(to) : getTitle(to);
  };
  function* chunks() {
    let xml = dumpHeader();
    for (let page = 0, alias = 0; page < count; page++) {
      const links = [getLink(page), getTitle(Math.floor(count * random()))];
      if (later && page % 50 === 2) links[0] = getTitle(page >> 2);
      const text = `'''${getTitle(page)}''' ${page % 6 ? '' : '{{x}}'} is [[${links[0]}]] near [[${links[1]}]].`;
      if (!later || page % 1000 !== 999) xml += dumpPage({ id: page + 1, title: getTitle(page), text, sha1: sha1() });
      for (; alias < ((page + 1) * redirects) / count; alias++) {
        xml += dumpPage({
          id: count + alias + 1,
          title: getAlias(alias % count, Math.floor(alias / count)),
          redirect: getTitle(alias % count),
        });
      }
      if (xml.length < 2 ** 22) continue;
      yield xml;
      xml = '';
    }
    yield xml + DUMP_FOOTER;
  }
  return getCachedFile(`huge-${count}${later ? '-later' : ''}.xml`, chunks, false);
}

/** Begins the title of a redirect that the ZIM file lacks. The rest is the title of its article. */
export const ABSENT_REDIRECT_PREFIX = 'Section of ';

/** Articles of one sentence, whose paths merge towards low numbers. 1.2% of the first links are absent redirects. */
export function generateHugeZim(count, redirects) {
  const random = createSeededRandom(4);
  const getLink = (page) => {
    const to = page === 0 ? 1 : Math.floor(page * random());
    return random() < 0.012 ? ABSENT_REDIRECT_PREFIX + getTitle(to) : getAlias(to);
  };
  function* pages() {
    for (let page = 0; page < count; page++)
      yield { title: getTitle(page), links: [getLink(page), getTitle(page >> 1)] };
    for (let alias = 0; alias < redirects; alias++)
      yield { title: getAlias(alias % count, Math.floor(alias / count)), redirect: getTitle(alias % count) };
  }
  return getCachedFile(
    `huge-mini-${count}.zim`,
    () => [buildZimWiki(pages(), { base: 'https://wiki.invalid/wiki/', metadata: { Flavour: 'mini' } })],
    false,
  );
}
