import type { Quotes } from './quotes.js';

export interface Tag {
  type: 'tag';
  name: string;
  closing: boolean;
  italic: boolean;
}

interface OpenTag {
  name: string;
  /** Whether this tag or one around it is italic. */
  italic: boolean;
  quotes: number;
}

const [ITALIC, BOLD] = [1, 2];

/** Tracks the quotes and inline tags of one line, to determine where its text is italic. */
export class ItalicsTracker {
  /** False once tags and quotes overlap. MediaWiki repairs that in ways that the reader doesn't model. */
  isWellNested = true;
  private quotes = 0;
  private readonly openTags: OpenTag[] = [];

  get isItalic(): boolean {
    return (this.quotes & ITALIC) !== 0 || this.openTags.at(-1)?.italic === true;
  }

  get inTag(): boolean {
    return this.openTags.length > 0;
  }

  apply(token: Quotes | Tag): void {
    const innermost = this.openTags.at(-1);
    if (token.type === 'quotes') {
      const toggled = (token.italic ? ITALIC : 0) | (token.bold ? BOLD : 0);
      if (innermost && innermost.quotes & toggled) this.isWellNested = false;
      this.quotes ^= toggled;
    } else if (!token.closing)
      this.openTags.push({ name: token.name, italic: token.italic || innermost?.italic === true, quotes: this.quotes });
    else {
      if (innermost?.name !== token.name || innermost.quotes !== this.quotes) this.isWellNested = false;
      this.openTags.pop();
    }
  }
}
