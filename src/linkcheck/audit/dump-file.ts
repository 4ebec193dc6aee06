import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as v from 'valibot';
import { PhiloError } from '../../errors.js';
import type { PageLinks } from '../../sources/mediawiki/external-links.js';
import { readUserFile } from '../../user-file.js';

const DumpSchema = v.array(v.strictTuple([v.string(), v.array(v.string())]));
const FORMAT_HINT = 'A dump file looks like [["Title", ["https://…"]], …].';

export function readDumpFile(path: string): PageLinks {
  const parsed = v.safeParse(DumpSchema, parseJson(readUserFile(path), path), { abortEarly: true });
  if (parsed.success) return parsed.output.map(([title, urls]) => [title, [...new Set(urls.map((url) => url.trim()))]]);
  const [{ path: keys = [], message }] = parsed.issues;
  const [page, , link] = keys.map(({ key }) => Number(key) + 1);
  const location = [page && `entry ${page}`, link && `link ${link}`].filter(Boolean).join(', ') || 'its top level';
  throw new PhiloError(`${path} is malformed at ${location}: ${message}.`, { hint: FORMAT_HINT });
}

/** JSON.parse reports no line, and for some errors no position at all. */
function parseJson(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0) return value;
  const lines = text.slice(0, errors[0].offset).split('\n');
  const location = `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
  throw new PhiloError(`${path} is not valid JSON at ${location} (${printParseErrorCode(errors[0].error)}).`, {
    hint: FORMAT_HINT,
  });
}

export function serializeDump(pages: PageLinks): string {
  return JSON.stringify(pages, null, 4).replace(
    /[\x7f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
