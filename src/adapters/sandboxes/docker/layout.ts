/** Commands run as this user and group. */
export const USER_ID = 1000;

// Root owns the parents of these, so no command can swap one of them for a link.
export const WORKSPACE = '/workspace';
export const OWN_FOLDER = '/patchpilot';
export const SCRATCH = `${OWN_FOLDER}/scratch`;
export const HOME = `${OWN_FOLDER}/home`;

/** What an image may bring in its own workspace. */
export const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv'];

/** Part of every kept image's key. Raise it when an image that an older version staged would no longer do. */
export const LAYOUT_VERSION = 1;

/** In an image's layer, `.wh.x` means "x is deleted". */
export function fitsInImage(path: string): boolean {
  return !/(^|\/)\.wh\./.test(path);
}
