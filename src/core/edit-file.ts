import { isUtf8 } from 'node:buffer';
import { replaceText } from './replace-text.js';
import { isBinary } from './text.js';

export type FileEdit = { kind: 'edited'; bytes: Buffer; line: number } | { kind: 'refused'; reason: string };

/** Latin-1 maps every byte to one character and back, so a file in any other 8-bit encoding survives an edit. */
export function encodingOf(bytes: Buffer): 'utf8' | 'latin1' {
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

/** `replaceText` on a file's bytes. */
export function editBytes(bytes: Buffer, oldText: string, newText: string): FileEdit {
  if (isBinary(bytes)) return { kind: 'refused', reason: 'It is a binary file.' };
  const encoding = encodingOf(bytes);
  if (encoding === 'latin1' && /[\u0100-\uffff]/.test(newText)) {
    return { kind: 'refused', reason: 'The file is not UTF-8, and cannot hold some characters of the new text.' };
  }
  const result = replaceText(bytes.toString(encoding), oldText, newText);
  if (result.kind === 'refused') return result;
  return { kind: 'edited', bytes: Buffer.from(result.text, encoding), line: result.line };
}
