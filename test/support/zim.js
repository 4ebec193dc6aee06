// Writes ZIM files, and wikis in them as Kiwix's mwoffliner does.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { constants, zstdCompressSync } from 'node:zlib';

const COMPRESSIONS = {
  none: [1, (bytes) => bytes],
  xz: [4, (input) => execFileSync('xz', ['--check=crc32', '-1'], { input, maxBuffer: 2 ** 30 })],
  zstd: [5, (bytes, level) => zstdCompressSync(bytes, { params: { [constants.ZSTD_c_compressionLevel]: level } })],
};

function encodeIntegers(width, values) {
  const bytes = Buffer.alloc(values.length * width);
  for (const [offset, value] of values.entries()) bytes.writeUIntLE(value, offset * width, Math.min(width, 6));
  return bytes;
}

/** The offset of each buffer, and that of the last one's end. */
function computeOffsets(first, buffers) {
  const all = [first];
  for (const { length } of buffers) all.push(all.at(-1) + length);
  return all;
}

/** A character for each byte of UTF-8. Such strings sort as ZIM's keys do, and millions of them fit in memory. */
const toByteString = (text) => Buffer.from(text).toString('latin1');
const compare = (a, b) => (a < b ? -1 : Number(a > b));

function indexOfKey(directory, key) {
  let [low, high] = [0, directory.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (directory[middle].key < key) low = middle + 1;
    else high = middle;
  }
  if (directory[low]?.key !== key) throw new Error(`A redirect leads to ${key}, which is no entry`);
  return low;
}

/** The sorted directory as bytes, and where each entry starts in them. */
function encodeDirectory(directory) {
  const records = Buffer.alloc(directory.reduce((sum, { key, title }) => sum + key.length + title.length + 17, 0));
  let offset = 0;
  const starts = directory.map(({ key, title, redirect, type, cluster, blob }) => {
    const start = offset;
    records.writeUInt16LE(redirect === undefined ? type : 0xffff, start);
    records.write(key[0], start + 3);
    offset += 8;
    for (const number of redirect === undefined ? [cluster, blob] : [indexOfKey(directory, redirect)])
      offset = records.writeUInt32LE(number, offset);
    offset += records.write(`${key.slice(1)}\0${title}\0`, offset, 'latin1');
    return start;
  });
  return { records: records.subarray(0, offset), starts };
}

/**
 * An entry has a `namespace`, a `path`, perhaps a `title`, and either `content` with a `mimeType` or the path that it
 * is a `redirect` to. `wide` gives clusters the 8-byte computeOffsets of very large ones.
 */
export function buildZimFile(
  entries,
  { layout = 'new', compression = 'zstd', level = 3, clusterBytes = 2 ** 21, wide } = {},
) {
  const [code, compress] = COMPRESSIONS[compression];
  const [directory, clusters, mimeTypes] = [[], [], []];
  let [blobs, size] = [[], 0];
  const closeCluster = () => {
    const width = wide ? 8 : 4;
    const plain = Buffer.concat([encodeIntegers(width, computeOffsets((blobs.length + 1) * width, blobs)), ...blobs]);
    clusters.push(Buffer.concat([Buffer.of(code | (wide ? 0x10 : 0)), compress(plain, level)]));
    [blobs, size] = [[], 0];
  };
  for (const { namespace, path, title = '', redirect, content, mimeType = 'text/html' } of entries) {
    if (!mimeTypes.includes(mimeType)) mimeTypes.push(mimeType);
    directory.push({
      key: toByteString(namespace + path),
      title: title === path ? '' : toByteString(title),
      redirect: redirect === undefined ? undefined : toByteString(namespace + redirect),
      type: mimeTypes.indexOf(mimeType),
      cluster: clusters.length,
      blob: blobs.length,
    });
    if (content === undefined) continue;
    size += blobs[blobs.push(Buffer.from(content)) - 1].length;
    if (size >= clusterBytes) closeCluster();
  }
  if (blobs.length > 0) closeCluster();

  directory.sort((a, b) => compare(a.key, b.key));
  const types = Buffer.from(`${mimeTypes.join('\0')}\0\0`);
  const clusterStarts = computeOffsets(80 + types.length, clusters);
  const recordsOffset = clusterStarts.pop();
  const { records, starts } = encodeDirectory(directory);
  const pointersOffset = recordsOffset + records.length;
  const titles = directory.map(({ key, title }) => (title ? key[0] + title : key));
  const byTitle = Uint32Array.from(titles.keys()).sort((a, b) => compare(titles[a], titles[b]));
  const recordStarts = starts.map((start) => recordsOffset + start);
  const lists = [encodeIntegers(8, recordStarts), encodeIntegers(4, byTitle), encodeIntegers(8, clusterStarts)];
  const [, titlesOffset, clustersOffset, checksumOffset] = computeOffsets(pointersOffset, lists);
  const header = [
    Buffer.from('ZIM\x04'),
    encodeIntegers(2, layout === 'new' ? [6, 1] : [wide ? 6 : 5, 0]),
    Buffer.alloc(16, 7),
    encodeIntegers(4, [directory.length, clusters.length]),
    encodeIntegers(8, [pointersOffset, titlesOffset, clustersOffset, 80]),
    Buffer.alloc(8, 0xff),
    encodeIntegers(8, [checksumOffset]),
  ];
  return updateChecksum(Buffer.concat([...header, types, ...clusters, records, ...lists, Buffer.alloc(16)]));
}

