import { XMLParser, XMLValidator } from 'fast-xml-parser';

export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  /** Its own text, without that of its children. */
  text: string;
}

type ParsedNode = Record<string, unknown>;

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

// The parser's own decoding would expand entities that a document declares, and gives up on a long report.
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  ignoreDeclaration: true,
  ignorePiTags: true,
  parseTagValue: false,
  processEntities: false,
  trimValues: false,
  cdataPropName: '#cdata',
});

/** The root element; `null` for text that is not well-formed XML. */
export function parseXml(text: string): XmlElement | null {
  const xml = text.trim();
  try {
    return XMLValidator.validate(xml) === true ? (toElement('', {}, parser.parse(xml)).children[0] ?? null) : null;
  } catch {
    return null;
  }
}

export function childrenNamed({ children }: XmlElement, ...names: string[]): XmlElement[] {
  return children.filter(({ name }) => names.includes(name));
}

export function descendantsOf({ children }: XmlElement): XmlElement[] {
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

function toElement(name: string, encoded: object, nodes: readonly ParsedNode[]): XmlElement {
  const attributes = Object.fromEntries(Object.entries(encoded).map(([key, value]) => [key, decode(String(value))]));
  const element: XmlElement = { name, attributes, children: [], text: '' };
  for (const { ':@': childAttributes, ...node } of nodes) {
    const [key = '', content] = Object.entries(node)[0] ?? [];
    if (!Array.isArray(content)) element.text += decode(String(content ?? ''));
    else if (key === '#cdata') element.text += content[0]?.['#text'] ?? '';
    else element.children.push(toElement(key, childAttributes ?? {}, content));
  }
  return element;
}

function decode(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(x[\da-fA-F]+|\d+));/g, (entity, name, number) => {
    const code = Number(`0${number}`);
    return ENTITIES[name] ?? (code <= 0x10ffff ? String.fromCodePoint(code) : entity);
  });
}
