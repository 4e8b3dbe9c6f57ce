import { readFile, stat } from 'node:fs/promises';
import { parse } from 'dotenv';
import { PatchPilotError } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import { objectionToName } from './setting-names.js';

const MAX_FILE_MB = 1;
/** A `.env` may be another program's too. Only these names are taken in any letter case, and checked. */
const OUR_NAME = String.raw`PATCHPILOT_\w+|\w+_API_KEYS?|GITHUB_(?:TOKEN|API_URL)|GH_TOKEN|APP_ID|PRIVATE_KEY(?:_PATH)?|WEBHOOK_SECRET`;
const IS_OURS = new RegExp(`^(?:${OUR_NAME})$`, 'i');
const STARTS_WITH_OURS = new RegExp(String.raw`^\s*(?:(?:export|setx?)\s+|\$env:)?["']?(${OUR_NAME})\b`, 'i');

export type Variables = Readonly<Record<string, string | undefined>>;

export interface EnvFile {
  path: string;
  /** With `\n` for every line end. */
  text: string;
  /** None is empty. */
  values: Record<string, string>;
}

/** `null` if there is none that can be read. Throws `config_invalid` for a setting that would be misread. */
export async function readEnvFile(path: string, warn: (message: string) => void): Promise<EnvFile | null> {
  const bytes = await readBytes(path, warn);
  if (!bytes) return null;
  const text = decodeText(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0') || hasAppendedAscii(bytes)) {
    throw new PatchPilotError(
      'config_invalid',
      `${path} is not plain text: it may be UTF-16 with no byte order mark, or have lines in two encodings.`,
      'Save it as UTF-8.',
    );
  }
  const values = parseValues(text);
  for (const [index, line] of text.split('\n').entries()) {
    const name = STARTS_WITH_OURS.exec(line)?.[1]?.toUpperCase();
    const objection = name && objectionToName(name);
    if (objection) warn(`${path}, line ${index + 1}: ${objection}`);
    const mistake = name && mistakeIn(name, line, values[name]);
    if (!mistake) continue;
    // The value is never quoted: it may be a key.
    const message = `${path}, line ${index + 1}: ${name} ${mistake.cause}.`;
    if (name.startsWith('PATCHPILOT_')) throw new PatchPilotError('config_invalid', message, mistake.remedy);
    warn(`${message} ${mistake.remedy}`);
  }
  return { path, text, values: withoutBlanks(values) };
}

async function readBytes(path: string, warn: (message: string) => void): Promise<Buffer | null> {
  try {
    if ((await stat(path)).size <= MAX_FILE_MB * 2 ** 20) return await readFile(path);
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    // A folder named `.env` is a Python virtual environment.
    if (!['ENOENT', 'ENOTDIR', 'EISDIR'].includes(code)) warn(`${path} could not be read (${code}).`);
    return null;
  }
  throw new PatchPilotError(
    'config_invalid',
    `${path} is larger than ${MAX_FILE_MB} MB.`,
    'Leave only NAME=value lines in it.',
  );
}

/** PowerShell writes UTF-16, and what another shell appends to that decodes as Chinese. */
const hasAppendedAscii = (bytes: Buffer) => bytes[0] === 0xff && /[A-Z_]{6,}=/.test(bytes.toString('latin1'));

function parseValues(text: string): Record<string, string> {
  const entries = Object.entries(parse(text));
  return Object.fromEntries(entries.map(([name, value]) => [IS_OURS.test(name) ? name.toUpperCase() : name, value]));
}

/** What the parser would pass over, or take for something else, in silence. */
function mistakeIn(name: string, line: string, value = ''): { cause: string; remedy: string } | null {
  if (!(name in parseValues(line))) return { cause: 'is not set by this line', remedy: `Write it as ${name}=value.` };
  if (/^["'`“”‘’„]|["“”’]$/.test(value))
    return { cause: 'has quotes that are curly, or do not match', remedy: 'Use two straight quotes, or none.' };
  if (/^\$[{(A-Z]/.test(value) && name !== 'WEBHOOK_SECRET')
    return { cause: 'names a variable or a command, and neither is expanded', remedy: 'Write the value itself.' };
  if (/=\s*[^\s"'`#]+#/.test(line) && line.includes(`${value}#`))
    return { cause: 'would end at its #, which starts a comment', remedy: 'Put the value in quotes.' };
  if (/=\s*"[^"]*:\\/.test(line) && /[\r\n]/.test(value))
    return { cause: 'holds \\n or \\r, a line break in double quotes', remedy: 'Use single quotes.' };
  return null;
}

export function withoutBlanks(values: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );
}

/** The text with these settings changed in place, added at its end, or removed. All else stays as it is. */
export function withValues(text: string, changes: Variables): string {
  let edited = text === '' || text.endsWith('\n') ? text : `${text}\n`;
  for (const [name, value] of Object.entries(changes)) {
    const assignments = new RegExp(
      String.raw`^[^\S\n]*(?:export\s+)?${name}[^\S\n]*[=:][^\S\n]*(?:"[^"]*"|'[^']*')?.*\n`,
      'gim',
    );
    let line = value === undefined ? '' : `${name}=${quoted(name, value)}\n`;
    edited = edited.replace(assignments, () => {
      const first = line;
      line = '';
      return first;
    });
    edited += line;
  }
  return edited;
}

function quoted(name: string, value: string): string {
  if (/^[\w@%+=:,./-]*$/.test(value)) return value;
  if (!/['\p{Cc}]/u.test(value)) return `'${value}'`;
  throw new PatchPilotError('usage', `The value for ${name} holds a quote or a line break.`, 'Give it without.');
}
