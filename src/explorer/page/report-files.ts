import { createReportBackend } from '../report/backend.js';
import { DATA_CALLBACK, DATA_DIRECTORY, type DataFile, type ReportData } from '../report/data.js';
import type { DataLoader } from '../report/split-reader.js';
import type { Backend } from '../view/backend.js';

function unpackJson<Content>(base64: string): Promise<Content> {
  const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

/** Resolves whether or not the script loads. */
async function runScript(src: string): Promise<void> {
  const script = document.createElement('script');
  await new Promise((resolve) =>
    document.head.append(Object.assign(script, { src, onload: resolve, onerror: resolve })),
  );
  script.remove();
}

/** Loads each data file once. One that fails is tried again when it is next needed. `reportId` bypasses stale caches. */
function createDataLoader(reportId: string): DataLoader {
  const received = new Map<string, string>();
  const files = new Map<string, Promise<unknown>>();
  Object.assign(window, { [DATA_CALLBACK]: (name: string, content: string) => received.set(name, content) });
  // On a host that drops trailing slashes, /report is the directory's index.html. On another it may be report.html.
  const { pathname } = location;
  const bases = /(\/|\.html?)$/.test(pathname) ? [''] : [`./${pathname.split('/').at(-1)}/`, ''];
  const loadFile = async (name: string): Promise<unknown> => {
    for (const base of bases) {
      await runScript(`${base}${DATA_DIRECTORY}/${name}.js?${reportId}`);
      const content = received.get(name);
      if (content !== undefined && received.delete(name)) return unpackJson(content);
    }
    files.delete(name);
    throw new Error(`Part of this report could not be loaded: ${DATA_DIRECTORY}/${name}.js. Check your connection.`);
  };
  return <Content>(name: string) => files.getOrInsertComputed(name, loadFile) as Promise<DataFile<Content>>;
}

export async function openReport(packed: string): Promise<Backend> {
  const data = await unpackJson<ReportData>(packed);
  return createReportBackend(data, createDataLoader(data.kind === 'split' ? data.reportId : ''));
}
