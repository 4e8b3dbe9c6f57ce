import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { isTracked } from '../adapters/git/folder.js';
import { decodeText } from '../core/text.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * The environment over the `.env` in `folder`, with empty values dropped. A `.env` that a repository tracks is not
 * read: a repository must not choose where code and keys are sent.
 */
export async function loadEnvironment(
  env: Environment,
  folder: string,
  warn: (message: string) => void,
): Promise<Environment> {
  const path = join(folder, '.env');
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    // A folder of that name is a Python virtual environment.
    if (code !== 'ENOENT' && code !== 'EISDIR') warn(`${path} could not be read (${code}).`);
    return null;
  });
  const isRefused = bytes !== null && (await isTracked(path));
  if (isRefused) warn(`${path} is tracked by git, so it is not read.`);
  const fromFile = bytes && !isRefused ? parse(decodeText(bytes)) : {};
  const entries = [...Object.entries(fromFile), ...Object.entries(env)];
  return Object.fromEntries(entries.flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])));
}
