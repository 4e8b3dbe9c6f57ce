import { messageOf } from '../../core/errors.js';
import type { Patch } from '../../core/patch.js';
import { decodeText, oneLine } from '../../core/text.js';
import { faultyLines } from '../../syntax/parse.js';
import { WARNING } from './tool.js';

/**
 * A warning for each file that parsed better before its edit. The edit stands all the same, since no grammar knows
 * every macro or the newest syntax.
 */
export async function syntaxWarnings(edit: Patch): Promise<string[]> {
  const warnings: string[] = [];
  for (const { path, before, after } of edit) {
    const faults = after ? await faultsIn(path, after.bytes) : [];
    const known = before && faults.length > 0 ? await faultsIn(path, before.bytes) : [];
    if (faults.length <= known.length) continue;
    const fault = faults.find(({ text }) => !known.some((old) => old.text === text)) ?? faults[0];
    warnings.push(`${WARNING}the edit was made, but ${path} now has a syntax error: ${fault?.place}`);
  }
  return warnings;
}

async function faultsIn(path: string, bytes: Buffer): Promise<{ text: string; place: string }[]> {
  const source = decodeText(bytes);
  if (path.endsWith('.json')) return jsonFaults(source);
  const lines = source.split('\n');
  return (await faultyLines(path, bytes)).map((line) => {
    const text = oneLine(lines[line - 1] ?? '', 120);
    return { text, place: `see line ${line}|${text}` };
  });
}

function jsonFaults(source: string) {
  try {
    JSON.parse(source);
    return [];
  } catch (error) {
    return [{ text: '', place: oneLine(messageOf(error), 160) }];
  }
}