/** Makes the last 16 bytes the MD5 of the rest. */
export function updateChecksum(file) {
  createHash('md5')
    .update(file.subarray(0, -16))
    .digest()
    .copy(file, file.length - 16);
  return file;
}

const escapeHtml = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const toPath = (title) => title.replaceAll(' ', '_');
const encodePath = (title) => encodeURIComponent(toPath(title)).replaceAll('%2F', '/');

/** The way from the page `from` to the root of its namespace. */
const getRootPrefix = (from) => '../'.repeat(from.split('/').length - 1) || './';

/** The href of a link to `title`, which may end in a fragment, on the page `from`. */
export function toZimHref(title, from) {
  const [name, fragment] = title.split('#');
  return getRootPrefix(from) + encodePath(name) + (fragment ? `#${fragment}` : '');
}

/** mwoffliner escapes nothing in this page. */
function formatRedirectHtml(title, target) {
  const href = getRootPrefix(title) + toPath(target);
  return `<html>
  <head>
    <title>${title}</title>
    <meta http-equiv="refresh" content="0;URL='${href}'" />
  </head>
  <body>
    <a href="${href}">${title}</a>
  </body>
</html>`;
}

function formatArticleHtml({ title, revision, namespace = 0, links = [], body }, base) {
  const anchors = links.map((link) => `<a href="${toZimHref(link, title)}">${escapeHtml(link)}</a>`);
  return `<!DOCTYPE html>
<html><head><meta charset="UTF-8"><title>${escapeHtml(title)}</title>
<link rel="canonical" href="${base}${encodePath(title)}"></head>
<body class="mediawiki ns-${namespace} skin-vector"><main id="content"><h1>${escapeHtml(title)}</h1>
<div id="mw-content-text">${body ?? `<p><b>${escapeHtml(title)}</b> is ${anchors.join(', ')}.</p>`}
<!--htdig_noindex--><div><div style="border-top: dashed 2px #aaa">From <a class="external text" href="${base}?title=${encodePath(title)}&amp;oldid=${revision}">the wiki</a>.</div></div><!--/htdig_noindex--></div>
</main></body></html>`;
}

/**
 * A page has a `title`, and one of: `links`, the `body` of its article, all of its `html`, or a title that it is
 * a `redirect` to, perhaps with a fragment. Its entry may have its own `path`, and the display title `shownAs`.
 * Its revision is its position in the list, from 1.
 */
export function buildZimWiki(pages, { base = 'https://xx.wikipedia.org/wiki/', metadata, ...format } = {}) {
  const namespace = format.layout === 'old' ? 'A' : 'C';
  function* entries() {
    let revision = 0;
    for (const page of pages) {
      const { title, redirect, html, shownAs = title, path = toPath(title) } = page;
      const entry = { namespace, path, title: shownAs };
      revision++;
      if (redirect === undefined) yield { ...entry, content: html ?? formatArticleHtml({ revision, ...page }, base) };
      else if (!redirect.includes('#')) yield { ...entry, redirect: toPath(redirect) };
      else yield { ...entry, content: formatRedirectHtml(title, redirect) };
    }
    yield {
      namespace: format.layout === 'old' ? '-' : 'C',
      path: '_res_/style.css',
      mimeType: 'text/css',
      content: 'p {}',
    };
    const defaultMetadata = {
      Name: 'wikipedia_xx_all',
      Date: '2026-09-14',
      Language: 'eng',
      Creator: 'Wikipedia',
      Flavour: 'nopic',
    };
    for (const [path, content] of Object.entries({ ...defaultMetadata, ...metadata }))
      if (content !== undefined) yield { namespace: 'M', path, content, mimeType: 'text/plain' };
  }
  return buildZimFile(entries(), format);
}
