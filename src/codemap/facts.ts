import type { Node } from 'web-tree-sitter';
import type { CodeSymbol } from '../core/code-map.js';
import { decodeText } from '../core/text.js';
import { languageOf } from '../syntax/languages.js';
import type { Pace } from '../syntax/pace.js';
import { visitNodes } from '../syntax/parse.js';
import { READERS } from './languages/index.js';
import type { Definition } from './languages/reader.js';
import { type Omission, omissionByContent } from './selection.js';

/** Raise it whenever the same file would give other facts: after a change to a reader, a grammar or the selection. */
const FACTS_VERSION = 1;
const MAX_NAME_LENGTH = 200;

/** All that the map takes from one file. It depends on the content and the language alone, so it can be cached. */
export interface Facts {
  omission?: Omission;
  symbols: CodeSymbol[];
  imports: string[];
  mentions: string[];
}

/** A definition that the walk is inside of. */
interface Scope extends Definition {
  end: number;
}

export const keyOf = (path: string, blobId: string) => `${FACTS_VERSION} ${languageOf(path)?.grammar ?? ''} ${blobId}`;

export async function readFacts(path: string, bytes: Buffer, pace: Pace): Promise<Facts> {
  const omission = omissionByContent(bytes);
  const language = languageOf(path);
  if (omission || !language) return { omission, symbols: [], imports: [], mentions: [] };

  const reader = READERS[language.family];
  const text = reader.simplify?.(decodeText(bytes)) ?? decodeText(bytes);
  const symbols: CodeSymbol[] = [];
  const imports = new Set<string>();
  const scopes: Scope[] = [];
  await visitNodes(language, text, Object.keys({ ...reader.definitions, ...reader.imports }), pace, (node) => {
    const { type, startIndex, startPosition } = node;
    for (const imported of reader.imports[type]?.(node) ?? []) imports.add(imported);
    const definition = reader.definitions[type]?.(node, /\S/.test(text.charAt(startIndex - startPosition.column)));
    if (!definition?.name || definition.name.length > MAX_NAME_LENGTH) return;
    while ((scopes.at(-1)?.end ?? Infinity) <= startIndex) scopes.pop();
    symbols.push(...symbolOf(node, definition, scopes.at(-1)));
    scopes.push({ ...definition, end: node.endIndex });
  });
  const mentions = reader.needsMentions ? [...new Set(text.match(/\b[A-Z]\w*/g))] : [];
  return { symbols, imports: [...imports], mentions };
}

function symbolOf(node: Node, { name = '', kind, parent }: Definition, scope: Scope | undefined): CodeSymbol[] {
  const isLocal = scope?.kind === 'function' || scope?.kind === 'method';
  if (kind === 'scope' || (kind === 'variable' && isLocal)) return [];
  const isMember = Boolean(parent) || (scope !== undefined && !isLocal && scope.kind !== 'module');
  const { row, column } = node.endPosition;
  return [
    {
      name,
      kind: kind === 'function' && isMember ? 'method' : kind,
      parent: parent || (scope?.name ?? null),
      line: node.startPosition.row + 1,
      // A directive of C ends with its newline.
      endLine: column === 0 ? row : row + 1,
    },
  ];
}
