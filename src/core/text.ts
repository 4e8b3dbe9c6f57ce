import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';

/** Shortens text to about `maxLength` UTF-16 units by dropping its middle, and says how much is gone. */
export function cutMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const half = Math.floor(maxLength / 2);
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
  return `${head}\n[... ${text.length - head.length - tail.length} characters cut ...]\n${tail}`;
}

/** The text on one line of at most `maxLength` UTF-16 units. */
export function oneLine(text: string, maxLength: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Text that is safe to show: no colour codes, and no control characters but newline and tab. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '\ufffd')
    .toWellFormed();
}

/** Decodes a file that a person saved: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder(isUtf8(bytes) ? 'utf-8' : 'windows-1252').decode(bytes);
}

/** Binary in git's sense: a NUL byte near the start. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The words of a shell command or a list, roughly: enough to see which files it names. */
export function wordsOf(command: string): string[] {
  return command.split(/[\s'";&|(),=[\]]+/);
}

/** The end of a text, from the start of a line. */
export function lastLines(text: string, maxLength: number): string {
  const trimmed = text.trim();
  if (trimmed.length <= maxLength) return trimmed;
  return `[...]\n${trimmed.slice(-maxLength).replace(/^(.*\n|\p{Surrogate})/u, '')}`;
}

/** A script of ours with fallbacks, under a comment that says what it comes down to. */
export const titled = (title: string, script: string) => `# ${oneLine(title, 200)}\n${script}`;

/** What people are shown of a command: its title, if it has one. */
export const titleOf = (command: string, maxLength: number) =>
  oneLine(/^# (.+)/.exec(command)?.[1] ?? command, maxLength);
