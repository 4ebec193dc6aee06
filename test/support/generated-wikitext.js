// Seeded wikitext: mostly well-formed, in many languages, with some stray markup.
import * as fc from 'fast-check';

/** Each language's words, names of the file and category namespaces, and magic words. */
export const LANGUAGES = {
  en: ['word', 'Image', 'Category', 'thumb', '__NOTOC__', 'DEFAULTSORT'],
  fr: ['été', 'Fichier', 'Catégorie', 'vignette', '__AUCUNSOMMAIRE__', 'CLEFDETRI'],
  de: ['ähnlich', 'Bild', 'Kategorie', 'mini', '__KEIN_INHALTSVERZEICHNIS__', 'SORTIERUNG'],
  ru: ['слово', 'Файл', 'Категория', 'мини', '__БЕЗ_ОГЛАВЛЕНИЯ__', 'СОРТИРОВКА'],
  ja: ['言葉', 'ファイル', 'カテゴリ', 'サムネイル', '__目次非表示__', 'デフォルトソート'],
  zh: ['软件', '文件', '分类', '缩略图', '__无目录__', '默认排序'],
  ar: ['كلمة', 'ملف', 'تصنيف', 'تصغير', '__لافهرس__', 'ترتيب_افتراضي'],
};

/** The wikitext of each template in the generated text; `*` stands for all others. */
export const TEMPLATES = {
  '*': '<span></span>',
  'Infobox thing': '<table class="infobox"><tr><td>{{{1|}}}{{{a|}}}</td></tr></table>',
  'Some box': '{|\n|\n{{{1|}}}{{{a|}}}\n|}',
  'Italic title': '',
  Clear: '<div style="clear:both"></div>',
  Efn: '{{#tag:ref|{{{1}}}}}',
  Nowrap: '<span class="nowrap">{{{1}}}</span>',
  Lang: '<i>{{{2}}}</i>',
  'Lang-xx': '[[Language]]: <i>{{{1}}}</i>',
  Nihongo: '{{#if:1|{{{1}}}}}<span> ({{#if:{{{lead|}}}|[[Japanese]]:}} {{{2|}}})</span>',
  End: '|}',
  'Some note': ":''See [[Elsewhere]].''",
  'Year lead': "'''{{{1}}}''' was a [[leap year]].",
};

