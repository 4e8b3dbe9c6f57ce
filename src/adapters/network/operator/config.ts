import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PatchPilotError } from '../../../core/errors.js';

export type Variables = Readonly<Record<string, string | undefined>>;

/** Names where a value came from, and never the value, which may hold a password. */
export function invalidSetting(source: string, problem: string, remedy: string, cause?: unknown): PatchPilotError {
  return new PatchPilotError('config_invalid', `${source} ${problem}.`, remedy, { cause });
}

export function inHome({ HOME, USERPROFILE }: Variables, path: string): string | undefined {
  const home = HOME ?? USERPROFILE;
  return home && join(home, path);
}

export function inConfigHome(env: Variables, path: string): string | undefined {
  return env.XDG_CONFIG_HOME ? join(env.XDG_CONFIG_HOME, path) : inHome(env, join('.config', path));
}

/** Empty if there is no such file, or none that the worker may read. */
export function textOf(path: string | undefined): string {
  try {
    return path ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** Another tool's file, which counts as empty if it is missing. */
export function parsedFile<T>(path: string | undefined, parse: (text: string) => T): T | undefined {
  const text = textOf(path);
  try {
    return text.trim() ? parse(text) : undefined;
  } catch {
    // A parser's own message quotes the file, secrets and all.
    throw invalidSetting(
      `The file ${path}`,
      'could not be understood',
      'Correct it: PatchPilot reads mirrors from it.',
    );
  }
}

/** The keys of an INI file, as `section.key` within a section. An indented line continues the value above it. */
export function parseIni(text: string): Record<string, string> {
  const values: Record<string, string> = {};
  let prefix = '';
  for (const line of text.replace(/\r?\n[ \t]+(?=[a-z]+:\/\/|[\w.:-]+\s*$)/gm, ' ').split(/\r?\n/)) {
    const section = /^\s*\[(.+)\]\s*$/.exec(line)?.[1];
    if (section) prefix = `${section}.`;
    const [, key, value = ''] = /^\s*([^\s#;=][^=]*?)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
    if (key) values[`${prefix}${key}`] = value.replace(/^(["'])(.*)\1$/, '$2');
  }
  return values;
}

export const wordsOf = (text: string | undefined) => text?.split(/\s+/).filter(Boolean) ?? [];

export function definedOnly(values: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}
