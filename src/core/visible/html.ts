import { visibleCharacters } from './characters.js';
import { decodeEntity } from './parser.js';

const names = (list: string) => new Set(list.split(/\s+/));

/** GitHub keeps these tags. Of any other it keeps only the content. */
const KEPT =
  names(`a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd li ol p picture
  pre q s samp source span strike strong sub summary sup table tbody td tfoot th thead tr tt ul var video`);
const CONTENT_NOT_SHOWN = names('audio canvas datalist dialog math noscript object rp svg template video');
const WITHOUT_CONTENT = names('area base br col embed hr img input link meta source track wbr');
/** GitHub shows these tags as text. */
const ESCAPED = 'iframe|noembed|noframes|plaintext|script|style|textarea|title|xmp';

/** As in a browser, whatever is left open runs to the end. So no alternative can fail late and be tried again. */
const MARKUP = new RegExp(
  [
    '(?<comment><!--(?:-?>|[^]*?(?:-->|$)))',
    String.raw`<!\[CDATA\[[^]*?(?:\]\]>|$)`,
    '<(?:[?!]|/(?![a-z]))[^>]*>?',
    String.raw`<(?!/?(?:${ESCAPED})(?:[ \t\n]|/?>))(?<slash>/?)(?<name>[a-z][^\s/>]*)` +
      String.raw`(?<attributes>(?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*)(?<end>>?)`,
    '(?<text>[^][^<]*)',
  ].join('|'),
  'gi',
);
const ATTRIBUTE = /([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|(\S*)))?/g;
const ENTITY = /&(?:#x([\da-f]+);?|#(\d+);?|[a-z]+;)/gi;

/** Reads the raw HTML of one text, piece by piece: what one piece leaves open hides the Markdown after it. */
export class HtmlReader {
  #unclosed: 'comment' | 'attribute' | null = null;
  #hiddenElement: { name: string; depth: number } | null = null;

  get isHiding(): boolean {
    return this.#unclosed !== null || this.#hiddenElement !== null;
  }

  /** What is shown of the next piece. Tags lose every attribute but their address. */
  read(html: string): string {
    if (this.#unclosed === 'attribute') return '';
    const source = this.#unclosed === 'comment' ? `<!-- ${html}` : html;
    this.#unclosed = null;
    return Array.from(source.matchAll(MARKUP), ({ groups = {} }) => {
      const { comment, slash, name, attributes = '', end, text } = groups;
      if (comment && !comment.endsWith('-->')) this.#unclosed = 'comment';
      if (name && !end && /["']/.test(attributes)) this.#unclosed = 'attribute';
      if (name) return slash ? this.#close(name.toLowerCase()) : this.#open(name.toLowerCase(), attributes);
      return text && !this.isHiding ? withInvisibleEntitiesDecoded(text) : '';
    }).join('');
  }

  /** Reads a paragraph, whose end closes the elements that were opened in it. Only a template outlasts it. */
  inParagraph(read: () => string): string {
    const before = this.#hiddenElement;
    const shown = read();
    if (this.#hiddenElement !== before && this.#hiddenElement?.name !== 'template') this.#hiddenElement = null;
    return shown;
  }

  #open(name: string, source: string): string {
    if (this.#hiddenElement?.name === name) this.#hiddenElement.depth++;
    if (this.isHiding) return '';
    const attributes = attributesOf(source);
    const isMeantToHide = attributes.has('hidden') || /display\s*:\s*none/i.test(attributes.get('style') ?? '');
    const isEmpty = WITHOUT_CONTENT.has(name) || (['svg', 'math'].includes(name) && source.endsWith('/'));
    if (!isEmpty && (isMeantToHide || CONTENT_NOT_SHOWN.has(name))) this.#hiddenElement = { name, depth: 1 };
    if (isMeantToHide || !KEPT.has(name)) return '';
    const key = name === 'a' ? 'href' : ['img', 'source', 'video'].includes(name) ? 'src' : '';
    const address = visibleAddress(attributes.get(key));
    return address ? `<${name} ${key}="${address}">` : `<${name}>`;
  }

  #close(name: string): string {
    if (!this.#hiddenElement) return KEPT.has(name) ? `</${name}>` : '';
    if (this.#hiddenElement.name !== name || --this.#hiddenElement.depth > 0) return '';
    this.#hiddenElement = null;
    return name === 'video' ? '</video>' : '';
  }
}

/** Of two namesakes the first counts, as in a browser. */
function attributesOf(source: string): Map<string, string> {
  const pairs = Array.from(source.matchAll(ATTRIBUTE), ([, name = '', ...values]): [string, string] => [
    name.toLowerCase(),
    values.join(''),
  ]);
  return new Map(pairs.reverse());
}

/** An address can be seen by pointing at its link. Words in its place, or data, lead nowhere and are dropped. */
export function visibleAddress(address: string | null = ''): string {
  const trimmed = address?.trim() ?? '';
  const isOnTheWeb = /^https?:\/\//i.test(trimmed);
  if (!isOnTheWeb && /\s|^(?!mailto:)[a-z][\w+.-]*:/i.test(trimmed)) return '';
  return withInvisibleEntitiesDecoded(trimmed).replace(/[\s"<>]/g, encodeURIComponent);
}

/** `&zwnj;` becomes its character, which is then kept or dropped like one that was typed. */
export function withInvisibleEntitiesDecoded(text: string): string {
  return text.replace(ENTITY, (entity, hex?: string, decimal?: string) => {
    const point = hex ? Number.parseInt(hex, 16) : Number(decimal);
    const character = point <= 0x10ffff ? String.fromCodePoint(point) : decodeEntity(entity);
    return visibleCharacters(character) === '' ? character : entity;
  });
}
