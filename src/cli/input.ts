import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { PatchPilotError } from '../core/errors.js';
import { issueFromText } from '../core/issue-text.js';
import type { Issue } from '../core/task.js';
import { decodeText, isBinary } from '../core/text.js';
import { isUrl, type ThreadAddress, threadAddress } from '../runtime/github/github-address.js';
import type { Environment } from '../runtime/settings/environment.js';
import type { Terminal } from './terminal.js';

const MAX_ISSUE_MB = 1;

export const usageError = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);

function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function resolveFolder(repo: string, { cwd }: Terminal, flag = '--repo'): string {
  if (isUrl(repo))
    throw usageError(`${flag} takes a local folder, not a URL.`, 'Clone the repository, and pass its folder.');
  const folder = resolve(cwd, repo);
  if (!statOf(folder)?.isDirectory()) throw usageError(`There is no folder at ${folder}.`, `Check ${flag}.`);
  return folder;
}

export function resolveAuditFolder(audit: string | undefined, terminal: Terminal): string | undefined {
  if (audit === '') throw usageError('--audit is empty.', 'Name a folder, or leave the flag out.');
  if (audit && statOf(resolve(terminal.cwd, audit))?.isFile() && /\.(jsonl?|ndjson)$/i.test(audit))
    return resolve(terminal.cwd, audit);
  return audit && resolveFolder(audit, terminal, '--audit');
}

/** A path at which a file can be written, checked before the run so that its result is not lost. */
export function resolveOutputFile(file: string, { cwd }: Terminal): string {
  const path = resolve(cwd, file);
  if (statOf(path)?.isDirectory() || !statOf(resolve(path, '..'))?.isDirectory()) {
    throw usageError(`No file can be written at ${path}.`, 'Name a file in a folder that exists.');
  }
  return path;
}

/** A file, or standard input for `-`. */
export async function readInput(file: string, maxMb: number, { cwd, stdin, signal }: Terminal): Promise<Buffer> {
  const name = file === '-' ? 'Standard input' : resolve(cwd, file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(signal, file === '-' ? stdin : createReadStream(name))) {
      chunks.push(Buffer.from(chunk));
      size += chunk.length;
      if (size > maxMb * 2 ** 20) break;
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EISDIR')
      throw usageError(`${name} is a folder.`, "Name a file; the project's folder goes in --repo.");
    throw usageError(
      code === 'ENOENT' ? `There is no file at ${name}.` : `${name} cannot be read (${code}).`,
      'Check the path.',
    );
  }
  if (size > maxMb * 2 ** 20) throw usageError(`${name} is larger than ${maxMb} MB.`, 'Leave out what is not needed.');
  return Buffer.concat(chunks);
}

/** Like `readIssue`, but the words may also name an issue on GitHub. */
export async function issueOrAddress(
  words: readonly string[],
  env: Environment,
  terminal: Terminal,
): Promise<Issue | ThreadAddress> {
  const given = words.join(' ').trim();
  if (/^#?\d+$/.test(given) && !statOf(resolve(terminal.cwd, given))?.isFile())
    throw usageError('A number alone names no issue.', `Write OWNER/REPO#${given.replace('#', '')}, or its URL.`);
  const address = threadAddress(given, 'issues', env);
  if (address) return address;
  if (!isUrl(given)) return readIssue(words, terminal);
  throw /\/pull\/\d/.test(given)
    ? usageError('That is the address of a pull request, not of an issue.', 'Use `patchpilot pr` with it.')
    : usageError(
        'That is not the address of an issue on GitHub.',
        "It should end like /OWNER/REPO/issues/12. A repository's URL goes in --repo.",
      );
}

export async function readIssue(words: readonly string[], terminal: Terminal): Promise<Issue> {
  const given = words.join(' ');
  if (isUrl(given) || /^[\w.-]+\/[\w.-]+#\d+$/.test(given)) {
    throw usageError(
      'This command does not fetch issues from GitHub.',
      'Save the issue as a Markdown file, and pass that.',
    );
  }
  // A mistyped path must not be taken for the words of an issue, and sent to a model.
  const isFile =
    ['-', '.', '..'].includes(given) ||
    /^\S*([\\/]\S*|\.(md|markdown|txt))$/i.test(given) ||
    statOf(resolve(terminal.cwd, given))?.isDirectory() === false;
  const text = isFile ? decodeText(await readInput(given, MAX_ISSUE_MB, terminal)) : given;
  if (isBinary(Buffer.from(text)))
    throw usageError(`${given} is not a text file.`, 'Describe the issue in Markdown or plain text.');
  if (!text.trim()) throw usageError('The issue is empty.', 'Say what goes wrong, and what you expected.');
  return issueFromText(text);
}
