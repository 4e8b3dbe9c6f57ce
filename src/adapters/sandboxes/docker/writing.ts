import type { Folder } from '../../../core/ports/sandbox.js';
import { shellQuote } from '../../../core/text.js';
import { bytecodeOf, type PlacedFile, sortChanges } from '../files.js';
import { batchesOf, operands, scriptUnder } from './navigation.js';
import { runScript, type Shell, tryScript } from './shell.js';
import { entriesOf, upload } from './upload.js';

/** An archive costs about a tenth of a second, however small. Up to here, the shell is quicker. */
const MAX_PRINTED = { files: 100, bytes: 512 * 1024 };
const FILES_PER_TOUCH = 25;
const LINES_PER_SCRIPT = 1000;

/** `make_way` is `enter`, making folders in place of whatever else it meets, and clearing the path's own place. */
const FUNCTIONS = `
make_way() {
  step "$root" || exit
  rest=$1
  while [ "$rest" != "\${rest#*/}" ]; do
    name=./\${rest%%/*} rest=\${rest#*/}
    step "$name" || { { ! exists "$name" || rm -f "$name"; } && mkdir "$name" && cd "$name"; } || exit
  done
  ! exists "./$rest" || rm -rf "./$rest" || exit
}
delete() {
  enter "$1" && { [ -L "./$rest" ] || { [ -e "./$rest" ] && [ ! -d "./$rest" ]; }; } || return
  rm -f "./$rest" && cd "$root" || exit
  rest=$1
  while [ "$rest" != "\${rest%/*}" ]; do rest=\${rest%/*}; rmdir "./$rest" || return; done
}
drop_bytecode() { enter "$1" && rm -f "./$rest"*.pyc; }`;

const scriptOf = (root: string, lines: string[]) => [scriptUnder(root), FUNCTIONS, 'umask 022', ...lines].join('\n');

/** A format that makes `printf` give exactly these bytes, and that needs no escapes between single quotes. */
function formatOf(bytes: Buffer): string {
  const octal = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return bytes.toString('latin1').replace(/^-|[%\\']|[^\n -~]/g, octal);
}

function isPrintable(files: PlacedFile[]): boolean {
  const totalBytes = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
  const isSmall = files.length <= MAX_PRINTED.files && totalBytes <= MAX_PRINTED.bytes;
  return isSmall && files.every(({ mode }) => mode !== '120000');
}

function printingLines(files: PlacedFile[]): string[] {
  return files.map(({ path, mode, bytes }) => {
    const finish = mode === '100755' ? ' && chmod 755 "./$rest"' : '';
    return `make_way ${shellQuote(path)}; printf '${formatOf(bytes)}' >"./$rest"${finish} || exit`;
  });
}

/** An archive cannot date files by the container's own clock, finely enough for `make`. */
function datingLines(files: PlacedFile[]): string[] {
  const paths = files.filter(({ mode }) => mode !== '120000').map(({ path }) => path);
  return [...batchesOf(paths, FILES_PER_TOUCH)].map((batch) => `cd "$root" && touch -c ${operands(batch)}`);
}

function deletingLines(deleted: string[], written: PlacedFile[]): string[] {
  const caches = written.flatMap(({ path }) => bytecodeOf(path) ?? []);
  return [
    ...deleted.map((path) => `delete ${shellQuote(path)}`),
    ...caches.map(({ folder, prefix }) => `drop_bytecode ${shellQuote(`${folder}/${prefix}`)}`),
  ];
}

export async function writeFiles(shell: Shell, root: string, changes: Parameters<Folder['write']>[0]): Promise<void> {
  const { deleted, written } = sortChanges(changes);
  if (changes.length === 0) return;
  const deleting = deletingLines(deleted, written);
  // The shell fails where the commands' user may not write, such as among an image's own dependencies.
  const isQuick = isPrintable(written) && deleting.length <= LINES_PER_SCRIPT;
  if (isQuick && (await tryScript(shell, scriptOf(root, [...printingLines(written), ...deleting])))) return;

  await upload(shell.container, entriesOf(root, written));
  for (const lines of batchesOf([...deleting, ...datingLines(written)], LINES_PER_SCRIPT)) {
    await runScript(shell, scriptOf(root, lines));
  }
}
