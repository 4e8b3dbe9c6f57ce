import { become, type Undo } from './slip.js';

/** Code that does not parse has no other bug worth trying first. */
const CERTAIN = 3;

/** A semicolon or a bracket at the end of a line, where the parser had to make one up or lost its way. */
export const missingToken: Undo = (node, { text }) => {
  const endsLine = (offset: number) => /^[;\r\n]/.test(text.slice(offset, offset + 1));
  if (node.start === node.end && /^[;)\]]$/.test(node.type))
    return become(node, CERTAIN, endsLine(node.end) ? [node.type] : []);
  if (node.type !== 'ERROR') return [];
  // A macro can confuse the parser too.
  const places = [node.end, text.slice(0, node.start).trimEnd().length].filter(endsLine);
  return places.map((place) => ({ start: place, end: place, to: ';', weight: 1 }));
};

/** The parser misses a brace only at the end of the file. The indentation shows where it belongs. */
export const missingBrace: Undo = (node, { text }) => {
  if (node.type !== '{' || text.split('{').length <= text.split('}').length) return [];
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', node.start) + 1, node.start))?.[0] ?? '';
  const deeperLines = new RegExp(`^[ \\t]*((?:\\r?\\n[ \\t]*)*?(\\r?\\n)${indent}[ \\t]+\\S.*)+`);
  const [block, , lineBreak] = deeperLines.exec(text.slice(node.end)) ?? [];
  if (!block) return [];
  const end = node.end + block.length;
  const isClosed = new RegExp(`^\\s*\\n${indent}\\}`).test(text.slice(end));
  return isClosed ? [] : [{ start: end, end, to: `${lineBreak}${indent}}`, weight: CERTAIN }];
};
