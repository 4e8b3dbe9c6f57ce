import type { FileMode } from '../../src/core/patch.js';
import type { Folder, FoundFile } from '../../src/core/ports/sandbox.js';

export const MAX_BYTES = 1024 * 1024;
export const LIMIT = { timeoutMs: 120_000 };

export const put = (path: string, content: string | Buffer, mode: FileMode = '100644') => ({
  path,
  after: { mode, bytes: Buffer.from(content) },
});
export const remove = (path: string) => ({ path, after: null });

export async function scan(folder: Folder, options: Partial<Parameters<Folder['scan']>[0]> = {}) {
  const found: Record<string, FoundFile> = {};
  for await (const file of folder.scan({ maxBytes: MAX_BYTES, ...options })) found[file.path] = file;
  return found;
}
export const pathsIn = async (...args: Parameters<typeof scan>) => Object.keys(await scan(...args)).sort();
export const textOf = async (folder: Folder, path: string) => (await folder.read(path, MAX_BYTES))?.bytes?.toString();
