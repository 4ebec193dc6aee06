// Turns data/sample.txt and data/sample-history.txt into the dump that `--wiki sample` reads.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { dumpXml } from './dump-xml.js';

const CREATION_TIME = '2025-01-01T00:00:00Z';
/** A page's first revision has the page's number, so edits are numbered from here. */
const FIRST_EDIT_ID = 1001;

const readLines = (path) =>
  new TextDecoder()
    .decode(readFileSync(path))
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));

function createContent(title, source) {
  const text = source
    .replaceAll('\\n', '\n')
    .replace(/^\^|~/gm, () => `'''${title}'''`)
    .replaceAll('^', () => `'''${title[0].toLowerCase()}${title.slice(1)}'''`);
  const sha1 = BigInt(`0x${createHash('sha1').update(text).digest('hex')}`)
    .toString(36)
    .padStart(31, '0');
  return { text, sha1 };
}

function parsePage(line) {
  const [, title, separator, rest] = /^(.+?) ([|>]) (.+)$/.exec(line) ?? [];
  if (!title) throw new Error(`data/sample.txt: expected "Title | wikitext" or "Title > Target" in: ${line}`);
  return { title, ...(separator === '>' ? { redirect: rest } : createContent(title, rest)) };
}

function parseEdit(line, index) {
  const [, time, title, user, comment, source] = /^(.+?) \| (.+?) \| (.+?) \| (.+?) \| (.+)$/.exec(line) ?? [];
  if (!time) throw new Error(`data/sample-history.txt: expected five fields in: ${line}`);
  const timestamp = `${time.replace(' ', 'T')}:00Z`;
  return { title, source, details: { id: FIRST_EDIT_ID + index, timestamp, user, comment } };
}

function addHistory({ title, ...current }, index, edits) {
  const getContent = (source) =>
    ({ '=': current, '-': createContent(title, ''), '?': { text: null } })[source] ??
    (source.startsWith('> ') ? { redirect: source.slice(2) } : createContent(title, source));
  const pageEdits = edits.filter((edit) => edit.title === title);
  if (pageEdits.length > 0 && pageEdits.at(-1).source !== '=')
    throw new Error(`data/sample-history.txt: the last edit of "${title}" must give it today's text`);
  const first = { ...current, id: index + 1, timestamp: CREATION_TIME };
  const revisions = [first, ...pageEdits.map(({ source, details }) => ({ ...getContent(source), ...details }))];
  return { title, ...revisions.pop(), earlier: revisions };
}

export function buildSample() {
  const pages = readLines('data/sample.txt').map(parsePage);
  const duplicate = pages.find(({ title }, index) => pages.findIndex((page) => page.title === title) < index);
  if (duplicate) throw new Error(`data/sample.txt: "${duplicate.title}" is listed twice`);
  const edits = readLines('data/sample-history.txt').sort().map(parseEdit);
  const orphan = edits.find(({ title }) => !pages.some((page) => page.title === title));
  if (orphan) throw new Error(`data/sample-history.txt: there is no page "${orphan.title}"`);
  const xml = dumpXml(
    pages.map((page, index) => addHistory(page, index, edits)),
    { name: 'Sample', base: 'https://sample.invalid/wiki/Main_Page' },
  );
  writeFileSync('data/sample.xml', xml);
}
