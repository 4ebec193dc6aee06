// Reads the files of a written report.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

export const readReportFile = (out, name) => readFileSync(join(out, name), 'utf8');
export const unpackJson = (base64) => JSON.parse(gunzipSync(Buffer.from(base64, 'base64')).toString());
export const readReportData = (out) =>
  unpackJson(/<script id="data"[^>]*>([^<]*)/.exec(readReportFile(out, 'index.html'))[1]);
