import { createHash } from 'node:crypto';
import { createCorruptError, InvalidDumpError } from '../dump-error.js';
import {
  type Cluster,
  decodeCluster,
  isCompressed,
  MAX_CLUSTER_BYTES,
  readBlob,
  type StoredCluster,
} from './clusters.js';
import { listZimParts, SplitFile } from './split-file.js';

/** The ZIM container, as wiki.openzim.org/wiki/ZIM_file_format describes it. This file knows nothing of wikis. */

export const ZIM_MAGIC = 'ZIM\x04';
const HEADER_BYTES = 80;
const CHECKSUM_BYTES = 16;
const REDIRECT = 0xffff;
/** Entries of this type and the next are obsolete, and have no content. */
const FIRST_OBSOLETE = 0xfffd;
const TYPICAL_ENTRY_BYTES = 256;
const MAX_ENTRY_BYTES = 2 ** 16;
const DIRECTORY_BLOCK_BYTES = 1024;
const DIRECTORY_CACHE_SIZE = 64;
const CLUSTER_CACHE_SIZE = 16;
/** Every binary search starts with the same few entries, so the keys of its first steps are cached. */
const CACHED_SEARCH_STEPS = 14;

interface EntryHeader {
  /** Its index in the directory, which is sorted by namespace and path. */
  index: number;
  namespace: string;
  path: string;
  /** Empty if it is the same as the path. */
  title: string;
}

/** An entry with content, which is one blob of a cluster. Clusters are compressed as a whole. */
export type ZimItem = EntryHeader & { mimeType: string; cluster: number; blob: number };
export type ZimEntry = ZimItem | (EntryHeader & { redirect: number });

export const isHtml = (entry: ZimEntry): entry is ZimItem =>
  'mimeType' in entry && entry.mimeType.startsWith('text/html');

/** Reads a ZIM file by random access. It throws an InvalidDumpError for any damage. */
export class ZimContainer {
  readonly size: number;
  readonly entryCount: number;
  private readonly cachesAllClusters: boolean;
  /** `C`, or in older files `A`. */
  readonly contentNamespace: string;

  private readonly pointersOffset: number;
  private readonly checksumOffset: number;
  private readonly mimeTypes: string[];
  private readonly clusterStarts: Float64Array;
  /** The offset of each section of the file, in order. A cluster has no length, but ends at the next of these. */
  private readonly boundaries: Float64Array;
  private readonly searchKeys = new Map<number, Buffer>();
  private readonly directoryBlocks = new Map<number, Buffer>();
  private readonly clusters = new Map<number, Promise<Cluster>>();

  static open(path: string): ZimContainer {
    const file = new SplitFile(listZimParts(path));
    try {
      return new ZimContainer(file);
    } catch (error) {
      file.close();
      throw error;
    }
  }

  private constructor(private readonly file: SplitFile) {
    this.size = file.size;
    const header = file.read(0, Math.min(HEADER_BYTES, file.size));
    if (header.toString('latin1', 0, 4) !== ZIM_MAGIC)
      throw new InvalidDumpError('is not a ZIM file, or not its first part.');
    if (header.length < HEADER_BYTES) throw file.createTruncationError();
    const [major, minor] = [header.readUInt16LE(4), header.readUInt16LE(6)];
    if (major !== 5 && major !== 6)
      throw new InvalidDumpError(`has version ${major} of the ZIM format, but philo reads only 5 and 6.`);
    const [pointersOffset, titlesOffset, clustersOffset, mimeTypesOffset, checksumOffset] = [32, 40, 48, 56, 72].map(
      (offset) => Number(header.readBigUInt64LE(offset)),
    );
    if (checksumOffset + CHECKSUM_BYTES > file.size) throw file.createTruncationError();
    this.contentNamespace = minor >= 1 ? 'C' : 'A';
    this.entryCount = header.readUInt32LE(24);
    this.pointersOffset = pointersOffset;
    this.checksumOffset = checksumOffset;
    const clusterCount = header.readUInt32LE(28);
    this.cachesAllClusters = clusterCount <= CLUSTER_CACHE_SIZE;
    if (pointersOffset + this.entryCount * 8 > checksumOffset || clusterCount * 8 > MAX_CLUSTER_BYTES)
      throw createCorruptError('its header is damaged');
    this.mimeTypes = this.readAtMost(mimeTypesOffset, MAX_ENTRY_BYTES)
      .toString('latin1')
      .split('\0\0', 1)[0]
      .split('\0');
    const starts = file.read(clustersOffset, clusterCount * 8);
    this.clusterStarts = Float64Array.from({ length: clusterCount }, (_, offset) =>
      Number(starts.readBigUInt64LE(offset * 8)),
    );
    const otherOffsets = [
      pointersOffset,
      titlesOffset,
      clustersOffset,
      mimeTypesOffset,
      checksumOffset,
      this.readEntryOffset(0),
    ];
    this.boundaries = Float64Array.from([...this.clusterStarts, ...otherOffsets]).sort();
  }