/** `@` becomes a title that no other link has. */
function createGrammar([word, file, category, thumb, noContents, sortKey]) {
  const oneOf = fc.constantFrom;
  const join = (...parts) =>
    fc
      .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
      .map((items) => items.join(''));
  const weighted = (...choices) => fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  const repeat = (item, maxLength, separator = '') =>
    fc.array(item, { minLength: 1, maxLength, size: 'max' }).map((items) => items.join(separator));

  const text = oneOf(
    word,
    ` ${word} `,
    ' ',
    ' a ',
    's',
    ', ',
    '.',
    ': ',
    '(',
    ')',
    ' (',
    ') ',
    '（',
    '）',
    "l'",
    '&#40;',
    '&amp;',
  );
  const link = oneOf(
    ...Array(12).fill('[[@]]'),
    ...[
      '[[@|x]]',
      "[[@|''x'']]",
      "[[@|''x'' y]]",
      '[[@|<i>x</i>]]',
      "[[@|'''''x''''']]",
      '[[@ (a)|(x]]',
      '[[@#b]]',
      '[[ @_a ]]',
    ],
    ...[
      '[[:@]]',
      '[[Zed]]',
      '[[#a|x]]',
      '[[@%27]]',
      '[[@&eacute;]]',
      '[[UTC+05:30@]]',
      '[[Re:@]]',
      '[[wikt:@|x]]',
      '[[:de:@]]',
    ],
    ...[`[[:${category}:@]]`, '[[Help:@|x]]', '[[Media:A.ogg|x]]', '[[@|]]', '[[/@|x]]', '[[../@]]', '[[@{{!}}x]]'],
  );
  const invisible = oneOf(
    ...[`[[${category}:@]]`, `[[${category}:@|(]]`, '[[de:@]]', '[[NL:@]]', noContents, '__TOC__', `{{${sortKey}:a}}`],
    ...[
      '<!-- [[@]] ( -->',
      '<!--\n\n-->',
      '<nowiki/>',
      '<includeonly>[[@]](</includeonly>',
      '<noinclude>',
      '</noinclude>',
    ],
    ...['{{italic title}}', '{{clear}}', '<br>', '<br />', '<references/>', '<indicator name=a>[[@]]</indicator>'],
  );
  const other = oneOf(
    ...[
      '[https://example.org (x]',
      "[//example.org ''x]",
      '[ftp://example.org a [[@]] b]',
      '[tel:1 (]',
      'https://example.org/a_(b',
    ],
    ...[
      'https://example.org',
      'ISBN 0-306-40615-2',
      '-{x}-',
      '-{zh-hant:[[@]];zh-hans:[[@]]}-',
      '-{H|a=>zh-cn:(;}-',
      '{{PAGENAME}}',
    ],
    ...[
      '{{#if:a|[[@]]|b}}',
      '{{lc:[[@]]}}',
      '{{{1|[[@]]}}}',
      '{{formatnum:1234}}',
      '{{subst:a|[[@]]}}',
      '{{a<b|[[@]]}}',
      '<math>(</math>',
    ],
  );
  const stray = oneOf(
    ..."'' ''' '''' ''''' '''''' ' [[ ]] [ ] {{ }} { } | = ; : * < > -{ }- __ <!-- --> <ref> </ref> <nowiki> <pre> <x>".split(
      ' ',
    ),
    ...'<i> </i> <b> </b> <span> </span> <i/> <div> </div> <p> </p> <li> <td> </td> <table> </table> <hr> <center>'.split(
      ' ',
    ),
    ...['\n', '\n\n', '\n ', '\n|}', '\n{|', '\n|-', '\n==', '\t'],
  );
  const wrappers = [
    ...Array(4).fill(["''", "''"]),
    ...Array(3).fill(["'''", "'''"]),
    ...Array(3).fill(['(', ')']),
    ...['i', 'em', 'b', 'small', 'cite', 'ref', 'nowiki', 'poem', 'pre', 'code', 'blockquote'].map((tag) => [
      `<${tag}>`,
      `</${tag}>`,
    ]),
    ...['class="IPA"', 'style="display:none"', 'style="font-style: italic"', 'lang=fr'].map((a) => [
      `<span ${a}>`,
      '</span>',
    ]),
    ...[
      'nowrap|',
      'lang|fr|',
      'lang-xx|',
      'efn|',
      'other|',
      ...(word === 'word' ? ['nihongo|', 'nihongo|a|', 'nihongo|a|lead=yes|'] : []),
    ].map((a) => [`{{${a}`, '}}']),
    ...[
      ["'''''", "'''''"],
      ['[[@|', ']]'],
      ['[[@|a ', ']]'],
      ['{{Infobox thing|a=', '}}'],
      ['<div class="hatnote">', '</div>'],
    ],
    ...[
      [`[[${file}:A.jpg|${thumb}|`, ']]'],
      [`[[${file}:A.png|20px|`, ']]'],
    ],
  ];
  const atom = weighted([40, text], [30, link], [8, invisible], [2, other], [3, stray]);
  const wrap = (content) => fc.tuple(oneOf(...wrappers), content).map(([[open, close], text]) => open + text + close);
  const phrase = repeat(weighted([5, atom], [1, wrap(repeat(atom, 2))]), 3);
  const inline = repeat(weighted([3, atom], [1, wrap(phrase)]), 6);
  const line = weighted(
    [8, inline],
    [4, join("'''Zed''' ", inline)],
    [4, fc.constant('')],
    [2, invisible],
    [4, join(oneOf('*', '* ', '#', ':', '::', '*:', ';', '; ', ';:', '*;', ' ', '----', '='), inline)],
    [1, join(oneOf('==', '== ', '='), phrase, oneOf('==', ' == ', '=', '==<!-- -->'))],
    [
      2,
      join(
        oneOf('{{Infobox thing\n|a=', '{{Some box\n|a=', '{{Some box|'),
        phrase,
        oneOf('}}', '\n}}', '\n|}}'),
        oneOf('', '', ' ', "'''Zed''' "),
      ),
    ],
    [1, join(`[[${file}:A.jpg|${thumb}|`, phrase, ']]')],
    [
      2,
      join(
        oneOf('{|', '{| class="wikitable"', ':{|', ' {|'),
        '\n',
        repeat(join(oneOf('| ', '| ', '! ', '|+', '|-\n|', '|-\n', ''), phrase), 3, '\n'),
        oneOf('\n|}', '\n|}', '\n|} [[@]]', '\n{{end}}'),
      ),
    ],
    [
      1,
      oneOf(
        '{{Year lead|1416}}',
        '{{Some note}}',
        '<gallery>\nA.jpg|[[@]]\n</gallery>',
        '<imagemap>\nImage:A.jpg\ndefault [[@]]\n</imagemap>',
      ),
    ],
  );
  return repeat(line, 5, '\n');
}

export async function generateWikitext(language, count, seed) {
  const texts = await fc.sample(createGrammar(LANGUAGES[language]), { seed, numRuns: count, unbiased: true });
  return texts.map((text) => {
    let linkCount = 0;
    return `${text} [[@]]`.replaceAll('@', () => `Page${++linkCount}`);
  });
}
