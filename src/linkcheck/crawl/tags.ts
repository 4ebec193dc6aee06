import { decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';

export type Attributes = Record<string, string | undefined>;

export interface TagVisitor {
  isRelevant(tag: string, attribute: string): boolean;
  /** Called for each tag that has a relevant attribute. `endOffset` is the offset of the byte after the tag. */
  onTag(tag: string, attributes: Attributes, endOffset: number): void;
  /** Called with the content of each `<style>`. */
  onStyle?(css: string): void;
}

/**
 * Visits the start tags of a page in UTF-8. The attribute values are slices, which keep the page in memory. It uses
 * the tokenizer alone: the parser's element stack is not needed, and takes quadratic time for deep nesting.
 */
export function visitTags(page: Buffer, isXml: boolean, visitor: TagVisitor): void {
  // Markup is ASCII, so only the relevant values need decoding.
  const html = page.toString('latin1');
  const options = { decodeEntities: false, recognizeSelfClosing: isXml, recognizeCDATA: isXml };
  const tokenizer = new Tokenizer(options, new TagHandler(html, isXml, visitor));
  tokenizer.write(html);
  tokenizer.end();
}

class TagHandler implements TokenizerCallbacks {
  /** The content of a template is not part of the page. In SVG, as in XML, any tag may be self-closing. */
  private readonly depths = { template: 0, svg: 0 };
  private tag = '';
  private attributes?: Attributes;
  /** Set only for a relevant attribute. */
  private attributeName?: string;
  private attributeValue = '';

  constructor(
    private readonly html: string,
    private readonly isXml: boolean,
    private readonly visitor: TagVisitor,
  ) {}

  onopentagname(start: number, end: number): void {
    this.tag = this.html.slice(start, end).toLowerCase();
    this.attributes = undefined;
  }

  onattribname(start: number, end: number): void {
    const name = this.html.slice(start, end).toLowerCase();
    this.attributeName = this.visitor.isRelevant(this.tag, name) ? name : undefined;
    this.attributeValue = '';
  }

  onattribdata(start: number, end: number): void {
    if (this.attributeName) this.attributeValue = this.html.slice(start, end);
  }

  onattribend(): void {
    const { attributeName: name, attributeValue: value } = this;
    if (!name) return;
    this.attributes ??= {};
    this.attributes[name] ??= /[&\x80-\xff]/.test(value) ? decodeHTMLAttribute(decodeUtf8(value)) : value;
  }

  onopentagend(end: number): void {
    if (this.attributes && this.depths.template === 0) this.visitor.onTag(this.tag, this.attributes, end + 1);
    this.addDepth(this.tag, 1);
  }

  onselfclosingtag(end: number): void {
    this.onopentagend(end);
    if (this.isXml || this.isInForeignContext()) this.closeElement(this.tag);
  }

  onclosetag(start: number, end: number): void {
    this.closeElement(this.html.slice(start, end).toLowerCase());
  }

  ontext(start: number, end: number): void {
    if (this.tag === 'style' && this.depths.template === 0)
      this.visitor.onStyle?.(decodeUtf8(this.html.slice(start, end)));
  }

  oncdata(start: number, end: number, endLength: number): void {
    this.ontext(start, end - endLength);
  }

  isInForeignContext(): boolean {
    return this.depths.svg > 0;
  }

  onattribentity(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  private closeElement(tag: string): void {
    this.addDepth(tag, -1);
    this.tag = '';
  }

  private addDepth(tag: string, step: number): void {
    if (tag === 'template' || tag === 'svg') this.depths[tag] = Math.max(this.depths[tag] + step, 0);
  }
}

const decodeUtf8 = (latin1: string): string => Buffer.from(latin1, 'latin1').toString();