  readEntry(index: number): ZimEntry {
    if (index >= this.entryCount) throw createCorruptError('a redirect leads out of its directory');
    const position = this.readEntryOffset(index);
    const entry =
      this.parseEntry(index, this.readDirectoryBytes(position)) ??
      this.parseEntry(index, this.readAtMost(position, MAX_ENTRY_BYTES));
    if (!entry) throw createCorruptError('an entry has no end');
    return entry;
  }

  /** The index that a path has in the directory, or would have. */
  indexOf(namespace: string, path: string): number {
    const searchKey = getSortKey({ namespace, path });
    let steps = 0;
    return findFirstIndex(this.entryCount, (index) => {
      const key = this.searchKeys.get(index) ?? getSortKey(this.readEntry(index));
      if (steps++ < CACHED_SEARCH_STEPS) this.searchKeys.set(index, key);
      return key.compare(searchKey) >= 0;
    });
  }

  /** The indexes of the content namespace's first entry, and of the one after its last. */
  getContentRange(): [number, number] {
    const nextNamespace = String.fromCharCode(this.contentNamespace.charCodeAt(0) + 1);
    return [this.indexOf(this.contentNamespace, ''), this.indexOf(nextNamespace, '')];
  }

  find(namespace: string, path: string): ZimEntry | undefined {
    const index = this.indexOf(namespace, path);
    const entry = index < this.entryCount ? this.readEntry(index) : undefined;
    return entry?.namespace === namespace && entry.path === path ? entry : undefined;
  }

  /** The last few clusters are cached, so entries are best read cluster by cluster. */
  async readContent({ cluster: clusterIndex, blob }: ZimItem): Promise<Buffer> {
    const cluster = this.clusters.get(clusterIndex) ?? this.readCluster(clusterIndex);
    // A worker interleaves several jobs, so it needs several clusters. The Map is in order of last use.
    this.clusters.delete(clusterIndex);
    this.clusters.set(clusterIndex, cluster);
    if (this.clusters.size > CLUSTER_CACHE_SIZE) this.clusters.delete([...this.clusters.keys()][0]);
    return (await cluster)(blob);
  }

  /** Like `readContent`, for random access. `decode` gets one blob out of a compressed cluster. */
  async readSingleBlob(
    item: ZimItem,
    decode: (cluster: StoredCluster, blob: number) => Promise<Buffer>,
  ): Promise<Buffer> {
    if (this.cachesAllClusters || !isCompressed(this.readClusterHeader(item.cluster).flags))
      return this.readContent(item);
    return decode(this.readStoredCluster(item.cluster), item.blob);
  }

  /** The value of a key such as `Name`; '' if the file has none. */
  async readMetadata(key: string): Promise<string> {
    const entry = this.find('M', key);
    return entry && 'blob' in entry ? (await this.readContent(entry)).toString().trim() : '';
  }

