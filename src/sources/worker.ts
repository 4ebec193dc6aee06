import { Tinypool } from 'tinypool';
import { getErrorCode, getErrorMessage } from '../errors.js';
import { InvalidDumpError } from './dump-error.js';
import type { Block } from './xml/bzip2-decoder.js';
import type { XmlJob } from './xml/candidates.js';
import type { DirectoryJob, PagesJob } from './zim/candidates.js';
import { decodeBlob, type StoredCluster } from './zim/clusters.js';

export type JobTable = Record<string, (job: never) => unknown>;

/** An error loses its class and code between threads, so an expected one is sent as a value. */
export type JobReply<Result> = { result: Result } | { error: { message: string; code: string; hint?: string } };

/** Returns the entry point of a worker that runs `jobs`. A result's `bytes` are transferred, not copied. */
export const createJobRunner =
  (jobs: JobTable) =>
  async ({ name, job }: { name: string; job: never }): Promise<unknown> => {
    try {
      const result = await jobs[name](job);
      const buffer = (result as { bytes?: Uint8Array } | undefined)?.bytes?.buffer;
      if (!buffer) return { result };
      const reply = { [Tinypool.transferableSymbol]: buffer, [Tinypool.valueSymbol]: { result } };
      return Tinypool.move(reply as unknown as ArrayBuffer);
    } catch (error) {
      const code = getErrorCode(error);
      if (error instanceof InvalidDumpError) return { error: { message: error.message, code, hint: error.hint } };
      if (/^(SQLITE_|E[A-Z]+$)/.test(code)) return { error: { message: getErrorMessage(error), code } };
      throw error;
    }
  };

/** The readers are slow to load, so each job imports only its own. */
export const READER_JOBS = {
  decodeBzip2Block: async (block: Block) => ({ bytes: (await import('./xml/bzip2-decoder.js')).decodeBlock(block) }),
  readXml: async (job: XmlJob) => (await import('./xml/candidates.js')).runXmlJob(job),
  decodeZimBlob: async ({ blob, ...cluster }: StoredCluster & { blob: number }) => ({
    bytes: await decodeBlob(cluster, blob),
  }),
  readZimDirectory: async (job: DirectoryJob) => (await import('./zim/candidates.js')).readDirectory(job),
  readZimPages: async (job: PagesJob) => (await import('./zim/candidates.js')).readPages(job),
};

export type ReaderJobs = typeof READER_JOBS;

export default createJobRunner(READER_JOBS);
