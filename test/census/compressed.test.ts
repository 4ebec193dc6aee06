import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { constants, createZstdCompress, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dumpXml } from '../../scripts/dump-xml.js';
import { ZstdReader } from '../../src/sources/decoders.js';
import { createTempFile, runPhilo } from '../support/helpers.js';
import { SMALL } from '../support/small-dump.js';

describe('zstd', () => {
  const text = (i) =>
    `[[P${(i + 1) % 3000}]] ${Array.from({ length: 200 }, (_, j) => Math.sin(i * 200 + j).toString(36))}`;
  const xml = Buffer.from(dumpXml(Array.from({ length: 3000 }, (_, i) => ({ title: `P${i}`, text: text(i) }))));
  const compressed = Buffer.concat([xml.subarray(0, 999), xml.subarray(999)].map((chunk) => zstdCompressSync(chunk)));
  const run = (input) => runPhilo(['census', createTempFile('wiki.xml.zst', input), '--json']);

  test('reads several frames', async () => {
    expect(JSON.parse((await run(compressed)).stdout)).toMatchObject({ walks: 3000, loop: 3000 });
  });

  test("reads pzstd's frames", async () => {
    const frame = zstdCompressSync(SMALL);
    const skipped = Buffer.from('502a4d180400000000000000', 'hex');
    skipped.writeUInt32LE(frame.length, 8);
    expect(JSON.parse((await run(Buffer.concat([skipped, frame]))).stdout).walks).toBe(3);
  });

  test('reports a truncated and a damaged file', async () => {
    expect(await run(compressed.subarray(0, 200_000))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/cut off/),
    });
    const damaged = Buffer.from(compressed).fill(255, 200_000, 400_000);
    expect(await run(damaged)).toMatchObject({ code: 1, stderr: expect.stringMatching(/corrupt/) });
  });

  test('a damaged frame after a whole dump is not ignored', async () => {
    const second = zstdCompressSync(xml).fill(0, 0, 4);
    const result = await run(Buffer.concat([zstdCompressSync(SMALL), second]));
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/corrupt/) });
  });

  test('reads a frame with a 2 GB window', async () => {
    const compressor = createZstdCompress({ params: { [constants.ZSTD_c_windowLog]: 31 } });
    compressor.write(SMALL);
    compressor.flush(() => compressor.end());
    const input = await buffer(compressor);
    expect(10 + (input[5] >> 3)).toBe(31);
    expect(JSON.parse((await runPhilo(['census', '-', '--json'], { input })).stdout).walks).toBe(3);
  });
});

test('any range of zstd content is read correctly, however unevenly it compresses', async () => {
  const createNoise = (seed) => createHash('shake128', { outputLength: 150_000 }).update(`${seed}`).digest();
  const chunks = fc.array(
    fc.nat(3).map((kind) => (kind ? createNoise(kind) : Buffer.alloc(400_000))),
    { minLength: 1, maxLength: 6 },
  );
  const ranges = fc.array(fc.tuple(fc.nat(1e6), fc.nat(2e5)), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(chunks, ranges, (parts, requestedRanges) => {
      const plain = Buffer.concat(parts);
      using reader = new ZstdReader(zstdCompressSync(plain), 2 ** 24);
      return requestedRanges.every(([position, length]) =>
        reader.read(position, length).equals(plain.subarray(position, position + length)),
      );
    }),
  );
});

describe.skipIf(spawnSync('bzip2', ['--help']).error)('bzip2 on stdin', () => {
  const bzip2 = (input) => execFileSync('bzip2', ['-1'], { input });
  const createNoise = (i) => Array.from({ length: 40 }, (_, j) => Math.sin(i * 40 + j).toString(36)).join(' ');
  const xml = dumpXml(
    Array.from({ length: 2000 }, (_, i) => ({
      title: `P${i}`,
      text: `[[P${(i + 1) % 2000}]] ${createNoise(i)}${i === 7 ? 'x'.repeat(3e6) : ''}`,
    })),
  );
  const run = (input) => runPhilo(['census', '-', '--json'], { input });

  test('reads one stream of many blocks, and many streams', async () => {
    for (const input of [
      bzip2(xml),
      Buffer.concat([xml.slice(0, 999), '', xml.slice(999, 5e5), xml.slice(5e5)].map(bzip2)),
    ]) {
      expect(JSON.parse((await run(input)).stdout)).toMatchObject({ walks: 2000, loop: 2000 });
    }
  });

  test('reports a truncated and a damaged file', async () => {
    const compressed = bzip2(xml);
    expect(await run(compressed.subarray(0, 200_000))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/cut off/),
    });
    expect(await run(compressed.fill(7, 200_000, 200_009))).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/corrupt/),
    });
  });
});
