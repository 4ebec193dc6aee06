import type { Site } from '../../../titles/titles.js';
import { isWikipedia } from '../wikipedia.js';
import { common } from './common.js';
import { de } from './de.js';
import { en } from './en.js';
import { fr } from './fr.js';
import { it } from './it.js';
import type { KnownTemplates } from './lists.js';
import { ru } from './ru.js';

const BY_LANGUAGE = new Map(Object.entries({ de, en, fr, it, ru, simple: en }));

/** Which list of `KnownTemplates` a template is in. */
export type Behaviour = 'links' | 'box' | 'note' | { shows: string };

const compiledLists = new Map<KnownTemplates, [RegExp, Behaviour][]>();

/** Another wiki may use a Wikipedia's names for other things, so it has only the common lists. */
export const getKnownTemplates = (site: Site): KnownTemplates =>
  (isWikipedia(site) && BY_LANGUAGE.get(site.language)) || common;

/** Returns what the template with these spellings does, or undefined if neither `known` nor the common lists have it. */
export function getBehaviour(spellings: string[], known: KnownTemplates): Behaviour | undefined {
  const lists = compiledLists.getOrInsertComputed(known, () => [...new Set([known, common])].flatMap(compileLists));
  return lists.find(([pattern]) => spellings.some((name) => pattern.test(name)))?.[1];
}

function compileLists({ links, boxes, notes, shows }: KnownTemplates): [RegExp, Behaviour][] {
  const lists: [string | undefined, Behaviour][] = [
    [links, 'links'],
    [boxes, 'box'],
    [notes, 'note'],
    ...Object.entries(shows ?? {}).map(([pattern, names]): [string, Behaviour] => [names, { shows: pattern }]),
  ];
  return lists.flatMap(([names, behaviour]) =>
    names ? [[new RegExp(`^(?:${names.trim().replace(/,\s+/g, '|')})$`, 's'), behaviour]] : [],
  );
}
