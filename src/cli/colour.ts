import { styleText } from 'node:util';
import { readableDiff } from '../core/diff.js';
import type { Patch } from '../core/patch.js';
import type { Output, Terminal } from './terminal.js';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Paint = (style: Style, text: string) => string;

/** As in Node itself, FORCE_COLOR outranks NO_COLOR. */
export function painterFor(output: Output, { FORCE_COLOR, NO_COLOR, TERM }: Terminal['env']): Paint {
  const hasColour = FORCE_COLOR ? !/^(0|false)$/i.test(FORCE_COLOR) : !NO_COLOR && output.isTTY && TERM !== 'dumb';
  return (style, text) => (hasColour ? styleText(style, text, { validateStream: false }) : text);
}

/** People approve what they see here, so whatever could steer a terminal or reorder a line is spelt out, not dropped. */
export function paintDiff(patch: Patch, paint: Paint): string {
  const spelt = (character: string) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  const text = readableDiff(patch)
    .replaceAll('\r\n', '\n')
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, spelt);
  let isInHunk = false;
  return text.replace(/[^\n]+/g, (line) => {
    isInHunk = line.startsWith('@@') || (isInHunk && !line.startsWith('diff --git'));
    if (!isInHunk) return paint('bold', line);
    const style = ({ '@': 'cyan', '+': 'green', '-': 'red' } as const)[line.charAt(0)];
    return style ? paint(style, line) : line;
  });
}
