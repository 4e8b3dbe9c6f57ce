import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { PatchPilotError } from '../../core/errors.js';
import { type EnvFile, readEnvFile, type Variables, withValues } from './env-file.js';

const HEADING = '# Your own settings for PatchPilot. Every other source of settings wins over this file.\n';

/**
 * Where `patchpilot configure` keeps the user's own settings; `null` if the environment names no home. It is not in
 * PATCHPILOT_HOME, which people delete, mount and put into the caches of their CI.
 */
export function userFilePath(
  { XDG_CONFIG_HOME, APPDATA, HOME }: Variables,
  platform = process.platform,
): string | null {
  const folders = [XDG_CONFIG_HOME, platform === 'win32' ? APPDATA : undefined, HOME && join(HOME, '.config')];
  const folder = folders.find((each) => each && isAbsolute(each));
  return folder ? join(folder, 'patchpilot', 'config.env') : null;
}

/** `null` if there is none yet. One that cannot be read must not be taken for that, and replaced. */
export async function readUserFile(path: string): Promise<EnvFile | null> {
  const warnings: string[] = [];
  const file = await readEnvFile(path, (message) => warnings.push(message));
  if (file || warnings.length === 0) return file;
  throw new PatchPilotError('config_invalid', warnings.join(' '), 'Correct its owner and mode, or delete it.');
}

/** All or nothing, and no other user can read it at any moment. `undefined` removes a setting. */
export async function changeUserFile(path: string, changes: Variables): Promise<void> {
  const text = withValues((await readUserFile(path))?.text ?? HEADING, changes);
  // People link such files from a folder of their own.
  const target = await realpath(path).catch(() => path);
  const draft = `${target}.${randomUUID()}`;
  try {
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    await writeFile(draft, text, { mode: 0o600, flag: 'wx', flush: true });
    await rename(draft, target);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    throw new PatchPilotError(
      'config_invalid',
      `${path} cannot be written (${(cause as NodeJS.ErrnoException).code}).`,
      'Set XDG_CONFIG_HOME to a folder that you own.',
      { cause },
    );
  }
}
