import { createTruncatedError, InvalidDumpError } from '../dump-error.js';
import { isPreferred, parseMoveTarget } from './pages.js';
import { stripXmlComments } from './text.js';

const BATCH_BYTES = 2 ** 20;
/** MediaWiki limits a page's text to 2 MB. */
const MAX_PAGE_BYTES = 64 * 2 ** 20;
const PAGE_END = '</page>';
const REVISION_END = '</revision>';
const DUMP_END = '</mediawiki>';

/**
 * Regroups XML into buffers of complete pages, each with its own memory. The first also holds the header.
 * Buffers that the caller adds to `freeBuffers` are reused, which saves the garbage collector gigabytes.
 */
export async function* splitIntoBatches(
  chunks: AsyncIterable<Buffer>,
  { freeBuffers = [], at }: { freeBuffers?: ArrayBufferLike[]; at?: string },
): AsyncGenerator<Buffer> {
  const allocate = (prefix: Buffer): Buffer => {
    const length = Math.max(prefix.length * 2, BATCH_BYTES);
    const reused = length === BATCH_BYTES ? freeBuffers.pop() : undefined;
    const buffer = reused ? Buffer.from(reused) : Buffer.allocUnsafeSlow(length);
    prefix.copy(buffer);
    return buffer;
  };
  let xml = allocate(Buffer.alloc(0));
  let size = 0;
  let isFirst = true;
  for await (const chunk of chunks) {
    for (let offset = 0; offset < chunk.length;) {
      const copiedCount = chunk.copy(xml, size, offset);
      offset += copiedCount;
      size += copiedCount;
      if (size < xml.length) break;
      if (isFirst) requireDumpHeader(xml);
      isFirst = false;
      const end = xml.lastIndexOf(PAGE_END);
      const [full, remainder] = [xml, end < 0 ? dropUnusedRevisions(xml, at) : xml.subarray(end + PAGE_END.length)];
      if (remainder.length > MAX_PAGE_BYTES)
        throw new InvalidDumpError('has a page of over 64 MB, which no wiki makes.');
      [xml, size] = [allocate(remainder), remainder.length];
      if (end >= 0) yield full.subarray(0, end + PAGE_END.length);
    }
  }
  const last = xml.subarray(0, size);
  if (isFirst) requireDumpHeader(last);
  const ending = last.toString('latin1', Math.max(last.lastIndexOf(DUMP_END), 0));
  if (stripXmlComments(ending).trim() !== DUMP_END) throw createTruncatedError();
  yield last;
}

/** The starts of files that are mistaken for dumps. */
const OTHER_FORMATS: [pattern: RegExp, message: string, hint?: string][] = [
  [/^$/, 'is empty.'],
  [/^(\xff\xfe|\xfe\xff)/, 'is in UTF-16.', 'Save it as UTF-8.'],
  [/^ZIM/, "is a ZIM file, which can't come through a pipe or be compressed.", 'Name the file itself.'],
  [/^7z/, 'is a 7z archive, which philo does not read.', 'Unpack it first, or use the files in xml/bzip2/.'],
  [/^(PK|\xfd7zXZ|.{257}ustar)/s, 'is an archive that philo does not read.', 'Unpack it first.'],
  [/<\w+:mediawiki\s/, 'has a namespace prefix on its tags.', 'Save it with a default namespace.'],
  [/<metalink/, 'is a Metalink, which only lists the URLs of a file.', 'Name one of those URLs.'],
  [/^\d+:\d+:/, 'is the index of a dump.', 'Name the .xml.bz2 file; it needs no index.'],
];

function requireDumpHeader(xml: Buffer): void {
  const start = xml.toString('latin1', 0, 4096);
  if (/^(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<mediawiki[\s>]/.test(stripXmlComments(start))) return;
  const [, message, hint] = OTHER_FORMATS.find(([pattern]) => pattern.test(start)) ?? [];
  throw new InvalidDumpError(message ?? 'is not a MediaWiki XML dump.', hint);
}

/**
 * A page's history can take gigabytes. This keeps the revision that is preferred so far; the last one, which shows
 * that there were several; and the last that moved the page to its title.
 */
function dropUnusedRevisions(xml: Buffer, at: string | undefined): Buffer {
  const text = xml.toString('latin1');
  const readField = (name: string, source: string): string => new RegExp(`<${name}>([^<]*)`).exec(source)?.[1] ?? '';
  const [start, title] = [text.indexOf('<revision>'), readField('title', text)];
  let [preferred, move, last]: ({ id: null; timestamp: string; xml: string } | undefined)[] = [];
  let offset = start;
  for (let end = text.indexOf(REVISION_END, offset); start >= 0 && end >= 0; end = text.indexOf(REVISION_END, offset)) {
    const revision = text.slice(offset, end + REVISION_END.length);
    last = { id: null, timestamp: readField('timestamp', revision), xml: revision };
    if (!preferred || isPreferred(last, preferred, at)) preferred = last;
    const isMove = at && parseMoveTarget(readField('comment', revision)) === title;
    if (isMove && (!move || isPreferred(last, move))) move = last;
    offset += revision.length;
  }
  if (!preferred) return xml;
  const revisions = [...new Set([preferred, move, last])].map((revision) => revision?.xml ?? '');
  return Buffer.from(text.slice(0, start) + revisions.join('') + text.slice(offset), 'latin1');
}
