import { InvalidDumpError } from '../dump-error.js';
import { type Range, unescapeXml } from './text.js';

const TAG_NAMES = [
  'mediawiki',
  '/mediawiki',
  'base',
  'page',
  '/page',
  'title',
  'ns',
  'redirect',
  'revision',
  '/revision',
  'id',
  'parentid',
  'timestamp',
  'username',
  'ip',
  'comment',
  'text',
  '/text',
  'sha1',
] as const;

export type Tag = (typeof TAG_NAMES)[number] | 'other';

const [SPACE, BANG, SLASH, LESS_THAN, GREATER_THAN] = Buffer.from(' !/<>');
const updateHash = (hash: number, byte: number): number => (Math.imul(hash, 131) + byte) | 0;
const TAGS_BY_HASH = new Map(TAG_NAMES.map((name) => [Buffer.from(name).reduce(updateHash, 0), name]));

/** Steps from tag to tag of a dump. An XML parser would decode every byte; this decodes only what is requested. */
export class TagScanner {
  private nameEnd = 0;
  /** The offset after the current tag. */
  private end = 0;
  private offset = 0;

  constructor(private readonly xml: Buffer) {}

  next(): Tag | undefined {
    const { xml } = this;
    const { length } = xml;
    let offset = this.seekNextTag() + 1;
    if (offset >= length) return undefined;
    let hash = xml[offset++];
    for (; offset < length && xml[offset] > SLASH && xml[offset] !== GREATER_THAN; offset++)
      hash = updateHash(hash, xml[offset]);
    this.nameEnd = offset;
    while (offset < length && xml[offset] !== GREATER_THAN) offset++;
    this.offset = this.end = offset + 1;
    return TAGS_BY_HASH.get(hash) ?? 'other';
  }

  get selfClosing(): boolean {
    return this.xml[this.end - 2] === SLASH;
  }

  readAttributes(): string {
    return this.xml.toString('utf8', this.nameEnd, this.end - 1);
  }

  /** Returns the text of a short element. */
  readText(): string {
    return this.selfClosing ? '' : unescapeXml(this.xml.toString('utf8', this.end, this.seekNextTag()));
  }

  /** Returns the element's text as an integer, or NaN. */
  readNumber(): number {
    let value = Number.NaN;
    for (let offset = this.end, end = this.seekNextTag(); offset < end; offset++) {
      const digit = this.xml[offset] - 0x30;
      if (digit >= 0 && digit <= 9) value = (value || 0) * 10 + digit;
      else if (this.xml[offset] > SPACE) return Number(this.readText());
    }
    return value;
  }

  /** Skips the text of a long element, in which every `<` is escaped. Returns its range. */
  skipText(): Range {
    const end = this.xml.indexOf(LESS_THAN, this.end);
    this.offset = end < 0 ? this.xml.length : end;
    return [this.end, this.seekNextTag()];
  }

  private seekNextTag(): number {
    const { xml } = this;
    let { offset } = this;
    for (const { length } = xml; ; offset = this.skipComment(offset)) {
      while (offset < length && xml[offset] !== LESS_THAN) offset++;
      if (offset >= length || xml[offset + 1] !== BANG) break;
    }
    this.offset = offset;
    return offset;
  }

  /** Returns the end of the comment, CDATA section or declaration at `start`. */
  private skipComment(start: number): number {
    const terminator = { '-': '-->', '[': ']]>' }[String.fromCharCode(this.xml[start + 2])] ?? '>';
    const end = this.xml.indexOf(terminator, start + 4);
    if (end < 0)
      throw new InvalidDumpError('has an XML comment or CDATA section that runs past the end of a page.', 'Remove it.');
    return end + terminator.length;
  }
}
