import { execFileSync, spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '../../src/graph/random.js';
import { InvalidDumpError } from '../../src/sources/dump-error.js';
import { WorkerPool } from '../../src/sources/worker-pool.js';
import { decompressBzip2 } from '../../src/sources/xml/bzip2-blocks.js';
import { selectSize } from '../support/sizes.js';

const bzip2 = (input, ...args) => execFileSync('bzip2', args, { input, maxBuffer: 2 ** 30 });

/** Each call has its own pool, so a small input is decoded without threads. */
async function decode(...chunks) {
  await using pool = new WorkerPool();
  return Buffer.concat(await Array.fromAsync(decompressBzip2(chunks, pool)));
}

/** A block lists the bytes that it uses as 16-bit masks, so a text of the right bytes puts `magic` into its header. */
function createTextWithMagic(magic) {
  const bits = [...magic.toString(2).padStart(48, '0')];
  const bytes = bits.flatMap((bit, index) => (bit === '1' ? 0x20 + index : []));
  return Buffer.from(Array.from({ length: 250_000 }, (_, index) => bytes[index % bytes.length]));
}

describe.skipIf(spawnSync('bzip2', ['--help']).error)('the built-in bzip2 decoder', () => {
  const random = createSeededRandom(1);
  const createNoise = (length, draw) => Buffer.from(Uint8Array.from({ length }, draw));

  test.each([
    ['one byte', Buffer.from('a')],
    ['a run that ends the block', Buffer.from('baaaa')],
    ['a text that repeats itself', Buffer.from('abc'.repeat(400_000))],
    ['the longest block', Buffer.alloc(47_000_000, 251)],
    ['noise', createNoise(1_900_000, () => random() * 256)],
    ['rare bytes, which get long codes', createNoise(900_000, () => -Math.log2(random()) * 2)],
  ])('reads %s', async (_, plain) => expect((await decode(bzip2(plain))).equals(plain)).toBe(true));

  test.each([0x314159265359, 0x177245385090])('reads blocks that contain the magic number %i', async (magic) => {
    const plain = createTextWithMagic(magic);
    const compressed = bzip2(plain, '-1');
    const bits = Array.from(compressed, (byte) => byte.toString(2).padStart(8, '0')).join('');
    expect(bits.split(magic.toString(2).padStart(48, '0')).length - 1).toBeGreaterThan(3);
    const chunks = Array.from(Buffer.concat([compressed, compressed]), (byte) => Buffer.of(byte));
    expect((await decode(compressed)).equals(plain)).toBe(true);
    expect((await decode(...chunks)).equals(Buffer.concat([plain, plain]))).toBe(true);
  });

  test('reads runs of any length and byte', async () => {
    const run = fc.tuple(fc.oneof(fc.nat(6), fc.nat(600)), fc.oneof(fc.nat(3), fc.nat(255)));
    await fc.assert(
      fc.property(fc.array(run, { size: 'medium' }), async (runs) => {
        const plain = Buffer.concat(runs.map(([length, byte]) => Buffer.alloc(length, byte)));
        return (await decode(bzip2(plain))).equals(plain);
      }),
      { numRuns: selectSize(50, 150), seed: 1 },
    );
  });

  test('a changed bit gives the right text or an InvalidDumpError', async () => {
    const plain = createNoise(3000, () => 97 + random() ** 3 * 26);
    const compressed = bzip2(plain);
    for (let bit = 32; bit < compressed.length * 8; bit += bit < 2400 ? 1 : 13) {
      const damaged = Buffer.from(compressed);
      damaged[bit >> 3] ^= 128 >> (bit & 7);
      const result = await decode(damaged).catch((error) => error);
      expect(result instanceof InvalidDumpError || plain.equals(result), `bit ${bit}`).toBe(true);
    }
  });
});
