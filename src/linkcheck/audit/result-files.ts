import { accessSync, constants, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { getErrorMessage, PhiloError, UsageError } from '../../errors.js';
import type { PageLinks } from '../../sources/mediawiki/external-links.js';

/** A MediaWiki list of the links that have a note, under their pages. */
export function formatResults(pages: PageLinks, getNote: (url: string) => string | null): string {
  return pages
    .flatMap(([title, urls]) => {
      const entries = urls.flatMap((url) => {
        const note = getNote(url);
        return note ? `[${escapeUrl(url)}] : ${note}\n\n` : [];
      });
      return entries.length > 0 ? [`== [[:${escapeTitle(title)}]] ==\n\n`, ...entries] : [];
    })
    .join('');
}

/** Single apostrophes, tildes and underscores are plain text, but runs of them are markup. */
const MARKUP = /[[\]{}<>|\p{Cc}]|'{2,}|~{3,}|__(?=[A-Z]+__)/gu;

const escapeTitle = (title: string): string =>
  title.replace(MARKUP, (markup) => [...markup].map((character) => `&#${character.charCodeAt(0)};`).join(''));

function escapeUrl(url: string): string {
  const encode = (text: string): string => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
  // An IPv6 address needs its brackets.
  const [, host = '', rest] = /^((?:https?:)?\/\/\[[\da-f:.]+\])?(.*)$/is.exec(url) ?? [];
  return host + rest.replace(MARKUP, encode).replace(/["\s\ufffd]|&(?=[lg]t;)/g, encode);
}

/** Throws if a file can't be written or is named twice, which would otherwise show only after hours of checking. */
export function requireWritable(paths: readonly string[], inputs: readonly string[]): void {
  const all = [...paths, ...inputs].map((path) => resolve(path));
  const duplicate = all.find((path, index) => all.indexOf(path) < index);
  if (duplicate) throw new UsageError(`${duplicate} is named for two different files.`);
  for (const path of paths) {
    guardWrite(path, () => {
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a directory');
      accessSync(dirname(path), constants.W_OK);
    });
  }
}

export function replaceFile(path: string, text: string): void {
  // A device such as /dev/null must be written to, not replaced.
  const isDevice = statSync(path, { throwIfNoEntry: false })?.isFile() === false;
  guardWrite(path, () => (isDevice ? writeFileSync(path, text) : writeFileAtomic.sync(path, text)));
}

function guardWrite(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new PhiloError(`Can't write ${path}: ${getErrorMessage(error)}.`);
  }
}
