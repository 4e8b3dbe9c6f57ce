import { isUtf8 } from 'node:buffer';
import { replaceText, type Unit } from './replace-text.js';
import { isBinary } from './text.js';

export type FileEdit = { kind: 'edited'; bytes: Buffer } | { kind: 'refused'; reason: string };

/** Latin-1 maps every byte to one character and back, so a file in any other 8-bit encoding survives an edit. */
export function encodingOf(bytes: Buffer): 'utf8' | 'latin1' {
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

export function fitsLatin1(text: string): boolean {
  return !/[\u0100-\uffff]/.test(text);
}

/** `replaceText` on a file's bytes. */
export function editBytes(bytes: Buffer, oldText: string, newText: string, unit?: Unit): FileEdit {
  if (isBinary(bytes)) return { kind: 'refused', reason: 'It is a binary file.' };
  const encoding = encodingOf(bytes);
  if (encoding === 'latin1' && !fitsLatin1(newText)) {
    return { kind: 'refused', reason: 'The file is not UTF-8, and cannot hold some characters of the new text.' };
  }
  const result = replaceText(bytes.toString(encoding), oldText, newText, unit);
  if (result.kind === 'refused') return result;
  return { kind: 'edited', bytes: Buffer.from(result.text, encoding) };
}
