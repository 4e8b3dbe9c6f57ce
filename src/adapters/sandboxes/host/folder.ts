import { createReadStream, type Stats } from 'node:fs';
import { lchown, lstat, mkdir, readdir, readlink, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { parentFolders } from '../../../core/paths.js';
import type { Folder, FoundFile } from '../../../core/ports/sandbox.js';
import { ignoreMissing, reach, removeAll } from '../disk.js';
import { bytecodeOf, foundFile, foundLink, isStorablePath, type PlacedFile, sortChanges } from '../files.js';
import { sandboxLost } from '../lifetime.js';

type ScanOptions = Parameters<Folder['scan']>[0];

export async function handOver(path: string, owner: number | null): Promise<void> {
  if (owner !== null) await lchown(path, owner, owner);
}

/** A folder on this machine. Its methods throw the signal's reason once that has fired. */
export class HostFolder implements Folder {
  /**
   * @param location where the worker finds it
   * @param owner the user and group id to give new files to, where commands do not run as the worker's user
   */
  constructor(
    readonly path: string,
    private readonly location: string,
    private readonly owner: number | null,
    private readonly signal: AbortSignal,
  ) {}

  async read(path: string, maxBytes: number): Promise<FoundFile | null> {
    return this.use(async () => {
      if (!isStorablePath(path) || !(await this.hasRealParents(path))) return null;
      return this.describe(path, await reach(join(this.location, path)), maxBytes);
    });
  }

  async write(changes: Parameters<Folder['write']>[0]): Promise<void> {
    const { deleted, written } = sortChanges(changes);
    await this.use(async () => {
      for (const path of deleted) await this.delete(path);
      await this.fill(written);
      for (const { path } of written) await this.dropBytecode(path);
    });
  }

  async *scan(options: ScanOptions): AsyncIterable<FoundFile> {
    await this.assertPresent();
    try {
      yield* this.walk('', options);
    } catch (error) {
      await this.assertPresent();
      throw error;
    }
    await this.assertPresent();
  }

  /** Writes files in place of whatever is in their way. */
  async fill(files: Iterable<PlacedFile> | AsyncIterable<PlacedFile>): Promise<void> {
    const made = new Set<string>();
    for await (const { path, mode, bytes } of files) {
      this.signal.throwIfAborted();
      for (const parent of parentFolders(path).filter((folder) => !made.has(folder))) {
        await this.makeFolder(parent);
        made.add(parent);
      }
      const target = join(this.location, path);
      if (await lstat(target).catch(ignoreMissing)) {
        await removeAll(target);
        // It may have been one of those folders, under this name or, where case is ignored, another.
        made.clear();
      }
      if (mode === '120000') await symlink(bytes, target);
      else await writeFile(target, bytes, { flag: 'wx', mode: mode === '100755' ? 0o755 : 0o644 });
      await handOver(target, this.owner);
    }
  }

  /** Runs an action, and blames its failure on the folder's loss or the signal if either explains it. */
  async use<T>(action: () => Promise<T>): Promise<T> {
    await this.assertPresent();
    try {
      return await action();
    } catch (error) {
      await this.assertPresent();
      throw error;
    }
  }

  private async assertPresent(): Promise<void> {
    const stats = await reach(this.location).catch(() => null);
    this.signal.throwIfAborted();
    if (!stats?.isDirectory()) throw sandboxLost();
  }

  private async hasRealParents(path: string): Promise<boolean> {
    for (const parent of parentFolders(path)) {
      if (!(await reach(join(this.location, parent)))?.isDirectory()) return false;
    }
    return true;
  }

  private async makeFolder(path: string): Promise<void> {
    const target = join(this.location, path);
    const stats = await reach(target);
    if (stats?.isDirectory()) return;
    if (stats) await unlink(target);
    await mkdir(target);
    await handOver(target, this.owner);
  }

  private async delete(path: string): Promise<void> {
    const stats = (await this.hasRealParents(path)) && (await reach(join(this.location, path)));
    if (!stats || stats.isDirectory()) return;
    await unlink(join(this.location, path));
    for (const parent of parentFolders(path).reverse()) {
      if ((await readdir(join(this.location, parent))).length > 0) return;
      await rmdir(join(this.location, parent));
    }
  }

  private async dropBytecode(path: string): Promise<void> {
    const cache = bytecodeOf(path);
    if (!cache || !(await reach(join(this.location, cache.folder)))?.isDirectory()) return;
    // A later change of the same batch may have put a link in place of the source's folder.
    if (!(await this.hasRealParents(path))) return;
    for (const name of await readdir(join(this.location, cache.folder))) {
      if (name.startsWith(cache.prefix) && name.endsWith('.pyc'))
        await removeAll(join(this.location, cache.folder, name));
    }
  }

  private async describe(path: string, stats: Stats | null, maxBytes: number): Promise<FoundFile | null> {
    const target = join(this.location, path);
    if (stats?.isSymbolicLink()) return foundLink(path, await readlink(target, 'buffer'), maxBytes);
    if (!stats?.isFile()) return null;
    return foundFile(path, stats, createReadStream(target, { signal: this.signal }), maxBytes);
  }

  private async *walk(folder: string, options: ScanOptions): AsyncIterable<FoundFile> {
    const paths = (await readdir(join(this.location, folder))).sort().map((name) => posix.join(folder, name));
    for (const path of paths.filter(isStorablePath)) {
      this.signal.throwIfAborted();
      const stats = await reach(join(this.location, path));
      if (stats?.isDirectory() && !options.skipFolder?.(path)) yield* this.walk(path, options);
      const file = options.skipFile?.(path) ? null : await this.describe(path, stats, options.maxBytes);
      if (file) yield file;
    }
  }
}
