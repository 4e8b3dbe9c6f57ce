import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { shellQuote } from '../../../core/text.js';
import { isStorablePath } from '../files.js';
import { batchesOf, operands, scriptUnder } from './navigation.js';
import { runScript, type Shell } from './shell.js';

const FOLDERS_PER_REQUEST = 100;
const KINDS = { d: 'folder', l: 'link', f: 'file', x: 'executable', u: 'unreadable' } as const;

export interface Listed {
  path: string;
  kind: (typeof KINDS)[keyof typeof KINDS];
}

/** Prints the letter of each kind, the path and a NUL, with no new process. Pipes, sockets and devices are left out. */
const FUNCTIONS = String.raw`
describe() {
  if [ -L "$1" ]; then kind=l
  elif [ -d "$1" ]; then kind=d
  elif [ ! -f "$1" ]; then return
  elif [ ! -r "$1" ]; then kind=u
  elif [ -x "$1" ]; then kind=x
  else kind=f
  fi
  printf '%s%s\0' $kind "$1"
}
list() {
  for folder; do
    [ -L "$folder" ] && continue
    [ -r "$folder" ] && [ -x "$folder" ] || chmod u+rx "$folder"
    for path in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do describe "$path"; done
  done
}`;

/** The parts of a reply that each end with a NUL. */
export function* recordsIn(reply: Buffer): Iterable<Buffer> {
  for (let start = 0, end = reply.indexOf(0); end >= 0; start = end + 1, end = reply.indexOf(0, start)) {
    yield reply.subarray(start, end);
  }
}

/** Untrusted code has run beside the shell, so every path is checked. A name that is not UTF-8 is no tree path. */
async function ask(shell: Shell, root: string, request: string): Promise<Listed[]> {
  const reply = await runScript(shell, `${scriptUnder(root)}${FUNCTIONS}\n${request}`);
  return [...recordsIn(reply)].flatMap((record) => {
    const kind = KINDS[record.toString('latin1', 0, 1) as keyof typeof KINDS];
    const path = record.toString('utf8', 1).replace(/^\.\/+/, '');
    return kind && isUtf8(record) && isStorablePath(path) ? [{ path, kind }] : [];
  });
}

/** `null` if nothing is there, or a link is on the way. */
export async function lookAt(shell: Shell, root: string, path: string): Promise<Listed | null> {
  const [found] = await ask(shell, root, `enter ${shellQuote(path)} && cd "$root" && describe ${operands([path])}`);
  return found?.path === path ? found : null;
}

/** Everything but folders, some at a time. A folder that is skipped is never opened. */
export async function* walk(
  shell: Shell,
  root: string,
  skipFolder: (path: string) => boolean,
): AsyncIterable<Listed[]> {
  async function* under(folders: string[]): AsyncIterable<Listed[]> {
    for (const batch of batchesOf(folders, FOLDERS_PER_REQUEST)) {
      const asked = new Set(batch.map((folder) => folder || '.'));
      const reply = await ask(shell, root, `step "$root" || exit; list ${operands(batch)}`);
      const found = reply.filter(({ path }) => asked.has(posix.dirname(path)));
      yield found.filter(({ kind }) => kind !== 'folder');
      yield* under(found.filter(({ kind, path }) => kind === 'folder' && !skipFolder(path)).map(({ path }) => path));
    }
  }
  yield* under(['']);
}
