import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import { folderOf } from './trees.js';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** A PATCHPILOT_HOME with an empty database. Making one takes ten times as long as copying one, so one is kept. */
export async function newHome(): Promise<string> {
  const { version } = JSON.parse(await readFile(join(MODULES, '@electric-sql/pglite/package.json'), 'utf8'));
  const template = join(MODULES, '.cache', `empty-pglite-${version}`);
  if (!existsSync(template)) {
    await mkdir(join(MODULES, '.cache'), { recursive: true });
    const made = await mkdtemp(`${template}-`);
    await (await PGlite.create(made)).close();
    // Another test file may have got there first.
    await rename(made, template).catch(() => rm(made, { recursive: true }));
  }
  const home = await folderOf({});
  await cp(template, join(home, 'database'), { recursive: true });
  return home;
}
