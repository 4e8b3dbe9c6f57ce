import { posix } from 'node:path';
import ignore from 'ignore';
import type { Pack } from 'tar-stream';
import type { FileState } from '../../../core/patch.js';
import type { BaseTree } from '../../../core/ports/source.js';

/** Where the archive holds the instructions. The repository's own file stays as it is, for `COPY` to find. */
export const INSTRUCTIONS_PATH = '.patchpilot.Dockerfile';
const IGNORE_PATH = '.dockerignore';

/** Unlike git's, these patterns all start at the root, and an exception holds even inside an excluded folder. */
export function dockerIgnore(text: string): (path: string) => boolean {
  const lines = text.split('\n').map((line) => line.trim());
  const rules = lines
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => {
      const pattern = posix
        .join('/', line.replace(/^!\s*/, ''))
        .replace(/\/$/, '')
        .replace(/\*\*(?=[^/])/g, '**/*');
      return {
        isException: line.startsWith('!'),
        matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern),
      };
    });
  return (path) => rules.findLast(({ matcher }) => matcher.ignores(path))?.isException === false;
}

function add(archive: Pack, name: string, { mode, bytes }: FileState): Promise<void> {
  return new Promise((resolve, reject) => {
    const done = (error?: Error | null) => (error ? reject(error) : resolve());
    const entry =
      mode === '120000'
        ? archive.entry({ name, type: 'symlink', linkname: bytes.toString() }, done)
        : archive.entry({ name, mode: mode === '100755' ? 0o755 : 0o644 }, bytes, done);
    entry.on('error', reject);
  });
}

/** Streams the tree into the archive, without what it keeps from the Dockerfile at `path`. */
export async function fillContext(archive: Pack, tree: BaseTree, path: string, instructions: string): Promise<void> {
  const rules = (await tree.read(posix.normalize(`${path}${IGNORE_PATH}`))) ?? (await tree.read(IGNORE_PATH));
  const isIgnored = dockerIgnore(rules?.bytes.toString() ?? '');
  // The engine drops these two once it has read them, because the second names both.
  const own = { [INSTRUCTIONS_PATH]: instructions, [IGNORE_PATH]: `${INSTRUCTIONS_PATH}\n${IGNORE_PATH}\n` };
  for await (const file of tree.files()) {
    if (!isIgnored(file.path) && !Object.hasOwn(own, file.path)) await add(archive, file.path, file);
  }
  for (const [name, text] of Object.entries(own))
    await add(archive, name, { mode: '100644', bytes: Buffer.from(text) });
  archive.finalize();
}
