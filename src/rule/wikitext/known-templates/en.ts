import type { KnownTemplates } from './lists.js';

const hatnotes = `hatnote, hatnote group, dablink, rellink, selfref, self reference, about(-distinguish)?(-text)?\\d?, for\\d?,
  for-(multi|text), for multi, this, this article is about, (two |three )?other ?uses? ?(of)?\\d?, other ?(people|persons)\\d?,
  other ?(places|ships)\\d?, other ?hurricane ?uses, other hurricanes, similar names, redirect\\d*, redirect[- ].*,
  distinguish\\d?, confused?, not to be confused with, main( article| list)?, see ?also, further( information)?, details,
  broader, technical reasons, correct title, .* hatnote, family name, patronymic names?, western name order,
  eastern name order, (arabic|burmese|cambodian|catalan|chinese|dutch|eastern Slavic|hungarian|icelandic|indian) name,
  (indonesian|japanese|korean|malay|mongolian|philippine|portuguese|slavic|spanish|vietnamese) name( 2)?`;

const invisible = `short description, use .*(dates|[Ee]nglish|spelling|references), engvar[ABC], dmy, mdy, CS1 config, bots, nobots,
  pp, pp-.*, s?protect(ed)?2?, semi-?protected, good [Aa]rticle, featured (article|list), italic ?title.*, italic dab2?,
  lower ?case( title)?, title language, force cite load, coord missing, coor (title )?dm?s?, sky, attached KML`;

const notices = `multiple ?issues, article ?issues, more (citations|footnotes|sources|references)( needed)?( section)?,
  more medical citations needed, ref ?improve.*, unref.*, unsourced, no ?(footnotes?|refs|sources|references), morefootnotes,
  citations (missing|needed), citation style, BLP .*, (one|single) ?source, (primary|unreliable|independent) ?sources,
  third-party, self-published, original research, notability, orphan, dead end, underlinked, overlinked, wikify,
  uncat(egorized)?, clean-?up([- ].*)?, copy ?edit, copypaste, close paraphrasing, advert, promotional( tone)?, peacock,
  weasel, N?POV, n?pov, COI, coi, undisclosed paid, autobiography, like resume, resume-like, essay(-like)?, fan ?(POV|pov|site), tone,
  inappropriate tone, disputed, totally[Dd]isputed, globalize, update, outdated, out of date, technical, confusing, context,
  expert([- ].*)?, expand([- ].*)?, empty section, incomplete( list)?, dynamic list, missing information, very long, all plot,
  long plot, no plot, in-universe, rough translation, AI-generated, linkrot, bare ?(URLs|urls), lead (too short|too long|rewrite),
  lead missing, inadequate lead, tooshort, merge ?(from|to)?, split2?, current([- ](related|event|sport.*|election|person))?,
  recent death, under ?construction, in ?use, new unreviewed article, A[Ff]C (submission|comment), AfDM,
  article for deletion/dated, (proposed deletion|prod blp)/dated, requested move notice, contains .*(text|characters),
  chinese[Tt]ext, foreignchar, .*-stub, stub, disambig(uation)?, dab`;

const boxes = `.*([Ii]nfo[Bb]ox|[Ss]idebar|[Nn]avbox).*, (automatic )?[Tt]axobox, campaignbox.*, (sub|infra)?speciesbox,
  (hybrid|virus|ichno|oo|mycomorph)box, geobox( .*)?,
  chembox( new)?, drugbox, SCOTUSCase, (history|politics|culture) of .*, year nav( topic\\d?)?, year in .*,
  year dab, (multiple|double|triple) images?, wide image, C(SS|ss) [Ii]mage [Cc]rop, location map\\+?, maplink, listen, external media,
  quote box, chinese, (album|music) (ratings|reviews), historical populations, US Census population, portal,
  wiktionary( redirect)?, wikt, wikisource, wikiquote, wikinews, commons( ?cat(egory)?)?, spoken Wikipedia, (toc|TOC) ?limit,
  compact ?(TOC|ToC), clear ?(left|right), fix ?[Bb]unching, fixHTML, stack, persondata, authority control,
  medal(Gold|Silver|Bronze|Sport|Country|Competition|Bottom)`;

export const en: KnownTemplates = {
  links:
    'zh, korean, ship, USS, HMS, née, sic, oldStyleDate.*, year article header, day, annotated link, cast list(ing)?',
  boxes: [hatnotes, invisible, notices, boxes].join(', '),
  notes: `efn-\\w+, sfnm, sfnq, r, rp, ref, ref label, note[Tt]ag, IPA, IPA-[a-z-]+, IPAc-[a-z]+, IPAslink, IPAblink, respell, audio,
    audio-IPA, pronunciation, zwj, zwnj, shy, wbr, lrm`,
  shows: {
    '{1|3} ({2} {3} {4|extra}{*}) {5|extra2}': 'nihongo',
    '{3|1} ({2} {1} {4|extra}{*}) {5|extra2}': 'nihongo3',
    '{1}': `nihongo2, nobold, noitalic, smaller, large, not a typo, proper name, as written, abbr, tooltip, math, mvar,
      var, em, code, mono, smallcaps, sc, IAST, visible anchor, vanchor, val, chem2, keypress, nastaliq, BCE, CE`,
    // A clean-up tag shows the words that it questions, if it is given them.
    '{text}': `fact, clarify, when, where, who, which, by whom, according to whom, dubious, vague, specify, page needed,
      failed verification, better source( needed)?, pronunciation[ -]needed, dead link, primary (source )?inline`,
    '<b>{1}</b>': 'strong',
    '{3|2|1}': 'transl, tlit, transliteration',
    '{2}': 'lang, script, wikt-lang',
    '{!}{post-noms}': 'post-?nominals',
    '{!}[[{1}]]': 'ill, interlanguage link',
    '{!}[[{1}-class {2}]]': 'sclass2?-?',
    '({!}…)': 'airport codes, reporting mark',
    '{1} {2}': 'convert, cvt',
    'c. {1}': 'circa, c\\.',
    '…': `chem, s?frac, as of, (birth|death|start|end) date( and age)?, age, ordinal, music, okina, ayin,
      hamza, no\\.`,
    '&nbsp;': 'spaces?, thinsp, hair ?space',
    '&nbsp;– ': 'snd, spnd, spaced (en dash|ndash)',
    '–': 'ndash, en dash',
    '—': 'mdash, em dash',
    '&#39;s': "'s",
    '"': `' ", " ', -", -'`,
  },
};
