import { hasCode } from '../../../core/errors.js';
import type { Blueprint } from '../../../core/ports/sandbox.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { listSome, shellQuote } from '../../../core/text.js';
import type { Overlay } from '../cache/manifest.js';
import type { Container } from './container.js';
import { kindOf } from './download.js';
import type { Engine } from './engine.js';
import { assertAnswering, imageUnusable } from './image.js';
import { DEPENDENCY_FOLDERS, fitsInImage, HOME, OWN_FOLDER, SCRATCH, USER_ID, WORKSPACE } from './layout.js';
import { sandboxIn } from './sandbox.js';
import { runScript, type Shell } from './shell.js';
import { type ArchiveEntry, entriesOf, folderEntry, upload } from './upload.js';

const ROOT = { uid: 0, gid: 0 };
const SHELL_REMEDY =
  'Use an image with a POSIX shell and its usual utilities, built for the processor that Docker runs on.';

/** Prints the missing utilities, the users and the groups, with a NUL between them. */
const PROBE = String.raw`
for tool in cat chmod env mkdir rm rmdir touch wc; do command -v $tool >/dev/null || echo $tool; done
printf '\0'; cat /etc/passwd; printf '\0'; cat /etc/group`;

/** Prints the names in the workspace, each with a slash after it. */
const LIST_WORKSPACE = `
cd ${WORKSPACE} || exit
for name in * .[!.]* ..?*; do
  if [ -e "./$name" ] || [ -L "./$name" ]; then printf '%s/' "$name"; fi
done`;

export interface Staging extends Pick<Blueprint, 'tree'> {
  engine: Engine;
  image: { name: string; id: string };
  /** See `filesUnfitForImage`. */
  unfit: Overlay;
  install: Blueprint['install'];
  signal: AbortSignal;
}

interface Accounts {
  users: string;
  groups: string;
}

async function probe({ engine, image, signal }: Staging, shell: Shell): Promise<Accounts> {
  const reply = await runScript(shell, PROBE).catch(async (cause) => {
    if (!hasCode(cause, 'sandbox_lost')) throw cause;
    await assertAnswering(engine, signal);
    throw imageUnusable(image.name, 'cannot run /bin/sh as a user other than root.', SHELL_REMEDY, cause);
  });
  const [missing = '', users = '', groups = ''] = reply.toString().split('\0');
  if (missing) throw imageUnusable(image.name, `lacks ${listSome(missing.trim().split('\n'), 5)}.`, SHELL_REMEDY);
  return { users, groups };
}

/** Node's `os.userInfo()` and Python's `getpass.getuser()` throw for a user without a name. */
function accountEntries(name: string, text: string, line: string): ArchiveEntry[] {
  const lines = text.split('\n').filter(Boolean);
  if (lines.some((known) => known.split(':')[2] === String(USER_ID))) return [];
  return [{ name, type: 'file', mode: 0o644, ...ROOT, bytes: Buffer.from(`${[...lines, line].join('\n')}\n`) }];
}

/** An image may hold another version of the code, and its history. Only its dependencies may stay. */
async function clearWorkspace(shell: Shell): Promise<void> {
  const { container } = shell;
  await upload(container, [folderEntry(WORKSPACE)]);
  const names = (await runScript(shell, LIST_WORKSPACE)).toString().split('/').slice(0, -1);
  const stale = names.filter((name) => !DEPENDENCY_FOLDERS.includes(name)).map((name) => `${WORKSPACE}/${name}`);
  // Our user could not empty a folder of root's, but the engine replaces it with a file, which our user can delete.
  const entries = stale.map((name): ArchiveEntry => ({ name, type: 'file' }));
  // Tools keep their caches in node_modules.
  const modules = `${WORKSPACE}/node_modules`;
  if ((await kindOf(container, modules)) === 'folder') entries.push(folderEntry(modules));
  await upload(container, entries);
  await runScript(shell, stale.map((path) => `rm ${shellQuote(path)} || exit`).join('\n'));
}

async function copyTree({ engine, tree }: Staging, container: Container, { users, groups }: Accounts): Promise<void> {
  async function* fittingFiles() {
    for await (const file of tree.files()) if (fitsInImage(file.path)) yield file;
  }
  async function* entries() {
    yield* [{ ...folderEntry(OWN_FOLDER), ...ROOT }, folderEntry(HOME), folderEntry(SCRATCH)];
    yield* accountEntries('/etc/passwd', users, `patchpilot:x:${USER_ID}:${USER_ID}::${HOME}:/bin/sh`);
    yield* accountEntries('/etc/group', groups, `patchpilot:x:${USER_ID}:`);
    yield* entriesOf(WORKSPACE, fittingFiles());
  }
  // By the engine's clock, so that whatever a sandbox writes later is newer.
  await upload(container, entries(), engine.info.SystemTime);
}

/** Makes a container ready to be committed, and returns the install's record. */
export async function stage(staging: Staging, shell: Shell): Promise<string | null> {
  const { engine, image, unfit, install, signal } = staging;
  const { container } = shell;
  const accounts = await probe(staging, shell);
  if ((await kindOf(container, WORKSPACE)) !== 'missing') await clearWorkspace(shell);
  await copyTree(staging, container, accounts);
  if (!install) return null;

  const sandbox = sandboxIn(engine, shell, image.id, signal);
  await sandbox.workspace.write(unfit);
  const record = await install({ ...sandbox, close: async () => {} });
  await sandbox.workspace.write(unfit.map(({ path }) => ({ path, after: null })));
  // The engine replaces a folder with a file, whatever is in it.
  await upload(container, [{ name: SCRATCH, type: 'file' }, folderEntry(SCRATCH)]);
  return record;
}

/** The files that an image cannot hold, for each sandbox to write. */
export async function filesUnfitForImage(tree: BaseTree): Promise<Overlay> {
  const files: Overlay = [];
  for (const path of tree.entries.keys()) if (!fitsInImage(path)) files.push({ path, after: await tree.read(path) });
  return files;
}
