import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';

// No test file uses its database for long enough to repay V8 for optimising PostgreSQL's WebAssembly.
setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** Making an empty database takes ten times as long as copying one, so one is kept. */
export async function putEmptyDatabaseIn(home: string): Promise<void> {
  const { version } = JSON.parse(await readFile(join(MODULES, '@electric-sql/pglite/package.json'), 'utf8'));
  const template = join(MODULES, '.cache', `empty-pglite-${version}`);
  if (!existsSync(template)) {
    await mkdir(join(MODULES, '.cache'), { recursive: true });
    const made = await mkdtemp(`${template}-`);
    await (await PGlite.create(made)).close();
    // Another test file may have got there first.
    await rename(made, template).catch(() => rm(made, { recursive: true }));
  }
  await cp(template, join(home, 'database'), { recursive: true });
}
