import { languageOf } from '../../syntax/languages.js';
import { type ParsedFile, parse } from '../../syntax/parse.js';

/** Inspection knows the nodes of these families only. It would misread the trees of others, so it takes them as text. */
export function isInspectable(path: string): boolean {
  const family = languageOf(path)?.family;
  return family === 'javascript' || family === 'python';
}

export async function parseInspectable(path: string, bytes: Buffer): Promise<ParsedFile | undefined> {
  return isInspectable(path) ? parse(path, bytes) : undefined;
}
