import { posix } from 'node:path';
import type { Adapter, Case, Contract } from '../../core/cases.js';
import { parseCases } from '../../core/cases-file.js';
import { PatchPilotError } from '../../core/errors.js';
import { nearest } from '../../core/nearest.js';
import type { BaseTree } from '../../core/ports/source.js';
import { type Subject, subjectSchema } from '../../core/research.js';
import type { Migration } from '../../core/task.js';
import { oneLine } from '../../core/text.js';

const MAX_URLS = 20;
const CALLABLE = /\.(py|[cm]?[jt]sx?)$/;

/** A migration as a person asks for it, in flags, a form or a comment. */
export interface AskedMigration {
  vendor: string;
  to: string;
  urls?: readonly string[];
  /** `path:function`. */
  adapter?: string;
  adapterCommand?: string;
  /** The file's bytes, or its path in the repository, or both. */
  cases?: { name: string; bytes: Buffer; path?: string } | { path: string };
  auditOnly?: boolean;
}

const usage = (message: string, remedy: string) => new PatchPilotError('usage', message, remedy);
const quoted = (text: string) => `"${oneLine(text, 100)}"`;
const treePath = (path: string) => posix.normalize(path.replaceAll('\\', '/'));

/** Throws `usage`. */
export async function readMigration(asked: AskedMigration, tree: BaseTree): Promise<Migration> {
  return {
    subject: subjectOf(asked),
    urls: urlsOf(asked),
    contract: await contractOf(asked, tree),
    ...(asked.auditOnly && { isAuditOnly: true }),
  };
}

function subjectOf({ vendor, to }: AskedMigration): Subject {
  const subject = { vendor: vendor.trim(), version: to.trim() };
  if (!subjectSchema.shape.vendor.safeParse(subject.vendor).success)
    throw usage(
      `${quoted(vendor)} is no name of a vendor or package.`,
      'Give one word, such as stripe or @scope/name.',
    );
  if (!subjectSchema.shape.version.safeParse(subject.version).success || !/\d/.test(to))
    throw usage(`${quoted(to)} is no version.`, 'Give one version and no range, such as 5.0.0 or 2025-03-31.basil.');
  return subject;
}

function urlsOf({ urls = [] }: AskedMigration): string[] {
  if (urls.length > MAX_URLS) throw usage(`There are more than ${MAX_URLS} URLs.`, 'Keep those about the change.');
  const odd = urls.find((url) => !/^https?:$/.test(URL.parse(url)?.protocol ?? ''));
  if (odd !== undefined) throw usage(`${quoted(odd)} is no web address.`, 'Give a URL that begins with https://.');
  return [...urls];
}

async function contractOf(
  { adapter: named, adapterCommand, cases }: AskedMigration,
  tree: BaseTree,
): Promise<Contract | null> {
  if (named !== undefined && adapterCommand !== undefined)
    throw usage('Both an adapter and an adapter command are given.', 'Keep one of them.');
  if (adapterCommand?.trim() === '') throw usage('The adapter command is empty.', 'Give a command, or leave it out.');
  const adapter = named === undefined ? adapterCommand && { command: adapterCommand } : functionAt(named, tree);
  if (!adapter && !cases) return null;
  if (!adapter)
    throw usage('There are cases, but no adapter to call.', 'Add --adapter FILE:FUNCTION, or --adapter-command.');
  if (!cases)
    throw usage('There is an adapter, but no cases.', 'Add --cases with a JSON file of inputs and expected outputs.');

  return {
    adapter,
    cases: 'bytes' in cases ? parseCases(cases.bytes, cases.name) : await casesAt(treePath(cases.path), tree),
    file: cases.path === undefined ? null : treePath(cases.path),
  };
}

export async function casesAt(path: string, tree: BaseTree): Promise<Case[]> {
  const file = tree.entries.has(path) ? await tree.read(path) : null;
  if (!file) throw usage(`There is no file of cases at ${quoted(path)}.`, "Give its path from the repository's root.");
  return parseCases(file.bytes, path);
}

/** A Python module may also be named with dots. */
function functionAt(text: string, { entries }: BaseTree): Adapter {
  const [, place, name] = /^(.+?)(?:::?|#)([\p{L}_$][\p{L}\p{N}_$.]*)$/u.exec(text.trim()) ?? [];
  if (!place || !name)
    throw usage(`${quoted(text)} names no function.`, 'Write FILE:FUNCTION, as in billing/adapter.py:summarize.');
  const module = place.replaceAll('.', '/');
  const spellings = [
    treePath(place),
    ...['', 'src/'].flatMap((root) => [`${root + module}.py`, `${root + module}/__init__.py`]),
  ];
  const path = spellings.find((spelling) => entries.has(spelling));
  if (path && CALLABLE.test(path)) return { path, name };
  if (path)
    throw usage(
      `${path} is not Python, JavaScript or TypeScript.`,
      'Use --adapter-command, with a command that reads JSON and prints JSON.',
    );
  const meant = nearest(
    place,
    [...entries.keys()].filter((file) => CALLABLE.test(file)),
  );
  throw usage(
    `The repository has no file ${quoted(place)}.`,
    meant ? `Did you mean ${meant}?` : 'Give its path from the root.',
  );
}
