import type { KnownTemplates } from './lists.js';

export const de: KnownTemplates = {
  links: '[a-z][a-z]S, zitat',
  boxes: `infobox.*, taxobox,
    begriffsklärungshinweis, weiterleitungshinweis, dieser Artikel, hauptartikel, siehe auch, belege( fehlen)?,
    überarbeiten, lückenhaft, veraltet, coordinate, SORTIERUNG:.*, SEITENTITEL:.*`,
  notes: 'IPA, audio',
  shows: { '{2}': 'lang' },
};
