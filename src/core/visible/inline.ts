import { HtmlReader, visibleAddress, withInvisibleEntitiesDecoded } from './html.js';
import type { Token } from './parser.js';

/** One definition can serve thousands of links, so an address that is longer than this is given only once. */
const MAX_REPEATED_ADDRESS = 300;

/** Reads the paragraphs, headings and table cells of one text, in their order. */
export class InlineReader {
  readonly html = new HtmlReader();
  readonly #addresses = new Map<string | null, string>();
  readonly #footnotes = new Set<string>();

  /** What is shown of an `inline` token, as Markdown. Links and images by reference get their address in place. */
  read({ children }: Token): string {
    return this.html.inParagraph(() => {
      const parts: string[] = [];
      const links: { start: number; token: Token }[] = [];
      for (const token of children ?? []) {
        const link = token.type === 'link_close' && links.pop();
        if (link) parts.push(this.#link(parts.splice(link.start).join(''), link.token));
        else if (token.type === 'link_open') links.push({ start: parts.length, token });
        else parts.push(this.#leaf(token));
      }
      return parts.join('');
    });
  }

  /** Whether the text so far has referred to this footnote, given as `[^label]`. */
  hasCited(footnote: string): boolean {
    return this.#footnotes.has(footnote.toLowerCase());
  }

  #leaf(token: Token): string {
    const { type, content } = token;
    if (type === 'html_inline') return this.html.read(content);
    if (this.html.isHiding) return '';
    if (type === 'image') return `![](${this.#address(token.attrGet('src'))})`;
    if (type === 'verbatim') return content;
    for (const [footnote] of content.matchAll(/\[\^[^[\]\s]+\]/g)) this.#footnotes.add(footnote.toLowerCase());
    return withInvisibleEntitiesDecoded(content);
  }

  /** A link without text cannot be pointed at. */
  #link(text: string, token: Token): string {
    return /[^\s\p{Default_Ignorable_Code_Point}]/u.test(text)
      ? `[${text}](${this.#address(token.attrGet('href'))})`
      : text;
  }

  #address(source: string | null): string {
    const address = this.#addresses.get(source) ?? visibleAddress(source);
    this.#addresses.set(source, address.length > MAX_REPEATED_ADDRESS ? '' : address);
    return address;
  }
}
