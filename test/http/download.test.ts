import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HttpClient } from '../../src/http/client.js';
import { downloadFile, isDownloaded, planDownload } from '../../src/http/download.js';
import { createSkippingClock, createTempFile, startTestServer } from '../support/helpers.js';

const SAME_SECOND = 'Fri, 01 Jan 2027 00:00:00 GMT';
const VALIDATORS = {
  'an ETag': (version) => ({ etag: `"${version}"` }),
  'a weak ETag': (version) => ({ etag: `W/"${version}"` }),
  'Last-Modified': (version) => ({ 'last-modified': new Date(version * 1e9).toUTCString() }),
  'an ETag and an unchanged Last-Modified': (version) => ({ etag: `"${version}"`, 'last-modified': SAME_SECOND }),
  'no validator': () => ({}),
};

/** Serves `file.content`. The first download is reset after 600 bytes, and `onReset` is called. */
async function startFileServer(getValidators, { obeysIfRange = true, onReset }) {
  const file = { version: 1, content: 'a'.repeat(1000), status: undefined };
  let hasReset = false;
  const server = await startTestServer(({ headers }, response) => {
    const [validators, size] = [getValidators(file.version), file.content.length];
    const isCurrent = !obeysIfRange || [undefined, ...Object.values(validators)].includes(headers['if-range']);
    const [range, from = 0, to = size - 1] = (isCurrent && /^bytes=(\d+)-(\d+)?$/.exec(headers.range)) || [];
    if (file.status || from >= size) return response.writeHead(file.status ?? 416).end();
    const body = file.content.slice(Number(from), Number(to) + 1);
    const contentRange = range && { 'content-range': `bytes ${from}-${to}/${size}` };
    response.writeHead(range ? 206 : 200, { ...validators, ...contentRange, 'content-length': body.length });
    if (range || hasReset) return response.end(body);
    hasReset = true;
    response.write(body.slice(0, 600));
    file.reset = () => {
      onReset(file);
      response.destroy();
    };
  });
  const [url, path] = [new URL(`${server.origin}/dump.xml`), createTempFile('dump.xml')];
  const download = async () => {
    using client = new HttpClient({ clock: createSkippingClock() });
    const planned = await planDownload(client, url, path);
    if (isDownloaded(planned)) return 'already downloaded';
    await downloadFile(client, planned, () => {
      file.reset?.();
      file.reset = undefined;
    });
    return readFileSync(path, 'utf8');
  };
  return { file, download, requests: server.requests };
}

describe.each(Object.entries(VALIDATORS))('a server with %s', (_, getValidators) => {
  test.each([
    [1000, true],
    [1000, false],
    [300, true],
    [300, false],
    [2000, true],
    [2000, false],
  ])('a file replaced by %i bytes is downloaded from its start (If-Range obeyed: %s)', async (size, obeysIfRange) => {
    const content = 'b'.repeat(size);
    const onReset = (file) => Object.assign(file, { version: 2, content });
    const { download } = await startFileServer(getValidators, { obeysIfRange, onReset });
    expect([await download(), await download()]).toEqual([content, 'already downloaded']);
  });

  test('a file replaced between two runs is downloaded from its start', async () => {
    const { file, download } = await startFileServer(getValidators, { onReset: (one) => (one.status = 503) });
    await expect(download()).rejects.toMatchObject({ code: 'download_failed' });
    Object.assign(file, { version: 2, content: 'b'.repeat(1000), status: undefined });
    expect(await download()).toBe(file.content);
  });
});

test.each(['an ETag', 'Last-Modified'])('an unchanged file with %s resumes with If-Range', async (name) => {
  const { file, download, requests } = await startFileServer(VALIDATORS[name], { onReset: () => {} });
  expect(await download()).toBe(file.content);
  const [validator] = Object.values(VALIDATORS[name](1));
  expect(requests.at(-1).headers).toMatchObject({ range: 'bytes=600-', 'if-range': validator });
});
