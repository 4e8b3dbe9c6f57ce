import { mkdir, mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { z } from 'zod';
import { assetUrl } from '../../core/assets.js';
import { PatchPilotError } from '../../core/errors.js';
import { toSource } from '../../core/research.js';
import type { Candidate, Migration } from '../../core/task.js';
import { oneLine } from '../../core/text.js';
import type { AskedMigration } from './migration-request.js';

export const EXAMPLE_NAMES = ['stripe-basil'] as const;

const manifestSchema = z.object({
  vendor: z.string(),
  to: z.string(),
  adapter: z.string(),
  /** The whole new text of the adapter's file is in `proposal-N`, beside this manifest. */
  proposals: z.array(
    z.object({ cause: z.string(), title: z.string(), change: z.string(), quotes: z.array(z.string()) }),
  ),
});

export interface Example {
  /** A copy of its project, which is left for the user to look at. */
  folder: string;
  audit: string;
  asked: AskedMigration;
  bundled: NonNullable<Migration['example']>;
}

/** Makes a new folder under `parent`; the installed package is only read. Throws `usage`. */
export async function unpackExample(wanted: string, parent = tmpdir()): Promise<Example> {
  const name = EXAMPLE_NAMES.find((known) => known === wanted.trim().toLowerCase());
  if (!name)
    throw new PatchPilotError(
      'usage',
      `There is no example named "${oneLine(wanted, 100)}".`,
      `Try ${EXAMPLE_NAMES.join(' or ')}.`,
    );
  const read = (path: string) => readFile(assetUrl(`examples/${name}/${path}`));
  const { proposals, ...asked } = manifestSchema.parse(JSON.parse(String(await read('example.json'))));

  const folder = join(await mkdtemp(join(parent, 'patchpilot-example-')), name);
  await mkdir(folder);
  // A copy would keep the modes of a package that is installed read-only.
  for (const file of await readdir(assetUrl(`examples/${name}/repo`)))
    await writeFile(join(folder, file), await read(`repo/${file}`));

  const source = toSource({
    address: `bundled:${name}/evidence.md`,
    title: 'Evidence bundled with the example',
    text: String(await read('evidence.md')),
    origin: 'bundled',
  });
  const [path = ''] = asked.adapter.split(':');
  const fileOf = async (asset: string) => ({ mode: '100644' as const, bytes: await read(asset) });
  const candidates = proposals.map(
    async ({ cause, title, change, quotes }, index): Promise<Candidate> => ({
      source: 'bundled',
      summary: `Bundled proposal ${index + 1}: ${cause}`,
      change: `${title}\n${change}`,
      patch: [
        { path, before: await fileOf(`repo/${path}`), after: await fileOf(`proposal-${index + 1}${extname(path)}`) },
      ],
      brought: 'fix',
      quoted: null,
      citations: quotes.map((quote) => ({ source: source.address, quote })),
    }),
  );
  return {
    folder,
    audit: join(folder, 'audit-cases.json'),
    asked: { ...asked, cases: { path: 'cases.json' } },
    bundled: { name, sources: [source], proposals: await Promise.all(candidates) },
  };
}
