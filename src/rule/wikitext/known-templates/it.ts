import type { KnownTemplates } from './lists.js';

export const it: KnownTemplates = {
  // `Bio` looks like an infobox, but writes the first sentence of nearly every biography.
  links: 'bio, citazione',
  boxes: 'infobox.*, tassobox, avvisounicode, nota disambigua, s, f, w, NN, torna a, vedi anche',
};
