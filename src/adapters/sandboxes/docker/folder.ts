import { isWithin, parentFolders } from '../../../core/paths.js';
import type { Folder } from '../../../core/ports/sandbox.js';
import { shellQuote } from '../../../core/text.js';
import { bytecodeOf, isStorablePath, type PlacedFile, sortChanges } from '../files.js';
import type { Container } from './container.js';
import { download, kindOf } from './download.js';
import { DEPENDENCY_FOLDERS } from './layout.js';
import { listFolder, runScript } from './shell.js';
import { entriesOf, upload } from './upload.js';

/** Each archive costs about a tenth of a second, however small. */
const MAX_SEPARATE_ARCHIVES = 100;
const FILES_PER_TOUCH = 25;

/** `enter` goes to the folder that holds a path and leaves the last name in `$rest`. It fails at a link. */
const FUNCTIONS = `
step() { [ -d "$1" ] && [ ! -L "$1" ] && { [ -r "$1" ] && [ -w "$1" ] && [ -x "$1" ] || chmod u+rwx "$1"; } && cd "$1"; }
enter() {
  step "$root" || exit
  rest=$1
  while [ "$rest" != "\${rest#*/}" ]; do step "./\${rest%%/*}" || return; rest=\${rest#*/}; done
}
delete() {
  enter "$1" && { [ -L "./$rest" ] || { [ -e "./$rest" ] && [ ! -d "./$rest" ]; }; } || return
  rm -f "./$rest" && cd "$root" || exit
  rest=$1
  while [ "$rest" != "\${rest%/*}" ]; do rest=\${rest%/*}; rmdir "./$rest" 2>/dev/null || return; done
}
drop_bytecode() { enter "$1" && rm -f "./$rest"*.pyc; }`;

/** What an archive cannot do: delete, and date files by the container's own clock, finely enough for `make`. */
function finishingScript(root: string, deleted: string[], written: PlacedFile[]): string {
  const lines = [`root=${shellQuote(root)}`, FUNCTIONS, ...deleted.map((path) => `delete ${shellQuote(path)}`)];
  for (const cache of written.map(({ path }) => bytecodeOf(path))) {
    if (cache) lines.push(`drop_bytecode ${shellQuote(`${cache.folder}/${cache.prefix}`)}`);
  }
  const files = written.filter(({ mode }) => mode !== '120000').map(({ path }) => shellQuote(`${root}/${path}`));
  while (files.length > 0) lines.push(`touch -c ${files.splice(0, FILES_PER_TOUCH).join(' ')}`);
  return lines.join('\n');
}

export function containerFolder(container: Container, folder: string): Folder {
  /** An archive cannot leave anything out, so installed dependencies are avoided by asking for each neighbour. */
  async function namesAroundDependencies(skipFolder: (path: string) => boolean): Promise<string[] | null> {
    const skipped = DEPENDENCY_FOLDERS.filter(skipFolder);
    const kinds = await Promise.all(skipped.map((name) => kindOf(container, `${folder}/${name}`)));
    const avoided = skipped.filter((_name, index) => kinds[index] === 'folder');
    if (avoided.length === 0) return null;
    const names = await listFolder(container, folder);
    // A name that is not UTF-8 cannot be asked for.
    if (names.length > MAX_SEPARATE_ARCHIVES || names.join().includes('\ufffd')) return null;
    return names.filter((name) => isStorablePath(name) && !avoided.includes(name));
  }

  return {
    path: folder,

    async read(path, maxBytes) {
      container.assertPresent();
      if (!isStorablePath(path)) return null;
      for (const parent of parentFolders(path)) {
        if ((await kindOf(container, `${folder}/${parent}`)) !== 'folder') return null;
      }
      if ((await kindOf(container, `${folder}/${path}`)) !== 'other') return null;
      const isWanted = (found: string) => found === path;
      for await (const file of download(container, `${folder}/${path}`, { folder, isWanted, maxBytes })) return file;
      return null;
    },

    async write(changes) {
      container.assertPresent();
      const { deleted, written } = sortChanges(changes);
      if (written.length > 0) await upload(container, entriesOf(folder, written));
      if (changes.length > 0) await runScript(container, finishingScript(folder, deleted, written));
    },

    async *scan({ maxBytes, skipFolder = () => false }) {
      const isKept = (path: string) => !parentFolders(path).some((parent) => skipFolder(parent));
      const names = await namesAroundDependencies(skipFolder);
      if (!names) yield* download(container, folder, { folder, isWanted: isKept, maxBytes });
      for (const name of names ?? []) {
        const isWanted = (path: string) => isWithin(path, name) && isKept(path);
        yield* download(container, `${folder}/${name}`, { folder, isWanted, maxBytes });
      }
    },
  };
}
