import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { z } from 'zod';
import { assetUrl } from '../../core/assets.js';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { issueFromText } from '../../core/issue-text.js';
import type { Issue } from '../../core/task.js';
import { decodeText } from '../../core/text.js';

export const SEEDED_SUITE = fileURLToPath(assetUrl('bench'));

const LAYOUT = 'Each case is a folder with case.yml, issue.md, repo/ and hidden/, and perhaps fix.patch.';
const KEYS =
  'case.yml holds `hidden_test: <command>`, and may hold `test_command: <command>` and `timeout: <seconds>`.';

const command = z.string({ error: 'must be a shell command' }).trim().min(1, 'must be a shell command');
const settingsSchema = z.strictObject({
  hidden_test: command,
  test_command: command.optional(),
  timeout: z.number({ error: 'must be a number of seconds' }).positive().max(43_200).default(120),
});

export interface RepairCase {
  id: string;
  issue: Issue;
  /** Folders: all that a run may see, and what is laid over it to judge the fix. */
  repo: string;
  hidden: string;
  hiddenTest: string;
  timeoutMs: number;
  /** As `run --test-command`. */
  givenCheck: string | undefined;
  /** A diff that is known to be right. */
  referenceFix: Buffer | undefined;
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** The cases in a folder, by name; or the one case that it is. */
export function readSuite(folder: string): RepairCase[] {
  if (findPart(folder, 'case.yml')) return [readCase(folder)];
  const folders = readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .map((name) => join(folder, name))
    // With any part it is meant as a case, and must not be passed over in silence.
    .filter(
      (path) => isFolder(path) && ['case.yml', 'issue.md', 'repo', 'hidden'].some((part) => findPart(path, part)),
    );
  if (folders.length === 0) throw new PatchPilotError('usage', `${folder} holds no cases.`, LAYOUT);
  return folders.map(readCase);
}

function findPart(folder: string, part: string): string | undefined {
  const name = readdirSync(folder).find((each) => each.toLowerCase().replace(/\.yaml$/, '.yml') === part);
  return name !== undefined && existsSync(join(folder, name)) ? join(folder, name) : undefined;
}

function readCase(folder: string): RepairCase {
  const required = (part: string) => {
    const path = findPart(folder, part.replace('/', ''));
    if (path && isFolder(path) === part.endsWith('/')) return path;
    throw new PatchPilotError(
      'usage',
      `The case ${folder} has no ${part.endsWith('/') ? 'folder' : 'file'} ${part}.`,
      LAYOUT,
    );
  };
  const filled = (part: string) => {
    const path = required(part);
    if (isFolder(path) ? readdirSync(path).length > 0 : textOf(path).trim()) return path;
    throw new PatchPilotError('usage', `${path} is empty.`, LAYOUT);
  };
  const settings = readCaseSettings(required('case.yml'));
  return {
    id: basename(folder),
    issue: issueFromText(textOf(filled('issue.md'))),
    repo: filled('repo/'),
    hidden: filled('hidden/'),
    hiddenTest: settings.hidden_test,
    timeoutMs: 1000 * settings.timeout,
    givenCheck: settings.test_command,
    referenceFix: findPart(folder, 'fix.patch') === undefined ? undefined : readFileSync(filled('fix.patch')),
  };
}

const textOf = (path: string) => decodeText(readFileSync(path)).replace(/\r\n?/g, '\n');

function readCaseSettings(path: string) {
  const refuse = (problem: string) => new PatchPilotError('usage', `${path}: ${problem}.`, KEYS);
  let entries: [string, unknown][];
  try {
    entries = Object.entries(
      z
        .record(z.string(), z.unknown())
        .catch({})
        .parse(parse(textOf(path), { logLevel: 'error' })),
    );
  } catch (error) {
    throw refuse(`this is not valid YAML (${messageOf(error).split(/:?\n/)[0]})`);
  }
  const given = entries.map(([key, value]) => [key.toLowerCase().replaceAll('-', '_'), value ?? undefined]);
  const { data, error } = settingsSchema.safeParse(Object.fromEntries(given));
  if (error) throw refuse(error.issues.map((issue) => [...issue.path, issue.message].join(': ')).join('; '));
  return data;
}
