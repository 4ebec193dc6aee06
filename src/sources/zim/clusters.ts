import { decompressXz, decompressZstd, type ReadRange, ZstdReader } from '../decoders.js';
import { createCorruptError } from '../dump-error.js';

/** A cluster holds the contents of some entries, called blobs, and is compressed as a whole. */

/** Writers aim at 2 MB. The limit keeps a damaged file from taking all memory. */
export const MAX_CLUSTER_BYTES = 256 * 2 ** 20;
const [XZ, ZSTD] = [4, 5];

export type Cluster = (blob: number) => Buffer;

export interface StoredCluster {
  /** Its first byte: the compression in the low four bits, then a bit for 64-bit offsets. */
  flags: number;
  bytes: Uint8Array;
}

const getCompression = (flags: number): number => flags & 0x0f;
export const isCompressed = (flags: number): boolean => getCompression(flags) > 1;
const createClusterError = (): Error => createCorruptError('a cluster is damaged');

export async function decodeCluster({ flags, bytes }: StoredCluster): Promise<Cluster> {
  const decode = { [XZ]: decompressXz, [ZSTD]: decompressZstd }[getCompression(flags)];
  if (!decode) throw createCorruptError('a cluster is compressed with neither zstd nor xz');
  const decompressed = await decode(bytes, MAX_CLUSTER_BYTES);
  if (!decompressed) throw createClusterError();
  return (blob) => readBlob((position, length) => decompressed.subarray(position, position + length), flags, blob);
}

/** Returns one blob, in its own memory. A zstd cluster is decoded only up to the blob's end, which nearly halves the work. */
export async function decodeBlob(cluster: StoredCluster, blob: number): Promise<Uint8Array> {
  const { flags, bytes } = cluster;
  if (getCompression(flags) !== ZSTD) return new Uint8Array((await decodeCluster(cluster))(blob));
  using reader = new ZstdReader(bytes, MAX_CLUSTER_BYTES);
  return new Uint8Array(readBlob(reader.read, flags, blob));
}

/** A cluster starts with the offset of each blob, and then that of the last one's end. */
export function readBlob(read: ReadRange, flags: number, blob: number): Buffer {
  const width = flags & 0x10 ? 8 : 4;
  const readExactly: ReadRange = (position, length) => {
    const bytes = length >= 0 && length <= MAX_CLUSTER_BYTES ? read(position, length) : undefined;
    if (bytes?.length !== length) throw createClusterError();
    return bytes;
  };
  const readOffset = (index: number): number => readExactly(index * width, width).readUIntLE(0, Math.min(width, 6));
  if ((blob + 2) * width > readOffset(0)) throw createClusterError();
  return readExactly(readOffset(blob), readOffset(blob + 1) - readOffset(blob));
}
