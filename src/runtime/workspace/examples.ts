import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { assetUrl } from '../../core/assets.js';
import { PatchPilotError } from '../../core/errors.js';
import { issueFromText } from '../../core/issue-text.js';
import type { Issue } from '../../core/task.js';
import { oneLine } from '../../core/text.js';
import { unpackExample } from '../migration/examples.js';
import { asMigration, migrationIssue } from '../migration/migration.js';
import type { RunRequest } from '../runs/start-run.js';
import type { Settings } from '../settings/settings.js';
import { workspaceFolder } from './traces.js';

const EXAMPLES = [
  {
    id: 'free-shipping',
    title: 'An order of exactly $50 pays for shipping',
    description:
      'The fix that the issue suggests breaks another test. A search among small edits finds one that holds.',
    language: 'JavaScript',
    asset: 'examples/free-shipping',
  },
  {
    id: 'bulk-discount',
    title: 'No discount for exactly ten items',
    description: "The issue's example becomes a failing test, and the search finds the fix.",
    language: 'Python',
    asset: 'bench/py-bulk-discount',
  },
  {
    id: 'stripe-basil',
    title: "Migrate to Stripe's 2025-03-31.basil",
    description:
      'Its evidence and two proposals are bundled. Every check really runs, and the audit rejects the first.',
    language: 'Python',
    asset: null,
  },
] as const;

export type Example = Pick<RunRequest, 'goal' | 'auditFolder' | 'adapt'> & { folder: string; issue: Issue };

/** @param onlyBugs leaves out the migration, which is nothing without its checks */
export function describeExamples(onlyBugs = false) {
  return EXAMPLES.flatMap(({ asset, ...described }) => (asset || !onlyBugs ? described : []));
}

/** The bundled examples. Each is unpacked once, to a place where a resumed run finds it again. */
export class Examples {
  readonly #unpacked = new Map<string, Promise<Example>>();

  constructor(private readonly settings: Settings) {}

  /** Throws `usage`. */
  async open(wanted: string): Promise<Example> {
    const example = EXAMPLES.find(({ id }) => id === wanted.toLowerCase());
    if (!example) {
      const remedy = `Try one of: ${EXAMPLES.map(({ id }) => id).join(', ')}.`;
      throw new PatchPilotError('usage', `There is no example named "${oneLine(wanted, 100)}".`, remedy);
    }
    const { id, asset } = example;
    const folder = join(workspaceFolder(this.settings.home), 'examples', id);
    const unpacking = this.#unpacked.get(id) ?? (asset ? unpackBug(asset, folder) : this.#unpackMigration(id, folder));
    this.#unpacked.set(id, unpacking);
    unpacking.catch(() => this.#unpacked.delete(id));
    return unpacking;
  }

  async #unpackMigration(id: string, folder: string): Promise<Example> {
    const { folder: copy, audit, asked, bundled } = await unpackExample(id);
    await copyFolder(copy, folder).finally(() => rm(dirname(copy), { recursive: true }));
    return {
      goal: 'migrate',
      folder,
      issue: migrationIssue(asked),
      auditFolder: join(folder, relative(copy, audit)),
      adapt: (work) => asMigration(work, asked, this.settings, bundled),
    };
  }
}

async function unpackBug(asset: string, folder: string): Promise<Example> {
  await copyFolder(fileURLToPath(assetUrl(`${asset}/repo`)), folder);
  return { goal: 'fix', folder, issue: issueFromText(await readFile(assetUrl(`${asset}/issue.md`), 'utf8')) };
}

/** `cp` would keep the modes of a package that is installed read-only. */
async function copyFolder(from: string, to: string): Promise<void> {
  await rm(to, { recursive: true, force: true });
  await mkdir(to, { recursive: true });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    await (entry.isDirectory() ? copyFolder(source, copy) : writeFile(copy, await readFile(source)));
  }
}
