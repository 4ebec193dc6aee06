import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { getPackagePath } from '../../package.js';
import { formatHeadline } from '../figures/figures.js';
import type { View } from '../view/view-builder.js';
import type { ReportData } from './data.js';
import { packJson } from './pack.js';

const toHashSource = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;

/** The explorer's page with its script, style and data inlined. Its policy allows only its own files and the wiki's API. */
export function renderHtml(data: ReportData, view: View): string {
  const [template, script, style] = ['index.html', 'main.js', 'style.css'].map((name) =>
    readFileSync(getPackagePath(`dist/explorer/page/${name}`), 'utf8'),
  );
  const policy = [
    "default-src 'none'",
    `script-src ${toHashSource(script)} 'self' file:`,
    `style-src ${toHashSource(style)}`,
    'img-src data:',
    `connect-src ${data.apiUrl === null ? "'none'" : new URL(data.apiUrl).origin}`,
  ].join('; ');
  const meta = renderToString(h('meta', { 'http-equiv': 'Content-Security-Policy', content: policy }));
  const headline = formatHeadline(view);
  const replacements: [RegExp, string][] = [
    [/<title>.*<\/title>/, renderToString(h('title', null, headline))],
    [
      /<noscript>.*<\/noscript>/,
      renderToString(h('noscript', null, `${headline} (${view.overview.caption}). ${view.credit}`)),
    ],
    [/<link rel="stylesheet".*>/, `${meta}<style>${style}</style>`],
    [
      /<script .*<\/script>/,
      `<script id="data" type="text/plain">${packJson(data)}</script><script>${script}</script>`,
    ],
  ];
  return replacements.reduce((html, [pattern, replacement]) => html.replace(pattern, () => replacement), template);
}