  /** Reads the whole file to check its MD5. Nothing else shows every changed byte. */
  async verify(onProgress?: (bytes: number) => void): Promise<void> {
    const hash = createHash('md5');
    let bytes = 0;
    for await (const chunk of this.file.stream(this.checksumOffset)) {
      hash.update(chunk);
      bytes += chunk.length;
      onProgress?.(bytes);
    }
    if (!hash.digest().equals(this.file.read(this.checksumOffset, CHECKSUM_BYTES)))
      throw createCorruptError('its checksum is wrong');
  }

  close(): void {
    this.file.close();
  }

  private readEntryOffset(index: number): number {
    const bytes = this.readDirectoryBytes(this.pointersOffset + index * 8);
    if (bytes.length < 8) throw createCorruptError('its directory extends past its end');
    return Number(bytes.readBigUInt64LE());
  }

  /** Returns at least TYPICAL_ENTRY_BYTES, unless the file ends. Adjacent entries share one system call. */
  private readDirectoryBytes(position: number): Buffer {
    const offset = position % DIRECTORY_BLOCK_BYTES;
    if (this.directoryBlocks.size >= DIRECTORY_CACHE_SIZE) this.directoryBlocks.clear();
    const readBlock = (start: number): Buffer => this.readAtMost(start, DIRECTORY_BLOCK_BYTES + TYPICAL_ENTRY_BYTES);
    return this.directoryBlocks.getOrInsertComputed(position - offset, readBlock).subarray(offset);
  }

  private readAtMost(position: number, length: number): Buffer {
    return this.file.read(position, Math.min(length, this.size - position));
  }

  /** Undefined if the entry extends beyond `bytes`. */
  private parseEntry(index: number, bytes: Buffer): ZimEntry | undefined {
    if (bytes.length < 16) return undefined;
    const type = bytes.readUInt16LE(0);
    const pathStart = type === REDIRECT ? 12 : type >= FIRST_OBSOLETE ? 8 : 16;
    const pathEnd = bytes.indexOf(0, pathStart);
    const titleEnd = pathEnd < 0 ? -1 : bytes.indexOf(0, pathEnd + 1);
    if (titleEnd < 0) return undefined;
    const namespace = String.fromCharCode(bytes[3]);
    const [path, title] = [bytes.toString('utf8', pathStart, pathEnd), bytes.toString('utf8', pathEnd + 1, titleEnd)];
    if (type === REDIRECT) return { index, namespace, path, title, redirect: bytes.readUInt32LE(8) };
    const mimeType = this.mimeTypes[type] ?? '';
    return { index, namespace, path, title, mimeType, cluster: bytes.readUInt32LE(8), blob: bytes.readUInt32LE(12) };
  }

  private async readCluster(clusterIndex: number): Promise<Cluster> {
    const { start, flags } = this.readClusterHeader(clusterIndex);
    if (isCompressed(flags)) return decodeCluster(this.readStoredCluster(clusterIndex));
    return (blob) => readBlob((offset, length) => this.file.read(start + offset, length), flags, blob);
  }

  private readClusterHeader(clusterIndex: number): { start: number; flags: number } {
    if (clusterIndex >= this.clusterStarts.length)
      throw createCorruptError('an entry names a cluster that is not there');
    return {
      start: this.clusterStarts[clusterIndex] + 1,
      flags: this.file.read(this.clusterStarts[clusterIndex], 1)[0],
    };
  }

  private readStoredCluster(clusterIndex: number): StoredCluster {
    const { boundaries } = this;
    const { start, flags } = this.readClusterHeader(clusterIndex);
    const end = boundaries[findFirstIndex(boundaries.length, (offset) => boundaries[offset] >= start)];
    return { flags, bytes: this.file.read(start, Math.min(end - start, MAX_CLUSTER_BYTES)) };
  }
}

const getSortKey = ({ namespace, path }: Pick<ZimEntry, 'namespace' | 'path'>): Buffer => Buffer.from(namespace + path);

/** Binary search: the first index below `count` for which the monotonic `predicate` holds, or else `count`. */
function findFirstIndex(count: number, predicate: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (predicate(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
