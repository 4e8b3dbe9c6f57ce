import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin, parentFolders } from '../../../core/paths.js';
import { removeAll } from '../disk.js';
import type { Root } from '../host/root.js';

/** Commands see themselves as this user and group. */
export const USER_ID = 1000;
export const USER_NAME = 'patchpilot';
export const HOST_NAME = 'sandbox';

// Each is a mount point in a read-only folder, so no command can swap one for a link.
export const WORKSPACE = '/workspace';
export const OWN_FOLDER = '/patchpilot';
export const SCRATCH = `${OWN_FOLDER}/scratch`;
export const HOME = `${OWN_FOLDER}/home`;
export const DOORWAY = `${OWN_FOLDER}/doorway`;

/** A path inside, and what is there: a read-only part of the host, or a link. */
export type Mount = { path: string; source: string } | { path: string; target: string };

/** Java and git ask these who the user is and where HOME is. The host's own would tell of its people and neighbours. */
const ETC_FILES = {
  passwd: `root:x:0:0::/root:/bin/sh\n${USER_NAME}:x:${USER_ID}:${USER_ID}::${HOME}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `root:x:0:\n${USER_NAME}:x:${USER_ID}:\nnogroup:x:65534:\n`,
  hosts: `127.0.0.1 localhost ${HOST_NAME}\n::1 localhost\n`,
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files\n',
  'resolv.conf': '',
};

/** Adds to a root what only this sandbox needs, and returns the arguments that lay out its file system. */
export async function layOut(root: Root, shown: readonly Mount[]): Promise<string[]> {
  const etc = join(root.path, 'etc');
  await mkdir(etc);
  for (const [name, text] of Object.entries(ETC_FILES)) {
    await writeFile(join(etc, name), text);
    await chmod(join(etc, name), 0o644);
  }
  const etcMounts = Object.keys(ETC_FILES).map((name) => ({ path: `/etc/${name}`, source: join(etc, name) }));
  const mounts = [...shown, ...etcMounts];
  const parents = new Set([HOME, ...mounts.map(({ path }) => path)].flatMap(parentFolders).filter(Boolean));
  return [
    ['--dev', '/dev'],
    // On disk: what is put in a memory file system counts against no limit.
    ['--bind', root.tmp, '/dev/shm'],
    ['--bind', root.tmp, '/tmp'],
    // Left to itself, bwrap makes them for their owner alone, and that may be root.
    ...[...parents].map((parent) => ['--dir', parent]),
    ['--bind', root.workspace, WORKSPACE],
    ['--bind', root.scratch, SCRATCH],
    ['--bind', root.home, HOME],
    ...mounts.map((mount) =>
      'source' in mount ? ['--ro-bind-try', mount.source, mount.path] : ['--symlink', mount.target, mount.path],
    ),
  ].flat();
}

/** For a tool that lives under /tmp, bwrap makes a mount point where the last command may have left a link. */
export async function clearMountPoints(root: Root, shown: readonly Mount[]): Promise<void> {
  const names = shown.filter(({ path }) => isWithin(path, '/tmp')).map(({ path }) => path.split('/')[2]);
  for (const name of new Set(names)) if (name) await removeAll(join(root.tmp, name));
}
