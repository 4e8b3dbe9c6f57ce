import { hasCode } from '../../../core/errors.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { listSome, shellQuote } from '../../../core/text.js';
import type { PlacedFile } from '../files.js';
import type { Container } from './container.js';
import { kindOf } from './download.js';
import type { Engine } from './engine.js';
import { assertAnswering, imageUnusable } from './image.js';
import { DEPENDENCY_FOLDERS, HOME, OWN_FOLDER, SCRATCH, USER_ID, WORKSPACE } from './layout.js';
import { listFolder, runScript } from './shell.js';
import { type ArchiveEntry, entriesOf, folderEntry, upload } from './upload.js';

const ROOT = { uid: 0, gid: 0 };
const SHELL_REMEDY =
  'Use an image with a POSIX shell and its usual utilities, built for the processor that Docker runs on.';

/** Prints the missing utilities, the users and the groups, with a NUL between them. */
const PROBE = String.raw`
for tool in cat chmod rm rmdir touch; do command -v $tool >/dev/null || echo $tool; done
printf '\0'; cat /etc/passwd; printf '\0'; cat /etc/group`;

interface Staging {
  engine: Engine;
  container: Container;
  imageName: string;
  signal: AbortSignal;
}

async function probe({ engine, container, imageName, signal }: Staging): Promise<{ users: string; groups: string }> {
  const reply = await runScript(container, PROBE).catch(async (cause) => {
    if (!hasCode(cause, 'sandbox_lost')) throw cause;
    await assertAnswering(engine, signal);
    throw imageUnusable(imageName, 'cannot run /bin/sh as a user other than root.', SHELL_REMEDY, cause);
  });
  const [missing = '', users = '', groups = ''] = reply.split('\0');
  if (missing) throw imageUnusable(imageName, `lacks ${listSome(missing.trim().split('\n'), 5)}.`, SHELL_REMEDY);
  return { users, groups };
}

/** Node's `os.userInfo()` and Python's `getpass.getuser()` throw for a user without a name. */
function accountEntries(name: string, text: string, line: string): ArchiveEntry[] {
  const lines = text.split('\n').filter(Boolean);
  if (lines.some((known) => known.split(':')[2] === String(USER_ID))) return [];
  return [{ name, type: 'file', mode: 0o644, ...ROOT, bytes: Buffer.from(`${[...lines, line].join('\n')}\n`) }];
}

/** An image may hold another version of the code, and its history. Only its dependencies may stay. */
async function clearWorkspace(container: Container): Promise<void> {
  await upload(container, [folderEntry(WORKSPACE)]);
  const names = await listFolder(container, WORKSPACE);
  const stale = names.filter((name) => !DEPENDENCY_FOLDERS.includes(name)).map((name) => `${WORKSPACE}/${name}`);
  // Our user could not empty a folder of root's, but the engine replaces it with a file, which our user can delete.
  const entries = stale.map((name): ArchiveEntry => ({ name, type: 'file' }));
  // Tools keep their caches in node_modules.
  const modules = `${WORKSPACE}/node_modules`;
  if ((await kindOf(container, modules)) === 'folder') entries.push(folderEntry(modules));
  await upload(container, entries);
  await runScript(container, stale.map((path) => `rm ${shellQuote(path)} || exit`).join('\n'));
}

/** Makes a container ready to be committed. Returns the files that an image cannot hold, for each sandbox to write. */
export async function stage(staging: Staging, tree: BaseTree): Promise<PlacedFile[]> {
  const { engine, container } = staging;
  const { users, groups } = await probe(staging);
  if ((await kindOf(container, WORKSPACE)) !== 'missing') await clearWorkspace(container);

  const heldBack: PlacedFile[] = [];
  async function* storableFiles() {
    for await (const file of tree.files()) {
      // In an image's layer, `.wh.x` means "x is deleted".
      if (/(^|\/)\.wh\./.test(file.path)) heldBack.push(file);
      else yield file;
    }
  }
  async function* entries() {
    yield* [{ ...folderEntry(OWN_FOLDER), ...ROOT }, folderEntry(HOME), folderEntry(SCRATCH)];
    yield* accountEntries('/etc/passwd', users, `patchpilot:x:${USER_ID}:${USER_ID}::${HOME}:/bin/sh`);
    yield* accountEntries('/etc/group', groups, `patchpilot:x:${USER_ID}:`);
    yield* entriesOf(WORKSPACE, storableFiles());
  }
  // By the engine's clock, so that whatever a sandbox writes later is newer.
  await upload(container, entries(), engine.info.SystemTime);
  return heldBack;
}
