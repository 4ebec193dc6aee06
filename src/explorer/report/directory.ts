import { hash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { getErrorCode, getErrorMessage, PhiloError, UsageError } from '../../errors.js';
import { LockedError, lockForWriting } from '../../store/lock.js';
import { DATA_DIRECTORY } from './data.js';

/** Lists what the last run wrote, with hashes, so that the next run replaces those files and no others. */
const MANIFEST = '.philo-report';
const STAGING = '.philo-report.partial';
const INDEX = 'index.html';

/** `name` is relative to the output directory, with forward slashes. */
export type OutputFile = [name: string, content: string];

/** A directory of generated files. They are staged, and replace those of the last run only on `commit`. */
export class OutputDirectory implements Disposable {
  private readonly cleanup = new DisposableStack();
  private readonly staging: string;
  /** The manifest lines of the last run's files that the user has not edited, by name. */
  private readonly replaceable = new Map<string, string>();
  private readonly staged = new Set<string>();

  /** Throws a LockedError if another run is writing to `path`. */
  constructor(readonly path: string) {
    this.staging = join(path, STAGING);
    try {
      this.open();
    } catch (error) {
      this.cleanup.dispose();
      throw this.toPhiloError(error);
    }
  }

  /** Throws a UsageError if `name` would overwrite a file that no run wrote, or one that the user has edited. */
  write(name: string, content: string): void {
    try {
      // A census's thousands of data files are one entry of the manifest.
      const entryName = name.replace(new RegExp(`(?<=(^|/)${DATA_DIRECTORY})/.*`), '');
      if (!this.staged.has(entryName)) this.requireReplaceable(entryName);
      this.staged.add(entryName);
      mkdirSync(dirname(join(this.staging, name)), { recursive: true });
      writeFileSync(join(this.staging, name), content);
    } catch (error) {
      throw this.toPhiloError(error);
    }
  }

  /** Publishes the staged files, removes the obsolete ones, and returns the names of the new ones. */
  commit(): string[] {
    const names = [...this.staged].sort();
    // A page is published after the files that it refers to.
    const getOrder = (name: string): number => Number(name.endsWith(INDEX)) + Number(name === INDEX);
    try {
      const lines = names.map((name) => formatManifestLine(this.staging, name));
      // If the process is killed between the renames, the next run must recognize both versions of each file.
      this.writeManifest([...this.replaceable.values(), ...lines]);
      for (const name of names.toSorted((a, b) => getOrder(a) - getOrder(b))) this.publish(name);
      for (const name of this.replaceable.keys()) if (!this.staged.has(name)) this.remove(name);
      this.writeManifest(lines);
      return names;
    } catch (error) {
      throw this.toPhiloError(error);
    }
  }

  [Symbol.dispose](): void {
    this.cleanup.dispose();
  }

  private open(): void {
    const created = mkdirSync(resolve(this.path), { recursive: true });
    if (created) this.cleanup.defer(() => removeEmptyDirectories(this.path, dirname(created)));
    const manifest = join(this.path, MANIFEST);
    this.cleanup.defer(lockForWriting(manifest));
    const removeStaging = (): void => rmSync(this.staging, { recursive: true, force: true });
    removeStaging();
    this.cleanup.defer(removeStaging);
    for (const line of existsSync(manifest) ? readFileSync(manifest, 'utf8').split(/\r?\n/) : []) {
      const [name] = line.split('\t');
      const isInside = resolve(this.path, name).startsWith(join(resolve(this.path), sep));
      if (isInside && line === formatManifestLine(this.path, name)) this.replaceable.set(name, line);
    }
    // Fail now, and not after minutes of work.
    this.requireReplaceable(INDEX);
  }

  private requireReplaceable(name: string): void {
    if (this.replaceable.has(name) || !existsSync(join(this.path, name))) return;
    throw new UsageError(`${join(this.path, name)} is not from a report, or has been edited.`, {
      hint: (option) => `Move it, or name another directory with ${option('out')}.`,
    });
  }

  private publish(name: string): void {
    const destination = join(this.path, name);
    mkdirSync(dirname(destination), { recursive: true });
    // A rename replaces a file atomically, but can't replace a directory.
    if (statSync(destination, { throwIfNoEntry: false })?.isDirectory())
      renameSync(destination, join(this.staging, `${name}.old`));
    renameSync(join(this.staging, name), destination);
  }

  private remove(name: string): void {
    rmSync(join(this.path, name), { recursive: true, force: true });
    removeEmptyDirectories(dirname(join(this.path, name)), resolve(this.path));
  }

  private writeManifest(lines: readonly string[]): void {
    writeFileSync(join(this.staging, MANIFEST), lines.map((line) => `${line}\n`).join(''));
    renameSync(join(this.staging, MANIFEST), join(this.path, MANIFEST));
  }

  private toPhiloError(error: unknown): unknown {
    if (error instanceof LockedError)
      return new LockedError(`Another philo is writing to ${this.path}.`, {
        hint: (option) => `Wait until it ends, or name another directory with ${option('out')}.`,
      });
    if (!/^E[A-Z]+$/.test(getErrorCode(error))) return error;
    return new PhiloError(`Can't write the report to ${this.path}: ${getErrorMessage(error)}.`, { cause: error });
  }
}

/** Replaces the last run's files in `path`, which survive a failure. Returns the names of the new ones. */
export function writeDirectory(path: string, files: Iterable<OutputFile>): string[] {
  using directory = new OutputDirectory(path);
  for (const [name, content] of files) directory.write(name, content);
  return directory.commit();
}

/** Like `writeDirectory`, but yields to the event loop after each file, so that `signal` can abort it. */
export async function writeDirectoryAsync(
  path: string,
  files: Iterable<OutputFile>,
  signal?: AbortSignal,
): Promise<string[]> {
  using directory = new OutputDirectory(path);
  for (const [name, content] of files) {
    directory.write(name, content);
    await setImmediate(undefined, { signal });
  }
  return directory.commit();
}

/** Returns a file's name with its hash, a data directory's name alone, or an empty string for anything else. */
function formatManifestLine(directory: string, name: string): string {
  const path = join(directory, name);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats && name.endsWith(DATA_DIRECTORY) ? name : '';
  // Git may convert line endings.
  return `${name}\t${hash('sha256', readFileSync(path, 'utf8').replaceAll('\r\n', '\n'))}`;
}

/** Removes `path` and its parents while they are empty, up to but excluding the absolute path `root`. */
function removeEmptyDirectories(path: string, root: string): void {
  for (let current = resolve(path); current !== root && readdirSync(current).length === 0; current = dirname(current))
    rmdirSync(current);
}
