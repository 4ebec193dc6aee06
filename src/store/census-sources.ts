import type { ResultsFile } from './results-file.js';

/** A file that a census was read from. */
export interface SourceFile {
  /** Absolute. */
  path: string;
  /** In bytes. Null if it was not recorded. */
  size: number | null;
  /** Null unless the census downloaded the file. */
  url: string | null;
}

/** In reading order. Empty for a census of stdin, and for one of several parts in formats 1 and 2. */
export function listSourceFiles(file: ResultsFile): SourceFile[] {
  if (file.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'source_files'").get())
    return file.prepare<SourceFile>('SELECT path, size, url FROM source_files ORDER BY rowid').all();
  const { address } = file.metadata;
  return address === null ? [] : [{ path: address, size: null, url: null }];
}
