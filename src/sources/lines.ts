/** Newline-terminated UTF-8 strings in one buffer: cheap to pass between threads, and outside the JavaScript heap. */
export interface Lines {
  bytes: Uint8Array;
  /** Line n, with its newline, spans `starts[n]` to `starts[n + 1]`. */
  starts: Uint32Array;
}

const NEWLINE = 10;
const encoder = new TextEncoder();

/** `strings` must not contain newlines. */
export function toLines(strings: readonly string[]): Lines {
  const bytes = encoder.encode(`${strings.join('\n')}\n`);
  const starts = new Uint32Array(strings.length + 1);
  for (let offset = 0, count = 0; count < strings.length; offset++)
    if (bytes[offset] === NEWLINE) starts[++count] = offset + 1;
  return { bytes, starts };
}

export const countLines = ({ starts }: Lines): number => starts.length - 1;

/** Returns a function that decodes the line at an index. */
export function createLineReader({ bytes, starts }: Lines): (index: number) => string {
  const buffer = asBuffer(bytes);
  return (index) => buffer.toString('utf8', starts[index], starts[index + 1] - 1);
}

/** A Buffer arrives in another thread as a Uint8Array. This wraps it without a copy. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
