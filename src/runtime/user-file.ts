import { isAbsolute, join } from 'node:path';

/**
 * Where `patchpilot configure` keeps the user's own settings; `null` if the environment names no home. It is not in
 * PATCHPILOT_HOME, which people delete, mount and put into the caches of their CI.
 */
export function userFilePath(
  { XDG_CONFIG_HOME, APPDATA, HOME }: Readonly<Record<string, string | undefined>>,
  platform = process.platform,
): string | null {
  const folders = [XDG_CONFIG_HOME, platform === 'win32' ? APPDATA : undefined, HOME && join(HOME, '.config')];
  const folder = folders.find((each) => each && isAbsolute(each));
  return folder ? join(folder, 'patchpilot', 'config.env') : null;
}
