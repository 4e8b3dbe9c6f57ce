import { putEmptyDatabaseIn } from './empty-database.js';
import { folderOf } from './trees.js';

/** A PATCHPILOT_HOME with an empty database. */
export async function newHome(): Promise<string> {
  const home = await folderOf({});
  await putEmptyDatabaseIn(home);
  return home;
}
