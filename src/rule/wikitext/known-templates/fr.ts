import type { KnownTemplates } from './lists.js';

export const fr: KnownTemplates = {
  // `date` and its kin linked their day and year in 2022, and mostly don't since 2024. A page's text doesn't tell which.
  links:
    'date, date de (naissance|décès|mort), date sport, -?s, .* siècle, lien, souverain\\d, citation bloc, colonnes',
  boxes: `infobox.*, voir (homonym(es?|ie)|homophones?|paronymes?), homon(ymes?|ymie)?, homophone, paronyme, confusion, autre\\d?, \\dautres,
    redirect\\d?, article (principal|général|détaillé|connexe), [ée]bauche, à (sourcer|vérifier|recycler|wikifier|délister),
    sources?( secondaires| à lier)?, admissibilité( à vérifier)?, orphelin, en travaux, mort récente, év[éè]nement .*,
    semi-protection( longue| étendue)?, en-?tête label, titre (mis en forme|en italique), langue du titre, minuscule,
    sous-titre/Taxon, taxobox (?!début).*, sommaire( .*)?, autres projets, portail, palette .*,
    unicode (arabe|chinois|cyrillique|grec|hébreu|japonais), CLEF?DETRI:.*, AFFICHERTITRE:.*`,
  notes: 'note, API, MSAPI, API-[a-z]+, prononciation, audio, \\,',
  shows: {
    '{1|3} ({2} {3} {4}{*}) {5}': 'japonais, nihongo',
    '{3|texte|2}': 'lang, langue',
    '{1}': `anglais, latin, petites capitales, pc, abréviation( discrète)?, exp, ind, romain, rom, nobr rom, souligner,
      ref ?nec, référence (nécessaire|souhaitée)`,
    '{1} {2}': 'unité(/2)?, nombre, nb, grec ancien, grec moderne',
    '{1} {2} {3}': 'date-, date de (naissance|décès)-',
    '<dfn>{1}</dfn>': 'terme défini',
    '« {1} »': 'citation',
    '{1}e siècle': '-?s2?-',
    '…': '(\\d+|[IVX]+)?(e|er|re|ème), n°, numéro, heure',
  },
};
