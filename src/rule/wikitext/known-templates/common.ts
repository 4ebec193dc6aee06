import type { KnownTemplates } from './lists.js';

/** MediaWiki's own magic words, and the names that wikis copy from the English Wikipedia with their meaning. */
export const common: KnownTemplates = {
  links: `lang, lang-.*, langx, flag, flagcountry, ill, (block|c)?quote, excerpt, (plain|flat) ?list, hlist, ubl,
    unbulleted list, columns-list, div col`,
  boxes: `DISPLAYTITLE:.*, DEFAULTSORT:.*, DEFAULTSORTKEY:.*, SHORTDESC:.*, coord, italic ?title, clear, clr, -,
    (toc|TOC) ?-?([Ll]eft|[Rr]ight), reflist`,
  notes: '#tag:ref, efn, refn, sfn, sfnp, anchor',
  shows: {
    '{1}': 'nowrap, nobr, small, big, sub, sup, unicode, polytonic',
    '{text}': 'citation needed, cn',
    '…': '(FULL|BASE)?PAGENAME, SITENAME, CURRENT(YEAR|MONTH|MONTHNAME|DAY|DAYNAME), (formatnum|FORMATNUM):.*',
    '&nbsp;': 'nbsp',
    '=': '=',
    '&#39;': "'",
  },
};
